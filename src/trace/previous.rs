//! The trace that a new one replaces.
//!
//! A trace must be readable under its own name as it grows, so it cannot be written beside the old
//! one and renamed. The old one steps aside instead, and comes back if the new one fails.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use khora_engine::infra::files::rename;

pub(super) struct ReplacedTrace {
    path: PathBuf,
    aside: PathBuf,
}

impl ReplacedTrace {
    /// Moves the file at `path` to a hidden name, if it holds anything.
    pub fn set_aside(path: &Path) -> io::Result<Option<Self>> {
        if !path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
            return Ok(None);
        }
        // A rename asks only the folder's permission, so the file's own is tried here.
        File::options().write(true).open(path)?;
        let path = path.canonicalize()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let aside = path.with_file_name(format!(".{name}.khora-old"));
        match rename(&path, &aside) {
            Ok(()) => Ok(Some(Self { path, aside })),
            Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(error),
            // It is a mount of its own, or in a read-only folder, and can only be written in place.
            Err(_) => Ok(None),
        }
    }

    /// Starts the new file where this one was, with its permissions.
    pub fn create_successor(&self) -> io::Result<File> {
        let file = File::create(&self.path)?;
        // Not every drive keeps permissions.
        file.set_permissions(self.aside.metadata()?.permissions()).ok();
        Ok(file)
    }

    pub fn discard(self) {
        // One that stays is replaced by the next.
        fs::remove_file(self.aside).ok();
    }

    /// Puts it back, and says so after `failure`. A successor that holds records is kept beside it.
    pub fn restore(self, failure: &io::Error, header_bytes: u64) -> io::Error {
        let mut outcome = String::new();
        if self.path.metadata().is_ok_and(|new| new.len() > header_bytes) {
            let names = (1..).map(|number| format!("partial-{number}.jsonl"));
            let mut places = names.map(|ending| self.path.with_extension(ending));
            if let Some(place) = places.find(|place| !place.exists())
                && rename(&self.path, &place).is_ok()
            {
                outcome = format!(", and what was recorded is in {}", place.display());
            }
        }
        let earlier = match rename(&self.aside, &self.path) {
            Ok(()) => "is kept".to_owned(),
            Err(_) => format!("is in {}", self.aside.display()),
        };
        io::Error::other(format!("{failure}; the earlier file {earlier}{outcome}"))
    }
}
