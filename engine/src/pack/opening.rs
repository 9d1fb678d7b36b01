//! Finding the game that the running program holds.

use std::fs::File;
use std::io::{self, Cursor};
use std::path::PathBuf;

use memmap2::Mmap;

use super::manifest::{FILES, MANIFEST, Manifest};
use super::program::up_to_end_of_game;
use crate::assets::source::{PACKED_PREFIX, PackedFile, PackedFiles};
use crate::core::Diagnostic;

/// The game that is packed into this program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedGame {
    /// Its first scene, as a path that the engine can open.
    pub scene: PathBuf,
}

impl PackedGame {
    /// Makes its files readable for the whole process, if there is one.
    pub fn open() -> Result<Option<Self>, Diagnostic> {
        let Ok(path) = std::env::current_exe() else { return Ok(None) };
        let Ok(program) = File::open(&path).and_then(|file| map(&file)) else { return Ok(None) };
        let Some(length) = up_to_end_of_game(&program).map(<[u8]>::len) else { return Ok(None) };
        let program: &'static Mmap = Box::leak(Box::new(program));
        let damaged = |error| {
            Diagnostic::error(format!("this copy of the game is damaged: {error}")).in_file(&path)
        };
        let (files, scene) = read(&program[..length]).map_err(damaged)?;
        files.mount();
        Ok(Some(Self { scene: format!("{PACKED_PREFIX}/{scene}").into() }))
    }
}

#[allow(
    unsafe_code,
    reason = "only a mapping gives large files as slices without reading them all"
)]
fn map(program: &File) -> io::Result<Mmap> {
    // SAFETY: the file is this process's own executable, which the system has mapped already and
    // keeps from being written to.
    unsafe { Mmap::map(program) }
}

pub(super) fn read(program: &'static [u8]) -> io::Result<(PackedFiles, String)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(program))?;
    let Manifest { scene, aliases } = serde_json::from_reader(archive.by_name(MANIFEST)?)?;
    let mut packed =
        PackedFiles { aliases: aliases.into_iter().collect(), ..PackedFiles::default() };
    for place in 0..archive.len() {
        let file = archive.by_index_raw(place)?;
        let from_start = file.data_start().and_then(|start| program.get(start as usize..));
        let bytes = from_start
            .and_then(|rest| rest.get(..file.size() as usize))
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        if let Some(name) = String::from_utf8_lossy(file.name_raw()).strip_prefix(FILES) {
            packed.files.insert(name.to_owned(), PackedFile { bytes, checksum: file.crc32() });
        }
    }
    Ok((packed, scene))
}
