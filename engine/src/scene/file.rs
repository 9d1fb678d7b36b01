//! A scene's file as bytes, which loading and saving both read.

use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::Path;

use super::limits;
use crate::assets::source;
use crate::core::Diagnostic;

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

pub(super) fn read_scene_file(path: &Path) -> io::Result<Vec<u8>> {
    match source::read(path, limits::FILE_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
            Err(io::Error::other("it is not an ordinary file"))
        }
        read => read.map(Into::into),
    }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => format!("the file cannot be read: {error}"),
    };
    Diagnostic::error(cause).in_file(path)
}
