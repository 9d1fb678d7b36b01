//! The files that can be placed, listed off the UI's thread and kept in step with the disk.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use khora_engine::infra::watch::Watcher;
use khora_engine::reflect::AssetKind;
use walkdir::{DirEntry, WalkDir};

/// A scene may be saved in a home folder, which cannot be listed or watched whole.
const MOST_ENTRIES: usize = 20_000;
const MOST_FOLDERS: usize = 200;
const DEEPEST: usize = 6;

#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    /// In the order of their tree, each with its depth.
    folders: Vec<(PathBuf, usize)>,
    /// The folders of which all was listed.
    whole: Vec<PathBuf>,
    /// Whether some folder was too large or too deep to list.
    is_cut: bool,
}

#[derive(Default)]
pub(super) struct Library {
    roots: Option<Vec<PathBuf>>,
    revision: u64,
    listing: Listing,
    scan: Option<JoinHandle<Listing>>,
    is_stale: bool,
    watcher: Option<Watcher>,
}

impl Library {
    pub fn files(&self) -> &[PathBuf] {
        &self.listing.files
    }

    /// In the order of their tree, each with its depth.
    pub fn folders(&self) -> &[(PathBuf, usize)] {
        &self.listing.folders
    }

    /// Rises with each new listing.
    pub fn revision(&self) -> u64 {
        self.revision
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
                || self.roots.as_ref() != Some(&folders);
        if let Some(listing) =
            self.scan.take_if(|scan| scan.is_finished()).and_then(|scan| scan.join().ok())
        {
            for folder in self.listing.whole.iter().filter(|it| !listing.whole.contains(it)) {
                watcher.unwatch_folder(folder);
            }
            for folder in listing.whole.iter().filter(|it| !self.listing.whole.contains(it)) {
                watcher.watch_folder(folder);
            }
            (self.listing, self.revision) = (listing, self.revision + 1);
        }
        if self.scan.is_none() && std::mem::take(&mut self.is_stale) {
            self.roots = Some(folders.clone());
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
        Some(
            AssetKind::Model
                | AssetKind::Scene
                | AssetKind::Sound
                | AssetKind::Environment
                | AssetKind::Texture
                | AssetKind::Material
                | AssetKind::Script
                | AssetKind::Font
        )
    )
}

impl Listing {
    fn add(&mut self, root: &Path) {
        // Level by level, so that a list which is cut short still has the nearest files.
        let level = |depth| {
            let walk = WalkDir::new(root).max_depth(depth).into_iter();
            let entered = move |it: &DirEntry| {
                it.depth() == 0 || !is_hidden(it) && (it.depth() == depth || !is_built(it))
            };
            // What cannot be read cannot be placed either.
            walk.filter_entry(entered).flatten().filter(move |entry| entry.depth() == depth)
        };
        let entries: Vec<_> = (1..=DEEPEST + 1).flat_map(level).take(MOST_ENTRIES).collect();
        let (folders, files): (Vec<_>, Vec<_>) =
            entries.iter().partition(|it| it.file_type().is_dir());
        let is_cut = entries.len() == MOST_ENTRIES
            || folders.iter().any(|it| it.depth() > DEEPEST && !is_built(it));
        self.is_cut |= is_cut;
        let listed =
            folders.iter().filter(|it| !is_built(it)).map(|it| (it.path().to_owned(), it.depth()));
        let mut tree: Vec<_> = listed.chain([(root.to_owned(), 0)]).collect();
        tree.sort();
        self.folders.extend(tree);
        if !is_cut && folders.len() < MOST_FOLDERS && !folders.iter().any(|it| is_built(it)) {
            self.whole.push(root.to_owned());
        }
        self.files
            .extend(files.iter().map(|file| file.path().to_owned()).filter(|it| is_placeable(it)));
    }
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Whether it is a folder of a build tool's, which is huge and holds nothing of the user's.
fn is_built(entry: &DirEntry) -> bool {
    entry.file_type().is_dir()
        && ["target", "node_modules"].iter().any(|it| entry.file_name() == *it)
}

fn list(folders: &[PathBuf]) -> Listing {
    let mut listing = Listing::default();
    for root in folders {
        listing.add(root);
    }
    listing.files.sort_by_cached_key(|path| {
        (path.file_name().map(|name| name.to_ascii_lowercase()), path.clone())
    });
    listing.files.dedup();
    listing.files.extend(khora_engine::assets::builtin_files());
    listing
}
