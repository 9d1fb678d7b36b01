//! A scene as one self-contained glTF binary.

mod buffer;
mod clips;
mod file;
mod material;
mod meshes;
mod nodes;
mod optics;
mod rig;

use file::File;

use crate::core::Diagnostic;
use crate::data::World;
use crate::scene::{Document, Projection};

/// A finished `.glb`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The file's contents.
    pub bytes: Vec<u8>,
    /// What glTF could not carry.
    pub notes: Vec<Diagnostic>,
}

/// Exports the scene as `world` shows it. Its assets must have loaded.
pub fn glb(
    document: &Document,
    world: &World,
    projection: &Projection,
) -> Result<Exported, Diagnostic> {
    let mut nodes = nodes::Nodes::default();
    let roots = nodes.add_scene(document, world, projection)?;
    let notes = nodes.notes();
    Ok(Exported { bytes: nodes.into_file().finish(&roots)?, notes })
}
