//! Keeps the parents a tree that opens again: no cycle, and no deeper than the limit.
//!
//! A prefab's file can close a cycle by itself, by gaining the member that an entity above its
//! instance names as its parent. That entity is then *adrift*: it is shown as a root, as it was
//! while the member was missing, until the instance is moved out from under it.

use rustc_hash::FxHashMap;

use super::format::{Entry, PARENT};
use super::text::excerpt;
use super::{Document, EditError, EntityId, Revision, limits};

/// No walk upward goes further. A prefab under the deepest entity comes to this.
const LONGEST_WALK: usize = 2 * limits::PARENT_DEPTH;
const IDS_LISTED: usize = 8;

/// An entity whose parents are not sound, and why.
pub(super) struct BadParents {
    pub entity: EntityId,
    pub cause: String,
}

impl Entry {
    /// The parent's id as it is written.
    pub(super) fn parent_spelling(&self) -> Option<String> {
        self.with_node(&[PARENT], |node| node.string().map(String::from))?
    }
}

impl Document {
    pub(super) fn check_all_parents(&self) -> Result<(), BadParents> {
        let nested = self.sheet.iter().filter(|it| it.parent.is_some() || it.prefab.is_some());
        let members = |id| self.prefabs.members_of(id).iter().copied();
        self.check_parents(nested.flat_map(|it| std::iter::once(it.id).chain(members(it.id))))
    }

    /// Looks only above and below what has been added or moved.
    pub(super) fn check_parents_since(&self, since: Revision) -> Result<(), EditError> {
        let checked = match self.changes_since(since) {
            Some(changes) => {
                let moved = || changes.iter().filter(|it| it.is_structural).map(|it| it.id);
                // Going down is safe only once no cycle is known to be there.
                self.check_parents(moved()).and_then(|()| self.check_below(moved()))
            }
            None => self.check_all_parents(),
        };
        checked.map_err(|bad| EditError::Invalid(bad.cause))
    }

    fn check_below(&self, moved: impl Iterator<Item = EntityId>) -> Result<(), BadParents> {
        let parents: Vec<_> =
            moved.filter(|id| self.children(Some(*id)).next().is_some()).collect();
        self.check_parents(self.topmost(&parents).into_iter().flat_map(|id| self.subtree(id)))
    }

    fn check_parents(&self, starts: impl Iterator<Item = EntityId>) -> Result<(), BadParents> {
        const ON_THE_WAY: usize = 0;
        let mut depths = FxHashMap::<EntityId, usize>::default();
        let mut way = Vec::new();
        for entity in starts {
            let mut next = Some(entity);
            while let Some(id) = next.filter(|id| !depths.contains_key(id)) {
                depths.insert(id, ON_THE_WAY);
                way.push(id);
                next = self.parent(id);
            }
            let above = next.and_then(|id| depths.get(&id).copied());
            if above == Some(ON_THE_WAY) {
                let circle = way.iter().skip_while(|id| Some(**id) != next);
                let circle = circle.take(IDS_LISTED).chain(&next);
                let ids: Vec<_> = circle.filter_map(|id| self.spelling(*id)).map(excerpt).collect();
                let cause = format!("the parents form a cycle: \"{}\"", ids.join("\" is under \""));
                return Err(BadParents { entity, cause });
            }
            let depth = above.unwrap_or(0);
            if depth + way.len() > limits::PARENT_DEPTH {
                let limit = limits::PARENT_DEPTH;
                let cause = format!("parents nest deeper than the limit of {limit}");
                return Err(BadParents { entity, cause });
            }
            depths.extend(way.drain(..).rev().zip(depth + 1..));
        }
        Ok(())
    }

    /// Whether `inner` is `outer` or lies below it, or would once missing members are back.
    pub(super) fn would_lie_within(&self, inner: EntityId, outer: EntityId) -> bool {
        let above = |id: &EntityId| self.parent(*id).or_else(|| self.awaited_instance(*id));
        std::iter::successors(Some(inner), above).take(LONGEST_WALK).any(|id| id == outer)
    }

    /// The instance whose member a root names as its parent.
    fn awaited_instance(&self, root: EntityId) -> Option<EntityId> {
        self.instance_named_in(&self.sheet.get(root)?.parent_spelling()?).map(|entry| entry.id)
    }

    /// Sets an entity adrift if there is a cycle through `start` and a prefab's member.
    pub(super) fn break_cycle(&mut self, start: EntityId) {
        if !self.prefabs.has_members() {
            return;
        }
        let (mut child, mut hanger) = (start, None);
        for parent in self.ancestors(start).take(LONGEST_WALK) {
            if self.instance_of(parent).is_some() && self.instance_of(child).is_none() {
                hanger = Some(child);
            }
            child = parent;
            if parent == start {
                break;
            }
        }
        if let Some(hanger) = hanger.filter(|_| child == start) {
            self.adrift.insert(hanger);
            self.update_tree_place(hanger);
        }
    }

    /// Gives its parent back to each entity that need not be adrift any longer.
    pub(super) fn restore_parents(&mut self) {
        for id in self.adrift.clone() {
            let written = self.sheet.get(id).and_then(|entry| entry.parent);
            let closes_cycle = written.is_some_and(|parent| {
                self.instance_of(parent).is_some()
                    && self.ancestors(parent).take(LONGEST_WALK).any(|above| above == id)
            });
            if !closes_cycle {
                self.adrift.remove(&id);
                self.update_tree_place(id);
            }
        }
    }
}
