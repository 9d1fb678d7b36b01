//! Changes to files on disk.

mod identity;
mod news;
mod poller;

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use identity::Identity;
use news::{Anchor, News, lock};
use poller::FolderPoller;

/// Tells which files have changed, without ever blocking.
///
/// A file is watched through its folder, so it need not exist yet and may be replaced by a rename.
/// So may any folder above it. If the system refuses to watch, that is logged once.
#[derive(Default)]
pub struct Watcher {
    news: Arc<Mutex<News>>,
    files: BTreeMap<PathBuf, WatchedFile>,
    /// Each watched folder as the caller spelled it, and as a whole path.
    folders: Vec<(PathBuf, PathBuf)>,
    /// How many watched files rely on each folder.
    parents: BTreeMap<PathBuf, usize>,
    // One system watcher cannot hold the same folder in both modes.
    shallow: Option<RecommendedWatcher>,
    deep: Option<RecommendedWatcher>,
    poller: Option<FolderPoller>,
    warned: bool,
}

struct WatchedFile {
    count: usize,
    /// Made whole at once, since the working folder may go.
    whole: PathBuf,
    places: Vec<Place>,
}

/// Where a file really lies, and the nearest folder above it that exists.
#[derive(Clone, PartialEq)]
struct Place {
    file: PathBuf,
    folder: PathBuf,
    /// The file's own folder, by the path that led to it.
    anchor: PathBuf,
}

impl Watcher {
    /// A watcher of nothing, which starts no thread until it is given a path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `waker`, on another thread, whenever [`Self::changed`] has something new.
    pub fn set_waker(&mut self, waker: impl Fn() + Send + Sync + 'static) {
        lock(&self.news).waker = Some(Arc::new(waker));
    }

    /// Watches one file, until as many calls of [`Self::unwatch_file`] have been made.
    pub fn watch_file(&mut self, path: &Path) {
        if let Some(file) = self.files.get_mut(path) {
            file.count += 1;
            return;
        }
        let whole = whole_path(path);
        let places = places_of(&whole);
        self.arm(path, &places);
        self.files.insert(path.to_owned(), WatchedFile { count: 1, whole, places });
    }

    /// Undoes one [`Self::watch_file`].
    pub fn unwatch_file(&mut self, path: &Path) {
        let Some(file) = self.files.get_mut(path) else { return };
        file.count -= 1;
        if file.count == 0 {
            let places = mem::take(&mut file.places);
            self.files.remove(path);
            self.disarm(path, &places);
            lock(&self.news).changed.remove(path);
        }
    }

    /// Watches everything under a folder.
    pub fn watch_folder(&mut self, path: &Path) {
        let whole = whole_path(path);
        self.arm_folder(path, &whole);
        self.folders.push((path.to_owned(), whole));
    }

    /// Undoes one [`Self::watch_folder`].
    pub fn unwatch_folder(&mut self, path: &Path) {
        let Some(index) = self.folders.iter().position(|(given, _)| given == path) else { return };
        let (_, whole) = self.folders.remove(index);
        self.remove_anchor(&whole, path);
        // Folders may lie inside each other, so the rest are watched afresh.
        self.watch_folders_afresh();
    }

    /// The paths that changed since the last call, spelled as they were given.
    pub fn changed(&mut self) -> Vec<PathBuf> {
        let mut news = lock(&self.news);
        let (changed, is_adrift) = (mem::take(&mut news.changed), mem::take(&mut news.is_adrift));
        drop(news);
        if is_adrift {
            self.watch_files_afresh();
            self.watch_folders_afresh();
        } else {
            for path in changed.iter() {
                self.follow(path);
            }
        }
        changed.into_iter().collect()
    }

    /// The file's folder may have come or gone, or a link may now point elsewhere.
    fn follow(&mut self, path: &Path) {
        let Some(file) = self.files.get_mut(path) else { return };
        let new = places_of(&file.whole);
        let old = mem::replace(&mut file.places, new.clone());
        if old == new {
            for place in new {
                self.ask_system(&place.folder, RecursiveMode::NonRecursive);
            }
        } else {
            self.disarm(path, &old);
            self.arm(path, &new);
        }
    }

    fn watch_files_afresh(&mut self) {
        // It listens until the new one does, so that nothing falls between them.
        let old_system = self.shallow.take();
        let mut files = mem::take(&mut self.files);
        self.parents.clear();
        for (path, file) in &mut files {
            let new = places_of(&file.whole);
            let gone = file.places.iter().filter(|place| !new.contains(place));
            for place in gone {
                self.forget(path, place);
            }
            self.arm(path, &new);
            file.places = new;
        }
        self.files = files;
        drop(old_system);
    }

    fn watch_folders_afresh(&mut self) {
        let old_system = self.deep.take();
        lock(&self.news).folders.clear();
        for (given, whole) in self.folders.clone() {
            self.arm_folder(&given, &whole);
        }
        drop(old_system);
    }

    fn arm_folder(&mut self, given: &Path, whole: &Path) {
        self.add_anchor(whole, given);
        if let Ok(real) = whole.canonicalize() {
            lock(&self.news).folders.push((real.clone(), given.to_owned()));
            self.ask_system(&real, RecursiveMode::Recursive);
        }
    }

    fn arm(&mut self, path: &Path, places: &[Place]) {
        for place in places {
            self.add_anchor(&place.anchor, path);
            lock(&self.news).files.insert((place.file.clone(), path.to_owned()));
            *self.parents.entry(place.folder.clone()).or_default() += 1;
            self.ask_system(&place.folder, RecursiveMode::NonRecursive);
        }
    }

    fn disarm(&mut self, path: &Path, places: &[Place]) {
        for place in places {
            self.forget(path, place);
            let Some(count) = self.parents.get_mut(&place.folder) else { continue };
            *count -= 1;
            if *count == 0
                && self.parents.remove(&place.folder).is_some()
                && let Some(system) = &mut self.shallow
            {
                // This fails only when the folder is gone, and its watch with it.
                system.unwatch(&place.folder).ok();
            }
        }
    }

    fn forget(&self, path: &Path, place: &Place) {
        lock(&self.news).files.remove(&(place.file.clone(), path.to_owned()));
        self.remove_anchor(&place.anchor, path);
    }

    /// Has `dependant` reported when `folder` comes to lead elsewhere.
    fn add_anchor(&mut self, folder: &Path, dependant: &Path) {
        let new = Anchor { identity: Identity::of(folder), dependants: Default::default() };
        let mut news = lock(&self.news);
        let anchor = news.anchors.entry(folder.to_owned()).or_insert(new);
        anchor.dependants.insert(dependant.to_owned());
        drop(news);
        if self.poller.is_none() {
            match FolderPoller::start(&self.news) {
                Ok(poller) => self.poller = Some(poller),
                Err(error) => self.warn(folder, error),
            }
        }
    }

    fn remove_anchor(&self, folder: &Path, dependant: &Path) {
        let anchors = &mut lock(&self.news).anchors;
        if let Some(anchor) = anchors.get_mut(folder) {
            anchor.dependants.remove(dependant);
            if anchor.dependants.is_empty() {
                anchors.remove(folder);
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
            None => match news::listen(&self.news) {
                Ok(new) => system.insert(new).watch(folder, mode),
                Err(error) => Err(error),
            },
        };
        if let Err(error) = outcome {
            self.warn(folder, error);
        }
    }

    fn warn(&mut self, folder: &Path, cause: impl std::fmt::Display) {
        // A folder that has just gone is the poller's to follow.
        if folder.exists() && !mem::replace(&mut self.warned, true) {
            tracing::warn!("Changes to files in {} will go unnoticed: {cause}", folder.display());
        }
    }
}

fn whole_path(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// A link has two places: its own, and its target's.
fn places_of(whole: &Path) -> Vec<Place> {
    let target = whole.canonicalize().ok();
    let spellings = std::iter::once(whole).chain(target.as_deref());
    let mut places: Vec<_> = spellings.filter_map(place_of).collect();
    places.dedup_by(|a, b| a.file == b.file);
    places
}

fn place_of(path: &Path) -> Option<Place> {
    let anchor = path.parent()?;
    anchor.ancestors().find_map(|ancestor| {
        let folder = ancestor.canonicalize().ok()?;
        let file = folder.join(path.strip_prefix(ancestor).ok()?);
        Some(Place { file, folder, anchor: anchor.to_owned() })
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::mpsc::{self, Receiver};
    use std::time::Duration;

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

    /// Takes news until `path` is among it.
    #[cfg(unix)]
    fn hear_of(path: &Path, watcher: &mut Watcher, woken: &Receiver<()>) {
        while !next(watcher, woken).iter().any(|changed| changed == path) {}
    }

    #[test]
    #[cfg(unix)]
    fn watching_goes_on_when_a_folder_is_replaced() {
        let ways: [fn(&Path); 3] = [
            |root| fs::rename(root.join("game/levels"), root.join("old")).unwrap(),
            |root| fs::rename(root.join("game"), root.join("old")).unwrap(),
            |root| fs::remove_dir_all(root.join("game")).unwrap(),
        ];
        for take_away in ways {
            let root = tempfile::tempdir().unwrap();
            let folder = root.path().join("game/levels");
            let (file, other) = (folder.join("a.ron"), folder.join("b.glb"));
            fs::create_dir_all(&folder).unwrap();
            // As a shell's working folder is, which keeps the system from reporting its deletion.
            let _held_open = fs::File::open(&folder).unwrap();
            let ((mut files, files_woken), (mut folders, folders_woken)) = (watcher(), watcher());
            files.watch_file(&file);
            folders.watch_folder(&folder);

            take_away(root.path());
            fs::create_dir_all(&folder).unwrap();
            let is_anchored = |watcher: &Watcher| {
                let news = lock(&watcher.news);
                news.anchors[&folder].identity == Identity::of(&folder) && !news.is_adrift
            };
            hear_of(&file, &mut files, &files_woken);
            for (watcher, woken) in [(&mut files, &files_woken), (&mut folders, &folders_woken)] {
                while !is_anchored(watcher) {
                    next(watcher, woken);
                }
            }

            fs::write(&file, "x").unwrap();
            hear_of(&file, &mut files, &files_woken);
            fs::write(&other, "x").unwrap();
            hear_of(&other, &mut folders, &folders_woken);
        }
    }
}
