//! What the render and shadow lanes both draw from: the world's instances and lights, kept on the
//! GPU, and the culling and pipelines that turn them into draws.

mod arena;
mod atlas;
mod batch;
mod cells;
mod class;
mod cull;
mod depth;
mod disturbance;
mod draws;
mod figures;
mod instances;
mod lights;
mod look;
mod mirrored;
mod motion;
mod pyramid;
mod receivers;
mod sample;
mod seen_share;
mod viewpoint;

pub(crate) use atlas::{MOST_CASCADES, MOST_TILES, ShadowAtlas, ShadowMaps, Tile, fade_step};
pub(crate) use batch::Setting;
pub(crate) use cells::Cells;
pub(crate) use class::{Alpha, Bending, Class, Maps};
pub(crate) use cull::{Culler, Search};
pub(crate) use depth::{DEPTH_FORMAT, DepthPipelines, DepthUse, MASK_FORMAT, depth_test};
pub(crate) use draws::{Drawer, OrderedDraws};
pub(crate) use instances::Instances;
pub(crate) use lights::{Lamp, Lights};
pub(crate) use pyramid::{Pyramid, PyramidBuilder};
pub(crate) use receivers::{Question, ReceiverSearch, Searching, Sight};
pub(crate) use seen_share::{SeenShare, WholeScene};
pub(crate) use viewpoint::{GEOMETRY_LAYOUT, GEOMETRY_WGSL, Viewpoint};

/// The CPU time that recording and submitting one draw call takes.
pub(crate) const DRAW_MS: f32 = 0.002;

/// WGSL for passes that read materials.
pub(crate) const MATERIAL_WGSL: &str = include_str!("material.wgsl");
/// WGSL for passes that place vertices.
pub(crate) const BEND_WGSL: &str = include_str!("bend.wgsl");
