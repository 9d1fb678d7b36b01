//! The chosen entities.

use std::sync::Arc;

use khora_engine::scene::{Document, EntityId, Revision};
use rustc_hash::FxHashSet;

/// Some entities, cheap to hand to an action.
pub(crate) type Ids = Arc<[EntityId]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SelectMode {
    Replace,
    Add,
    Toggle,
}

#[derive(Default)]
pub(crate) struct Selection {
    ids: Ids,
    set: FxHashSet<EntityId>,
    revision: u64,
    checked: Revision,
}

impl Selection {
    /// In the order in which they were chosen.
    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    /// The one chosen last.
    pub fn primary(&self) -> Option<EntityId> {
        self.ids.last().copied()
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.set.contains(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn select(&mut self, ids: &[EntityId], mode: SelectMode) {
        let mut chosen = if mode == SelectMode::Replace { Vec::new() } else { self.ids.to_vec() };
        if mode == SelectMode::Replace {
            self.set = FxHashSet::default();
        }
        for id in ids {
            if self.set.insert(*id) {
                chosen.push(*id);
            } else if mode == SelectMode::Toggle {
                self.set.remove(id);
            }
        }
        chosen.retain(|id| self.set.contains(id));
        if *self.ids != chosen {
            (self.ids, self.revision) = (chosen.into(), self.revision + 1);
        }
    }

    /// Drops the entities that no longer exist.
    pub fn prune(&mut self, document: &Document) {
        let is_stale =
            std::mem::replace(&mut self.checked, document.revision()) != document.revision();
        if is_stale && self.ids.iter().any(|id| !document.contains(*id)) {
            let kept: Vec<_> =
                self.ids.iter().copied().filter(|id| document.contains(*id)).collect();
            self.select(&kept, SelectMode::Replace);
        }
    }
}
