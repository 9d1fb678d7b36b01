//! The files of a game that is packed into the program.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Opened, Source, missing, plain_steps};

pub(crate) const PACKED_PREFIX: &str = "packed:";

static MOUNTED: OnceLock<PackedFiles> = OnceLock::new();

#[derive(Clone, Copy)]
pub(crate) struct PackedFile {
    pub bytes: &'static [u8],
    pub checksum: u32,
}

#[derive(Default)]
pub(crate) struct PackedFiles {
    /// By their names, which have `/` between folders.
    pub files: FxHashMap<String, PackedFile>,
    /// The name of the file that each of these stands for: a whole path on the machine that made the
    /// pack, or the name that a link had.
    pub aliases: FxHashMap<String, String>,
}

impl PackedFiles {
    /// Lets the whole process read each as `packed:/name`. It holds one pack.
    pub fn mount(self) {
        MOUNTED.get_or_init(|| self);
    }

    fn find(&self, path: &Path) -> Option<(&str, PackedFile)> {
        let text = path.to_str()?;
        let name = text.strip_prefix(PACKED_PREFIX).map_or_else(|| text.to_owned(), plain_steps);
        let name = self.aliases.get(&name).unwrap_or(&name);
        let in_any_case = || {
            let wanted = name.to_lowercase();
            self.files.iter().filter(|it| it.0.to_lowercase() == wanted).min_by_key(|it| it.0)
        };
        self.files.get_key_value(name).or_else(in_any_case).map(|(name, file)| (&**name, *file))
    }
}

pub(super) struct Packed;

impl Source for Packed {
    fn claims(&self, path: &Path) -> bool {
        MOUNTED.get().zip(path.to_str()).is_some_and(|(pack, text)| {
            text.starts_with(PACKED_PREFIX) || pack.aliases.contains_key(text)
        })
    }

    fn locate(&self, path: &Path) -> Option<PathBuf> {
        Some(format!("{PACKED_PREFIX}/{}", MOUNTED.get()?.find(path)?.0).into())
    }

    fn open(&self, path: &Path) -> io::Result<Opened> {
        let (_, file) = MOUNTED.get().and_then(|pack| pack.find(path)).ok_or_else(missing)?;
        let mut sum = flate2::Crc::new();
        sum.update(file.bytes);
        if sum.sum() != file.checksum {
            return Err(io::Error::other("this copy of the game is damaged"));
        }
        Ok(Opened::InMemory(file.bytes))
    }

    fn folder_of<'a>(&self, file: &'a Path) -> &'a Path {
        file.parent().unwrap_or(file)
    }
}
