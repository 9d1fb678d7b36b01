//! A model from a file.

use crate::data::Component;
use crate::reflect::AssetPath;

/// Draws a model, in place of any Mesh.
#[derive(Clone, Debug, Default, PartialEq, Component)]
#[component(domain = Render)]
pub struct Model {
    /// A .glb or .gltf file.
    #[field(asset = Model)]
    pub path: AssetPath,
}
