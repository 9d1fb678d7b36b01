//! Files that are part of the program.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use super::{Opened, Source, missing, plain_steps};

const BUILTIN_PREFIX: &str = "builtin:";

static BUILTIN: RwLock<Vec<(&str, &[u8])>> = RwLock::new(Vec::new());

/// Lets the whole process read each `(name, bytes)` as the path `builtin:name`.
pub fn register_builtin(files: &[(&'static str, &'static [u8])]) {
    let mut held = BUILTIN.write().unwrap_or_else(PoisonError::into_inner);
    held.retain(|(name, _)| files.iter().all(|(new, _)| new != name));
    held.extend(files);
}

/// The path of every file that is built into the program.
pub fn builtin_files() -> Vec<PathBuf> {
    let held = BUILTIN.read().unwrap_or_else(PoisonError::into_inner);
    held.iter().map(|(name, _)| format!("{BUILTIN_PREFIX}{name}").into()).collect()
}

pub(super) struct BuiltIn;

impl Source for BuiltIn {
    fn claims(&self, path: &Path) -> bool {
        path.as_os_str().as_encoded_bytes().starts_with(BUILTIN_PREFIX.as_bytes())
    }

    fn locate(&self, path: &Path) -> Option<PathBuf> {
        bytes_of(path).map(|_| path.to_owned())
    }

    fn open(&self, path: &Path) -> io::Result<Opened> {
        bytes_of(path).map(Opened::InMemory).ok_or_else(missing)
    }

    fn folder_of<'a>(&self, file: &'a Path) -> &'a Path {
        file.parent().filter(|folder| self.claims(folder)).unwrap_or(Path::new(BUILTIN_PREFIX))
    }
}

fn bytes_of(path: &Path) -> Option<&'static [u8]> {
    let wanted = plain_steps(path.to_str()?.strip_prefix(BUILTIN_PREFIX)?);
    let held = BUILTIN.read().unwrap_or_else(PoisonError::into_inner);
    held.iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted)).map(|(_, bytes)| *bytes)
}
