//! The files that can be placed, listed off the UI's thread and kept in step with the disk.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use khora_engine::infra::watch::Watcher;
use khora_engine::reflect::AssetKind;

/// A scene may be saved in a home folder, which cannot be listed or watched whole.
const MOST_ENTRIES: usize = 20_000;
const MOST_FOLDERS: usize = 200;
const DEEPEST: usize = 6;

#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    /// The folders of which all was listed.
    whole: Vec<PathBuf>,
    /// Whether some folder was too large or too deep to list.
    is_cut: bool,
}

#[derive(Default)]
pub(super) struct Library {
    folders: Option<Vec<PathBuf>>,
    listing: Listing,
    scan: Option<JoinHandle<Listing>>,
    is_stale: bool,
    watcher: Option<Watcher>,
}

impl Library {
    pub fn files(&self) -> &[PathBuf] {
        &self.listing.files
    }

    /// What to tell the user, if some files may be missing from the list.
    pub fn shortfall(&self) -> Option<String> {
        self.listing.is_cut.then(|| {
            format!(
                "Listing stops at {MOST_ENTRIES} entries or {DEEPEST} folders deep. Add a folder to see what is in it."
            )
        })
    }

    /// Returns the files that have changed.
    pub fn follow(&mut self, folders: Vec<PathBuf>, ctx: &egui::Context) -> Vec<PathBuf> {
        let watcher = self.watcher.get_or_insert_with(|| {
            let (mut watcher, ctx) = (Watcher::new(), ctx.clone());
            watcher.set_waker(move || ctx.request_repaint());
            watcher
        });
        let changed = watcher.changed();
        self.is_stale |=
            changed.iter().any(|path| is_placeable(path) || path.extension().is_none())
                || self.folders.as_ref() != Some(&folders);
        if let Some(listing) =
            self.scan.take_if(|scan| scan.is_finished()).and_then(|scan| scan.join().ok())
        {
            self.listing
                .whole
                .iter()
                .filter(|it| !listing.whole.contains(it))
                .for_each(|folder| watcher.unwatch_folder(folder));
            listing
                .whole
                .iter()
                .filter(|it| !self.listing.whole.contains(it))
                .for_each(|folder| watcher.watch_folder(folder));
            self.listing = listing;
        }
        if self.scan.is_none() && std::mem::take(&mut self.is_stale) {
            self.folders = Some(folders.clone());
            self.scan = std::thread::Builder::new()
                .name("khora-library".into())
                .spawn(move || list(&folders))
                .ok();
        }
        if self.scan.is_some() {
            ctx.request_repaint_after_secs(0.05);
        }
        changed
    }
}

fn is_placeable(path: &Path) -> bool {
    matches!(
        AssetKind::of(path),
        Some(AssetKind::Model | AssetKind::Scene | AssetKind::Sound | AssetKind::Environment)
    )
}

fn list(folders: &[PathBuf]) -> Listing {
    let mut listing = Listing::default();
    for root in folders {
        let (mut pending, mut entries, mut visited) =
            (std::collections::VecDeque::from([(root.clone(), 0)]), 0, 0);
        while let Some((folder, depth)) = pending.pop_front().filter(|_| entries < MOST_ENTRIES) {
            visited += 1;
            for entry in folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES) {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                entries += 1;
                match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    _ if name.starts_with('.') => {}
                    true if ["target", "node_modules"].contains(&name.as_str()) => {
                        visited += MOST_FOLDERS
                    }
                    true if depth < DEEPEST => pending.push_back((path, depth + 1)),
                    true => (visited, listing.is_cut) = (visited + MOST_FOLDERS, true),
                    false => listing.files.extend(Some(path).filter(|path| is_placeable(path))),
                }
            }
        }
        listing.is_cut |= entries >= MOST_ENTRIES;
        if entries < MOST_ENTRIES && visited <= MOST_FOLDERS {
            listing.whole.push(root.clone());
        }
    }
    listing.files.sort_by_cached_key(|path| {
        (path.file_name().map(|name| name.to_ascii_lowercase()), path.clone())
    });
    listing.files.dedup();
    listing.files.extend(khora_engine::assets::builtin_files());
    listing
}
