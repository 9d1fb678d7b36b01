//! Keeps unsaved edits on disk, so that they outlive a crash.
//!
//! Each running editor has a folder of its own, and holds a lock in it. The system frees the lock
//! when the process ends in any way, so a folder that can be locked is one that was left behind.

mod recovery;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::file::Fingerprint;
use super::{Document, Revision};
use crate::assets::terrain::TileHash;
use crate::core::Diagnostic;
use crate::infra::files::rename;
pub use recovery::Recovery;
use writer::{Entries, Shared, Update, keep_writing, lock};

const LOCK: &str = "lock";
/// One line of JSON, each unsaved terrain, the scene as it was saved, and then the scene as edited.
const EDITS: &str = "edits";
/// Version 1 is the same with no terrains.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    path: Option<PathBuf>,
    saved_bytes: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terrains: Vec<TerrainHeader>,
}

#[derive(Serialize, Deserialize)]
struct TerrainHeader {
    path: PathBuf,
    saved: Option<Arc<[TileHash]>>,
    bytes: usize,
}

/// Writes a document's unsaved edits on a thread of its own. It is a resource of the `scene` agent.
///
/// Dropping it leaves the edits to be recovered; [`Journal::close`] discards them.
pub struct Journal {
    shared: Arc<Shared>,
    updates: Option<Sender<Update>>,
    writer: Option<JoinHandle<()>>,
    followed: Option<Followed>,
}

/// The document as the writer last heard of it.
struct Followed {
    revision: Revision,
    path: Option<PathBuf>,
    on_disk: Option<Fingerprint>,
    is_dirty: bool,
}

impl Followed {
    fn has_the_file_of(&self, document: &Document) -> bool {
        (&self.path, self.on_disk) == (&document.path, document.on_disk)
    }
}

impl Journal {
    /// Starts a journal in a new folder inside `root`.
    pub fn open(root: &Path) -> io::Result<Self> {
        let journal = Self::start(root, || {})?;
        journal.shared.edits_file()?;
        Ok(journal)
    }

    /// As [`Journal::open`], but the folder is made when there are edits to keep, so a disk that is
    /// full now is no failure. `wake` is called, on another thread, when [`Journal::problem`] changes.
    #[doc(hidden)]
    pub fn start(root: &Path, wake: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let shared = Arc::new(Shared::new(root, Box::new(wake)));
        let ((updates, received), for_writer) = (mpsc::channel(), Arc::clone(&shared));
        let thread = std::thread::Builder::new().name("khora-journal".into());
        let writer = thread.spawn(move || keep_writing(&for_writer, &received))?;
        Ok(Self { shared, updates: Some(updates), writer: Some(writer), followed: None })
    }

    /// Why the latest edits are not on disk. The journal tries again every second.
    #[doc(hidden)]
    pub fn problem(&self) -> Option<Diagnostic> {
        lock(&self.shared.problem).clone()
    }

    /// Whether [`Journal::follow`] has something to do.
    pub(crate) fn is_behind(&self, document: &Document) -> bool {
        !self.followed.as_ref().is_some_and(|it| {
            it.has_the_file_of(document)
                && (it.revision, it.is_dirty) == (document.revision(), document.is_dirty())
        })
    }

    /// Hands the writer whatever has changed since the last call.
    pub fn follow(&mut self, document: &Document) {
        if !self.is_behind(document) {
            return;
        }
        // A scene with no edits is followed too, so that its first one need not copy it all.
        let known = self.followed.take().filter(|it| it.has_the_file_of(document));
        let entries = match known.and_then(|it| document.changes_since(it.revision)) {
            Some(changes) => Entries::Changed(
                changes.iter().map(|it| (it.id, document.sheet.get(it.id).cloned())).collect(),
            ),
            None => Entries::All {
                path: document.path.clone(),
                edited: Box::new(document.sheet.clone()),
                unsaved: document.unsaved.clone(),
            },
        };
        let is_dirty = document.is_dirty();
        self.followed = Some(Followed {
            revision: document.revision(),
            path: document.path.clone(),
            on_disk: document.on_disk,
            is_dirty,
        });
        let mut terrains = document.terrains.clone();
        terrains.retain(|_, held| held.saved.is_none() || held.is_dirty());
        if let Some(updates) = &self.updates
            && updates.send(Update { entries, terrains, is_dirty }).is_err()
        {
            let cause = "Unsaved edits cannot be kept for recovery: the journal has stopped";
            *lock(&self.shared.problem) = Some(Diagnostic::warning(cause));
        }
    }

    /// Makes recovered edits this journal's own, so that there is no moment without a copy of them.
    pub fn take_over(&mut self, recovery: Recovery, restored: &Document) -> io::Result<()> {
        rename(&recovery.folder.join(EDITS), &self.shared.edits_file()?)?;
        recovery.discard();
        self.follow(restored);
        Ok(())
    }

    /// Discards the journal, on a deliberate exit.
    pub fn close(&mut self) {
        if let Some(folder) = self.stop() {
            // What stays is offered at the next start, and can be discarded then.
            fs::remove_dir_all(folder).ok();
        }
    }

    /// Lets the writer finish, frees the lock, and returns the folder.
    fn stop(&mut self) -> Option<PathBuf> {
        self.updates = None;
        if let Some(writer) = self.writer.take() {
            // A panic there has been reported already.
            writer.join().ok();
        }
        lock(&self.shared.home).take().map(|home| home.folder)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.stop();
    }
}
