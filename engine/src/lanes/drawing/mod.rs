//! What the render and shadow lanes both draw from: the world's instances and lights, kept on the
//! GPU, and the culling and pipelines that turn them into draws.

mod atlas;
mod batch;
mod cull;
mod depth;
mod instances;
mod lights;

pub(crate) use atlas::{MOST_TILES, ShadowAtlas, Tile};
pub(crate) use batch::{Alpha, Class, Maps};
pub(crate) use cull::{Culler, Viewpoint};
pub(crate) use depth::{DEPTH_FORMAT, DepthPass, DepthUse, MASK_FORMAT, depth_test};
pub(crate) use instances::Instances;
pub(crate) use lights::{Lamp, Lights};

/// The CPU time that recording and submitting one draw call takes.
pub(crate) const DRAW_MS: f32 = 0.002;

/// WGSL that every pass over instances begins with.
pub(crate) const GEOMETRY_WGSL: &str = include_str!("geometry.wgsl");
