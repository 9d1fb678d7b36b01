//! Which file a game means by a relative path.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::source::{is_on_disk, locate};

/// A scene's folder, in which a path is tried before the working folder.
#[derive(Default)]
pub(crate) struct SearchFolder {
    folder: Option<PathBuf>,
    /// So that a path is looked for once, and means one file for as long as the scene plays.
    found: FxHashMap<PathBuf, PathBuf>,
}

impl SearchFolder {
    pub fn new(folder: Option<&Path>) -> Self {
        Self { folder: folder.map(Path::to_owned), found: FxHashMap::default() }
    }

    pub fn find<'a>(&'a mut self, path: &'a Path) -> &'a Path {
        let Some(folder) = self.folder.as_ref().filter(|_| !path.has_root() && is_on_disk(path))
        else {
            return path;
        };
        self.found.entry(path.to_owned()).or_insert_with(|| {
            // One that is in neither folder is awaited, and reported, in the scene's.
            let beside = folder.join(path);
            locate(&beside).or_else(|| locate(path)).unwrap_or(beside)
        })
    }
}
