//! Giving files' paths another spelling.

use std::sync::Arc;

use super::patch::{self, Link};
use super::{Entry, Sheet};
use crate::reflect::ComponentRegistry;

/// A stored path's new spelling, if it has one.
pub(in crate::scene) type Respell<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Entry {
    pub(in crate::scene) fn with_paths(
        entry: &Arc<Self>,
        registry: &ComponentRegistry,
        respell: Respell<'_>,
    ) -> Arc<Self> {
        let relink = |link, path: &str| if link == Link::Asset { respell(path) } else { None };
        let text =
            Some(patch::relink(&entry.text, registry, &relink)).filter(|it| *it != *entry.text);
        let respelt = text.and_then(|text| Self::new(entry.place, text, registry).ok());
        respelt.unwrap_or_else(|| Arc::clone(entry))
    }
}

impl Sheet {
    pub(in crate::scene) fn with_paths(
        &self,
        registry: &ComponentRegistry,
        respell: Respell<'_>,
    ) -> Self {
        let mut sheet = self.clone();
        for entry in self.iter() {
            sheet.put(entry.id, Some(Entry::with_paths(entry, registry, respell)));
        }
        sheet
    }
}
