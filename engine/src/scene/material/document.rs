//! A material's text. As with a scene, that is the truth, and an edit changes only one value in it.

use std::path::{Path, PathBuf};

use super::fields::{Material, VERSION};
use crate::assets::{locate, source};
use crate::core::Diagnostic;
use crate::infra::files::write_atomically;
use crate::reflect::{
    AssetPath, FieldKind, FieldPath, FieldSchema, Reflect, Reflected, Step, Value,
};
use crate::scene::edit::Done;
use crate::scene::file::unreadable;
use crate::scene::folder::Folder;
use crate::scene::format::patch;
use crate::scene::format::record::Record;
use crate::scene::text::Encoding;
use crate::scene::{Edit, EditError, SaveError};

pub(super) const MOST_BYTES: u64 = 1 << 20;

/// A `.material.ron` file, with the edits made since it was read. [`Edit::save_material`] writes it.
#[derive(Clone)]
pub struct MaterialDocument {
    path: PathBuf,
    text: String,
    encoding: Encoding,
    value: Value,
    pub(super) warnings: Vec<Diagnostic>,
}

impl MaterialDocument {
    /// A plain material, which is to be saved at `path`.
    pub fn new(path: &Path) -> Self {
        let (text, value) =
            (format!("Material(\n    version: {VERSION},\n)\n"), Material::default().to_value());
        Self {
            path: path.to_owned(),
            text,
            encoding: Encoding::default(),
            value,
            warnings: Vec::new(),
        }
    }

    /// Reads a file.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let path = &locate(path).unwrap_or_else(|| path.to_owned());
        let bytes = source::read(path, MOST_BYTES).map_err(|error| unreadable(path, &error))?;
        Self::read(path, bytes.into())
    }

    pub(in crate::scene) fn read(path: &Path, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let Record { text, encoding, value, warnings } =
            Record::read((path, bytes), (Material::schema(), "a material"), VERSION)?;
        Ok(Self { path: path.to_owned(), text, encoding, value, warnings })
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The fields that can be edited.
    pub fn fields() -> &'static [FieldSchema] {
        &Material::schema().fields[1..]
    }

    /// All its fields, with paths that are relative to its file.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// What a save would write.
    pub fn bytes(&self) -> Vec<u8> {
        let encoding = self.encoding.fit_for(|| self.text.clone());
        [encoding.mark(), encoding.encode(&self.text)].concat()
    }

    /// What it stores to refer to `file`.
    pub fn reference(&self, file: &Path) -> AssetPath {
        Folder::of(&self.path).reference(file)
    }

    /// The file that a stored path means.
    pub fn resolve(&self, stored: &AssetPath) -> PathBuf {
        source::beside(&self.path, stored.as_str())
    }

    /// Changes the part at `path`.
    pub fn set(&mut self, path: &FieldPath, new: Value) -> Done {
        let (schema, mut value) = (Material::schema(), self.value.clone());
        schema.set(&mut value, path, new)?;
        let Value::Struct(mut fields) = value else { return Ok(()) };
        fields.retain(|(name, _)| path.steps().first().is_none_or(|it| *it == Step::Field(name)));
        let (kind, usual) = (FieldKind::Struct(schema.fields), schema.default_value());
        self.take(patch::assign_in_file(&self.text, &kind, &Value::Struct(fields), &usual))
    }

    /// Returns the field that `path` begins with to its default.
    pub fn reset(&mut self, path: &FieldPath) -> Done {
        match path.steps().first() {
            Some(Step::Field(name)) => self.take(patch::remove_in_file(&self.text, name)),
            _ => Ok(()),
        }
    }

    fn take(&mut self, text: String) -> Done {
        let read =
            Self::read(&self.path, text.into()).map_err(|it| EditError::Invalid(it.message))?;
        *self = Self { encoding: self.encoding, ..read };
        Ok(())
    }
}

impl Edit<'_> {
    /// Writes the material's file as part of this step, so that undoing the step restores it.
    #[doc(hidden)]
    pub fn save_material(&mut self, material: &MaterialDocument) -> Done {
        let path = material.path();
        if !source::is_on_disk(path) {
            return Err(EditError::Invalid("a built-in material cannot be changed".into()));
        }
        self.write_file(path, || {
            write_atomically(path, &material.bytes())
                .map_err(|error| SaveError::Io(path.to_owned(), error))
        })
    }
}
