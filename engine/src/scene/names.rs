//! Entities by their names, for numbering new ones.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::format::Entry;
use super::{Document, EntityId};

/// For each stem, the numbers that follow it. A bare stem counts as number 1.
#[derive(Default)]
pub(super) struct Names(FxHashMap<Box<str>, BTreeSet<(u32, EntityId)>>);

fn split(name: &str) -> (&str, u32) {
    let numbered =
        name.rsplit_once(' ').and_then(|(stem, digits)| Some((stem, digits.parse().ok()?)));
    numbered.unwrap_or((name, 1))
}

impl Names {
    pub fn replace(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        fn named(entry: Option<&Entry>) -> Option<((&str, u32), EntityId)> {
            Some((split(entry?.name.as_ref()?), entry?.id))
        }
        if let Some(((stem, number), id)) = named(old)
            && let Some(numbers) = self.0.get_mut(stem)
        {
            numbers.remove(&(number, id));
        }
        if let Some(((stem, number), id)) = named(new) {
            self.0.entry(stem.into()).or_default().insert((number, id));
        }
    }
}

impl Document {
    /// `name` with the next number that is free, as in "Cube 3", or as it is if nothing is called so.
    #[doc(hidden)]
    pub fn numbered(&self, name: &str) -> String {
        let stem = split(name).0;
        match self.numbers_of(stem).and_then(BTreeSet::last) {
            Some((highest, _)) => format!("{stem} {}", u64::from(*highest) + 1),
            None => name.to_owned(),
        }
    }

    /// One of the scene's own entities that has this name.
    #[doc(hidden)]
    pub fn find_named(&self, name: &str) -> Option<EntityId> {
        let (stem, number) = split(name);
        let alike = self.numbers_of(stem)?.range((number, EntityId::LEAST)..);
        let mut ids = alike.take_while(|(own, _)| *own == number).map(|(_, id)| *id);
        ids.find(|id| self.contains(*id) && self.label(*id) == name)
    }

    /// Most scenes are never asked, so the names are gathered at the first question.
    fn numbers_of(&self, stem: &str) -> Option<&BTreeSet<(u32, EntityId)>> {
        let gather = || {
            let mut names = Names::default();
            for entry in self.sheet.iter() {
                names.replace(None, Some(entry));
            }
            names
        };
        self.names.get_or_init(gather).0.get(stem)
    }
}
