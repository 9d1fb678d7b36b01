//! Writing edited terrains, and taking in what somebody else has done to their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{HeldTerrain, TerrainExchange};
use crate::assets::terrain::HeightField;
use crate::assets::{load_now, locate, source};
use crate::components::Terrain;
use crate::core::Diagnostic;
use crate::infra::files::{real_path, write_atomically};
use crate::scene::{Document, Edit, EntityId, SaveError, Side};

/// Terrains that have been written to new files beside a scene, by the paths that they had.
#[derive(Default)]
pub(in crate::scene) struct NewTerrainFiles(BTreeMap<PathBuf, (PathBuf, Arc<HeightField>)>);

impl NewTerrainFiles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn in_place_of(&self, old: &Path) -> Option<&Path> {
        self.0.get(old).map(|(new, _)| new.as_path())
    }

    /// For a save that has failed after all.
    pub fn remove(self) {
        for (file, _) in self.0.into_values() {
            // One that stays is only litter.
            std::fs::remove_file(file).ok();
        }
    }
}

fn write(file: &Path, field: &HeightField) -> Result<(), SaveError> {
    let file = locate(file).unwrap_or_else(|| file.to_owned());
    write_atomically(&file, &field.encode()).map_err(|error| SaveError::Io(file, error))
}

/// `level.terrain` for `level.ron`, with a number if that is taken.
fn free_file_beside(scene: &Path) -> PathBuf {
    let stem = scene.file_stem().unwrap_or_default().display();
    let name = |number| match number {
        1 => format!("{stem}.terrain"),
        _ => format!("{stem}-{number}.terrain"),
    };
    let mut files = (1_u64..).map(|number| scene.with_file_name(name(number)));
    files.find(|file| locate(file).is_none()).unwrap_or_default()
}

impl Document {
    fn is_own_file(&self, scene: &Path) -> bool {
        self.path().is_some_and(|own| real_path(own) == real_path(scene))
    }

    /// Writes what a save to `scene` needs. A scene that is saved under another name gets copies
    /// of its terrains, so that editing it leaves the first one's alone.
    pub(in crate::scene) fn write_terrains(
        &mut self,
        scene: &Path,
    ) -> Result<NewTerrainFiles, SaveError> {
        let (is_copy, mut new) = (!self.is_own_file(scene), NewTerrainFiles::default());
        self.look_for_terrain_files();
        for (file, held) in self.terrains.iter_mut().filter(|(_, it)| !is_copy && it.is_dirty()) {
            write(file, &held.field)?;
            *held = HeldTerrain::as_saved(Arc::clone(&held.field));
        }
        if !is_copy && self.terrains.values().all(|held| held.saved.is_some()) {
            return Ok(new);
        }
        for old in self.named_terrains().into_keys() {
            let field = match self.terrains.get(&old) {
                Some(held) => (is_copy || held.saved.is_none()).then(|| Arc::clone(&held.field)),
                None if is_copy && source::is_on_disk(&old) => {
                    load_now(&old).ok().map(|it| it.data)
                }
                None => None,
            };
            let Some(field) = field else { continue };
            let file = free_file_beside(&real_path(scene));
            if let Err(error) = write(&file, &field) {
                new.remove();
                return Err(error);
            }
            new.0.insert(old, (file, field));
        }
        Ok(new)
    }

    /// Once the scene has been written to `scene`, and before that is its path.
    pub(in crate::scene) fn take_terrain_files(&mut self, scene: &Path, new: NewTerrainFiles) {
        if !self.is_own_file(scene) {
            // Those that only the history names get files of their own if they come back.
            for held in self.terrains.values_mut() {
                held.saved = None;
            }
        }
        for (old, (file, field)) in new.0 {
            for exchange in self.history.terrains_mut() {
                rekey(exchange, &old, &file);
            }
            self.terrains.remove(&old);
            self.terrains.insert(file, HeldTerrain::as_saved(field));
        }
    }

    /// The files that the scene's own entries name, each with one of those.
    fn named_terrains(&self) -> BTreeMap<PathBuf, EntityId> {
        // Reading every entry would take far longer than this search.
        let may_have_one = |text: &str| ["errain", "ERRAIN"].iter().any(|it| text.contains(it));
        let entries = self.sheet.iter().filter(|entry| may_have_one(&entry.text));
        let named =
            entries.filter_map(|entry| Some((self.read::<Terrain>(entry.id)?.path, entry.id)));
        named.filter(|it| !it.0.is_empty()).map(|(path, id)| (self.resolve(&path), id)).collect()
    }

    pub(in crate::scene) fn has_terrain_changed_outside(&self) -> bool {
        self.terrains.iter().filter(|(file, _)| locate(file).is_some()).any(|(file, held)| {
            held.saved.as_ref().is_some_and(|saved| {
                let read = load_now::<HeightField>(file);
                !read.is_ok_and(|read| read.data.hashes().eq(saved.iter().copied()))
            })
        })
    }
}

fn rekey(exchange: &mut TerrainExchange, old: &Path, new: &Path) {
    if let Some(before) = exchange.remove(old) {
        exchange.insert(new.to_owned(), before);
    }
}

impl Edit<'_> {
    /// Lays the unsaved terrain edits of `edited` over the files as they are now, tile by tile.
    pub(in crate::scene) fn lay_terrains_over(
        &mut self,
        edited: &Document,
        prefer: Option<Side>,
        clashes: &mut Vec<String>,
    ) -> Result<(), Diagnostic> {
        let (named, mut clashing) = (self.named_terrains(), BTreeSet::new());
        for (file, mine) in &edited.terrains {
            let Some(base) = mine.saved.as_ref().filter(|_| locate(file).is_some()) else {
                self.document.terrains.insert(file.clone(), mine.clone());
                continue;
            };
            let Some(id) = named.get(file).filter(|_| mine.is_dirty()) else { continue };
            let theirs = load_now::<HeightField>(file)?.data;
            let merged = theirs.merged(&mine.field, base, || {
                clashing.insert(format!("{}: the same ground", self.label(*id)));
                prefer == Some(Side::Mine)
            });
            let saved = HeldTerrain::as_saved(Arc::clone(&theirs));
            self.document
                .terrains
                .insert(file.clone(), HeldTerrain { field: merged.into(), ..saved });
            self.terrains_before.insert(file.clone(), (*id, theirs));
        }
        clashes.extend(clashing);
        Ok(())
    }
}
