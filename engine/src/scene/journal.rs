//! Keeps unsaved edits on disk, so that they outlive a crash.
//!
//! Each running editor has a folder of its own, and holds a lock in it. The system frees the lock
//! when the process ends in any way, so a folder that can be locked is one that was left behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::format::{Entry, Sheet};
use super::history::Exchange;
use super::prefab::Prefabs;
use super::save::Fingerprint;
use super::{Document, EntityId, Revision};
use crate::core::Diagnostic;
use crate::infra::files::write_atomically;
use crate::reflect::ComponentRegistry;

const LOCK: &str = "lock";
/// One line of JSON, then the scene as it was saved, then the scene as edited.
const EDITS: &str = "edits";
const VERSION: u32 = 1;
/// Edits that come in a stream are gathered for this long, well inside the promised two seconds.
const GATHERING: Duration = Duration::from_millis(400);

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    path: Option<PathBuf>,
    saved_bytes: usize,
}

enum Order {
    Begin { path: Option<PathBuf>, edited: Box<Sheet>, unsaved: Exchange },
    Put(Vec<(EntityId, Option<Arc<Entry>>)>),
    Forget,
}

/// Writes a document's unsaved edits on a thread of its own. It is a resource of the `scene` agent.
///
/// Dropping it leaves the edits to be recovered; [`Journal::close`] discards them.
pub struct Journal {
    folder: PathBuf,
    lock: Option<File>,
    orders: Option<Sender<Order>>,
    writer: Option<JoinHandle<()>>,
    /// How far the writer has been told of a dirty document, and what its file held then.
    followed: Option<(Revision, Option<Fingerprint>)>,
}

impl Journal {
    /// Starts a journal in a new folder inside `root`.
    pub fn open(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let folder = tempfile::Builder::new().prefix("editor-").tempdir_in(root)?.keep();
        // Locked before it has its name, so that no other editor ever finds it free.
        let lock = File::create(folder.join("new"))?;
        lock.lock()?;
        fs::rename(folder.join("new"), folder.join(LOCK))?;
        let (orders, received) = mpsc::channel();
        let file = folder.join(EDITS);
        let thread = std::thread::Builder::new().name("khora-journal".into());
        let writer = thread.spawn(move || keep_writing(&file, &received))?;
        Ok(Self {
            folder,
            lock: Some(lock),
            orders: Some(orders),
            writer: Some(writer),
            followed: None,
        })
    }

    /// Whether [`Journal::follow`] has something to do.
    pub(crate) fn is_behind(&self, document: &Document) -> bool {
        self.followed != document.is_dirty().then(|| (document.revision(), document.on_disk))
    }

    /// Hands the writer whatever has changed since the last call.
    pub fn follow(&mut self, document: &Document) {
        if !self.is_behind(document) {
            return;
        }
        let known = self.followed.filter(|(_, on_disk)| *on_disk == document.on_disk);
        let order = match known.and_then(|(revision, _)| document.changes_since(revision)) {
            _ if !document.is_dirty() => Order::Forget,
            Some(changes) => Order::Put(
                changes.iter().map(|it| (it.id, document.sheet.get(it.id).cloned())).collect(),
            ),
            None => Order::Begin {
                path: document.path.clone(),
                edited: Box::new(document.sheet.clone()),
                unsaved: document.unsaved.clone(),
            },
        };
        self.followed = document.is_dirty().then(|| (document.revision(), document.on_disk));
        self.orders.as_ref().map(|orders| orders.send(order));
    }

    /// Makes recovered edits this journal's own, so that there is no moment without a copy of them.
    pub fn take_over(&mut self, recovery: Recovery, restored: &Document) -> io::Result<()> {
        fs::rename(recovery.folder.join(EDITS), self.folder.join(EDITS))?;
        recovery.discard();
        self.follow(restored);
        Ok(())
    }

    /// Discards the journal, on a deliberate exit.
    pub fn close(&mut self) {
        self.stop();
        fs::remove_dir_all(&self.folder).ok();
    }

    fn stop(&mut self) {
        self.orders = None;
        self.writer.take().map(JoinHandle::join);
        self.lock = None;
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.stop();
    }
}

fn keep_writing(file: &Path, orders: &Receiver<Order>) {
    let mut held: Option<(Vec<u8>, Box<Sheet>)> = None;
    let mut has_warned = false;
    while let Ok(first) = orders.recv() {
        let until = Instant::now() + GATHERING;
        let more = || orders.recv_timeout(until.checked_duration_since(Instant::now())?).ok();
        for order in std::iter::once(first).chain(std::iter::from_fn(more)) {
            match (order, &mut held) {
                (Order::Begin { path, edited, unsaved }, _) => {
                    held = Some((preamble(path, &edited, unsaved), edited))
                }
                (Order::Put(entries), Some((_, sheet))) => {
                    entries.into_iter().for_each(|(id, entry)| _ = sheet.put(id, entry));
                }
                _ => {
                    held = None;
                    fs::remove_file(file).ok();
                }
            }
        }
        if let Some((preamble, sheet)) = &held
            && let Err(error) =
                write_atomically(file, &[preamble.as_slice(), &sheet.bytes()].concat())
            && !std::mem::replace(&mut has_warned, true)
        {
            tracing::warn!(
                "Unsaved edits cannot be kept for recovery in {}: {error}",
                file.display()
            );
        }
    }
}

fn preamble(path: Option<PathBuf>, edited: &Sheet, unsaved: Exchange) -> Vec<u8> {
    let mut saved = edited.clone();
    unsaved.into_iter().for_each(|(id, entry)| _ = saved.put(id, entry));
    let saved = saved.bytes();
    // JSON cannot hold a path that is not Unicode; such a scene comes back untitled.
    let path = path.filter(|path| path.to_str().is_some());
    let header = serde_json::to_vec(&Header { version: VERSION, path, saved_bytes: saved.len() });
    [header.unwrap_or_default().as_slice(), b"\n", &saved].concat()
}

/// Edits that an editor left behind. While this lives, no other editor offers them.
pub struct Recovery {
    folder: PathBuf,
    header: Header,
    _lock: File,
}

impl Recovery {
    /// The edits left in `root`, newest first.
    pub fn find(root: &Path) -> Vec<Self> {
        let folders = fs::read_dir(root).into_iter().flatten().flatten();
        let mut found: Vec<_> = folders.filter_map(|folder| Self::claim(folder.path())).collect();
        found.sort_by_key(|recovery| std::cmp::Reverse(recovery.written()));
        found
    }

    fn claim(folder: PathBuf) -> Option<Self> {
        let lock = File::options().write(true).open(folder.join(LOCK)).ok()?;
        lock.try_lock().ok()?;
        let edits = match File::open(folder.join(EDITS)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                drop(lock);
                fs::remove_dir_all(&folder).ok();
                return None;
            }
            opened => opened.ok()?,
        };
        let line = io::BufRead::lines(io::BufReader::new(edits)).next()?.ok()?;
        let header =
            serde_json::from_str(&line).ok().filter(|it: &Header| it.version <= VERSION)?;
        Some(Self { folder, header, _lock: lock })
    }

    /// The scene that was being edited, unless it was untitled.
    pub fn path(&self) -> Option<&Path> {
        self.header.path.as_deref()
    }

    /// When the last edit was kept.
    pub fn written(&self) -> Option<SystemTime> {
        fs::metadata(self.folder.join(EDITS)).and_then(|about| about.modified()).ok()
    }

    /// The scene with its edits, still unsaved. Its file is not touched.
    pub fn restore(&self, registry: &Arc<ComponentRegistry>) -> Result<Document, Vec<Diagnostic>> {
        let file = self.folder.join(EDITS);
        let bytes =
            fs::read(&file).map_err(|error| vec![super::load::unreadable(&file, &error)])?;
        let body = bytes.splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        let cut_short = || vec![Diagnostic::error("the journal is cut short").in_file(&file)];
        let (saved, edited) =
            body.split_at_checked(self.header.saved_bytes).ok_or_else(cut_short)?;
        let read = |bytes: &[u8]| {
            Document::from_bytes(bytes.into(), self.path(), registry, &mut Prefabs::default())
        };
        let (saved, mut edited) = (read(saved)?, read(edited)?);
        for id in saved.sheet.iter().chain(edited.sheet.iter()).map(|entry| entry.id) {
            let [was, is] = [&saved, &edited].map(|scene| scene.sheet.get(id));
            if was.map(|it| &*it.text) != is.map(|it| &*it.text) {
                edited.unsaved.insert(id, was.cloned());
            }
        }
        // Entries that only changed places leave no difference in any one text.
        if edited.unsaved.is_empty() && edited.on_disk != saved.on_disk {
            let pairs =
                saved.sheet.iter().zip(edited.sheet.iter()).filter(|(was, is)| was.id != is.id);
            edited.unsaved.extend(pairs.map(|(was, _)| (was.id, Some(Arc::clone(was)))));
        }
        edited.on_disk = saved.on_disk;
        Ok(edited)
    }

    /// Deletes the edits.
    pub fn discard(self) {
        let Self { folder, _lock: lock, .. } = self;
        fs::remove_file(folder.join(EDITS)).ok();
        drop(lock);
        fs::remove_dir_all(folder).ok();
    }
}
