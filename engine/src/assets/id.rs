//! Identity for immutable data, so that what is derived from it can be cached.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names one mesh, material, texture, image or model. It is never reused, and a file that is
/// loaded again gives new ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DataId(u64);

impl DataId {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
