//! A file that a source has opened.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::time::SystemTime;

/// A file that is ready to be read.
pub(crate) enum Opened {
    InMemory(&'static [u8]),
    OnDisk(File),
}

/// Differs once a file has been written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub length: u64,
    modified: Option<SystemTime>,
}

impl Opened {
    pub fn stamp(&self) -> io::Result<Stamp> {
        Ok(match self {
            Self::InMemory(bytes) => Stamp { length: bytes.len() as u64, modified: None },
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
            Self::InMemory(bytes) => Ok(Cow::Borrowed(&bytes[..length])),
            Self::OnDisk(file) => {
                let mut bytes = Vec::new();
                bytes.try_reserve_exact(length)?;
                file.take(most).read_to_end(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}
