//! The hot path: one folder for each kind of lane.

pub mod asset;
pub mod audio;
pub mod ecs;
pub mod physics;
pub mod render;
pub mod scene;
pub mod shadow;
