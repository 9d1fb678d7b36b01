//! The tree as a flat list, patched where the document changed so that size costs little.

use khora_engine::scene::{Document, EntityId, Revision};
use rustc_hash::FxHashSet;

use crate::widgets::matches_search;

/// Past this many moved entities, listing all anew is quicker.
const MOST_PATCHES: usize = 32;

#[derive(Default)]
pub(super) struct Rows {
    pub ids: Vec<EntityId>,
    pub depths: Vec<u16>,
    pub deepest: u16,
    /// Those that the user has opened or closed. Instances and models begin closed, and the rest open.
    toggled: FxHashSet<EntityId>,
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
            self.patch(document, &[id]);
        }
    }

    /// For a model that is about to get its parts.
    pub fn expect_parts(&mut self, id: EntityId) {
        self.toggled.insert(id);
    }

    pub fn follow(&mut self, document: &Document, query: &str) {
        let changes =
            document.changes_since(std::mem::replace(&mut self.seen, document.revision()));
        let changes = changes.filter(|changes| {
            self.query == query.trim() && (changes.is_empty() || !self.is_searching())
        });
        let moved = changes.map(|changes| {
            changes
                .iter()
                .filter(|it| it.is_structural)
                .map(|it| it.id)
                .take(8 * MOST_PATCHES + 1)
                .collect::<Vec<_>>()
        });
        match moved
            .filter(|moved| moved.len() <= 8 * MOST_PATCHES)
            .map(|moved| moved.into_iter().collect::<FxHashSet<_>>())
        {
            Some(moved) if moved.is_empty() => {}
            Some(moved) if moved.len() <= MOST_PATCHES => {
                // Whether an instance is open follows from its members, so it is listed anew too.
                let instances = moved.iter().filter_map(|id| document.instance_of(*id));
                self.patch(document, &moved.iter().copied().chain(instances).collect::<Vec<_>>());
            }
            _ => {
                query.trim().clone_into(&mut self.query);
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

    fn list(
        &self,
        document: &Document,
        mut pending: Vec<(EntityId, u16)>,
    ) -> (Vec<EntityId>, Vec<u16>) {
        let next = || {
            let (id, depth) = pending.pop()?;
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
                self.ids.drain(rows.clone());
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
            match random.u8(..9) {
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
