//! A model from a file.

use crate::data::Component;
use crate::reflect::AssetPath;

/// Draws a model, in place of any Mesh.
#[derive(Clone, Debug, Default, PartialEq, Component)]
#[component(domain = Render)]
pub struct Model {
    /// A .glb, .gltf, .fbx or .obj file.
    #[field(asset = Model)]
    pub path: AssetPath,
}

/// How the entity's Model is read.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
#[non_exhaustive]
pub struct ModelImport {
    /// Metres for each of the file's units: 0.01 for centimetres. Unlike the Transform's scale, it
    /// leaves what is hung on the model at its own size.
    #[field(min = 0.000001, step = 0.001)]
    pub scale: f32,
    /// One of the file's other sets of materials, by name.
    pub variant: String,
    /// Other files with the same bones, whose clips are added to the model's own.
    #[field(asset = Model)]
    pub clips: Vec<AssetPath>,
}

impl Default for ModelImport {
    fn default() -> Self {
        Self { scale: 1.0, variant: String::new(), clips: Vec::new() }
    }
}

impl ModelImport {
    /// The scale that is used, whatever was written.
    pub(crate) fn usable_scale(&self) -> f32 {
        if self.scale > 0.0 { self.scale.clamp(1e-6, 1e6) } else { 1.0 }
    }
}
