//! Height fields: their points, their file, their brushes and their meshes.

mod brush;
mod chunk;
mod field;
mod file;
mod surface;

pub use brush::Sculpt;
pub(crate) use field::{HeightField, TileHash};
pub(crate) use file::TerrainFiles;
pub(crate) use surface::Ground;
