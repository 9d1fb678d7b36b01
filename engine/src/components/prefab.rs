//! One scene inside another.

use crate::data::Component;
use crate::reflect::AssetPath;

/// Places another scene's entities under this one, and follows changes to that scene.
#[derive(Clone, Debug, Default, PartialEq, Component)]
#[component(domain = Spatial)]
pub struct Prefab {
    /// The scene's file.
    #[field(asset = Scene)]
    pub path: AssetPath,
}
