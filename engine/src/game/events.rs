//! Messages between a game's systems.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

/// Every system sees each event once, in the frame after it was sent, whatever their order.
#[derive(Default)]
pub(super) struct Events(FxHashMap<TypeId, Box<dyn AnyQueue>>);

struct Queue<E> {
    delivered: Vec<E>,
    sent: Vec<E>,
}

trait AnyQueue: Any {
    fn deliver(&mut self);
}

impl<E: Any> AnyQueue for Queue<E> {
    fn deliver(&mut self) {
        self.delivered.clear();
        std::mem::swap(&mut self.delivered, &mut self.sent);
    }
}

impl Events {
    pub(super) fn send<E: Any>(&mut self, event: E) {
        let empty = || Box::new(Queue::<E> { delivered: Vec::new(), sent: Vec::new() }) as _;
        let queue: &mut dyn Any = self.0.entry(TypeId::of::<E>()).or_insert_with(empty).as_mut();
        if let Some(queue) = queue.downcast_mut::<Queue<E>>() {
            queue.sent.push(event);
        }
    }

    pub(super) fn read<E: Any>(&self) -> &[E] {
        let queue = self.0.get(&TypeId::of::<E>()).map(|queue| queue.as_ref() as &dyn Any);
        queue.and_then(<dyn Any>::downcast_ref::<Queue<E>>).map_or(&[], |queue| &queue.delivered)
    }

    pub(super) fn deliver(&mut self) {
        for queue in self.0.values_mut() {
            queue.deliver();
        }
    }
}
