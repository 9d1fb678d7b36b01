//! Changes to files on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

/// A burst of writes is reported once it has paused for this long.
const QUIET: Duration = Duration::from_millis(100);
/// A burst that never pauses is still reported this often.
const PATIENCE: Duration = Duration::from_secs(1);

/// Tells which files have changed, without ever blocking.
///
/// A file is watched through its folder, so it need not exist yet and may be replaced by a rename.
/// If the system refuses to watch, that is logged once and nothing is reported.
#[derive(Default)]
pub struct Watcher {
    shared: Arc<Mutex<Shared>>,
    files: BTreeMap<PathBuf, WatchedFile>,
    /// How many watched files rely on each folder.
    parents: BTreeMap<PathBuf, usize>,
    // One system watcher cannot hold the same folder in both modes.
    shallow: Option<RecommendedWatcher>,
    deep: Option<RecommendedWatcher>,
    warned: bool,
}

struct WatchedFile {
    count: usize,
    places: Vec<Place>,
}

/// Where a file really lies, and the nearest folder above it that exists.
#[derive(PartialEq)]
struct Place {
    file: PathBuf,
    folder: PathBuf,
}

/// Each pair holds a real path, then the path as the caller spelled it.
#[derive(Default)]
struct Shared {
    files: BTreeSet<(PathBuf, PathBuf)>,
    folders: Vec<(PathBuf, PathBuf)>,
    changed: BTreeSet<PathBuf>,
    waker: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Watcher {
    /// A watcher of nothing, which starts no thread until it is given a path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `waker`, on another thread, whenever [`Self::changed`] has something new.
    pub fn set_waker(&mut self, waker: impl Fn() + Send + Sync + 'static) {
        lock(&self.shared).waker = Some(Arc::new(waker));
    }

    /// Watches one file, until as many calls of [`Self::unwatch_file`] have been made.
    pub fn watch_file(&mut self, path: &Path) {
        if let Some(file) = self.files.get_mut(path) {
            file.count += 1;
            return;
        }
        let places = places_of(path);
        self.arm(path, &places);
        self.files.insert(path.to_owned(), WatchedFile { count: 1, places });
    }

    /// Undoes one [`Self::watch_file`].
    pub fn unwatch_file(&mut self, path: &Path) {
        let Some(file) = self.files.get_mut(path) else { return };
        file.count -= 1;
        if file.count == 0 {
            let places = mem::take(&mut file.places);
            self.files.remove(path);
            self.disarm(path, &places);
            lock(&self.shared).changed.remove(path);
        }
    }

    /// Watches everything under a folder that exists.
    pub fn watch_folder(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        lock(&self.shared).folders.push((real.clone(), path.to_owned()));
        self.ask_system(&real, RecursiveMode::Recursive);
    }

    /// Undoes one [`Self::watch_folder`].
    pub fn unwatch_folder(&mut self, path: &Path) {
        let mut shared = lock(&self.shared);
        let Some(index) = shared.folders.iter().position(|(_, given)| given == path) else {
            return;
        };
        shared.folders.remove(index);
        let remaining = shared.folders.clone();
        drop(shared);
        // Folders may lie inside each other, so the rest are watched afresh.
        self.deep = None;
        for (real, _) in remaining {
            self.ask_system(&real, RecursiveMode::Recursive);
        }
    }

    /// The paths that changed since the last call, spelled as they were given.
    pub fn changed(&mut self) -> Vec<PathBuf> {
        let changed = mem::take(&mut lock(&self.shared).changed);
        for path in &changed {
            // Its folder may have come or gone, or a link may now point elsewhere.
            let Some(file) = self.files.get_mut(path) else { continue };
            let old = mem::replace(&mut file.places, places_of(path));
            let new = places_of(path);
            if old == new {
                for place in new {
                    self.ask_system(&place.folder, RecursiveMode::NonRecursive);
                }
            } else {
                self.disarm(path, &old);
                self.arm(path, &new);
            }
        }
        changed.into_iter().collect()
    }

    fn arm(&mut self, path: &Path, places: &[Place]) {
        for place in places {
            lock(&self.shared).files.insert((place.file.clone(), path.to_owned()));
            *self.parents.entry(place.folder.clone()).or_default() += 1;
            self.ask_system(&place.folder, RecursiveMode::NonRecursive);
        }
    }

    fn disarm(&mut self, path: &Path, places: &[Place]) {
        for place in places {
            lock(&self.shared).files.remove(&(place.file.clone(), path.to_owned()));
            let Some(count) = self.parents.get_mut(&place.folder) else { continue };
            *count -= 1;
            if *count == 0 {
                self.parents.remove(&place.folder);
                // This fails only when the folder is gone, and its watch with it.
                self.shallow.as_mut().map(|system| system.unwatch(&place.folder));
            }
        }
    }

    fn ask_system(&mut self, folder: &Path, mode: RecursiveMode) {
        let system = match mode {
            RecursiveMode::Recursive => &mut self.deep,
            RecursiveMode::NonRecursive => &mut self.shallow,
        };
        let outcome = match system {
            Some(system) => system.watch(folder, mode),
            None => start(&self.shared).and_then(|new| system.insert(new).watch(folder, mode)),
        };
        if let Err(error) = outcome
            && !mem::replace(&mut self.warned, true)
        {
            tracing::warn!("Changes to files in {} will go unnoticed: {error}", folder.display());
        }
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A link has two places: its own, and its target's.
fn places_of(path: &Path) -> Vec<Place> {
    let spellings = [std::path::absolute(path), path.canonicalize()];
    let mut places: Vec<_> = spellings.iter().flatten().filter_map(|path| place_of(path)).collect();
    places.dedup();
    places
}

fn place_of(path: &Path) -> Option<Place> {
    path.ancestors().skip(1).find_map(|ancestor| {
        let folder = ancestor.canonicalize().ok()?;
        Some(Place { file: folder.join(path.strip_prefix(ancestor).ok()?), folder })
    })
}

/// Starts a system watcher, and a thread that ends when that is dropped.
fn start(shared: &Arc<Mutex<Shared>>) -> notify::Result<RecommendedWatcher> {
    let (sender, events) = mpsc::channel();
    let system = notify::recommended_watcher(sender)?;
    let shared = Arc::clone(shared);
    let spawned: io::Result<_> =
        thread::Builder::new().name("khora-watch".into()).spawn(move || relay(&events, &shared));
    spawned.map(|_| system).map_err(notify::Error::io)
}

fn relay(events: &Receiver<notify::Result<Event>>, shared: &Mutex<Shared>) {
    let mut burst = BTreeSet::new();
    // When the burst began, and when it last grew.
    let mut times: Option<(Instant, Instant)> = None;
    loop {
        let due = times.map(|(began, grew)| (grew + QUIET).min(began + PATIENCE));
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        let next =
            if wait.is_zero() { Err(RecvTimeoutError::Timeout) } else { events.recv_timeout(wait) };
        match next {
            Ok(Ok(event)) => {
                let concerned = lock(shared).concerned_by(&event);
                if !concerned.is_empty() {
                    let now = Instant::now();
                    times = Some((times.map_or(now, |(began, _)| began), now));
                    burst.extend(concerned);
                }
            }
            Ok(Err(error)) => tracing::debug!("A file watch failed: {error}"),
            Err(RecvTimeoutError::Timeout) => {
                times = None;
                let mut shared = lock(shared);
                shared.changed.append(&mut burst);
                let waker = shared.waker.clone();
                drop(shared);
                waker.inspect(|wake| wake());
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl Shared {
    fn concerned_by(&self, event: &Event) -> Vec<PathBuf> {
        if event.need_rescan() {
            return self
                .files
                .iter()
                .chain(&self.folders)
                .map(|(_, given)| given.clone())
                .collect();
        }
        // Reading a file is an event too, and reporting it would reload for ever.
        if event.kind.is_access() {
            return Vec::new();
        }
        let mut concerned = Vec::new();
        for path in &event.paths {
            let files = self.files.range((path.clone(), PathBuf::new())..);
            let files = files.take_while(|(real, _)| real.starts_with(path));
            concerned.extend(files.map(|(_, given)| given.clone()));
            let under = |(real, given): &(PathBuf, PathBuf)| {
                path.strip_prefix(real).ok().map(|rest| given.join(rest))
            };
            concerned.extend(self.folders.iter().filter_map(under));
        }
        concerned
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn watcher() -> (Watcher, Receiver<()>) {
        let (sender, woken) = mpsc::channel();
        let mut watcher = Watcher::new();
        watcher.set_waker(move || sender.send(()).unwrap_or_default());
        (watcher, woken)
    }

    fn next(watcher: &mut Watcher, woken: &Receiver<()>) -> Vec<PathBuf> {
        loop {
            woken.recv_timeout(Duration::from_secs(20)).unwrap();
            let changed = watcher.changed();
            if !changed.is_empty() {
                return changed;
            }
        }
    }

    #[test]
    fn a_file_is_followed_from_before_its_folder_exists_and_across_renames() {
        let root = tempfile::tempdir().unwrap();
        let (file, draft) = (root.path().join("props/a.glb"), root.path().join("draft"));
        let (mut watcher, woken) = watcher();
        watcher.watch_file(&file);

        fs::create_dir(root.path().join("props")).unwrap();
        assert_eq!(next(&mut watcher, &woken), [file.as_path()]);
        for content in ["one", "two"] {
            fs::write(&draft, content).unwrap();
            fs::rename(&draft, &file).unwrap();
            assert_eq!(next(&mut watcher, &woken), [file.as_path()]);
        }
    }

    #[test]
    fn reads_neighbours_and_unwatched_files_are_not_reported() {
        let root = tempfile::tempdir().unwrap();
        let [read, dropped, written] = ["a", "b", "c"].map(|name| root.path().join(name));
        fs::write(&read, "").unwrap();
        let (mut watcher, woken) = watcher();
        [&read, &dropped, &written].into_iter().for_each(|file| watcher.watch_file(file));
        watcher.unwatch_file(&dropped);

        fs::read(&read).unwrap();
        for file in [&dropped, &root.path().join("neighbour"), &written] {
            fs::write(file, "x").unwrap();
        }
        assert_eq!(next(&mut watcher, &woken), [written]);
    }

    #[test]
    fn a_folder_reports_what_lies_deep_in_it() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("props")).unwrap();
        let (mut watcher, woken) = watcher();
        watcher.watch_folder(root.path());

        fs::write(root.path().join("props/a.glb"), "x").unwrap();
        assert!(next(&mut watcher, &woken).contains(&root.path().join("props/a.glb")));
    }
}
