//! Edits to a terrain's heights and paint.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::HeldTerrain;
use crate::assets::terrain::HeightField;
use crate::assets::{Sculpt, decode_image, load_now, source};
use crate::components::Terrain;
use crate::reflect::{AssetPath, FieldPath, Reflected, Value};
use crate::scene::edit::Done;
use crate::scene::id::random_spelling;
use crate::scene::{Edit, EditError, EntityId};

const MOST_IMAGE_BYTES: u64 = 512 << 20;

impl Edit<'_> {
    /// Touches the entity's [`Terrain`] with a round brush. `at` and `radius` are in the terrain's
    /// own space. The next save writes its file.
    #[doc(hidden)]
    pub fn sculpt(&mut self, id: EntityId, at: Vec3, radius: f32, how: Sculpt) -> Done {
        let at: Vec2 = at.xz();
        self.change_terrain(id, |terrain, field| {
            field.sculpted(terrain.usable_size(), at, radius, how)
        })
    }

    /// Gives the entity's [`Terrain`] the heights in an image, from 0 for black to `highest` metres
    /// for white, and about as many cells as that has pixels. Its paint stays.
    #[doc(hidden)]
    pub fn import_heights(&mut self, id: EntityId, image: &Path, highest: f32) -> Done {
        let name = image.to_string_lossy();
        let bytes = source::read(image, MOST_IMAGE_BYTES).map_err(|error| error.to_string());
        let image = bytes
            .and_then(|bytes| decode_image(&name, &bytes))
            .map_err(|cause| EditError::Invalid(format!("{name} is no height map: {cause}")))?;
        self.change_terrain(id, |_, field| Ok(field.with_heights_of(&image, highest)))
    }

    fn change_terrain(
        &mut self,
        id: EntityId,
        change: impl FnOnce(&Terrain, &HeightField) -> Result<HeightField, String>,
    ) -> Done {
        if self.instance_of(id).is_some() {
            return Err(self.refusal_for_member(id));
        }
        let none = || EditError::Invalid(format!("\"{}\" has no Terrain", self.label(id)));
        let terrain = self.read::<Terrain>(id).ok_or_else(none)?;
        let old = match terrain.path.is_empty() {
            true => Arc::new(HeightField::flat(terrain.cells)),
            false => self.hold(self.resolve(&terrain.path))?,
        };
        let new = change(&terrain, &old).map_err(EditError::Invalid)?;
        if new.is_same(&old) {
            return Ok(());
        }
        let file = match terrain.path.is_empty() {
            true => self.give_path(id)?,
            false => self.resolve(&terrain.path),
        };
        let held = self.document.terrains.entry(file.clone());
        held.or_insert_with(|| HeldTerrain::new(Arc::clone(&old), None)).field = Arc::new(new);
        self.terrains_before.entry(file).or_insert((id, old));
        self.document.note_change(id);
        Ok(())
    }

    fn hold(&mut self, file: PathBuf) -> Result<Arc<HeightField>, EditError> {
        if let Some(field) = self.edited_terrain(&file) {
            return Ok(field);
        }
        if !source::is_on_disk(&file) {
            return Err(EditError::Invalid("a built-in terrain cannot be changed".into()));
        }
        let read = load_now(&file).map_err(|problem| EditError::Invalid(problem.to_string()))?;
        self.document.terrains.insert(file, HeldTerrain::as_saved(Arc::clone(&read.data)));
        Ok(read.data)
    }

    /// A path that stands for its file until the scene is saved.
    fn give_path(&mut self, id: EntityId) -> Result<PathBuf, EditError> {
        let path = AssetPath::new(format!("unsaved-{}.terrain", random_spelling()));
        self.set(
            id,
            Terrain::schema().name,
            &FieldPath::field("path"),
            Value::Asset(path.clone()),
        )?;
        Ok(self.resolve(&path))
    }
}
