//! The typed table through which an agent lends data to a lane.

use std::any::{Any, TypeId, type_name};
use std::cell::{self, RefCell};
use std::ops::Deref;

use super::LaneError;

const CAPACITY: usize = 16;

/// Lends a value for reading.
pub struct Ref<'a, T>(&'a T);

impl<'a, T: Any> Ref<'a, T> {
    /// Wraps `value` for [`LaneContext::insert`].
    pub fn new(value: &'a T) -> Self {
        Self(value)
    }
}

/// Lends a value for changing, to one borrower at a time.
pub struct Slot<'a, T>(&'a mut T);

impl<'a, T: Any> Slot<'a, T> {
    /// Wraps `value` for [`LaneContext::insert`].
    pub fn new(value: &'a mut T) -> Self {
        Self(value)
    }
}

/// A [`Ref`] or a [`Slot`], keyed by the type that it lends.
pub struct Loan<'a> {
    key: TypeId,
    name: &'static str,
    access: Access<'a>,
}

enum Access<'a> {
    Read(&'a dyn Any),
    Write(RefCell<&'a mut dyn Any>),
}

impl<'a, T: Any> From<Ref<'a, T>> for Loan<'a> {
    fn from(Ref(value): Ref<'a, T>) -> Self {
        Self { key: TypeId::of::<T>(), name: type_name::<T>(), access: Access::Read(value) }
    }
}

impl<'a, T: Any> From<Slot<'a, T>> for Loan<'a> {
    fn from(Slot(value): Slot<'a, T>) -> Self {
        let access = Access::Write(RefCell::new(value));
        Self { key: TypeId::of::<T>(), name: type_name::<T>(), access }
    }
}

/// A value being read from a context.
pub struct Lent<'a, T: ?Sized>(Reading<'a, T>);

enum Reading<'a, T: ?Sized> {
    Plain(&'a T),
    Counted(cell::Ref<'a, T>),
}

impl<'a> Lent<'a, dyn Any> {
    pub(super) fn counted(value: cell::Ref<'a, dyn Any>) -> Self {
        Self(Reading::Counted(value))
    }

    fn downcast<T: Any>(self) -> Option<Lent<'a, T>> {
        Some(Lent(match self.0 {
            Reading::Plain(value) => Reading::Plain(value.downcast_ref()?),
            Reading::Counted(value) => {
                Reading::Counted(cell::Ref::filter_map(value, |any| any.downcast_ref()).ok()?)
            }
        }))
    }
}

impl<T: ?Sized> Deref for Lent<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match &self.0 {
            Reading::Plain(value) => value,
            Reading::Counted(value) => value,
        }
    }
}

/// Makes the error for a refused borrow, given the name of the type.
pub(super) type Refusal = fn(&'static str) -> LaneError;

/// Where a context looks for what it does not hold itself. As a trait object it hides the
/// parent's lifetime, which lets a child lend shorter-lived values.
pub(super) trait Lender {
    /// Whether it holds such a value itself.
    fn owns(&self, key: TypeId) -> bool;
    fn read(&self, key: TypeId) -> Result<Lent<'_, dyn Any>, Refusal>;
    fn write(&self, key: TypeId) -> Result<cell::RefMut<'_, dyn Any>, Refusal>;
}

/// The only channel between an agent and its lanes: borrowed values, found by their type.
///
/// It lives on the stack and never allocates.
///
/// ```
/// use khora_engine::core::{LaneContext, LaneError, Ref, Slot};
///
/// struct Wind(f32);
/// struct Drift(f32);
///
/// let mut drift = Drift(0.0);
/// let mut ctx = LaneContext::new();
/// ctx.insert(Ref::new(&Wind(2.0)))?;
/// ctx.insert(Slot::new(&mut drift))?;
/// ctx.get_mut::<Drift>()?.0 += ctx.get::<Wind>()?.0;
/// assert_eq!(drift.0, 2.0);
/// # Ok::<(), LaneError>(())
/// ```
///
/// A loan cannot outlive its value:
///
/// ```compile_fail,E0597
/// use khora_engine::core::{LaneContext, Ref};
///
/// let mut ctx = LaneContext::new();
/// {
///     let brief = 1_u32;
///     ctx.insert(Ref::new(&brief)).ok();
/// }
/// ctx.get::<u32>().ok();
/// ```
#[derive(Default)]
pub struct LaneContext<'a> {
    /// Filled from the front, so a search ends at the first empty place.
    loans: [Option<Loan<'a>>; CAPACITY],
    /// Is asked before the parent.
    overlay: Option<&'a dyn Lender>,
    parent: Option<&'a dyn Lender>,
}

impl<'a> LaneContext<'a> {
    /// An empty context.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn over(parent: &'a dyn Lender) -> Self {
        Self { parent: Some(parent), ..Self::default() }
    }

    /// A context that lends all that this one does, and has room for more.
    pub fn child(&self) -> LaneContext<'_> {
        LaneContext::over(self)
    }

    /// A child in which the values of `overlay` stand in for this one's.
    pub(super) fn overlaid<'b>(&'b self, overlay: &'b dyn Lender) -> LaneContext<'b> {
        LaneContext { overlay: Some(overlay), ..LaneContext::over(self) }
    }

    /// Lends these, in place of all that it held. Unlike `insert`, it cannot run out of room.
    pub(crate) fn lending<const N: usize>(mut self, loans: [Option<Loan<'a>>; N]) -> Self {
        const { assert!(N <= CAPACITY) };
        let mut loans = loans.into_iter().flatten();
        self.loans.fill_with(|| loans.next());
        self
    }

    /// Lends a value, in place of any other of its type.
    pub fn insert(&mut self, loan: impl Into<Loan<'a>>) -> Result<(), LaneError> {
        let loan = loan.into();
        let place = self
            .loans
            .iter_mut()
            .find(|place| place.as_ref().is_none_or(|held| held.key == loan.key))
            .ok_or(LaneError::Full(loan.name))?;
        *place = Some(loan);
        Ok(())
    }

    /// Reads the value of type `T`.
    pub fn get<T: Any>(&self) -> Result<Lent<'_, T>, LaneError> {
        let name = type_name::<T>();
        let value = self.read(TypeId::of::<T>()).map_err(|refusal| refusal(name))?;
        value.downcast().ok_or(LaneError::Missing(name))
    }

    /// Borrows the value of type `T` for changing.
    pub fn get_mut<T: Any>(&self) -> Result<cell::RefMut<'_, T>, LaneError> {
        let name = type_name::<T>();
        let value = self.write(TypeId::of::<T>()).map_err(|refusal| refusal(name))?;
        cell::RefMut::filter_map(value, |any| any.downcast_mut())
            .map_err(|_| LaneError::Missing(name))
    }

    fn access(&self, key: TypeId) -> Option<&Access<'a>> {
        let mut held = self.loans.iter().map_while(Option::as_ref);
        held.find(|loan| loan.key == key).map(|loan| &loan.access)
    }

    fn lender_of(&self, key: TypeId) -> Result<&dyn Lender, Refusal> {
        self.overlay.filter(|overlay| overlay.owns(key)).or(self.parent).ok_or(LaneError::Missing)
    }
}

impl Lender for LaneContext<'_> {
    fn owns(&self, key: TypeId) -> bool {
        self.access(key).is_some()
    }
    fn read(&self, key: TypeId) -> Result<Lent<'_, dyn Any>, Refusal> {
        match self.access(key) {
            Some(Access::Read(value)) => Ok(Lent(Reading::Plain(*value))),
            Some(Access::Write(value)) => match value.try_borrow() {
                Ok(value) => Ok(Lent::counted(cell::Ref::map(value, |value| &**value))),
                Err(_) => Err(LaneError::Borrowed),
            },
            None => self.lender_of(key)?.read(key),
        }
    }

    fn write(&self, key: TypeId) -> Result<cell::RefMut<'_, dyn Any>, Refusal> {
        match self.access(key) {
            Some(Access::Read(_)) => Err(LaneError::ReadOnly),
            Some(Access::Write(value)) => match value.try_borrow_mut() {
                Ok(value) => Ok(cell::RefMut::map(value, |value| &mut **value)),
                Err(_) => Err(LaneError::Borrowed),
            },
            None => self.lender_of(key)?.write(key),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_names_the_type() -> Result<(), LaneError> {
        let mut count = 0_u32;
        let mut ctx = LaneContext::new();
        ctx.insert(Ref::new(&1.5_f32))?;
        ctx.insert(Slot::new(&mut count))?;

        assert_eq!(ctx.get::<u8>().err(), Some(LaneError::Missing("u8")));
        assert_eq!(ctx.get_mut::<f32>().err(), Some(LaneError::ReadOnly("f32")));
        let reading = ctx.get::<u32>()?;
        assert_eq!(ctx.get_mut::<u32>().err(), Some(LaneError::Borrowed("u32")));
        drop(reading);
        assert!(ctx.get_mut::<u32>().is_ok());
        Ok(())
    }

    #[test]
    fn a_child_writes_through_to_its_parent_and_hides_what_it_replaces() -> Result<(), LaneError> {
        let mut count = 0_u32;
        let mut parent = LaneContext::new();
        parent.insert(Slot::new(&mut count))?;
        parent.insert(Ref::new(&1_u8))?;
        {
            let step = 7_u8;
            let mut child = parent.child();
            child.insert(Ref::new(&step))?;
            *child.get_mut::<u32>()? += u32::from(*child.get::<u8>()?);
        }
        assert_eq!(*parent.get::<u8>()?, 1);
        assert_eq!(count, 7);
        Ok(())
    }
}
