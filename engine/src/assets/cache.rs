//! The cache: loads each file once, follows it on disk, and lets it go when memory is short.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::job::{self, Cached, Outcome};
use super::source::is_on_disk;
use super::{Asset, Handle, ModelData, SearchFolder};
use crate::core::Diagnostic;
use crate::infra::files::is_same_file;
use crate::infra::watch::Watcher;

const DEFAULT_MEMORY_LIMIT: usize = 1 << 30;
/// No more are kept for a host that never takes them.
const MOST_PROBLEMS: usize = 200;

/// How long a file in use may be absent or half written before that is shown. Tools often delete
/// before they write, and write a model before its textures.
const GRACE: Duration = Duration::from_secs(2);

/// How often the cache looks for assets that nobody holds any more.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

type Key = (TypeId, PathBuf);
type Waker = Arc<dyn Fn() + Send + Sync>;

/// How far the current burst of loading has come, in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// Loaded or refused.
    pub done: usize,
    /// Asked for.
    pub total: usize,
}

struct Entry {
    shared: Arc<dyn Cached>,
    /// The latest import. An earlier one that ends later is dropped.
    ticket: u64,
    files: Vec<PathBuf>,
    last_used: Instant,
    /// The address and size of each block of memory, some shared with other entries.
    blocks: Vec<(usize, usize)>,
}

impl Entry {
    fn is_used(&self) -> bool {
        Arc::strong_count(&self.shared) > 1
    }
}

/// One of the files that an asset comes from.
pub(crate) struct FileRead<'a> {
    pub asset: &'a Path,
    pub file: &'a Path,
    /// A model is held while it is placed. Sounds and panoramas are held only now and then.
    pub is_wanted: bool,
}

struct Finished {
    key: Key,
    ticket: u64,
    outcome: Outcome,
}

/// Loads models, sounds and panoramas in the background, and reloads them when their files change.
///
/// ```no_run
/// use khora_engine::assets::{Assets, ModelData};
///
/// let mut assets = Assets::new();
/// let chest = assets.load::<ModelData>("models/chest.glb");
/// assets.wait();
/// println!("{:?}", chest.get().map(|model| model.triangle_count()));
/// ```
pub struct Assets {
    entries: FxHashMap<Key, Entry>,
    pub(crate) search: SearchFolder,
    sender: Sender<Finished>,
    finished: Receiver<Finished>,
    /// Reloads with gaps, and when each is shown unless a better one has come.
    held_back: Vec<(Instant, Finished)>,
    watcher: Watcher,
    waker: Option<Waker>,
    progress: LoadProgress,
    problems: Vec<Diagnostic>,
    tickets: u64,
    revision: u64,
    memory: Memory,
    memory_limit: usize,
    last_sweep: Instant,
}

impl Default for Assets {
    fn default() -> Self {
        Self::new()
    }
}

impl Assets {
    /// An empty cache.
    pub fn new() -> Self {
        let (sender, finished) = mpsc::channel();
        Self {
            entries: FxHashMap::default(),
            search: SearchFolder::default(),
            sender,
            finished,
            held_back: Vec::new(),
            watcher: Watcher::new(),
            waker: None,
            progress: LoadProgress::default(),
            problems: Vec::new(),
            tickets: 0,
            revision: 0,
            memory: Memory::default(),
            memory_limit: DEFAULT_MEMORY_LIMIT,
            last_sweep: Instant::now(),
        }
    }

    /// A handle to the asset in a file, which starts loading unless it is cached. While a scene
    /// plays, a relative path is tried in its folder, and then in the working folder.
    pub fn load<T: Asset>(&mut self, path: impl AsRef<Path>) -> Handle<T> {
        let path = path.as_ref();
        if let Some(handle) = self.cached(path) {
            return handle;
        }
        let key = self.key_of::<T>(path);
        let handle = Handle::holding(Some(key.1.clone()), None);
        // Watching starts before reading, so that no write falls between them.
        let files = Vec::from_iter((is_on_disk(path)).then(|| key.1.clone()));
        for file in files.iter() {
            self.watcher.watch_file(file);
        }
        let (shared, last_used) = (handle.0.clone(), Instant::now());
        let entry = Entry { shared, ticket: 0, files, last_used, blocks: Vec::new() };
        self.entries.insert(key.clone(), entry);
        self.start(key, None);
        handle
    }

    /// Loads an asset again, if it is cached. With a `draft` it is made from those bytes in place of
    /// its file's, to show an edit that has not been written yet.
    #[doc(hidden)]
    pub fn load_again<T: Asset>(&mut self, path: &Path, draft: Option<&[u8]>) {
        let key = self.key_of::<T>(path);
        self.start(key, draft.map(Arc::from));
    }

    /// Reads again all that comes from a file which has just been written, ahead of the news of that.
    #[doc(hidden)]
    pub fn reload_file(&mut self, file: &Path) {
        let all = self.entries.values().flat_map(|entry| &entry.files);
        let spellings: Vec<_> = all
            .filter(|it| it.file_name() == file.file_name() && is_same_file(it, file))
            .cloned()
            .collect();
        self.reload(&spellings);
    }

    /// A handle to the asset in a file, if that has been asked for and is still kept.
    pub(super) fn cached<T: Asset>(&mut self, path: &Path) -> Option<Handle<T>> {
        let key = self.key_of::<T>(path);
        let entry = self.entries.get_mut(&key)?;
        entry.last_used = Instant::now();
        (Arc::clone(&entry.shared) as Arc<dyn Any + Send + Sync>).downcast().ok().map(Handle)
    }

    pub(crate) fn files_read(&self) -> impl Iterator<Item = FileRead<'_>> {
        self.entries.iter().flat_map(|((kind, asset), entry)| {
            let is_wanted = entry.is_used() || *kind != TypeId::of::<ModelData>();
            entry.files.iter().map(move |file| FileRead { asset, file, is_wanted })
        })
    }

    /// Takes in what has loaded and what has changed on disk. The asset agent calls it each frame.
    pub fn poll(&mut self) {
        let changed = self.watcher.changed();
        if !changed.is_empty() {
            self.reload(&changed);
        }
        while let Ok(finished) = self.finished.try_recv() {
            self.receive(finished);
        }
        let now = Instant::now();
        while let Some(due) = self.held_back.iter().position(|(until, _)| *until <= now) {
            let (_, finished) = self.held_back.swap_remove(due);
            self.publish(finished);
        }
        if self.memory.total > self.memory_limit || now - self.last_sweep > SWEEP_INTERVAL {
            self.sweep(now);
        }
    }

    /// Blocks until all that was asked for has loaded or failed.
    pub fn wait(&mut self) {
        while self.progress().is_some()
            && let Ok(finished) = self.finished.recv()
        {
            self.receive(finished);
        }
    }

    /// How far loading has come, unless nothing is loading.
    pub fn progress(&self) -> Option<LoadProgress> {
        (self.progress.done < self.progress.total).then_some(self.progress)
    }

    /// Rises whenever any handle's data or diagnostics change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What was wrong with the files read since the last call, other than that they are missing.
    pub fn take_problems(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.problems)
    }

    /// Has `waker` called, from another thread, whenever [`poll`](Self::poll) has news.
    pub fn set_waker(&mut self, waker: impl Fn() + Send + Sync + 'static) {
        let waker: Waker = Arc::new(waker);
        self.waker = Some(Arc::clone(&waker));
        self.watcher.set_waker(move || waker());
    }

    /// The memory that the cached assets hold, in bytes.
    pub fn memory_used(&self) -> usize {
        self.memory.total
    }

    /// Past this many bytes, 1 GiB at first, assets that no handle holds are dropped, the longest
    /// unused first. Assets in use are never dropped.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit = bytes;
        self.sweep(Instant::now());
    }

    fn key_of<T: Asset>(&mut self, path: &Path) -> Key {
        let path = self.search.find(path);
        let whole = if is_on_disk(path) { std::path::absolute(path).ok() } else { None };
        (TypeId::of::<T>(), whole.unwrap_or_else(|| path.to_owned()))
    }

    fn start(&mut self, key: Key, draft: Option<Arc<[u8]>>) {
        if self.progress().is_none() {
            self.progress = LoadProgress::default();
        }
        let Some(entry) = self.entries.get_mut(&key) else { return };
        self.progress.total += 1;
        self.tickets += 1;
        entry.ticket = self.tickets;
        let (shared, ticket) = (Arc::clone(&entry.shared), entry.ticket);
        let (sender, waker) = (self.sender.clone(), self.waker.clone());
        job::spawn(move || {
            let outcome = shared.import(&key.1, draft);
            if sender.send(Finished { key, ticket, outcome }).is_ok()
                && let Some(wake) = waker
            {
                wake();
            }
        });
    }

    fn reload(&mut self, changed: &[PathBuf]) {
        let stale: Vec<_> = (self.entries.iter())
            .filter(|(_, entry)| entry.files.iter().any(|file| changed.contains(file)))
            .map(|(key, entry)| (key.clone(), entry.is_used()))
            .collect();
        for (key, is_used) in stale {
            if is_used { self.start(key, None) } else { self.evict(&key) }
        }
    }

    fn receive(&mut self, mut finished: Finished) {
        self.progress.done += 1;
        let entry = self.entries.get_mut(&finished.key);
        let Some(entry) = entry.filter(|entry| entry.ticket == finished.ticket) else { return };
        let mut files = std::mem::take(&mut finished.outcome.log.files);
        files.sort();
        files.dedup();
        for file in files.iter() {
            self.watcher.watch_file(file);
        }
        let before = std::mem::replace(&mut entry.files, files);
        for file in before.iter() {
            self.watcher.unwatch_file(file);
        }

        if finished.outcome.log.has_gaps && entry.shared.has_data() {
            self.held_back.push((Instant::now() + GRACE, finished));
            self.wake_after_grace();
        } else {
            self.publish(finished);
        }
    }

    fn wake_after_grace(&self) {
        if let Some(wake) = self.waker.clone() {
            let sleeper = move || {
                std::thread::sleep(GRACE);
                wake();
            };
            // Without the thread, the change shows at the next frame instead.
            std::thread::Builder::new().spawn(sleeper).ok();
        }
    }

    fn publish(&mut self, Finished { key, ticket, outcome }: Finished) {
        let entry = self.entries.get_mut(&key);
        let Some(entry) = entry.filter(|entry| entry.ticket == ticket) else { return };
        (outcome.publish)();
        self.problems.extend(outcome.problems);
        if self.problems.len() > MOST_PROBLEMS {
            self.problems.truncate(MOST_PROBLEMS);
            let rest =
                format!("the files that were read have more problems than these {MOST_PROBLEMS}");
            self.problems.push(Diagnostic::warning(rest));
        }
        self.revision += 1;
        for block in entry.blocks.drain(..) {
            self.memory.release(block);
        }
        entry.shared.weigh(&mut |address, bytes| entry.blocks.push((address, bytes)));
        for block in &entry.blocks {
            self.memory.hold(*block);
        }
    }

    fn sweep(&mut self, now: Instant) {
        self.last_sweep = now;
        let is_short = self.memory.total > self.memory_limit;
        let mut unused = Vec::new();
        for (key, entry) in &mut self.entries {
            if entry.is_used() {
                entry.last_used = now;
            } else if is_short || entry.blocks.is_empty() {
                unused.push((entry.last_used, entry.blocks.is_empty(), key.clone()));
            }
        }
        unused.sort_unstable();
        for (_, is_empty, key) in unused {
            if is_empty || self.memory.total > self.memory_limit {
                self.evict(&key);
            }
        }
    }

    fn evict(&mut self, key: &Key) {
        let Some(entry) = self.entries.remove(key) else { return };
        for file in &entry.files {
            self.watcher.unwatch_file(file);
        }
        for block in entry.blocks {
            self.memory.release(block);
        }
    }
}

/// Counts a block once, however many assets share it.
#[derive(Default)]
struct Memory {
    holders: FxHashMap<(usize, usize), usize>,
    total: usize,
}

impl Memory {
    fn hold(&mut self, block: (usize, usize)) {
        let holders = self.holders.entry(block).or_default();
        *holders += 1;
        if *holders == 1 {
            self.total += block.1;
        }
    }

    fn release(&mut self, block: (usize, usize)) {
        match self.holders.remove(&block) {
            Some(1) => self.total -= block.1,
            Some(holders) => {
                self.holders.insert(block, holders - 1);
            }
            None => {}
        }
    }
}
