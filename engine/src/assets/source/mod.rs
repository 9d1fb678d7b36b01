//! Where bytes come from. Every scene, prefab and asset is found and read through here.

mod built_in;
mod disk;
mod opened;
mod packed;

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::core::Diagnostic;
use crate::infra::files::volume_of;
pub use built_in::{builtin_files, register_builtin};
pub(crate) use opened::{Opened, Stamp};
pub(crate) use packed::{PACKED_PREFIX, PackedFile, PackedFiles};

/// Those that are asked for a path before the disk is.
const INSIDE_THE_PROGRAM: &[&dyn Source] = &[&built_in::BuiltIn, &packed::Packed];

/// A place that holds files.
trait Source: Sync {
    /// Whether `path` is spelt as one of its own, whether or not there is such a file.
    fn claims(&self, path: &Path) -> bool;

    /// The path of the file that `path` means, if there is one.
    fn locate(&self, path: &Path) -> Option<PathBuf>;

    fn open(&self, path: &Path) -> io::Result<Opened>;

    /// What the paths in `file` are relative to.
    fn folder_of<'a>(&self, file: &'a Path) -> &'a Path;
}

fn source_of(path: &Path) -> &'static dyn Source {
    INSIDE_THE_PROGRAM.iter().copied().find(|source| source.claims(path)).unwrap_or(&disk::Disk)
}

/// Whether `path` is the file system's, and so can be made absolute, watched and written to.
pub(crate) fn is_on_disk(path: &Path) -> bool {
    !INSIDE_THE_PROGRAM.iter().any(|source| source.claims(path))
}

/// The file that `path` means, if there is one. A path saved on Windows is found too, despite its
/// backslashes or another letter case; an exact match always wins.
pub fn locate(path: &Path) -> Option<PathBuf> {
    source_of(path).locate(path)
}

/// The file that `file` means by `relative`, or else where that would be.
pub(crate) fn beside(file: &Path, relative: &str) -> PathBuf {
    let path = match volume_of(relative) {
        Some(_) => relative.into(),
        None => source_of(file).folder_of(file).join(relative.replace('\\', "/")),
    };
    locate(&path).unwrap_or(path)
}

/// Opens exactly this path.
pub(crate) fn open(path: &Path) -> io::Result<Opened> {
    source_of(path).open(path)
}

/// All of the file at exactly this path. Past `limit` bytes, the error's kind is `FileTooLarge`.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Cow<'static, [u8]>> {
    let file = open(path)?;
    if file.stamp()?.length <= limit {
        // It may have grown since.
        let bytes = file.read(limit + 1)?;
        if bytes.len() as u64 <= limit {
            return Ok(bytes);
        }
    }
    let limit = match limit >> 20 {
        megabytes if megabytes >= 1024 => format!("{} GiB", megabytes >> 10),
        megabytes => format!("{megabytes} MiB"),
    };
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {limit}")))
}

/// The text of a file on disk, built in or packed, unless it has more than `limit` bytes.
pub fn read_text_file(path: &Path, limit: u64) -> Result<String, Diagnostic> {
    let bytes = read(path, limit)
        .map_err(|error| Diagnostic::error(format!("it {}", unreadable(error))).in_file(path))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// `path` with `/` between its steps, and none of them `.` or `..`.
pub(crate) fn plain_steps(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => steps.truncate(steps.len().saturating_sub(1)),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

pub(crate) fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {error}")
}

fn missing() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "there is no such file")
}
