//! Models, textures and sounds, loaded in the background and shared.

mod audio;
mod bounds;
mod cache;

mod gltf;
pub(crate) mod gpu;
mod handle;
mod id;
mod images;
mod import;
pub(crate) mod importers;
mod job;
mod lods;
mod material;
mod mesh;
mod model;
mod paths;
pub(crate) mod primitives;
mod ray;
mod refine;
mod sharing;
mod sound;
mod sound_handle;
pub(crate) mod source;
mod texture;
mod tiles;

pub(crate) use audio::{LongSound, LongSoundReader, Sound};
pub use bounds::Bounds;
pub use cache::{Assets, LoadProgress};
pub(crate) use sound_handle::SoundHandle;

pub use handle::{Handle, LoadState};
pub use id::DataId;
pub use import::{Asset, Import, Importer, Loaded};
pub use importers::{check_file, load_now};
pub use material::{AlphaMode, Filter, MaterialData, Sampler, TextureSlot, UvTransform, Wrap};
pub use mesh::{Lod, MeshData, Topology};
pub use model::{ModelData, ModelLight, ModelLightKind, ModelNode, Part};
pub(crate) use paths::SearchFolder;
pub use ray::ModelHit;
pub use sound::SoundData;
pub use source::{builtin_files, locate, register_builtin};
pub use texture::{ColorSpace, HdrImage, Mip, TextureData};
