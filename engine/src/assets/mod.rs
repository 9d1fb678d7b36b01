//! Models, textures and sounds, loaded in the background and shared.

mod bounds;
mod id;
mod material;
mod mesh;
mod model;
mod ray;
mod sound;
mod texture;

pub use bounds::Bounds;
pub use id::DataId;
pub use material::{AlphaMode, Filter, MaterialData, Sampler, TextureSlot, UvTransform, Wrap};
pub use mesh::{Lod, MeshData, Topology};
pub use model::{ModelData, ModelLight, ModelLightKind, ModelNode, Part};
pub use ray::ModelHit;
pub use sound::SoundData;
pub use texture::{ColorSpace, HdrImage, Mip, TextureData};
