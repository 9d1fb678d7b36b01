//! Keeps the tree, the instances and the change log in step with the text.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::format::Entry;
use super::outline::{Rank, TreePlace};
use super::{Document, EntityId};

/// Whoever falls further behind than this rebuilds.
const LOGGED_CHANGES: usize = 1 << 18;

/// A moment in one document's life. The default is before any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    document: u64,
    changes: usize,
}

/// Something about one entity has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Which one.
    pub id: EntityId,
    /// It was added, removed, reparented or reordered.
    pub is_structural: bool,
}

pub(super) struct ChangeLog {
    first: Revision,
    changes: Vec<Change>,
}

impl ChangeLog {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let document = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { first: Revision { document, changes: 0 }, changes: Vec::new() }
    }

    fn push(&mut self, change: Change) {
        if self.changes.len() == 2 * LOGGED_CHANGES {
            self.changes.drain(..LOGGED_CHANGES);
            self.first.changes += LOGGED_CHANGES;
        }
        self.changes.push(change);
    }
}

impl Document {
    /// This moment.
    pub fn revision(&self) -> Revision {
        Revision { changes: self.log.first.changes + self.log.changes.len(), ..self.log.first }
    }

    /// What has changed after `since`, or `None` if that is too old or of another document.
    pub fn changes_since(&self, since: Revision) -> Option<&[Change]> {
        let first = Some(self.log.first).filter(|first| first.document == since.document)?;
        self.log.changes.get(since.changes.checked_sub(first.changes)?..)
    }

    /// For a change to something that the entity names.
    pub(super) fn note_change(&mut self, id: EntityId) {
        self.log.push(Change { id, is_structural: false });
    }

    /// Adds, replaces or removes one entry, and returns the one that was there.
    pub(super) fn put(&mut self, id: EntityId, new: Option<Arc<Entry>>) -> Option<Arc<Entry>> {
        let old = self.sheet.put(id, new.clone());
        if let Some(names) = self.names.get_mut() {
            names.replace(old.as_deref(), new.as_deref());
        }
        let saved = self.unsaved.entry(id).or_insert_with(|| old.clone());
        if Entry::same(saved.as_ref(), new.as_ref()) {
            self.unsaved.remove(&id);
        }
        let Some(entry) = new.as_ref().or(old.as_ref()) else { return old };
        if entry.spelling.contains('/') {
            match new {
                Some(_) => self.slashed.insert(entry.spelling.clone(), id),
                None => self.slashed.remove(&entry.spelling),
            };
        }
        self.note_hanger(old.as_deref(), new.as_deref());
        self.update_tree_place(id);
        if old.as_ref().map(|it| it.parent) != new.as_ref().map(|it| it.parent) {
            self.break_cycle(id);
        }
        if old.as_ref().and_then(|it| it.prefab.as_ref())
            != new.as_ref().and_then(|it| it.prefab.as_ref())
        {
            self.expand(id, &entry.spelling);
            self.update_parts_under(Some(&entry.spelling));
        }
        self.update_parts_near(entry);
        self.restore_parents();
        old
    }

    /// Builds the tree of a sheet that was just read.
    pub(super) fn index(&mut self) {
        let entries: Vec<_> = self.sheet.iter().cloned().collect();
        let slashed = entries.iter().filter(|entry| entry.spelling.contains('/'));
        self.slashed = slashed.map(|entry| (entry.spelling.clone(), entry.id)).collect();
        for entry in &entries {
            self.outline.set(entry.id, self.tree_place_of(entry));
            self.note_hanger(None, Some(entry));
        }
        for instance in entries.iter().filter(|entry| entry.prefab.is_some()) {
            self.expand(instance.id, &instance.spelling);
        }
        self.update_parts_under(None);
        self.log = ChangeLog::new();
    }

    pub(super) fn update_tree_place(&mut self, id: EntityId) {
        let tree_place = match self.prefabs.member(id) {
            Some(member) => Some(member.tree_place),
            None => self.sheet.get(id).and_then(|entry| self.tree_place_of(entry)),
        };
        let existed = self.contains(id);
        let is_structural = self.outline.set(id, tree_place);
        self.log.push(Change { id, is_structural });
        if existed != tree_place.is_some() {
            for child in self.outline.children(Some(id)) {
                self.log.push(Change { id: child, is_structural: true });
            }
        }
    }

    fn tree_place_of(&self, entry: &Entry) -> Option<TreePlace> {
        let parent = entry.parent.filter(|_| !self.adrift.contains(&entry.id));
        let tree_place = TreePlace { parent, rank: Rank::new(entry.order, entry.place) };
        (!self.is_override(entry)).then_some(tree_place)
    }

    /// Whether the entry is no entity of its own: `instance/inner`, with no parent. It is kept even
    /// while the prefab lacks `inner`.
    pub(super) fn is_override(&self, entry: &Entry) -> bool {
        entry.parent.is_none() && self.instance_named_in(&entry.spelling).is_some()
    }

    /// The instance that an id such as `instance/inner` begins with.
    pub(super) fn instance_named_in(&self, spelling: &str) -> Option<&Arc<Entry>> {
        let owner = |(at, _)| self.sheet.get(EntityId::new(&spelling[..at]));
        spelling.match_indices('/').filter_map(owner).find(|owner| owner.prefab.is_some())
    }

    /// The entries whose ids begin with `spelling/`.
    pub(super) fn entries_under(&self, spelling: &str) -> Vec<EntityId> {
        let (first, past) = ids_under(spelling);
        self.slashed.range(first..past).map(|(_, id)| *id).collect()
    }
}

/// The least id that begins with `spelling/`, and the least past all those.
pub(super) fn ids_under(spelling: &str) -> (Box<str>, Box<str>) {
    (format!("{spelling}/").into(), format!("{spelling}0").into())
}
