//! Turning one file into one asset.

use std::borrow::Cow;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::source::{self, Opened};
use super::{HdrImage, ModelData, Sound, SoundData, audio, gltf, images};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

/// The largest file that is read whole.
const MAX_FILE_BYTES: u64 = 2 << 30;
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// A kind of data that [`Assets`](super::Assets) loads: a model, a sound or a panorama.
pub trait Asset: Decode {}

impl Asset for ModelData {}
impl Asset for SoundData {}
impl Asset for Sound {}
impl Asset for HdrImage {}

/// The half of [`Asset`] that other crates cannot name, and so cannot implement.
pub trait Decode: Send + Sync + Sized + 'static {
    fn decode(import: &Import) -> Result<Self, Diagnostic>;

    /// Calls `count` with the address and size of each block of memory that it holds or shares.
    fn weigh(&self, count: &mut dyn FnMut(usize, usize));
}

impl Decode for ModelData {
    fn decode(import: &Import) -> Result<Self, Diagnostic> {
        gltf::decode(&import.bytes()?, import)
    }

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        self.meshes().for_each(|mesh| count(Arc::as_ptr(mesh).addr(), mesh.bytes()));
        self.textures().for_each(|texture| count(Arc::as_ptr(texture).addr(), texture.bytes()));
    }
}

impl Decode for SoundData {
    fn decode(import: &Import) -> Result<Self, Diagnostic> {
        audio::decode_whole(&import.bytes()?, import).map_err(Diagnostic::error)
    }

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(self.samples.as_ptr().addr(), size_of_val(self.samples.as_slice()));
    }
}

impl Decode for Sound {
    fn decode(import: &Import) -> Result<Self, Diagnostic> {
        audio::load(&import.open()?, import).map_err(Diagnostic::error)
    }

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        self.held().weigh(count);
    }
}

impl Decode for HdrImage {
    fn decode(import: &Import) -> Result<Self, Diagnostic> {
        images::decode_panorama(&import.bytes()?).map_err(Diagnostic::error)
    }

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(self.pixels.as_ptr().addr(), size_of_val(self.pixels.as_slice()));
    }
}

/// An asset, with what was wrong in its file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The asset.
    pub data: Arc<T>,
    /// Problems that did not keep it from loading.
    pub warnings: Vec<Diagnostic>,
}

/// Loads a file at once, past any cache.
pub fn load_now<T: Asset>(path: impl AsRef<Path>) -> Result<Loaded<T>, Diagnostic> {
    Import::run(path.as_ref()).0
}

/// Reads a model, a sound or a panorama, as its ending says, and keeps only its warnings. A long
/// sound is never held whole.
pub fn check_file(path: &Path) -> Result<Vec<Diagnostic>, Diagnostic> {
    match AssetKind::of(path) {
        Some(AssetKind::Sound) => load_now::<Sound>(path).map(|it| it.warnings),
        Some(AssetKind::Environment) => load_now::<HdrImage>(path).map(|it| it.warnings),
        _ => load_now::<ModelData>(path).map(|it| it.warnings),
    }
}

/// What an import leaves behind besides its asset.
#[derive(Default)]
pub(super) struct Trail {
    /// Every file that it read, tried to, or was referred to.
    pub files: Vec<PathBuf>,
    /// Whether the file, or a piece of the asset, was not there to be read.
    pub has_gaps: bool,
    warnings: Vec<String>,
}

/// One import in progress, which its threads share.
pub struct Import {
    path: PathBuf,
    trail: Mutex<Trail>,
}

impl Import {
    pub(super) fn run<T: Decode>(path: &Path) -> (Result<Loaded<T>, Diagnostic>, Trail) {
        let found = source::locate(path);
        let trail = Mutex::new(Trail { has_gaps: found.is_none(), ..Trail::default() });
        let import = Self { path: found.unwrap_or_else(|| path.to_owned()), trail };
        // A decoder's fault on a strange file must not take the user's work with it.
        let data = catch_unwind(AssertUnwindSafe(|| T::decode(&import)))
            .unwrap_or_else(|_| Err(Diagnostic::error("the file is damaged")));

        let mut trail = std::mem::take(&mut *import.trail());
        let mut warnings = std::mem::take(&mut trail.warnings);
        warnings.sort();
        warnings.dedup();
        let warnings = warnings.into_iter().map(|text| Diagnostic::warning(text).in_file(path));
        let loaded = data.map(|data| Loaded { data: Arc::new(data), warnings: warnings.collect() });
        (loaded.map_err(|error| error.in_file(path)), trail)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// All of the file being imported.
    fn bytes(&self) -> Result<Cow<'static, [u8]>, Diagnostic> {
        let bytes = self.read(&self.path).map_err(unreadable)?;
        check_start(&bytes).map(|()| bytes)
    }

    /// The file being imported, for reading a little at a time.
    fn open(&self) -> Result<Opened, Diagnostic> {
        self.note(&self.path);
        let file = source::open(&self.path).map_err(unreadable)?;
        check_start(&file.read(LFS_POINTER.len() as u64).map_err(unreadable)?).map(|()| file)
    }

    /// Reads a file, given relative to the one being imported.
    pub(super) fn read_beside(&self, relative: &str) -> io::Result<Cow<'static, [u8]>> {
        self.read(&source::beside(&self.path, relative))
    }

    /// Counts a file as part of the one being imported, though it may never be read.
    pub(super) fn note_beside(&self, relative: &str) {
        self.note(&source::beside(&self.path, relative));
    }

    fn read(&self, path: &Path) -> io::Result<Cow<'static, [u8]>> {
        self.note(path);
        source::read(path, MAX_FILE_BYTES)
    }

    fn note(&self, path: &Path) {
        if source::is_on_disk(path) {
            self.trail().files.push(path.to_owned());
        }
    }

    pub(super) fn warn(&self, message: String) {
        self.trail().warnings.push(message);
    }

    /// Warns of a piece that could not be read, and may only be half written.
    pub(super) fn warn_of_gap(&self, message: String) {
        self.trail().has_gaps = true;
        self.warn(message);
    }

    fn trail(&self) -> MutexGuard<'_, Trail> {
        self.trail.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::error(source::unreadable(error))
}

/// Refuses a file that is no asset of any kind.
fn check_start(bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.is_empty() {
        return Err(Diagnostic::error("the file is empty"));
    }
    if bytes.starts_with(LFS_POINTER) {
        return Err(Diagnostic::error("this is a Git LFS pointer; `git lfs pull` gets the file"));
    }
    Ok(())
}
