//! State that outlives a frame and that several agents or systems share.

use std::any::{Any, TypeId};
use std::cell::{self, RefCell};

use rustc_hash::FxHashMap;

use super::context::{Lender, Refusal};
use super::{LaneContext, LaneError, Lent};

/// How long a resource lasts, if not as long as its engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifetime {
    /// From one Play to the next. It survives a game's `load_scene`, and can still be read once the
    /// game has ended. For a score or an inventory.
    Play,
    /// As long as one world. Each scene that is played has its own, which ends with it, and so has
    /// the scene being edited.
    Scene,
    /// As long as one view. What works for a view finds that view's own.
    View,
}

type Held = Box<RefCell<dyn Any>>;

/// Makes a resource anew whenever its lifetime begins.
struct Maker {
    lifetime: Lifetime,
    make: Box<dyn Fn() -> Held>,
}

/// Owns at most one value of each type, and lends them all to every frame's context.
#[derive(Default)]
pub struct Resources {
    values: FxHashMap<TypeId, Held>,
    makers: FxHashMap<TypeId, Maker>,
}

impl Resources {
    /// Keeps `value`, in place of any other of its type.
    pub fn insert<T: Any>(&mut self, value: T) {
        self.values.insert(TypeId::of::<T>(), Box::new(RefCell::new(value)));
    }

    /// Keeps what `make` gives, and has it make another whenever `lifetime` begins.
    pub fn insert_for<T: Any>(&mut self, lifetime: Lifetime, make: impl Fn() -> T + 'static) {
        self.insert(make());
        let make = Box::new(move || Box::new(RefCell::new(make())) as Held);
        self.makers.insert(TypeId::of::<T>(), Maker { lifetime, make });
    }

    /// A new value of each resource that has `lifetime`.
    pub(crate) fn fresh(&self, lifetime: Lifetime) -> Self {
        let makers = self.makers.iter().filter(|(_, maker)| maker.lifetime == lifetime);
        Self {
            values: makers.map(|(key, maker)| (*key, (maker.make)())).collect(),
            ..Self::default()
        }
    }

    /// Takes in all of `others`, and returns the values that they replace.
    pub(crate) fn replace(&mut self, others: Self) -> Self {
        let mut replaced = Self::default();
        for (key, value) in others.values {
            if let Some(old) = self.values.insert(key, value) {
                replaced.values.insert(key, old);
            }
        }
        replaced
    }

    /// The value of type `T`, unless there is none or it is being changed.
    pub fn get<T: Any>(&self) -> Option<cell::Ref<'_, T>> {
        let value = self.values.get(&TypeId::of::<T>())?.try_borrow().ok()?;
        cell::Ref::filter_map(value, |any| any.downcast_ref()).ok()
    }

    /// The value of type `T`, for changing.
    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.values.get_mut(&TypeId::of::<T>())?.get_mut().downcast_mut()
    }

    /// A context that lends every resource.
    pub fn context(&self) -> LaneContext<'_> {
        LaneContext::over(self)
    }

    /// A context that lends every resource, and whatever else `outer` does.
    pub(crate) fn context_within<'a>(&'a self, outer: &'a LaneContext<'_>) -> LaneContext<'a> {
        outer.overlaid(self)
    }

    fn cell(&self, key: TypeId) -> Result<&RefCell<dyn Any>, Refusal> {
        self.values.get(&key).map(Box::as_ref).ok_or(LaneError::Missing)
    }
}

impl Lender for Resources {
    fn owns(&self, key: TypeId) -> bool {
        self.values.contains_key(&key)
    }
    fn read(&self, key: TypeId) -> Result<Lent<'_, dyn Any>, Refusal> {
        self.cell(key)?.try_borrow().map(Lent::counted).or(Err(LaneError::Borrowed))
    }

    fn write(&self, key: TypeId) -> Result<cell::RefMut<'_, dyn Any>, Refusal> {
        self.cell(key)?.try_borrow_mut().or(Err(LaneError::Borrowed))
    }
}
