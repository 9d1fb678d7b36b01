//! What a shadow lane leaves for a render lane.

use glam::{Mat4, UVec2, Vec3};

use crate::infra::gpu::Texture;

/// It matches `tiles` in `frame.wgsl`.
pub(crate) const MOST_TILES: usize = 64;

/// One light's view, in a square of the atlas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tile {
    pub view_projection: Mat4,
    pub corner: UVec2,
    pub side: u32,
    /// The metres across a texel; for a point or spot light, at 1 m from it.
    pub texel: f32,
    /// Where a point or spot light is.
    pub lamp_at: Option<Vec3>,
}

/// Every shadow map of this frame. It is a view's resource.
#[derive(Default)]
pub(crate) struct ShadowAtlas {
    pub texture: Option<Texture>,
    /// The sun's cascades first.
    pub tiles: Vec<Tile>,
    /// The distance from the camera at which each cascade ends.
    pub cascade_ends: Vec<f32>,
    /// Each shadowed lamp's index, and its first tile.
    pub lamps: Vec<(usize, usize)>,
    pub is_soft: bool,
}
