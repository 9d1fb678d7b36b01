//! A scene's file as a row of pieces: written one after the other, they are its bytes.

use std::collections::BTreeMap;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::style::Style;
use super::{Entry, Place, Snippet};
use crate::scene::EntityId;
use crate::scene::text::Encoding;

#[derive(Clone)]
pub(super) enum Piece {
    Entry(Arc<Entry>),
    /// Comments between entries. They belong to none, so deleting an entity keeps them.
    Note(Snippet),
}

/// The text round the entries, which no edit changes.
#[derive(Clone)]
pub(super) struct Surround {
    pub(super) head: Snippet,
    /// What a file that had no entities needs before and after its first ones.
    pub(super) filler: [String; 2],
    pub(super) tail: Snippet,
}

#[derive(Clone)]
pub(in crate::scene) struct Sheet {
    pub(in crate::scene) encoding: Encoding,
    pub(in crate::scene) style: Style,
    pub(super) surround: Surround,
    pub(super) pieces: BTreeMap<Place, Piece>,
    pub(super) entries: FxHashMap<EntityId, Arc<Entry>>,
    /// The entries as they were read, to find where a new id belongs.
    pub(super) first_read: Arc<[Arc<Entry>]>,
}

/// The place of the entry that was read as number `index`. Its note lies just before it.
pub(super) fn place_as_read(index: usize) -> Place {
    (index as Place + 1) << 65
}

impl Sheet {
    pub(in crate::scene) fn get(&self, id: EntityId) -> Option<&Arc<Entry>> {
        self.entries.get(&id)
    }

    pub(in crate::scene) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Every entry, in the order of the file.
    pub(in crate::scene) fn iter(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.pieces.values().filter_map(Piece::entry)
    }

    /// The entry that follows `place`.
    pub(in crate::scene) fn after(&self, place: Place) -> Option<&Arc<Entry>> {
        self.pieces.range(place + 1..).find_map(|(_, piece)| piece.entry())
    }

    /// Adds, replaces or removes an entry, and returns the one that was there.
    pub(in crate::scene) fn put(
        &mut self,
        id: EntityId,
        new: Option<Arc<Entry>>,
    ) -> Option<Arc<Entry>> {
        let old = match &new {
            Some(new) => self.entries.insert(id, Arc::clone(new)),
            None => self.entries.remove(&id),
        };
        if let Some(old) = &old {
            // While a step is undone, another entry may have taken this place already.
            let held = self.pieces.get(&old.place).and_then(Piece::entry);
            if held.is_some_and(|held| held.id == id) {
                self.pieces.remove(&old.place);
            }
        }
        self.pieces.extend(new.map(|new| (new.place, Piece::Entry(new))));
        old
    }

    /// A free place that keeps a file in id order if it is in id order.
    pub(in crate::scene) fn place_for(&self, spelling: &str) -> Place {
        let slot = self.first_read.partition_point(|entry| *entry.spelling < *spelling);
        let bytes = spelling.bytes().chain(std::iter::repeat(0)).take(8);
        let prefix = bytes.fold(0, |prefix, byte| prefix << 8 | Place::from(byte));
        let wanted = ((slot as Place) << 65) + 1 + prefix;
        (wanted..).find(|place| !self.pieces.contains_key(place)).unwrap_or(wanted)
    }

    /// A free place with no entry between it and the one at `next`.
    pub(in crate::scene) fn place_before(&self, next: Place) -> Option<Place> {
        let has_note = matches!(self.pieces.get(&next.checked_sub(1)?), Some(Piece::Note(_)));
        let high = next - Place::from(has_note);
        let low = self.pieces.range(..high).next_back().map_or(0, |(place, _)| *place);
        // Small steps leave room for the many that may follow this one.
        Some(low + ((high - low) / 2).min(1 << 32)).filter(|place| *place > low)
    }

    fn each_part(&self, mut emit: impl FnMut(&str)) {
        let Surround { head, filler: [opening, closing], tail } = &self.surround;
        let mut to_come = self.entries.len();
        emit(head);
        if to_come > 0 {
            emit(opening);
        }
        for piece in self.pieces.values() {
            let (text, comma) = match piece {
                Piece::Note(text) => (text, None),
                Piece::Entry(entry) => {
                    to_come -= 1;
                    (&entry.text, entry.missing_comma.filter(|_| to_come > 0))
                }
            };
            match comma.and_then(|at| text.split_at_checked(at as usize)) {
                Some((before, after)) => [before, ",", after].into_iter().for_each(&mut emit),
                None => emit(text),
            }
        }
        if !self.entries.is_empty() {
            emit(closing);
        }
        emit(tail);
    }

    pub(in crate::scene) fn text(&self) -> String {
        let mut text = String::new();
        self.each_part(|part| text.push_str(part));
        text
    }

    /// The file's bytes, in the encoding that it was read in if that can hold them.
    pub(in crate::scene) fn bytes(&self) -> Vec<u8> {
        let encoding = self.encoding.fit_for(|| self.text());
        let mut bytes = encoding.mark().into_owned();
        self.each_part(|part| bytes.extend_from_slice(&encoding.encode(part)));
        bytes
    }
}

impl Piece {
    fn entry(&self) -> Option<&Arc<Entry>> {
        match self {
            Self::Entry(entry) => Some(entry),
            Self::Note(_) => None,
        }
    }
}
