//! The built-in agents.

pub(crate) mod asset;
pub(crate) mod audio;
pub(crate) mod ecs;
pub(crate) mod physics;
pub(crate) mod render;
pub(crate) mod scene;
pub(crate) mod shadow;
