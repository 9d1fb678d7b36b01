//! One component type by id, with its column looked up once for many entities.

use std::marker::PhantomData;

use super::column::{Column, Lookup};
use super::entity::Directory;
use super::{Component, Entity, World};

/// Reads `T` by id. It is quicker than [`World::get`] in a loop.
pub struct View<'w, T> {
    directory: Directory<'w>,
    column: Lookup<'w>,
    of: PhantomData<&'w T>,
}

/// Adds and removes `T` by id. It is quicker than [`World::insert`] in a loop.
pub struct ViewMut<'w, T> {
    directory: Directory<'w>,
    column: &'w mut Column,
    now: u64,
    of: PhantomData<&'w mut T>,
}

impl World {
    /// For reading the `T` of many entities.
    #[inline]
    pub fn view<T: Component>(&self) -> View<'_, T> {
        let column = self.column::<T>().map(Column::lookup).unwrap_or_default();
        View { directory: self.rows.directory(), column, of: PhantomData }
    }

    /// For adding or removing the `T` of many entities. It counts as borrowing one mutably.
    #[inline]
    pub fn view_mut<T: Component>(&mut self) -> ViewMut<'_, T> {
        self.is_reshaped = true;
        let now = self.now();
        let (rows, column) = self.rows_and_column::<T>();
        *column.latest.get_mut() = now;
        ViewMut { directory: rows.directory(), column, now, of: PhantomData }
    }
}

impl<'w, T: Component> View<'w, T> {
    /// The entity's `T`.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&'w T> {
        let value = self.column.find::<T>(self.directory.unchecked_row(entity)?)?;
        // SAFETY: the slot holds a `T`, which cannot change while the world is borrowed.
        Some(unsafe { value.as_ref() })
    }
}

impl<T: Component> ViewMut<'_, T> {
    /// Adds or replaces the component, and says whether the entity was there to take it.
    #[inline]
    pub fn insert(&mut self, entity: Entity, component: T) -> bool {
        let Some(row) = self.directory.find(entity) else { return false };
        // SAFETY: the column is that of `T`.
        unsafe { self.column.put(row, component, self.now) };
        true
    }

    /// Takes the component off `entity`.
    #[inline]
    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        // SAFETY: the column is that of `T`.
        unsafe { self.column.take(self.directory.find(entity)?, self.now) }
    }
}
