//! Meshes, textures and materials in video memory.

mod blocks;
mod cover;
mod materials;
mod mesh;
mod mesh_pool;
mod sampler;
mod store;
mod texels;
mod texture_pool;
mod textures;

pub(crate) use materials::{MAPS_LAYOUT, MapSet};
pub(crate) use mesh::{BENT_VERTEX_LAYOUT, VERTEX_LAYOUT};
pub(crate) use mesh_pool::{MeshPlace, PageId};
pub(crate) use store::GpuAssets;
pub(crate) use textures::Meanwhile;
