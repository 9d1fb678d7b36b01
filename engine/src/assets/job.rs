//! Imports on background threads, with their types erased for the cache.

use std::any::Any;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::handle::Shared;
use super::import::{Asset, Import, ImportLog, Loaded};
use super::importers;
use crate::core::Diagnostic;

/// Apart from rayon's own pool, where a long import would hold up a frame's parallel work.
static LOADERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    let threads = rayon::ThreadPoolBuilder::new().num_threads((cores - 1).clamp(2, 8));
    threads.thread_name(|index| format!("khora-assets-{index}")).build().ok()
});

/// Runs `work` in the background, or here if the system gives no threads.
pub(super) fn spawn(work: impl FnOnce() + Send + 'static) {
    match &*LOADERS {
        Some(pool) => pool.spawn_fifo(work),
        None => work(),
    }
}

/// An import's result, which no handle shows yet.
pub(super) struct Outcome {
    pub log: ImportLog,
    pub problems: Vec<Diagnostic>,
    /// Makes the handles show it.
    pub publish: Box<dyn FnOnce() + Send>,
}

/// What the handles of one asset share, whatever its type.
pub(super) trait Cached: Any + Send + Sync {
    fn import(self: Arc<Self>, path: &Path, draft: Option<Arc<[u8]>>) -> Outcome;
    fn has_data(&self) -> bool;
    fn weigh(&self, count: &mut dyn FnMut(usize, usize));
}

impl<T: Asset> Cached for Shared<T> {
    fn import(self: Arc<Self>, path: &Path, draft: Option<Arc<[u8]>>) -> Outcome {
        let (result, log) = Import::run_on((path, draft), importers::import::<T>);
        let is_gone = result.is_err() && super::locate(path).is_none();
        let problems = match &result {
            Ok(loaded) => loaded.warnings.clone(),
            Err(_) if is_gone => Vec::new(),
            Err(refusal) => vec![refusal.clone()],
        };
        // Weak, so that an outcome that waits does not count as a user.
        let shared = Arc::downgrade(&self);
        let publish = move || {
            if let Some(shared) = shared.upgrade() {
                shared.show(result, is_gone);
            }
        };
        Outcome { log, problems, publish: Box::new(publish) }
    }

    fn has_data(&self) -> bool {
        self.read().data.is_some()
    }

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        if let Some(data) = &self.read().data {
            data.weigh(count);
        }
    }
}

impl<T> Shared<T> {
    /// A refused file leaves the last good data in place; one that is gone takes it along.
    fn show(&self, result: Result<Loaded<T>, Diagnostic>, is_gone: bool) {
        let mut content = self.write();
        match result {
            Ok(Loaded { data, warnings }) => {
                content.data = Some(data);
                content.diagnostics = warnings;
            }
            Err(error) => {
                if is_gone {
                    content.data = None;
                }
                content.diagnostics = vec![error];
            }
        }
    }
}
