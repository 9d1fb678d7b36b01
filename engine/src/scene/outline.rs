//! The tree of a document's entities.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::EntityId;
use super::format::Place;
use crate::components::Precedence;

/// Siblings sort by `order`, then by their place in the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    order: i32,
    place: [u64; 2],
}

impl Rank {
    pub fn new(order: f32, place: Place) -> Self {
        let bits = (order + 0.0).to_bits() as i32;
        let order = if bits < 0 { bits ^ i32::MAX } else { bits };
        Self { order, place: [(place >> 64) as u64, place as u64] }
    }

    pub fn precedence(self) -> Precedence {
        Precedence(self.order, self.place)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TreePlace {
    /// As written. While there is no such entity, this one is shown as a root.
    pub parent: Option<EntityId>,
    pub rank: Rank,
}

type Siblings = BTreeSet<(Rank, EntityId)>;

#[derive(Default)]
pub(super) struct Outline {
    tree_places: FxHashMap<EntityId, TreePlace>,
    /// By the parent as written, whether or not it exists.
    children: FxHashMap<EntityId, Siblings>,
    roots: Siblings,
}

impl Outline {
    pub fn len(&self) -> usize {
        self.tree_places.len()
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.tree_places.contains_key(&id)
    }

    pub fn parent(&self, id: EntityId) -> Option<EntityId> {
        self.tree_places.get(&id)?.parent.filter(|parent| self.contains(*parent))
    }

    pub fn rank(&self, id: EntityId) -> Option<Rank> {
        self.tree_places.get(&id).map(|tree_place| tree_place.rank)
    }

    pub fn children(&self, parent: Option<EntityId>) -> impl DoubleEndedIterator<Item = EntityId> {
        self.siblings(parent).iter().map(|(_, id)| *id)
    }

    /// The siblings before `id`, and those after it.
    pub fn around(&self, id: EntityId) -> [Option<EntityId>; 2] {
        let Some(rank) = self.rank(id) else { return [None; 2] };
        let siblings = self.siblings(self.parent(id));
        let pair = [siblings.range(..(rank, id)).next_back(), siblings.range((rank, id)..).nth(1)];
        pair.map(|found| found.map(|(_, id)| *id))
    }

    fn siblings(&self, parent: Option<EntityId>) -> &Siblings {
        static NONE: Siblings = Siblings::new();
        parent.map_or(&self.roots, |parent| self.children.get(&parent).unwrap_or(&NONE))
    }

    /// Adds, moves or removes an entity, and says whether that changed anything.
    pub fn set(&mut self, id: EntityId, new: Option<TreePlace>) -> bool {
        let old = match new {
            Some(new) => self.tree_places.insert(id, new),
            None => self.tree_places.remove(&id),
        };
        if old == new {
            return false;
        }
        if let Some(TreePlace { parent, rank }) = old {
            self.roots.remove(&(rank, id));
            if let Some(parent) = parent
                && let Some(siblings) = self.children.get_mut(&parent)
                && siblings.remove(&(rank, id))
                && siblings.is_empty()
            {
                self.children.remove(&parent);
            }
        }
        if let Some(TreePlace { parent, rank }) = new {
            if let Some(parent) = parent {
                self.children.entry(parent).or_default().insert((rank, id));
            }
            if self.parent(id).is_none() {
                self.roots.insert((rank, id));
            }
        }
        match (old, new, self.children.get(&id)) {
            (None, _, Some(adopted)) => {
                for it in adopted.iter() {
                    self.roots.remove(it);
                }
            }
            (_, None, Some(orphans)) => self.roots.extend(orphans),
            _ => {}
        }
        true
    }
}
