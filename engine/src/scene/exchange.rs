//! What one step of history holds.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::EntityId;
use super::format::Entry;

/// For each entity that the step touches, the entry that is not in the document now. Exchanging the two
/// undoes the step, and exchanging them again redoes it.
pub(super) type Exchange = FxHashMap<EntityId, Option<Arc<Entry>>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Undo,
    Redo,
}
