//! State that outlives a frame and that several agents or systems share.

use std::any::{Any, TypeId};
use std::cell::{self, RefCell};

use rustc_hash::FxHashMap;

use super::context::{Lender, Refusal};
use super::{LaneContext, LaneError, Lent};

/// Owns at most one value of each type, and lends them all to every frame's context.
#[derive(Default)]
pub struct Resources {
    values: FxHashMap<TypeId, Box<RefCell<dyn Any>>>,
}

impl Resources {
    /// Keeps `value`, in place of any other of its type.
    pub fn insert<T: Any>(&mut self, value: T) {
        self.values.insert(TypeId::of::<T>(), Box::new(RefCell::new(value)));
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

    fn cell(&self, key: TypeId) -> Result<&RefCell<dyn Any>, Refusal> {
        self.values.get(&key).map(Box::as_ref).ok_or(LaneError::Missing)
    }
}

impl Lender for Resources {
    fn read(&self, key: TypeId) -> Result<Lent<'_, dyn Any>, Refusal> {
        self.cell(key)?.try_borrow().map(Lent::counted).or(Err(LaneError::Borrowed))
    }

    fn write(&self, key: TypeId) -> Result<cell::RefMut<'_, dyn Any>, Refusal> {
        self.cell(key)?.try_borrow_mut().or(Err(LaneError::Borrowed))
    }
}
