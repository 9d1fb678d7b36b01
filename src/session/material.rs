//! Editing material files, and putting them on things.

use std::path::{Path, PathBuf};

use khora_engine::assets::MaterialData;
use khora_engine::components::{Geometry, MaterialFile};
use khora_engine::core::Diagnostic;
use khora_engine::infra::files::is_same_file;
use khora_engine::reflect::{AssetKind, FieldPath, Value};
use khora_engine::scene::{EditError, EntityId, MaterialDocument};

use super::Session;

const COLOR_MAP: &str = "color_map";

/// Whether the file is put on a surface, and not into the scene.
pub(crate) fn is_paint(file: &Path) -> bool {
    matches!(
        AssetKind::of(file),
        Some(AssetKind::Texture | AssetKind::Material | AssetKind::Script)
    )
}

/// What can be done to one field of a material's file.
pub(super) enum MaterialEdit {
    Set(Value),
    SetFile(PathBuf),
    Reset,
}

/// A material with a change that is still being dragged. It is written when the button comes up.
pub(super) struct Draft {
    material: MaterialDocument,
    label: String,
    is_shown: bool,
}

impl Session {
    /// The material in `file`, as it is being edited.
    pub fn material(&self, file: &Path) -> Result<MaterialDocument, Diagnostic> {
        match self.draft.as_ref().filter(|draft| is_same_file(draft.material.path(), file)) {
            Some(draft) => Ok(draft.material.clone()),
            None => MaterialDocument::open(file),
        }
    }

    pub fn is_editing_a_material(&self) -> bool {
        self.draft.is_some()
    }

    pub(super) fn edit_material(
        &mut self,
        file: &Path,
        path: &FieldPath,
        edit: MaterialEdit,
    ) -> Result<(), EditError> {
        let name = file.file_name().unwrap_or_default().display();
        let label = format!("Set {path} of {name}");
        if self.draft.as_ref().is_some_and(|draft| draft.label != label) {
            self.save_draft();
        }
        let mut material = self.material(file).map_err(|it| EditError::Invalid(it.to_string()))?;
        match edit {
            MaterialEdit::Set(value) => material.set(path, value)?,
            MaterialEdit::SetFile(image) => {
                material.set(path, Value::Asset(material.reference(&image)))?
            }
            MaterialEdit::Reset => material.reset(path)?,
        }
        self.draft = Some(Draft { material, label, is_shown: false });
        self.show_draft();
        Ok(())
    }

    /// One draft is read at a time, or a slow one would never be seen.
    pub(super) fn show_draft(&mut self) {
        let assets = self.engine.assets_mut();
        if let Some(draft) =
            self.draft.as_mut().filter(|it| !it.is_shown && assets.progress().is_none())
        {
            assets.load_again::<MaterialData>(draft.material.path(), Some(&draft.material.bytes()));
            draft.is_shown = true;
        }
    }

    pub(super) fn save_draft(&mut self) {
        if let Some(Draft { material, label, .. }) = &self.draft
            && let Err(error) =
                self.engine.document_mut().edit(label, |edit| edit.save_material(material))
        {
            self.report(Diagnostic::warning(error.to_string()));
        }
        self.drop_draft();
    }

    pub(super) fn drop_draft(&mut self) {
        if let Some(draft) = self.draft.take() {
            self.engine.assets_mut().load_again::<MaterialData>(draft.material.path(), None);
        }
    }

    /// Gives the entities the material or the script in `file`. An image gets a material beside it first.
    pub(super) fn paint(&mut self, ids: &[EntityId], file: &Path) -> Result<(), EditError> {
        let name = file.file_name().unwrap_or_default().display();
        if !ids.is_empty() && AssetKind::of(file) == Some(AssetKind::Script) {
            return self.give_script(ids, file);
        }
        if !ids.iter().any(|id| self.live::<Geometry>(*id).is_some()) {
            return Err(EditError::Invalid(format!(
                "Drag {name} onto a surface, or select one first"
            )));
        }
        let is_image = AssetKind::of(file) == Some(AssetKind::Texture);
        let has_coordinates = |id: &EntityId| {
            let model = self.live::<Geometry>(*id).and_then(Geometry::whole);
            model.is_some_and(|it| it.parts.iter().any(|part| !part.mesh.uvs[0].is_empty()))
        };
        let made =
            is_image.then(|| material_for(file, ids.iter().any(has_coordinates))).transpose()?;
        let file = made.as_ref().map_or(file, MaterialDocument::path);
        self.engine.document_mut().edit(&format!("Apply {name}"), |edit| {
            if let Some(made) = &made {
                edit.save_material(made)?;
            }
            let component = MaterialFile { path: edit.reference(file) };
            ids.iter().try_for_each(|id| edit.insert(*id, &component))
        })
    }

    /// Writes a plain material to `file`, and gives it to the entities.
    pub(super) fn make_material(&mut self, ids: &[EntityId], file: &Path) -> Result<(), EditError> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let stem = name.trim_end_matches(".ron").trim_end_matches(".material");
        let file = &file.with_file_name(format!("{stem}.material.ron"));
        if file.exists() {
            return Err(EditError::Invalid(format!(
                "{stem}.material.ron exists already; choose another name"
            )));
        }
        self.engine.document_mut().edit("New material", |edit| {
            edit.save_material(&MaterialDocument::new(file))?;
            let component = MaterialFile { path: edit.reference(file) };
            ids.iter().try_for_each(|id| edit.insert(*id, &component))
        })
    }
}

/// The material that is named after the image and shows it: one that is there, or else a new one.
fn material_for(image: &Path, has_coordinates: bool) -> Result<MaterialDocument, EditError> {
    let (stem, mut number) = (image.file_stem().unwrap_or_default().display(), 1);
    loop {
        let suffix = if number > 1 { format!("-{number}") } else { String::new() };
        let file = image.with_file_name(format!("{stem}{suffix}.material.ron"));
        if !file.exists() {
            let mut material = MaterialDocument::new(&file);
            material.set(&FieldPath::field(COLOR_MAP), Value::Asset(material.reference(image)))?;
            if !has_coordinates {
                material.set(&FieldPath::field("mapping"), Value::Enum("World"))?;
            }
            return Ok(material);
        }
        if let Ok(material) = MaterialDocument::open(&file)
            && let Some(Value::Asset(shown)) = material.value().field(COLOR_MAP)
            && is_same_file(&material.resolve(shown), image)
        {
            return Ok(material);
        }
        number += 1;
    }
}
