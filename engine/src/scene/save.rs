//! From a document to its file.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::folder::Folder;
use super::format::patch::{self, Link};
use super::format::{Entry, Sheet};
use super::index::ChangeLog;
use super::load::read_scene_file;
use super::{Document, SaveError};
use crate::infra::files::{FileLock, real_path, write_atomically};

/// How long a save waits for another program's turn at the file.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn take_turn(path: &Path) -> Result<FileLock, SaveError> {
    FileLock::within(path, PATIENCE).map_err(|error| SaveError::Io(path.to_owned(), error))
}

/// Tells whether a file still has the bytes that it had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        Self(hasher.finish())
    }
}

impl Document {
    /// Whether the file holds something other than what was last read or saved.
    pub fn has_changed_outside(&self) -> bool {
        let bytes = self.path().and_then(|path| read_scene_file(path).ok());
        bytes.is_some_and(|bytes| Some(Fingerprint::of(&bytes)) != self.on_disk)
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
    /// respelt for the new folder, in the history too.
    pub fn save_as(&mut self, path: &Path) -> Result<(), SaveError> {
        self.commit_gesture();
        let folder = Folder::of(path);
        let moved = (folder != self.folder).then(|| self.sheet_for(&folder));
        self.on_disk = Some(self.write(moved.as_ref().unwrap_or(&self.sheet), path)?);
        if let Some(moved) = moved {
            let mut history = std::mem::take(&mut self.history);
            history.entries_mut().for_each(|entry| *entry = self.respell(entry, &folder));
            (self.history, self.sheet, self.folder) = (history, moved, folder);
            self.log = ChangeLog::new();
        }
        self.path = std::path::absolute(path).ok();
        self.prefabs.including = vec![real_path(path)];
        self.unsaved.clear();
        Ok(())
    }

    /// Writes the scene to `path`, and goes on as before.
    pub fn save_copy(&self, path: &Path) -> Result<(), SaveError> {
        self.write(&self.sheet_for(&Folder::of(path)), path).map(drop)
    }

    fn write(&self, sheet: &Sheet, path: &Path) -> Result<Fingerprint, SaveError> {
        let (_turn, real) = (take_turn(path)?, real_path(path));
        let mut instances = self.sheet.iter().filter_map(|entry| entry.prefab.as_ref());
        let outcome = if self.prefab_files().any(|it| it == real) && instances.next().is_some() {
            Err(std::io::Error::other(
                "the scene uses that file as a prefab, so it would include itself",
            ))
        } else {
            let bytes = sheet.bytes();
            write_atomically(path, &bytes).map(|()| Fingerprint::of(&bytes))
        };
        outcome.map_err(|error| SaveError::Io(path.to_owned(), error))
    }

    fn sheet_for(&self, folder: &Folder) -> Sheet {
        let mut sheet = self.sheet.clone();
        for entry in self.sheet.iter() {
            sheet.put(entry.id, Some(self.respell(entry, folder)));
        }
        sheet
    }

    fn respell(&self, entry: &Arc<Entry>, folder: &Folder) -> Arc<Entry> {
        let relink =
            |link, path: &str| self.folder.respell(path, folder).filter(|_| link == Link::Asset);
        let text = Some(patch::relink(&entry.text, &self.registry, &relink))
            .filter(|it| *it != *entry.text);
        let respelt = text.and_then(|text| Entry::new(entry.place, text, &self.registry).ok());
        respelt.unwrap_or_else(|| Arc::clone(entry))
    }
}
