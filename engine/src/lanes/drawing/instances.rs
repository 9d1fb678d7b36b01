//! Every placed part, kept on the GPU and rewritten only where the world changed.

use std::collections::BTreeSet;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::batch::{Alpha, Batch, Batches, Class};
use crate::assets::gpu::GpuAssets;
use crate::assets::{AlphaMode, Bounds, DataId, Part, Topology};
use crate::components::{Geometry, GlobalTransform, Material, Tint};
use crate::data::{Block, Checkpoint, Entity, World};
use crate::infra::gpu::{Buffer, Gpu, GpuError};

const NO_BATCH: u32 = u32::MAX;
const UNLIT: u32 = 1;
/// The material's own alpha does not count, though the entity's opacity does.
const IGNORES_ALPHA: u32 = 2;
/// Changes this near each other go up in one write.
const WRITE_GAP: usize = 256;
const EVERYWHERE: Bounds = Bounds { min: Vec3::splat(-1e18), max: Vec3::splat(1e18) };

/// The three rows of a part's matrix.
type Pose = [Vec4; 3];

/// It matches `Look` in `geometry.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
struct Look {
    color: [f32; 4],
    emissive: [f32; 3],
    roughness: f32,
    metallic: f32,
    flags: u32,
    batch: u32,
    padding: u32,
}

impl Look {
    fn of(part: &Part, own: Option<&Material>, batch: u32) -> Self {
        let base = &part.material;
        let is_unlit = base.unlit
            || own.is_some_and(|own| own.unlit)
            || part.mesh.topology != Topology::Triangles && part.mesh.normals.is_empty();
        let is_opaque = base.alpha == AlphaMode::Opaque;
        let tint =
            own.map_or(Vec4::ONE, |own| own.color.to_linear().extend(own.opacity.clamp(0.0, 1.0)));
        let glow = own.map_or(Vec3::ZERO, Material::glow);
        Self {
            color: (if is_opaque { base.base_color.with_w(1.0) } else { base.base_color } * tint)
                .into(),
            emissive: (base.emissive + glow).into(),
            roughness: own.map_or(base.roughness, |own| own.roughness),
            metallic: own.map_or(base.metallic, |own| own.metallic),
            flags: if is_unlit { UNLIT } else { 0 } | if is_opaque { IGNORES_ALPHA } else { 0 },
            batch,
            padding: 0,
        }
    }
}

/// An array with a copy on the GPU.
#[derive(Default)]
struct Mirrored<T> {
    values: Vec<T>,
    stale: Vec<Range<usize>>,
    buffer: Option<Buffer>,
}

impl<T: Pod> Mirrored<T> {
    #[inline]
    fn set(&mut self, slot: usize, value: T) {
        match self.values.get_mut(slot) {
            Some(held) => *held = value,
            None => self.values.push(value),
        }
        match self.stale.last_mut() {
            Some(run)
                if (run.start.saturating_sub(WRITE_GAP)..run.end + WRITE_GAP).contains(&slot) =>
            {
                *run = run.start.min(slot)..run.end.max(slot + 1);
            }
            _ => self.stale.push(slot..slot + 1),
        }
    }

    fn upload(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let bytes = size_of_val(self.values.as_slice());
        let (buffer, is_new) =
            gpu.reserve(&mut self.buffer, "instances", wgpu::BufferUsages::STORAGE, bytes)?;
        if is_new || self.stale.len() > self.values.len() / WRITE_GAP + 8 {
            self.stale.clear();
            self.stale.push(0..self.values.len());
        }
        for run in self.stale.drain(..) {
            let offset = (run.start * size_of::<T>()) as u64;
            gpu.queue().write_buffer(buffer, offset, bytemuck::cast_slice(&self.values[run]));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Placed {
    entity: Entity,
    slot: u32,
    is_mirrored: bool,
}

/// The GPU's view of the world's geometry. It is a resource, which the render agent refreshes.
#[derive(Default)]
pub(crate) struct Instances {
    seen: Checkpoint,
    /// The parts of each block's entities, in the order of its rows.
    blocks: Vec<Vec<Placed>>,
    changed: Vec<Block>,
    poses: Mirrored<Pose>,
    looks: Mirrored<Look>,
    vacant: Vec<u32>,
    last_requested: Option<DataId>,
    pub batches: Batches,
    batch_rows: Option<Buffer>,
    empty_draws: Option<Buffer>,
    has_new_batches: bool,
    /// The slots whose material blends.
    pub blended: BTreeSet<u32>,
    /// Entities whose models have held lights.
    pub lit: BTreeSet<Entity>,
    /// Holds everything, and only grows.
    pub bounds: Bounds,
    /// Holds all that has moved, come or gone in the refresh under way.
    disturbed: Bounds,
    /// The same for the latest refresh that changed anything, and how many have.
    latest_disturbance: Bounds,
    pub disturbances: u64,
    /// Rises whenever slots are given out anew.
    pub layout: u64,
}

impl Instances {
    pub fn refresh(
        &mut self,
        gpu: &Gpu,
        world: &World,
        assets: &mut GpuAssets,
    ) -> Result<(), GpuError> {
        if !world.remembers(self.seen) {
            *self = Self {
                layout: self.layout + 1,
                has_new_batches: true,
                disturbed: EVERYWHERE,
                disturbances: self.disturbances,
                ..Self::default()
            };
        }
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let mut changed = std::mem::take(&mut self.changed);
        changed.extend(
            world.changed_blocks::<Geometry>(since).chain(world.changed_blocks::<Material>(since)),
        );
        changed.extend(world.changed_blocks::<Tint>(since));
        changed.sort_unstable();
        changed.dedup();
        let reshaped = changed.len();
        for block in world.changed_blocks::<GlobalTransform>(since) {
            if changed[..reshaped].binary_search(&block).is_err() && !self.follow(world, block) {
                changed.push(block);
            }
        }
        if !changed.is_empty() {
            (self.layout, self.has_new_batches) = (self.layout + 1, true);
        }
        for block in changed.drain(..) {
            self.rebuild(world, block, assets);
        }
        self.changed = changed;
        if !self.disturbed.is_empty() {
            self.latest_disturbance = std::mem::take(&mut self.disturbed);
            self.disturbances += 1;
        }

        if self.has_new_batches {
            use wgpu::BufferUsages as Usage;
            self.batches.lay_out();
            gpu.fill(&mut self.batch_rows, "batches", Usage::STORAGE, &self.batches.rows)?;
            gpu.fill(&mut self.empty_draws, "draws", Usage::COPY_SRC, &self.batches.draws)?;
            self.has_new_batches = false;
        }
        self.poses.upload(gpu)?;
        self.looks.upload(gpu)
    }

    /// Holds all that has moved, come or gone since there had been `seen` disturbances.
    pub fn disturbed_since(&self, seen: u64) -> Bounds {
        match self.disturbances - seen {
            0 => Bounds::EMPTY,
            1 => self.latest_disturbance,
            _ => EVERYWHERE,
        }
    }

    /// Poses, looks, batches, and draws of no instances.
    pub fn buffers(&self) -> Result<[&Buffer; 4], GpuError> {
        match (&self.poses.buffer, &self.looks.buffer, &self.batch_rows, &self.empty_draws) {
            (Some(poses), Some(looks), Some(batches), Some(draws)) => {
                Ok([poses, looks, batches, draws])
            }
            _ => Err(GpuError::OutOfMemory("instances")),
        }
    }

    /// How many slots there are, vacant ones included.
    pub fn slots(&self) -> u32 {
        self.looks.values.len() as u32
    }

    pub fn slots_of(&self, world: &World, entity: Entity) -> impl Iterator<Item = u32> {
        let placed = world.block_of(entity).and_then(|Block(block)| self.blocks.get(block));
        placed.into_iter().flatten().filter(move |it| it.entity == entity).map(|it| it.slot)
    }

    pub fn batch_index(&self, slot: u32) -> u32 {
        self.looks.values.get(slot as usize).map_or(NO_BATCH, |look| look.batch)
    }

    pub fn batch_of(&self, slot: u32) -> Option<&Batch> {
        self.batches.get(self.batch_index(slot))
    }

    pub fn bounds_of(&self, slot: u32) -> Bounds {
        let Some((batch, [x, y, z])) =
            self.batch_of(slot).zip(self.poses.values.get(slot as usize))
        else {
            return Bounds::EMPTY;
        };
        batch
            .mesh
            .bounds
            .transformed(&Affine3A::from_mat4(Mat4::from_cols(*x, *y, *z, Vec4::W).transpose()))
    }

    /// Moves a block's instances, unless more has changed than their poses.
    fn follow(&mut self, world: &World, block: Block) -> bool {
        let Some(held) = self.blocks.get_mut(block.0).map(std::mem::take) else { return false };
        let (mut placed, mut is_same) = (held.iter(), true);
        let mut moved = Bounds::EMPTY;
        each_part(world, block, |entity, part, pose| {
            let Some(it) = placed
                .next()
                .filter(|it| (it.entity, it.is_mirrored) == (entity, is_mirrored(&pose)))
            else {
                return is_same = false;
            };
            let (new, old) = (rows(&pose), self.poses.values[it.slot as usize]);
            if new != old {
                let reach = part.mesh.bounds.min.abs().max(part.mesh.bounds.max.abs()).extend(0.0);
                moved = moved.union(loose_bounds(&old, reach)).union(loose_bounds(&new, reach));
                self.poses.set(it.slot as usize, new);
            }
        });
        is_same &= placed.next().is_none();
        self.blocks[block.0] = held;
        self.disturb(moved);
        is_same
    }

    fn rebuild(&mut self, world: &World, block: Block, assets: &mut GpuAssets) {
        if block.0 >= self.blocks.len() {
            self.blocks.resize_with(block.0 + 1, Vec::new);
        }
        let mut held = std::mem::take(&mut self.blocks[block.0]);
        for Placed { slot, .. } in held.drain(..).rev() {
            self.disturb(self.bounds_of(slot));
            self.batches.leave(self.batch_index(slot));
            self.looks.set(slot as usize, Look { batch: NO_BATCH, ..Look::default() });
            self.blended.remove(&slot);
            self.vacant.push(slot);
        }
        for (entity, geometry) in world.query::<(Entity, &Geometry)>().within(block) {
            let Some(model) = geometry.model() else { continue };
            if self.last_requested.replace(model.id) != Some(model.id) {
                assets.request(model);
            }
            self.lit.extend((!model.lights.is_empty()).then_some(entity));
        }
        each_part(world, block, |entity, part, pose| {
            let (own, is_mirrored) = (Material::shown(world, entity), is_mirrored(&pose));
            let own = own.as_deref();
            let class = Class::of(part, own, is_mirrored);
            let slot = self.vacant.pop().unwrap_or(self.slots());
            self.looks.set(slot as usize, Look::of(part, own, self.batches.join(part, class)));
            self.poses.set(slot as usize, rows(&pose));
            self.blended.extend((class.alpha == Alpha::Blend).then_some(slot));
            self.disturb(part.mesh.bounds.transformed(&pose));
            held.push(Placed { entity, slot, is_mirrored });
        });
        self.blocks[block.0] = held;
    }

    fn disturb(&mut self, region: Bounds) {
        if region.min.is_finite() && region.max.is_finite() {
            self.bounds = self.bounds.union(region);
            self.disturbed = self.disturbed.union(region);
        }
    }
}

#[inline]
fn each_part(world: &World, block: Block, mut visit: impl FnMut(Entity, &Part, Affine3A)) {
    let drawn = world.query::<(Entity, &Geometry, &GlobalTransform)>().within(block);
    drawn.for_each(|(entity, geometry, global)| {
        for part in
            geometry.model().filter(|_| !global.hidden).into_iter().flat_map(|model| &model.parts)
        {
            visit(entity, part, global.pose * part.transform);
        }
    });
}

#[inline]
fn is_mirrored(pose: &Affine3A) -> bool {
    pose.matrix3.determinant() < 0.0
}

#[inline]
fn rows(pose: &Affine3A) -> Pose {
    let rows = Mat4::from(*pose).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

/// A box around a mesh that lies within `reach` of its origin along each axis.
#[inline]
fn loose_bounds(pose: &Pose, reach: Vec4) -> Bounds {
    let (center, half) =
        (Vec3::from(pose.map(|row| row.w)), Vec3::from(pose.map(|row| row.abs().dot(reach))));
    Bounds { min: center - half, max: center + half }
}
