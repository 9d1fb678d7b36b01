//! The prefabs' and materials' files that a step has written, so that undo and redo cover them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::exchange::{Direction, Exchange};
use super::file::read_scene_file;
use super::format::Entry;
use super::save::take_turn;
use super::{Document, Edit, EditError, SaveError};
use crate::core::Diagnostic;
use crate::infra::files::{real_path, write_atomically};

/// A file's bytes, or `None` for no file.
type Content = Option<Vec<u8>>;

pub(super) struct WrittenFile {
    path: PathBuf,
    before: Content,
    after: Content,
}

fn content_of(path: &Path) -> Result<Content, SaveError> {
    match read_scene_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| SaveError::Io(path.to_owned(), error)),
    }
}

impl WrittenFile {
    fn restore(&self, direction: Direction) -> Result<(), SaveError> {
        let (expected, wanted) = match direction {
            Direction::Undo => (&self.after, &self.before),
            Direction::Redo => (&self.before, &self.after),
        };
        let _turn = take_turn(&self.path)?;
        let found = content_of(&self.path)?;
        let restored = match wanted {
            _ if found == *wanted => Ok(()),
            _ if found != *expected => return Err(SaveError::ChangedOutside(self.path.clone())),
            Some(bytes) => write_atomically(&self.path, bytes),
            None => fs::remove_file(&self.path),
        };
        restored.map_err(|error| SaveError::Io(self.path.clone(), error))
    }

    fn notice(&self, cause: impl std::fmt::Display) -> Diagnostic {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        Diagnostic::warning(format!("{name} is left as it is, since {cause}"))
    }
}

impl Edit<'_> {
    /// Runs `save`, which writes a prefab's `file`, as part of this step.
    pub(super) fn write_prefab(
        &mut self,
        file: &Path,
        save: impl FnOnce() -> Result<(), SaveError>,
    ) -> Result<(), EditError> {
        self.write_file(file, save)?;
        let problems = self.document.reload_prefabs();
        self.document.notices.extend(problems);
        Ok(())
    }

    /// Likewise for a file that the document does not read itself.
    pub(super) fn write_file(
        &mut self,
        file: &Path,
        save: impl FnOnce() -> Result<(), SaveError>,
    ) -> Result<(), EditError> {
        let (_turn, before) = (take_turn(file)?, content_of(file)?);
        save()?;
        let after = content_of(file)?;
        if before != after {
            self.files.push(Arc::new(WrittenFile { path: real_path(file), before, after }));
        }
        Ok(())
    }
}

impl Document {
    /// Gives each file what it held on the other side of a step whose entries have been exchanged.
    pub(super) fn restore_files(
        &mut self,
        files: &[Arc<WrittenFile>],
        exchange: &Exchange,
        direction: Direction,
    ) {
        if files.is_empty() {
            return;
        }
        let mut in_order = files.to_vec();
        if direction == Direction::Undo {
            in_order.reverse();
        }
        for file in in_order {
            self.history.put_off.retain(|other| !Arc::ptr_eq(other, &file));
            if direction == Direction::Undo && self.saved_scene_needs(&file.path, exchange) {
                self.notices.push(file.notice("the saved scene uses it; the next save undoes it"));
                self.history.put_off.push(file);
            } else {
                self.restore_file(&file, direction);
            }
        }
        let problems = self.reload_prefabs();
        self.notices.extend(problems);
    }

    /// Undoes the files that waited for the scene's own to be saved.
    pub(super) fn restore_put_off_files(&mut self) {
        for file in std::mem::take(&mut self.history.put_off) {
            let is_used = self.sheet.iter().any(|entry| self.is_instance_of(entry, &file.path));
            if !is_used {
                self.restore_file(&file, Direction::Undo);
            }
        }
    }

    fn restore_file(&mut self, file: &WrittenFile, direction: Direction) {
        match file.restore(direction) {
            Ok(()) => self.prefabs.forget(&file.path),
            Err(SaveError::Io(_, cause)) => {
                self.notices.push(file.notice(format_args!("it cannot be written: {cause}")));
            }
            Err(_) => self.notices.push(file.notice("it has changed after that step")),
        }
    }

    /// Whether the scene on disk holds an instance that this undo has taken away. Its entities
    /// would then be in no file at all.
    fn saved_scene_needs(&self, prefab: &Path, exchange: &Exchange) -> bool {
        let removed = exchange.keys().filter(|id| self.sheet.get(**id).is_none());
        let mut saved = removed.filter_map(|id| self.unsaved.get(id)?.as_ref());
        saved.any(|entry| self.is_instance_of(entry, prefab))
    }

    fn is_instance_of(&self, entry: &Entry, prefab: &Path) -> bool {
        entry.prefab.as_ref().is_some_and(|path| real_path(&self.resolve(path)) == prefab)
    }
}
