//! A material that many entities share.

use crate::data::Component;
use crate::reflect::AssetPath;

/// Gives the entity's mesh or model the material in a file, in place of its own. A Material beside
/// it tints that.
#[derive(Clone, Debug, Default, PartialEq, Component)]
#[component(domain = Render)]
pub struct MaterialFile {
    /// A .material.ron file.
    #[field(asset = Material)]
    pub path: AssetPath,
}
