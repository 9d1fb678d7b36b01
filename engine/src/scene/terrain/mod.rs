//! The terrains that a scene has edited. They are held in memory, and are undone, saved, merged and
//! recovered with the scene.

mod save;
mod sculpt;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Document, EntityId};
use crate::assets::terrain::{HeightField, TileHash};

/// By the path that the world knows each by.
pub(super) type Terrains = BTreeMap<PathBuf, HeldTerrain>;

/// For each terrain that a step touches, the entity that it was edited on and the field that is not
/// in the document now.
pub(super) type TerrainExchange = BTreeMap<PathBuf, (EntityId, Arc<HeightField>)>;

#[derive(Clone)]
pub(super) struct HeldTerrain {
    pub field: Arc<HeightField>,
    /// What its file held when it was last read or written. With none it has no file yet, and the
    /// next save gives it one.
    pub saved: Option<Arc<[TileHash]>>,
    is_file_missing: bool,
}

impl HeldTerrain {
    pub fn new(field: Arc<HeightField>, saved: Option<Arc<[TileHash]>>) -> Self {
        Self { field, saved, is_file_missing: false }
    }

    fn as_saved(field: Arc<HeightField>) -> Self {
        Self::new(Arc::clone(&field), Some(field.hashes().collect()))
    }

    /// Whether its file lacks something. One with no file is unsaved through the entry that names it.
    pub fn is_dirty(&self) -> bool {
        let differs = |saved: &[TileHash]| !self.field.hashes().eq(saved.iter().copied());
        self.saved.as_deref().is_some_and(|saved| self.is_file_missing || differs(saved))
    }
}

impl Document {
    /// The files of the terrains that have been edited, some of which may not be written yet.
    #[doc(hidden)]
    pub fn terrain_files(&self) -> impl Iterator<Item = &Path> {
        self.terrains.keys().map(PathBuf::as_path)
    }

    pub(crate) fn edited_terrain(&self, file: &Path) -> Option<Arc<HeightField>> {
        self.terrains.get(file).map(|held| Arc::clone(&held.field))
    }

    /// For a scene that has just been read from text which names them.
    pub(super) fn adopt_terrains(&mut self, terrains: Terrains) {
        for name in terrains.keys().filter_map(|file| file.file_name()?.to_str()) {
            self.warnings.retain(|warning| !warning.message.contains(name));
        }
        self.terrains = terrains;
    }

    pub(super) fn exchange_terrains(&mut self, exchange: &mut TerrainExchange) {
        for (file, (id, field)) in exchange {
            if let Some(held) = self.terrains.get_mut(file) {
                std::mem::swap(&mut held.field, field);
                self.note_change(*id);
            }
        }
    }

    pub(super) fn look_for_terrain_files(&mut self) {
        for (file, held) in &mut self.terrains {
            held.is_file_missing = !file.exists();
        }
    }
}
