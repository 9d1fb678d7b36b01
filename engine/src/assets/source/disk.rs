//! Files in folders.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use super::{Opened, Source, missing};
use crate::infra::files::volume_of;

pub(super) struct Disk;

impl Source for Disk {
    fn claims(&self, _: &Path) -> bool {
        true
    }

    fn locate(&self, path: &Path) -> Option<PathBuf> {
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
                        names
                            .filter(|name| name.to_string_lossy().to_lowercase() == wanted)
                            .min()?,
                    );
                }
                _ => found.push(step),
            }
        }
        found.exists().then_some(found)
    }

    fn open(&self, path: &Path) -> io::Result<Opened> {
        match path.metadata() {
            Ok(about) if about.is_file() => File::open(path).map(Opened::OnDisk),
            // A pipe or a device might never end.
            Ok(_) => Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file")),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(absence_of(path)),
            Err(error) => Err(error),
        }
    }

    fn folder_of<'a>(&self, file: &'a Path) -> &'a Path {
        file.parent().unwrap_or(file)
    }
}

/// A whole path that was stored on Windows says nothing of where its file is here.
fn absence_of(path: &Path) -> io::Error {
    match path.to_str().and_then(volume_of).filter(|volume| !Path::new(volume).exists()) {
        Some(volume) => io::Error::new(
            ErrorKind::NotFound,
            format!(
                "there is no such file, as this machine has no {volume}; a relative path would travel"
            ),
        ),
        None => missing(),
    }
}
