//! Finding and reading the files that assets come from.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::SystemTime;

/// The largest file that is read whole.
const MAX_FILE_BYTES: u64 = 2 << 30;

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

/// Whether `path` starts with `builtin:`.
pub fn is_builtin(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(BUILTIN_PREFIX.as_bytes())
}

fn builtin(path: &Path) -> Option<&'static [u8]> {
    let mut steps = Vec::new();
    for step in path.to_str()?.strip_prefix(BUILTIN_PREFIX)?.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    let wanted = steps.join("/");
    let held = BUILTIN.read().unwrap_or_else(PoisonError::into_inner);
    held.iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted)).map(|(_, bytes)| *bytes)
}

/// The file that `path` means, if there is one. A path saved on Windows is found too, despite its
/// backslashes or another letter case; an exact match always wins.
pub fn locate(path: &Path) -> Option<PathBuf> {
    if is_builtin(path) {
        return builtin(path).map(|_| path.to_owned());
    }
    if path.exists() {
        return Some(path.to_owned());
    }
    let slashed = path.to_str().map_or(path.to_owned(), |text| text.replace('\\', "/").into());
    let mut found = PathBuf::new();
    for step in slashed.components() {
        match step {
            Component::Normal(name) if !found.join(name).exists() => {
                let wanted = name.to_string_lossy().to_lowercase();
                let folder = if found.as_os_str().is_empty() { Path::new(".") } else { &found };
                let names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
                found.push(
                    names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?,
                );
            }
            _ => found.push(step),
        }
    }
    found.exists().then_some(found)
}

/// A file that is ready to be read.
pub(super) enum Opened {
    Builtin(&'static [u8]),
    OnDisk(File),
}

/// Differs once a file has been written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl Opened {
    pub fn stamp(&self) -> io::Result<Stamp> {
        Ok(match self {
            Self::Builtin(bytes) => Stamp { length: bytes.len() as u64, modified: None },
            Self::OnDisk(file) => {
                let about = file.metadata()?;
                Stamp { length: about.len(), modified: about.modified().ok() }
            }
        })
    }

    /// Its first bytes, up to `most`. Nothing may have been read from it yet.
    pub fn read(&self, most: u64) -> io::Result<Cow<'static, [u8]>> {
        let length = self.stamp()?.length.min(most) as usize;
        match self {
            Self::Builtin(bytes) => Ok(Cow::Borrowed(&bytes[..length])),
            Self::OnDisk(file) => {
                let mut bytes = Vec::new();
                bytes.try_reserve_exact(length)?;
                file.take(most).read_to_end(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

/// Opens the file that [`locate`] finds.
pub(super) fn open_file(path: &Path) -> io::Result<Opened> {
    let missing = || io::Error::new(ErrorKind::NotFound, "there is no such file");
    if is_builtin(path) {
        return builtin(path).map(Opened::Builtin).ok_or_else(missing);
    }
    let found = locate(path).unwrap_or_else(|| path.to_owned());
    let about = found
        .metadata()
        .map_err(|error| if error.kind() == ErrorKind::NotFound { missing() } else { error })?;
    // A pipe or a device might never end.
    if !about.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(found).map(Opened::OnDisk)
}

/// The bytes of the file that [`locate`] finds.
pub fn read_file(path: &Path) -> io::Result<Cow<'static, [u8]>> {
    let file = open_file(path)?;
    if file.stamp()?.length > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than the limit of 2 GiB"));
    }
    file.read(MAX_FILE_BYTES)
}

pub(super) fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {error}")
}
