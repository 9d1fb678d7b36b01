//! The journal's thread, which keeps trying until the edits are on disk.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{EDITS, Header, LOCK, TerrainHeader, VERSION};
use crate::core::Diagnostic;
use crate::infra::files::{rename, write_atomically};
use crate::scene::EntityId;
use crate::scene::exchange::Exchange;
use crate::scene::format::{Entry, Sheet};
use crate::scene::terrain::Terrains;

/// Edits that come in a stream are gathered for this long, well inside the promised two seconds.
const GATHERING: Duration = Duration::from_millis(400);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Update {
    pub entries: Entries,
    /// Those that are unsaved.
    pub terrains: Terrains,
    pub is_dirty: bool,
}

pub(super) enum Entries {
    All { path: Option<PathBuf>, edited: Box<Sheet>, unsaved: Exchange },
    Changed(Vec<(EntityId, Option<Arc<Entry>>)>),
}

/// One editor's folder, which it keeps locked.
pub(super) struct JournalFolder {
    pub folder: PathBuf,
    _lock: File,
}

impl JournalFolder {
    fn create(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let folder = tempfile::Builder::new().prefix("editor-").tempdir_in(root)?;
        // Locked before it has its name, so that no other editor ever finds it free.
        let lock = File::create(folder.path().join("new"))?;
        lock.lock()?;
        rename(&folder.path().join("new"), &folder.path().join(LOCK))?;
        Ok(Self { folder: folder.keep(), _lock: lock })
    }
}

/// What a journal shares with its thread. The locks are apart so that no frame waits for a disk.
pub(super) struct Shared {
    root: PathBuf,
    pub home: Mutex<Option<JournalFolder>>,
    pub problem: Mutex<Option<Diagnostic>>,
    wake: Box<dyn Fn() + Send + Sync>,
}

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    pub fn new(root: &Path, wake: Box<dyn Fn() + Send + Sync>) -> Self {
        Self { root: root.to_owned(), home: Mutex::new(None), problem: Mutex::new(None), wake }
    }

    /// Where the edits go. The folder is made if there is none yet, or it has been cleared away.
    pub fn edits_file(&self) -> io::Result<PathBuf> {
        let mut home = lock(&self.home);
        let home = match &mut *home {
            Some(home) if home.folder.join(LOCK).exists() => home,
            none => none.insert(JournalFolder::create(&self.root)?),
        };
        Ok(home.folder.join(EDITS))
    }

    fn remove_edits(&self) {
        if let Some(home) = &*lock(&self.home) {
            // At worst, edits that have been saved are offered again.
            fs::remove_file(home.folder.join(EDITS)).ok();
        }
    }

    fn note(&self, outcome: io::Result<()>) {
        let problem = outcome.err().map(|error| {
            // The error's own text names a temporary file, which is another at each try.
            let (root, cause) = (self.root.display(), error.kind());
            Diagnostic::warning(format!(
                "Unsaved edits cannot be kept for recovery in {root}: {cause}"
            ))
        });
        if std::mem::replace(&mut *lock(&self.problem), problem.clone()) != problem {
            if let Some(problem) = problem {
                tracing::warn!("{}", problem.message);
            }
            (self.wake)();
        }
    }
}

/// The writer's copy of the scene.
struct Held {
    path: Option<PathBuf>,
    edited: Box<Sheet>,
    /// What the file has in place of the entries that have changed.
    unsaved: Exchange,
    /// The file's bytes, once a write has needed them.
    saved: OnceCell<Vec<u8>>,
}

impl Held {
    fn saved(&self) -> &[u8] {
        self.saved.get_or_init(|| {
            let mut saved = self.edited.clone();
            for (id, entry) in &self.unsaved {
                saved.put(*id, entry.clone());
            }
            saved.bytes()
        })
    }
}

pub(super) fn keep_writing(shared: &Shared, updates: &Receiver<Update>) {
    let (mut held, mut terrains) = (None, Terrains::new());
    let (mut is_dirty, mut is_owed) = (false, false);
    loop {
        let first = updates.recv_timeout(if is_owed { RETRY_INTERVAL } else { Duration::MAX });
        let is_last = matches!(first, Err(RecvTimeoutError::Disconnected));
        if let Ok(first) = first {
            let until = Instant::now() + GATHERING;
            let more = || updates.recv_timeout(until.checked_duration_since(Instant::now())?).ok();
            for update in std::iter::once(first).chain(std::iter::from_fn(more)) {
                take_in(update.entries, &mut held);
                if is_dirty && !update.is_dirty {
                    shared.remove_edits();
                }
                (terrains, is_dirty) = (update.terrains, update.is_dirty);
            }
            is_owed = true;
        }
        if is_owed {
            let outcome = match &held {
                Some(held) if is_dirty => write(held, &terrains, shared),
                _ => Ok(()),
            };
            is_owed = outcome.is_err();
            shared.note(outcome);
        }
        if is_last {
            return;
        }
    }
}

fn take_in(entries: Entries, held: &mut Option<Held>) {
    match entries {
        Entries::All { path, edited, unsaved } => {
            *held = Some(Held { path, edited, unsaved, saved: OnceCell::new() });
        }
        Entries::Changed(entries) => {
            let Some(Held { edited, unsaved, .. }) = held else { return };
            for (id, entry) in entries {
                let before = edited.put(id, entry);
                unsaved.entry(id).or_insert(before);
            }
        }
    }
}

fn write(held: &Held, terrains: &Terrains, shared: &Shared) -> io::Result<()> {
    // JSON cannot hold a path that is not Unicode; such a scene comes back untitled.
    let path = held.path.clone().filter(|path| path.to_str().is_some());
    let version = if terrains.is_empty() { 1 } else { VERSION };
    let mut header =
        Header { version, path, saved_bytes: held.saved().len(), terrains: Vec::new() };
    let mut fields = Vec::new();
    for (file, terrain) in terrains {
        let bytes = terrain.field.encode();
        let path = file.to_string_lossy().into_owned().into();
        header.terrains.push(TerrainHeader {
            path,
            saved: terrain.saved.clone(),
            bytes: bytes.len(),
        });
        fields.extend(bytes);
    }
    let parts =
        [&serde_json::to_vec(&header)?, &b"\n"[..], &fields, held.saved(), &held.edited.bytes()];
    write_atomically(&shared.edits_file()?, &parts.concat())
}
