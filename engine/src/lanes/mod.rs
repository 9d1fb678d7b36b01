//! The hot path: one folder for each kind of lane.

pub(crate) mod animation;
pub(crate) mod asset;
pub mod audio;
pub(crate) mod drawing;
pub(crate) mod ecs;
pub(crate) mod particles;
pub mod physics;
pub mod render;
pub(crate) mod scene;
pub mod shadow;
