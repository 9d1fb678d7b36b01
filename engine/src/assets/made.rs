//! Data that the engine makes itself, shared by all who ask for the same thing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// What has been made, by a hash of all that it was made from, for as long as somebody holds it.
/// It belongs to the process, so that Play makes and uploads nothing a second time.
pub(crate) struct MadeCache<T>(Mutex<FxHashMap<u128, Weak<T>>>);

impl<T> MadeCache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn get(&self, key: u128) -> Option<Arc<T>> {
        self.lock().get(&key)?.upgrade()
    }

    pub fn keep(&self, key: u128, made: T) -> Arc<T> {
        let mut known = self.lock();
        // Another thread may have made the same meanwhile.
        if let Some(same) = known.get(&key).and_then(Weak::upgrade) {
            return same;
        }
        if known.len() == known.capacity() {
            known.retain(|_, held| held.strong_count() > 0);
        }
        let made = Arc::new(made);
        known.insert(key, Arc::downgrade(&made));
        made
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<u128, Weak<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
