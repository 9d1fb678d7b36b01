//! Reading what a dead editor has left.

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{EDITS, Header, LOCK, TerrainHeader, VERSION};
use crate::assets::source;
use crate::assets::terrain::HeightField;
use crate::core::Diagnostic;
use crate::reflect::ComponentRegistry;
use crate::scene::Document;
use crate::scene::file::Fingerprint;
use crate::scene::file::unreadable;
use crate::scene::load::Parsed;
use crate::scene::prefab::Prefabs;
use crate::scene::terrain::{HeldTerrain, Terrains};

/// Two of the largest scene, and 48 of the largest terrain.
const MOST_BYTES: u64 = 4 << 30;

impl Header {
    fn read(line: &[u8]) -> Result<Self, String> {
        let stated = || serde_json::from_slice::<serde_json::Value>(line).ok()?["version"].as_u64();
        match serde_json::from_slice::<Self>(line) {
            Ok(header) if header.version <= VERSION => Ok(header),
            _ => Err(match stated().filter(|version| *version > VERSION.into()) {
                Some(version) => format!(
                    "a newer Khora wrote this journal: it is version {version}, and this one reads \
                     up to {VERSION}"
                ),
                None => "the journal's first line is damaged".into(),
            }),
        }
    }
}

/// Edits that an editor left behind. While this lives, no other editor offers them.
pub struct Recovery {
    pub(super) folder: PathBuf,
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
                // It holds no edits, so if it stays it costs only the next start another try.
                fs::remove_dir_all(&folder).ok();
                return None;
            }
            opened => opened.ok()?,
        };
        let line = io::BufReader::new(edits.take(MOST_BYTES)).split(b'\n').next()?.ok()?;
        match Header::read(&line) {
            Ok(header) => Some(Self { folder, header, _lock: lock }),
            Err(cause) => {
                tracing::warn!("The edits in {} are left as they are: {cause}", folder.display());
                None
            }
        }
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
        Self::read(&self.folder.join(EDITS), registry)
    }

    /// Whether `file` has the name and the company of a journal's edits.
    #[doc(hidden)]
    pub fn is_journal(file: &Path) -> bool {
        file.ends_with(EDITS) && file.with_file_name(LOCK).is_file()
    }

    /// The scene in a journal's `file` of edits, which stays on offer.
    #[doc(hidden)]
    pub fn read(
        file: &Path,
        registry: &Arc<ComponentRegistry>,
    ) -> Result<Document, Vec<Diagnostic>> {
        let bytes =
            source::read(file, MOST_BYTES).map_err(|error| vec![unreadable(file, &error)])?;
        let refusal = |cause: &str| vec![Diagnostic::error(cause).in_file(file)];
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let (line, mut body) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let header = Header::read(line).map_err(|cause| refusal(&cause))?;
        let path = header.path.as_deref();
        let mut terrains = Terrains::new();
        for TerrainHeader { path, saved, bytes } in header.terrains {
            let bytes =
                body.split_off(..bytes).ok_or_else(|| refusal("the journal is cut short"))?;
            let field = HeightField::decode(bytes).map_err(|cause| refusal(&cause))?;
            terrains.insert(path, HeldTerrain::new(field.into(), saved));
        }
        let (saved, edited) = body
            .split_at_checked(header.saved_bytes)
            .ok_or_else(|| refusal("the journal is cut short"))?;
        let on_disk = path.map(|_| Fingerprint::of(saved));
        let is_changed = saved != edited;
        // Only its text is needed, and the edits may be what has mended its tree.
        let saved = Parsed::of(saved.into(), path, registry)?.sheet;
        let mut edited =
            Document::from_bytes(edited.into(), path, registry, &mut Prefabs::default())?;
        for id in saved.iter().chain(edited.sheet.iter()).map(|entry| entry.id) {
            let [was, is] = [&saved, &edited.sheet].map(|sheet| sheet.get(id));
            if was.map(|it| &*it.text) != is.map(|it| &*it.text) {
                edited.unsaved.insert(id, was.cloned());
            }
        }
        // Entries that only changed places leave no difference in any one text.
        if edited.unsaved.is_empty() && is_changed {
            let pairs = saved.iter().zip(edited.sheet.iter()).filter(|(was, is)| was.id != is.id);
            edited.unsaved.extend(pairs.map(|(was, _)| (was.id, Some(Arc::clone(was)))));
        }
        edited.on_disk = on_disk;
        edited.adopt_terrains(terrains);
        edited.look_for_file();
        Ok(edited)
    }

    /// Deletes the edits.
    pub fn discard(self) {
        let Self { folder, _lock: lock, .. } = self;
        if let Err(error) = fs::remove_file(folder.join(EDITS))
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!(
                "The edits in {} could not be deleted, and will be offered again: {error}",
                folder.display()
            );
        }
        drop(lock);
        // With no edits in it, the next start clears it away.
        fs::remove_dir_all(folder).ok();
    }
}
