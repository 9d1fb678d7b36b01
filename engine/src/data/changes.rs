//! What has changed since somebody last looked.

use std::sync::atomic::Ordering;

use super::column::Column;
use super::{BLOCK_ROWS, Component, Entity, World, set_bits};

/// A moment in one world's life. Everything has changed since the default, and since a moment of
/// another world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    world: u64,
    tick: u64,
}

/// Sixty-four neighbouring rows, whose changes are tracked as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Block(pub usize);

impl World {
    /// Gives the entity `wanted`, or takes its `T` away. It writes only what differs, so that nothing
    /// else sees a change, and says whether it did.
    pub(crate) fn set<T: Component + PartialEq>(
        &mut self,
        entity: Entity,
        wanted: Option<T>,
    ) -> bool {
        match wanted {
            _ if self.get::<T>(entity) == wanted.as_ref() => false,
            Some(wanted) => self.insert(entity, wanted),
            None => self.remove::<T>(entity).is_some(),
        }
    }

    /// This moment.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { world: self.id, tick: self.clock.fetch_add(1, Ordering::Relaxed) }
    }

    /// Whether `moment` is of this world, so that entities noted then mean the same now.
    pub fn remembers(&self, moment: Checkpoint) -> bool {
        moment.world == self.id
    }

    /// Whether any `T` was added, removed or borrowed mutably after `since`.
    pub fn has_changed<T: Component>(&self, since: Checkpoint) -> bool {
        let is_later = |column: &Column| column.latest.load(Ordering::Relaxed) > since.tick;
        !self.remembers(since) || self.column::<T>().is_some_and(is_later)
    }

    pub(super) fn tick_of(&self, moment: Checkpoint) -> u64 {
        if self.remembers(moment) { moment.tick } else { 0 }
    }

    /// The blocks in which a `T` was added, removed or borrowed mutably after `since`.
    pub(crate) fn changed_blocks<T: Component>(
        &self,
        since: Checkpoint,
    ) -> impl Iterator<Item = Block> {
        let tick = self.tick_of(since);
        let column = self.column::<T>().filter(|_| self.has_changed::<T>(since));
        let stamps = column.map_or(&[][..], |column| &column.stamps).iter().enumerate();
        stamps.filter_map(move |(at, stamp)| {
            (stamp.load(Ordering::Relaxed) > tick).then_some(Block(at))
        })
    }

    pub(crate) fn block_of(&self, entity: Entity) -> Option<Block> {
        self.rows.find(entity).map(|row| Block(row / BLOCK_ROWS))
    }

    pub(crate) fn entities_in(&self, Block(block): Block) -> impl Iterator<Item = Entity> {
        let alive = self.rows.alive.get(block).copied().unwrap_or(0);
        set_bits(alive).map(move |bit| self.rows.owners[block * BLOCK_ROWS + bit])
    }

    /// Every entity that gained, lost or changed a `T` after `since`, among some that did not.
    pub(crate) fn maybe_changed<T: Component>(
        &self,
        since: Checkpoint,
    ) -> impl Iterator<Item = Entity> {
        self.changed_blocks::<T>(since).flat_map(|block| self.entities_in(block))
    }
}
