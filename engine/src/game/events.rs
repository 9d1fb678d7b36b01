//! Messages between a game's systems.

use std::any::{Any, TypeId};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::data::{Component, Entity};

/// A word that triggers, scripts and systems pass to each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signal {
    /// Any text.
    pub name: Arc<str>,
}

/// A button has been pressed, or the player has used something nearby.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Used {
    /// What was used.
    pub entity: Entity,
    /// Who used it.
    pub by: Option<Entity>,
}

/// The `use` action reaches the nearest entity with one. No scene holds it.
#[derive(Clone, Copy, Debug, Default, Component)]
#[component(runtime)]
pub struct Usable;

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
        self.queue::<E>().map_or(&[], |queue| &queue.delivered)
    }

    /// How many wait for the next frame.
    pub(super) fn pending<E: Any>(&self) -> usize {
        self.queue::<E>().map_or(0, |queue| queue.sent.len())
    }

    fn queue<E: Any>(&self) -> Option<&Queue<E>> {
        (self.0.get(&TypeId::of::<E>())?.as_ref() as &dyn Any).downcast_ref()
    }

    pub(super) fn deliver(&mut self) {
        for queue in self.0.values_mut() {
            queue.deliver();
        }
    }
}
