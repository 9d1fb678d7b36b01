//! The tree as a flat list, patched where the document changed so that size costs little.

use khora_engine::scene::{Document, EntityId, Revision};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::widgets::matches_search;

/// Past this many moved subtrees, listing all anew is quicker.
const MOST_PATCHES: usize = 32;
/// Past this many moved entities, their parents are listed anew instead.
const FEW_MOVES: usize = 4;

#[derive(Default)]
pub(super) struct Rows {
    pub ids: Vec<EntityId>,
    pub depths: Vec<u16>,
    pub deepest: u16,
    /// Those that the user has opened or closed. Instances and models begin closed, and the rest open.
    toggled: FxHashSet<EntityId>,
    pub folds_revision: u64,
    /// The parent that each row was listed under.
    listed: FxHashMap<EntityId, Option<EntityId>>,
    seen: Revision,
    query: String,
}

impl Rows {
    pub fn is_open(&self, document: &Document, id: EntityId) -> bool {
        let is_instance = document.children(Some(id)).next().is_some_and(|first| {
            [document.instance_of(first), document.model_of(first)].contains(&Some(id))
        });
        is_instance == self.toggled.contains(&id)
    }

    pub fn is_searching(&self) -> bool {
        !self.query.is_empty()
    }

    pub fn position(&self, id: EntityId) -> Option<usize> {
        self.listed.get(&id).or(self.is_searching().then_some(&None))?;
        // Whole chunks are compared without stopping, which the compiler turns into vector code.
        let chunk = self
            .ids
            .chunks(64)
            .position(|chunk| chunk.iter().fold(false, |found, it| found | (*it == id)))?;
        self.ids[chunk * 64..].iter().position(|it| *it == id).map(|at| chunk * 64 + at)
    }

    pub fn set_open(&mut self, document: &Document, id: EntityId, open: bool) {
        if self.is_open(document, id) != open {
            if !self.toggled.remove(&id) {
                self.toggled.insert(id);
            }
            self.folds_revision += 1;
            self.patch(document, &[id]);
        }
    }

    /// For a row whose children are not listed yet: it opens a model, and closes a group.
    pub fn toggle_unlisted(&mut self, id: EntityId) {
        self.toggled.insert(id);
        self.folds_revision += 1;
    }

    pub fn toggled(&self) -> Vec<EntityId> {
        self.toggled.iter().copied().collect()
    }

    pub fn restore(&mut self, toggled: &[EntityId]) {
        *self = Self {
            toggled: toggled.iter().copied().collect(),
            folds_revision: self.folds_revision,
            ..Self::default()
        };
    }

    pub fn follow(&mut self, document: &Document, query: &str) {
        let changes =
            document.changes_since(std::mem::replace(&mut self.seen, document.revision()));
        let changes = changes.filter(|changes| {
            self.query == query.trim() && (changes.is_empty() || !self.is_searching())
        });
        let moved = changes
            .map(|changes| changes.iter().filter(|it| it.is_structural).map(|it| it.id).collect());
        match moved.and_then(|moved| self.subtrees_holding(document, moved)) {
            Some(stale) if stale.is_empty() => {}
            Some(stale) => self.patch(document, &stale),
            None => {
                query.trim().clone_into(&mut self.query);
                self.listed.clear();
                (self.ids, self.depths) = match self.is_searching() {
                    true => document
                        .ids()
                        .into_iter()
                        .filter(|id| matches_search(document.label(*id), query))
                        .map(|id| (id, 0))
                        .unzip(),
                    false => self
                        .list(document, document.children(None).rev().map(|id| (id, 0)).collect()),
                };
                self.find_deepest();
            }
        }
    }

    /// A few rows that hold all that has `moved`, before and after, if there are a few. One stroke
    /// adds many entities, and all to one group.
    fn subtrees_holding(
        &self,
        document: &Document,
        mut moved: FxHashSet<EntityId>,
    ) -> Option<Vec<EntityId>> {
        if moved.len() > FEW_MOVES {
            let holders = |id: &EntityId| {
                let now = document.contains(*id).then(|| document.parent(*id));
                [now, self.listed.get(id).copied()]
                    .into_iter()
                    .flatten()
                    .map(|parent| parent.unwrap_or(*id))
                    .collect::<Vec<_>>()
            };
            moved = moved.iter().flat_map(holders).collect();
        }
        // Whether an instance is open follows from its members, so it is listed anew too.
        let instances: Vec<_> = moved.iter().filter_map(|id| document.instance_of(*id)).collect();
        moved.extend(instances);
        let listed_above = |id: &EntityId| self.listed.get(id).copied().flatten();
        let is_within_another = |id: &EntityId| {
            let mut before = std::iter::successors(listed_above(id), listed_above);
            (!self.listed.contains_key(id) || before.any(|it| moved.contains(&it)))
                && (!document.contains(*id)
                    || document.ancestors(*id).any(|it| moved.contains(&it)))
        };
        let tops = Vec::from_iter(
            moved.iter().copied().filter(|id| !is_within_another(id)).take(MOST_PATCHES + 1),
        );
        (tops.len() <= MOST_PATCHES).then_some(tops)
    }

    fn list(
        &mut self,
        document: &Document,
        mut pending: Vec<(EntityId, u16)>,
    ) -> (Vec<EntityId>, Vec<u16>) {
        let next = || {
            let (id, depth) = pending.pop()?;
            self.listed.insert(id, document.parent(id));
            let mut children = document.children(Some(id)).rev().peekable();
            if children.peek().is_some() && self.is_open(document, id) {
                pending.extend(children.map(|child| (child, depth.saturating_add(1))));
            }
            Some((id, depth))
        };
        std::iter::from_fn(next).unzip()
    }

    /// Just past the last row under the one at `row`.
    fn end_of(&self, row: usize) -> usize {
        row + 1
            + self.depths[row + 1..].iter().take_while(|depth| **depth > self.depths[row]).count()
    }

    fn patch(&mut self, document: &Document, moved: &[EntityId]) {
        if self.is_searching() {
            return;
        }
        for id in moved {
            if let Some(rows) = self.position(*id).map(|row| row..self.end_of(row)) {
                for gone in self.ids.drain(rows.clone()) {
                    self.listed.remove(&gone);
                }
                self.depths.drain(rows);
            }
        }
        for id in document.topmost(moved) {
            let parent = document.parent(id);
            let place = match document.previous_sibling(id) {
                _ if parent.is_some_and(|parent| !self.is_open(document, parent)) => None,
                Some(previous) => {
                    self.position(previous).map(|row| (self.end_of(row), self.depths[row]))
                }
                None => parent.map_or(Some((0, 0)), |parent| {
                    self.position(parent).map(|row| (row + 1, self.depths[row] + 1))
                }),
            };
            if let Some((row, depth)) = place {
                let (ids, depths) = self.list(document, vec![(id, depth)]);
                self.ids.splice(row..row, ids);
                self.depths.splice(row..row, depths);
            }
        }
        self.find_deepest();
    }

    fn find_deepest(&mut self) {
        self.deepest = self.depths.iter().copied().fold(0, u16::max);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patching_equals_listing_anew() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut document = Document::new(&khora_engine::components::builtin_registry().into());
        let mut rows = Rows::default();
        for _ in 0..1500 {
            let ids = document.ids();
            let [a, b, c] = [(); 3].map(|()| random.choice(&ids).copied());
            let some = Vec::from_iter(a.into_iter().chain(c));
            match random.u8(..10) {
                9 => {
                    _ = document.edit("", |edit| {
                        (0..6).try_for_each(|_| {
                            edit.spawn("", b).and_then(|_| edit.reparent(&some, a, None))
                        })
                    })
                }
                0..3 => _ = document.edit("", |edit| edit.spawn("", a)),
                3 => _ = document.edit("", |edit| edit.delete(&Vec::from_iter(a))),
                4 | 5 => {
                    _ = document
                        .edit("", |edit| edit.reparent(&some, b.and_then(|b| edit.parent(b)), b))
                }
                6 => _ = document.undo(),
                7 => _ = document.edit("", |edit| edit.group(&some)),
                _ => a.into_iter().for_each(|id| rows.set_open(&document, id, random.bool())),
            }
            rows.follow(&document, "");
            let mut fresh = Rows { toggled: rows.toggled.clone(), ..Rows::default() };
            fresh.follow(&document, "");
            assert_eq!((&rows.ids, &rows.depths), (&fresh.ids, &fresh.depths));
        }
    }
}
