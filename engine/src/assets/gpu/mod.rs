//! Meshes, textures and materials in video memory.

mod material;
mod mesh;
mod store;

pub(crate) use material::GpuMaterial;
pub(crate) use mesh::GpuMesh;
pub(crate) use store::GpuAssets;
