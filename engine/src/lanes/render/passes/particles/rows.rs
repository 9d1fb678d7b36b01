//! Emitters, puffs and small models as `particles.wgsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3, Vec4};

use crate::assets::{ModelData, TextureSlot};
use crate::components::Particles;
use crate::core::within;
use crate::infra::gpu::{Buffer, Gpu, GpuError, MemoryUse};
use crate::lanes::particles::Emitter;
use crate::lanes::render::kept::BoundImage;

const MOST_STEPS: usize = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct PuffRow {
    from: Vec3,
    first: u32,
    to: Vec3,
    count: u32,
    turn: Quat,
    /// The first one's age, and how much younger the next is.
    ages: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct EmitterRow {
    velocity: Vec3,
    least_cosine: f32,
    area: Vec3,
    lifetime: f32,
    gravity: f32,
    drag: f32,
    spin: f32,
    variety: f32,
    /// How many sizes, colours and opacities there are, and the seed.
    steps: [u32; 4],
    puffs: [u32; 2],
    /// Every `stride`th particle is drawn, from number `first` on.
    first: u32,
    stride: u32,
    /// How much is left of every other one of those, which the next stride leaves out.
    fading: f32,
    glow: f32,
    has_image: f32,
    /// Instances are numbered through all emitters, so that neighbours can share a draw.
    pub first_instance: u32,
    /// With the sizes in their last place.
    colors: [Vec4; MOST_STEPS],
    opacities: [f32; MOST_STEPS],
}

impl EmitterRow {
    /// Adds its puffs to `puffs`. Also returns how many instances draw it.
    pub fn new(
        emitter: &Emitter,
        now: f64,
        has_image: bool,
        puffs: &mut Vec<PuffRow>,
    ) -> (Self, u32) {
        let Particles { sizes, colors, opacities, .. } = &emitter.settings;
        let (settings, start) = (&emitter.settings, puffs.len() as u32);
        puffs.extend(emitter.puffs.iter().map(|puff| PuffRow {
            from: puff.from,
            first: puff.first,
            to: puff.to,
            count: puff.count,
            turn: puff.turn,
            ages: Vec4::new((now - puff.began) as f32, puff.interval as f32, 0.0, 0.0),
        }));
        let share = within(emitter.share, 1e-6, 1.0);
        let stride = 1_u32 << (1.0 / share).log2() as u32;
        let oldest = emitter.puffs.front().map_or(0, |puff| puff.first);
        let first = oldest.next_multiple_of(stride);
        let color = |step: usize| colors.get(step).map_or(Vec3::ONE, |it| it.to_linear());
        let size = |step: usize| sizes.get(step).map_or(0.2, |it| within(*it, 0.0, 1e4));
        let count = |length: usize| length.clamp(1, MOST_STEPS) as u32;
        let row = Self {
            velocity: settings.velocity,
            least_cosine: within(settings.spread, 0.0, 180.0).to_radians().cos(),
            area: settings.area,
            lifetime: emitter.lifetime(),
            gravity: settings.gravity,
            drag: within(settings.drag, 0.0, 1e3),
            spin: settings.spin.to_radians(),
            variety: within(settings.variety, 0.0, 1.0),
            steps: [count(sizes.len()), count(colors.len()), count(opacities.len()), emitter.seed],
            puffs: [start, puffs.len() as u32],
            first,
            stride,
            fading: within(2.0 * share * stride as f32 - 1.0, 0.0, 1.0),
            glow: within(settings.glow, 0.0, 1e3),
            has_image: has_image.into(),
            colors: std::array::from_fn(|step| color(step).extend(size(step))),
            opacities: std::array::from_fn(|step| {
                opacities.get(step).map_or(1.0, |it| within(*it, 0.0, 1.0))
            }),
            ..Self::zeroed()
        };
        (row, (oldest + emitter.alive()).saturating_sub(first).div_ceil(stride))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Corner {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    /// With 1 last if the model's texture counts there.
    color: [f32; 4],
}

/// A whole model as one mesh, with its first colour texture.
pub(super) struct SmallModel {
    pub corners: Buffer,
    pub indices: Buffer,
    pub index_count: u32,
    pub image: Option<BoundImage>,
}

impl SmallModel {
    pub const CORNERS: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Corner>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4],
    };

    pub fn upload(gpu: &Gpu, model: &ModelData) -> Result<Self, GpuError> {
        let map = model.parts.iter().find_map(|part| part.material.base_color_texture.as_ref());
        let (mut corners, mut indices) = (Vec::new(), Vec::new());
        for part in &model.parts {
            let (mesh, first) = (&part.mesh, corners.len() as u32);
            let is_the_map =
                |own: &&TextureSlot| map.is_some_and(|it| it.texture.id == own.texture.id);
            let own_map = part.material.base_color_texture.as_ref().filter(is_the_map);
            let placed =
                |uv| own_map.map_or(uv, |it| uv * it.transform.scale + it.transform.offset);
            corners.extend(mesh.positions.iter().enumerate().map(|(at, position)| {
                let color = part.material.base_color * mesh.colors.get(at).unwrap_or(&Vec4::ONE);
                Corner {
                    position: part.transform.transform_point3(*position),
                    normal: part
                        .transform
                        .transform_vector3(*mesh.normals.get(at).unwrap_or(&Vec3::Y)),
                    uv: placed(mesh.uvs[0].get(at).copied().unwrap_or_default()),
                    color: color.with_w(own_map.is_some().into()).into(),
                }
            }));
            indices
                .extend(mesh.triangle_indices().as_flattened().iter().map(|index| first + index));
        }
        let filled = |usage, bytes: &[u8]| {
            let buffer = gpu.buffer(MemoryUse::Render, "particles", usage, bytes.len())?;
            gpu.queue().write_buffer(&buffer, 0, bytes);
            Ok::<_, GpuError>(buffer)
        };
        Ok(Self {
            corners: filled(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&corners))?,
            indices: filled(wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&indices))?,
            index_count: indices.len() as u32,
            image: map.map(|map| BoundImage::upload(gpu, &map.texture)).transpose()?,
        })
    }
}
