//! The name by which everything addresses an entity of a document.

use std::hash::{DefaultHasher, Hasher};

use crate::data::Component;

/// An entity's stable id.
///
/// It is a fingerprint of the id as the scene spells it, so it means the same entity after a
/// reload. [`super::Document::spelling`] gives the text back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Component)]
#[component(runtime)]
pub struct EntityId(u64);

impl EntityId {
    pub(super) const LEAST: Self = Self(0);

    /// The id that a scene spells as `spelling`.
    pub fn new(spelling: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(spelling.as_bytes());
        Self(hasher.finish())
    }
}

/// A spelling for a new entity: one of 26 × 32⁷, so that branches of a scene never pick the same.
pub(super) fn random_spelling() -> String {
    const TAIL: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let tail = (0..7).filter_map(|_| fastrand::choice(TAIL)).map(|&byte| char::from(byte));
    std::iter::once(fastrand::lowercase()).chain(tail).collect()
}
