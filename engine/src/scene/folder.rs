//! Between paths as a scene stores them and the files that they mean.

use std::path::{Component, Path, PathBuf};

use crate::assets::source::{is_on_disk, locate};
use crate::infra::files::{real_path, volume_of};
use crate::reflect::AssetPath;

/// What a scene's paths are relative to. An untitled scene has none, and stores whole paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Folder(pub Option<PathBuf>);

impl Folder {
    pub fn of(file: &Path) -> Self {
        let file = if is_on_disk(file) { Some(real_path(file)) } else { locate(file) };
        let folder = file.as_deref().and_then(Path::parent);
        Self(folder.filter(|it| !it.as_os_str().is_empty()).map(Path::to_owned))
    }

    pub fn resolve(&self, stored: &str) -> PathBuf {
        let Some(folder) = self.0.as_ref().filter(|_| is_relative(stored)) else {
            return stored.into();
        };
        let (mut whole, stored) = (folder.clone(), stored.replace('\\', "/"));
        let mut parts = Path::new(&stored).components().peekable();
        // The folder has no symlink in it, so a leading `..` means just what it looks like.
        while let Some(dots) = parts.next_if(|part| !matches!(part, Component::Normal(_))) {
            if dots == Component::ParentDir {
                whole.pop();
            }
        }
        whole.extend(parts);
        whole
    }

    pub fn reference(&self, file: &Path) -> AssetPath {
        if !is_on_disk(file) {
            return AssetPath::new(file.to_string_lossy());
        }
        let whole = match (file.parent(), file.file_name()) {
            // The file itself may be a symlink that the user means to keep.
            (Some(folder), Some(name)) => real_path(&folder.join("_")).with_file_name(name),
            _ => file.to_owned(),
        };
        // No relative path leads from one of Windows' drives or shares to another.
        let shares_root =
            |folder: &&PathBuf| folder.components().next() == whole.components().next();
        let folder = self.0.as_ref().filter(|folder| shares_root(folder) || !whole.has_root());
        let relative = folder.and_then(|folder| pathdiff::diff_paths(&whole, folder));
        let text = relative.unwrap_or(whole).to_string_lossy().into_owned();
        AssetPath::new(text.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// How a scene in `other` spells what this folder's spells as `stored`, if differently.
    pub fn respell(&self, stored: &str, other: &Self) -> Option<String> {
        let moves = self != other && (is_relative(stored) || self.0.is_none());
        moves.then(|| other.reference(&self.resolve(stored)).to_string())
    }
}

fn is_relative(stored: &str) -> bool {
    let path = Path::new(stored);
    !stored.is_empty() && is_on_disk(path) && !path.has_root() && volume_of(stored).is_none()
}
