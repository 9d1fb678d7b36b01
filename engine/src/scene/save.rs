//! From a document to its file.

use std::io;
use std::path::Path;

use std::time::Duration;

use super::file::{Fingerprint, read_scene_file};
use super::folder::Folder;
use super::format::{Entry, Respell, Sheet};
use super::index::ChangeLog;
use super::load::Parsed;
use super::{Document, SaveError, limits};
use crate::infra::files::{FileLock, real_path, write_atomically};
use crate::reflect::AssetKind;

/// How long a save waits for another program's turn at the file.
const PATIENCE: Duration = Duration::from_secs(10);

/// Up to this size, reading a file back before it is written takes too little time to notice. An
/// entity below it stays within its limit however it is encoded.
const ALWAYS_READ_BACK: usize = limits::ENTITY_BYTES / 4;

pub(super) fn take_turn(path: &Path) -> Result<FileLock, SaveError> {
    FileLock::within(path, PATIENCE).map_err(|error| SaveError::Io(path.to_owned(), error))
}

impl Document {
    /// Whether the file, or an edited terrain's, holds something other than what was last read or saved.
    pub fn has_changed_outside(&self) -> bool {
        let Some(path) = self.path().filter(|path| path.is_file()) else { return false };
        read_scene_file(path).ok().map(|bytes| Fingerprint::of(&bytes)) != self.on_disk
            || self.has_terrain_changed_outside()
    }

    /// Looks whether the scene's file has been deleted or moved. While it is missing, this is the
    /// only copy, so the scene counts as unsaved.
    #[doc(hidden)]
    pub fn look_for_file(&mut self) {
        self.is_file_missing = self.path().is_some_and(|path| !path.exists());
        self.look_for_terrain_files();
    }

    /// Whether [`Document::look_for_file`] last found no file, and no save has put it back.
    #[doc(hidden)]
    pub fn is_file_missing(&self) -> bool {
        self.is_file_missing
    }

    /// Writes the scene to its file, unless somebody else has changed that.
    pub fn save(&mut self) -> Result<(), SaveError> {
        let path = self.path.clone().ok_or(SaveError::Untitled)?;
        let _turn = take_turn(&path)?;
        if self.has_changed_outside() {
            return Err(SaveError::ChangedOutside(path));
        }
        self.save_as(&path)
    }

    /// Writes the scene to `path`, whatever is there, and makes that its file. Its paths are
    /// respelt for the new folder, in the history too. Under a new name it gets copies of its terrains.
    pub fn save_as(&mut self, path: &Path) -> Result<(), SaveError> {
        self.commit_gesture();
        let (terrains, old, folder) =
            (self.write_terrains(path)?, self.folder.clone(), Folder::of(path));
        let respell = |stored: &str| match terrains.in_place_of(&old.resolve(stored)) {
            Some(file) => Some(folder.reference(file).to_string()),
            None => old.respell(stored, &folder),
        };
        let moved = (folder != old || !terrains.is_empty())
            .then(|| self.sheet.with_paths(&self.registry, &respell));
        match self.write(moved.as_ref().unwrap_or(&self.sheet), path) {
            Ok(written) => self.on_disk = Some(written),
            Err(error) => {
                terrains.remove();
                return Err(error);
            }
        }
        if let Some(moved) = moved {
            self.take_paths(moved, folder.clone(), &respell);
        }
        self.take_terrain_files(path, terrains);
        if self.prefabs.including == [real_path(path)] {
            self.restore_put_off_files();
        }
        // Otherwise the scene's former file goes on needing them.
        self.history.put_off.clear();
        self.path = std::path::absolute(path).ok();
        self.prefabs.including = vec![real_path(path)];
        self.unsaved.clear();
        self.is_file_missing = false;
        Ok(())
    }

    /// Writes the scene to `path`, and goes on as before.
    pub fn save_copy(&self, path: &Path) -> Result<(), SaveError> {
        let folder = Folder::of(path);
        let respell = |stored: &str| self.folder.respell(stored, &folder);
        self.write(&self.sheet.with_paths(&self.registry, &respell), path).map(drop)
    }

    fn write(&self, sheet: &Sheet, path: &Path) -> Result<Fingerprint, SaveError> {
        let (_turn, bytes) = (take_turn(path)?, sheet.bytes());
        let checked = self.check_it_would_open(sheet, &bytes, path).map_err(io::Error::other);
        checked
            .and_then(|()| write_atomically(path, &bytes))
            .map_err(|error| SaveError::Io(path.to_owned(), error))?;
        Ok(Fingerprint::of(&bytes))
    }

    /// Each edit is checked as it is made. This finds what only the whole file, its name or a
    /// change to a prefab can spoil.
    fn check_it_would_open(&self, sheet: &Sheet, bytes: &[u8], path: &Path) -> Result<(), String> {
        if AssetKind::of(path) == Some(AssetKind::Model) {
            return Err("that is the name of a model, and a scene's ends in .ron".into());
        }
        if self.would_include(path) {
            return Err("the scene uses that file as a prefab, so it would include itself".into());
        }
        let would_not_open = |cause: &str| Err(format!("it would not open again, as {cause}"));
        if bytes.len() as u64 > limits::FILE_BYTES {
            let limit = limits::FILE_BYTES >> 20;
            return would_not_open(&format!("it is larger than the limit of {limit} MiB"));
        }
        if let Some(refusal) = self.prefabs.refusals().next() {
            return would_not_open(&refusal.message);
        }
        if let Err(bad) = self.check_all_parents() {
            return would_not_open(&bad.cause);
        }
        let is_near_limit = sheet.len() > limits::ENTITIES
            || sheet.iter().any(|entry| entry.text.len() > ALWAYS_READ_BACK);
        if (bytes.len() <= ALWAYS_READ_BACK || is_near_limit)
            && let Err(problems) = Parsed::of(bytes.to_vec(), None, &self.registry)
        {
            return would_not_open(problems.first().map_or("", |problem| &problem.message));
        }
        Ok(())
    }

    fn would_include(&self, path: &Path) -> bool {
        let real = real_path(path);
        // A prefab that is missing would be found under another letter case.
        let is_meant = |file: &Path| {
            file == real || !file.exists() && file.as_os_str().eq_ignore_ascii_case(&real)
        };
        self.prefab_files().any(is_meant) && self.sheet.iter().any(|it| it.prefab.is_some())
    }

    /// Takes a sheet whose paths have been respelt, and respells the history and the saved entries alike.
    pub(super) fn take_paths(&mut self, sheet: Sheet, folder: Folder, respell: Respell<'_>) {
        for entry in self.history.entries_mut().chain(self.unsaved.values_mut().flatten()) {
            *entry = Entry::with_paths(entry, &self.registry, respell);
        }
        (self.sheet, self.folder, self.log) = (sheet, folder, ChangeLog::new());
    }
}
