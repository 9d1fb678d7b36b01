//! Turning one file into one asset.

use std::borrow::Cow;
use std::io;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::source::{self, Opened};
use crate::core::{Diagnostic, Position, contain};
use crate::reflect::AssetKind;

/// The largest file that is read whole.
const MAX_FILE_BYTES: u64 = 2 << 30;
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// A kind of data that [`Assets`](super::Assets) loads: a model, a sound, a panorama, or a plugin's
/// own, for which it adds an [`Importer`].
pub trait Asset: Send + Sync + Sized + 'static {
    /// What the editor takes its files for.
    #[doc(hidden)]
    const KIND: AssetKind = AssetKind::Any;

    /// Calls `count` with the address and size of each block of memory that it holds or shares. The
    /// cache counts a block once. By default it is taken to hold none but its own bytes.
    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(std::ptr::from_ref(self).addr(), size_of_val(self));
    }
}

/// Reads one format of file. It is called off the frame thread, and again when the file changes.
pub trait Importer: Send + Sync + 'static {
    /// What its files hold.
    type Asset: Asset;

    /// Its files' endings, in lower case and with no dot.
    fn extensions(&self) -> &'static [&'static str];

    /// Reads the file. An error need only give the place and the cause, and a panic counts as one.
    fn import(&self, file: &Import) -> Result<Self::Asset, Diagnostic>;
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

/// What an import leaves behind besides its asset.
#[derive(Default)]
pub(super) struct ImportLog {
    /// Every file that it read, tried to, or was referred to.
    pub files: Vec<PathBuf>,
    /// Whether the file, or a piece of the asset, was not there to be read.
    pub has_gaps: bool,
    /// What was said of the first such piece.
    pub first_gap: Option<String>,
    warnings: Vec<(Option<(u32, u32)>, String)>,
}

/// One import in progress, which its threads share.
pub struct Import {
    path: PathBuf,
    /// What is read in place of the file's own bytes.
    draft: Option<Arc<[u8]>>,
    log: Mutex<ImportLog>,
}

impl Import {
    pub(super) fn run<T>(
        path: &Path,
        decode: impl FnOnce(&Self) -> Result<T, Diagnostic>,
    ) -> (Result<Loaded<T>, Diagnostic>, ImportLog) {
        Self::run_on((path, None), decode)
    }

    pub(super) fn run_on<T>(
        (path, draft): (&Path, Option<Arc<[u8]>>),
        decode: impl FnOnce(&Self) -> Result<T, Diagnostic>,
    ) -> (Result<Loaded<T>, Diagnostic>, ImportLog) {
        let found = source::locate(path);
        let log = Mutex::new(ImportLog { has_gaps: found.is_none(), ..ImportLog::default() });
        let import = Self { path: found.unwrap_or_else(|| path.to_owned()), draft, log };
        // A decoder's fault on a strange file must not take the user's work with it.
        let data = contain(|| Ok(decode(&import))).unwrap_or_else(|fault| {
            Err(Diagnostic::error(format!(
                "the file is damaged, or its importer is at fault: {fault}"
            )))
        });

        let mut log = std::mem::take(&mut *import.log());
        let mut warnings = std::mem::take(&mut log.warnings);
        warnings.sort();
        warnings.dedup();
        let warnings = warnings.into_iter().map(|(at, text)| {
            let mut warning = Diagnostic::warning(text).in_file(path);
            warning.position = at.map(|(line, column)| Position { line, column });
            warning
        });
        let loaded = data.map(|data| Loaded { data: Arc::new(data), warnings: warnings.collect() });
        (loaded.map_err(|error| error.in_file(path)), log)
    }

    /// The file being imported.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// All of the file being imported.
    pub fn bytes(&self) -> Result<Cow<'static, [u8]>, Diagnostic> {
        self.bytes_up_to(MAX_FILE_BYTES)
    }

    pub(crate) fn bytes_up_to(&self, limit: u64) -> Result<Cow<'static, [u8]>, Diagnostic> {
        self.note(&self.path);
        let bytes = match &self.draft {
            Some(draft) => draft.to_vec().into(),
            None => source::read(&self.path, limit).map_err(unreadable)?,
        };
        check_start(&bytes).map(|()| bytes)
    }

    /// The file being imported, for reading a little at a time.
    pub(super) fn open(&self) -> Result<Opened, Diagnostic> {
        self.note(&self.path);
        let file = source::open(&self.path).map_err(unreadable)?;
        check_start(&file.read(LFS_POINTER.len() as u64).map_err(unreadable)?).map(|()| file)
    }

    /// Reads a file, given relative to the one being imported. The asset is reloaded when either
    /// changes.
    pub fn read_beside(&self, relative: &str) -> io::Result<Cow<'static, [u8]>> {
        let path = source::beside(&self.path, relative);
        self.note(&path);
        source::read(&path, MAX_FILE_BYTES)
    }

    /// Counts a file as part of the one being imported, though it may never be read.
    pub(super) fn note_beside(&self, relative: &str) {
        self.note(&source::beside(&self.path, relative));
    }

    pub(crate) fn note(&self, path: &Path) {
        if source::is_on_disk(path) {
            self.log().files.push(path.to_owned());
        }
    }

    /// Tells of a problem that does not keep the file from loading.
    pub fn warn(&self, message: impl Into<String>) {
        self.log().warnings.push((None, message.into()));
    }

    pub(crate) fn warn_at(&self, at: Option<Position>, message: &str) {
        self.log().warnings.push((at.map(|at| (at.line, at.column)), message.into()));
    }

    /// Warns of a piece that could not be read, and may only be half written.
    pub(crate) fn warn_of_gap(&self, message: String) {
        self.log().has_gaps = true;
        self.log().first_gap.get_or_insert_with(|| message.clone());
        self.warn(message);
    }

    fn log(&self) -> MutexGuard<'_, ImportLog> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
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
