//! A world's columns, one for each component type.
//!
//! [`Component::key`] is safe to implement, so it is only a hint of where to look first. A key that
//! changes, or that two types share, costs a lookup by `TypeId` and nothing else.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::column::Column;
use super::{Component, ComponentKey};

#[derive(Default)]
pub(super) struct Columns {
    /// A column never leaves its slot.
    slots: Vec<Option<Column>>,
    /// The slots that are taken, oldest first.
    taken: Vec<usize>,
    by_type: FxHashMap<TypeId, usize>,
}

impl Columns {
    /// The column whose type is `T`.
    #[inline]
    pub fn of<T: Component>(&self) -> Option<&Column> {
        self.at(self.slot_of::<T>()?)
    }

    /// The column whose type is `T`.
    #[inline]
    pub fn of_mut<T: Component>(&mut self) -> Option<&mut Column> {
        let slot = self.slot_of::<T>()?;
        self.slots.get_mut(slot)?.as_mut()
    }

    /// The slot of the column whose type is `T`, which is added if there is none.
    #[inline]
    pub fn slot_for<T: Component>(&mut self) -> usize {
        match self.slot_of::<T>() {
            Some(slot) => slot,
            None => self.add::<T>(),
        }
    }

    #[inline]
    pub fn at(&self, slot: usize) -> Option<&Column> {
        self.slots.get(slot)?.as_ref()
    }

    /// The column in a slot that [`Self::slot_for`] gave.
    #[inline]
    pub fn at_mut(&mut self, slot: usize) -> &mut Column {
        self.slots[slot].as_mut().expect("a column never leaves its slot")
    }

    pub fn with_slots(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.taken.iter().filter_map(|&slot| Some((slot, self.at(slot)?)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Column> {
        self.with_slots().map(|(_, column)| column)
    }

    #[inline]
    pub fn each_mut(&mut self, mut visit: impl FnMut(&mut Column)) {
        for &slot in &self.taken {
            if let Some(column) = &mut self.slots[slot] {
                visit(column);
            }
        }
    }

    #[inline]
    fn slot_of<T: Component>(&self) -> Option<usize> {
        let hint = T::key().index();
        match self.at(hint) {
            Some(column) if column.type_id == TypeId::of::<T>() => Some(hint),
            _ => self.search(TypeId::of::<T>()),
        }
    }

    #[cold]
    fn search(&self, type_id: TypeId) -> Option<usize> {
        self.by_type.get(&type_id).copied()
    }

    #[cold]
    fn add<T: Component>(&mut self) -> usize {
        let hint = T::key().assign();
        let slot = if self.at(hint).is_none() { hint } else { ComponentKey::unused_index() };
        if slot >= self.slots.len() {
            self.slots.resize_with(slot + 1, || None);
        }
        self.slots[slot] = Some(Column::new::<T>());
        self.taken.push(slot);
        self.by_type.insert(TypeId::of::<T>(), slot);
        slot
    }
}
