//! A camera or a light, as culling and drawing see it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use super::{Cells, Instances};
use crate::infra::gpu::{Kind, Layout};
use crate::view::{Frustum, RenderView};

/// What spans less of the picture's height than this is no occluder.
const LEAST_OCCLUDER: f32 = 0.03;

/// WGSL that every pass over instances begins with, and its bindings with those of `bend.wgsl`.
pub(crate) const GEOMETRY_WGSL: &str = include_str!("geometry.wgsl");
pub(crate) const GEOMETRY_LAYOUT: Layout = Layout {
    stages: wgpu::ShaderStages::VERTEX,
    kinds: &[
        Kind::UniformAt(Viewpoint::SIZE),
        Kind::Storage,
        Kind::Storage,
        Kind::Storage,
        Kind::Storage,
    ],
};

/// It matches `Viewpoint` in `geometry.wgsl`, where the fields are described. Its size is the
/// widest alignment that an offset may need.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Viewpoint {
    view_projection: Mat4,
    planes: [Vec4; 6],
    eye: Vec3,
    slots: u32,
    cells: [u16; 16],
    error: Vec2,
    occluder_radius: Vec2,
    pixels: Vec2,
    pub(super) list: u32,
    pub(super) other_list: u32,
    draws: u32,
    groups: u32,
    visible_room: u32,
    padding: u32,
}

impl Viewpoint {
    pub const SIZE: u64 = size_of::<Self>() as u64;
    pub(super) const CELLS_OFFSET: u64 = std::mem::offset_of!(Self, cells) as u64;

    /// One that draws to so many `pixels`. A mesh may stray by `error.x` metres, and by `error.y`
    /// more for each from `eye`.
    pub fn new(
        (view_projection, pixels): (Mat4, UVec2),
        (eye, error): (Vec3, Vec2),
        instances: &Instances,
    ) -> Self {
        Self {
            view_projection,
            planes: Frustum::of(&view_projection).0,
            eye,
            slots: instances.slots(),
            cells: Cells::ALL.0,
            error,
            pixels: pixels.as_vec2(),
            draws: instances.batches.first_visible.len() as u32,
            groups: instances.batches.groups.len() as u32,
            visible_room: instances.batches.visible_room,
            ..Self::zeroed()
        }
    }

    /// A camera that draws to so many `pixels`, with meshes that stray by `mesh_error` of the view's.
    pub fn through(
        view: &RenderView,
        pixels: UVec2,
        mesh_error: f32,
        instances: &Instances,
    ) -> Self {
        let half_height =
            view.half_extent_at(1.0).y * if view.is_perspective() { Vec2::Y } else { Vec2::X };
        let error = mesh_error * 2.0 * half_height / view.size.y as f32;
        Self {
            occluder_radius: LEAST_OCCLUDER * half_height,
            ..Self::new((view.view_projection(), pixels), (view.position, error), instances)
        }
    }

    pub fn seeing_everything(self) -> Self {
        Self { planes: [Vec4::W; 6], ..self }
    }

    pub fn seeing_nothing(self) -> Self {
        Self { slots: 0, ..self }
    }

    /// It finds only what touches these parts of its picture.
    pub fn limited_to(self, Cells(cells): Cells) -> Self {
        Self { cells, ..self }
    }

    /// What it finds goes to `list`. Only [`Search::Seen`](super::Search::Seen) fills the other.
    pub fn filling(self, list: u32, other_list: u32) -> Self {
        Self { list, other_list, ..self }
    }
}
