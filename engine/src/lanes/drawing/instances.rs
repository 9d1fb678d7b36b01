//! Every placed part, kept on the GPU and rewritten only where the world changed.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::batch::{Batch, Batches};
use super::disturbance::Disturbance;
use super::figures::Figures;
use super::look::{Look, NO_BATCH};
use super::mirrored::Mirrored;
use super::motion::{self, Before, FEW_PARTS, Motion, Placed, Pose};
use super::{Alpha, Class};
use crate::assets::gpu::GpuAssets;
use crate::assets::{Bounds, DataId};
use crate::components::{Geometry, GlobalTransform, Material, Posing, Tint};
use crate::data::{Block, Checkpoint, Entity, World};
use crate::infra::gpu::{Buffer, Compiler, Gpu, GpuError};

/// How many instances tell the size of a scene's small things.
const SAMPLED: usize = 128;
/// Up to this size in metres, those are a person's things.
const LARGEST_USUAL_SIZE: f32 = 4.0;
const EYE_HEIGHT: f32 = 2.0;

/// The GPU's view of the world's geometry. It is a resource, which the render agent refreshes.
#[derive(Default)]
pub(crate) struct Instances {
    seen: Checkpoint,
    /// The parts of each block's entities, in the order of its rows.
    blocks: Vec<Vec<Placed>>,
    large_models: FxHashMap<Entity, Affine3A>,
    poses: Mirrored<Pose>,
    looks: Mirrored<Look>,
    pub(super) figures: Figures,
    vacant: Vec<u32>,
    last_requested: Option<DataId>,
    pub batches: Batches,
    /// The assets' generation that the batches were laid out for, unless they have changed since.
    laid_out_for: Option<u64>,
    /// The slots whose material blends.
    pub blended: BTreeSet<u32>,
    /// Entities whose models have held lights.
    pub lit: BTreeSet<Entity>,
    /// Holds everything, and only grows.
    pub bounds: Bounds,
    small_size: f32,
    /// That of the refresh under way, that of the latest one which had any, and how many have.
    disturbance: Disturbance,
    latest_disturbance: Disturbance,
    pub disturbances: u64,
    /// Rises whenever slots or batches get new places.
    pub layout: u64,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    reshaped: Vec<Block>,
    moved: Vec<Block>,
    motions: Vec<Motion>,
    replaced: Vec<(Look, Pose)>,
}

impl Instances {
    /// Takes in the world's changes, and asks for what its models need.
    pub fn refresh(&mut self, gpu: &Gpu, world: &World, assets: &mut GpuAssets) {
        if !world.remembers(self.seen) {
            // No view can have seen the disturbance that is skipped.
            let (layout, disturbances) = (self.layout, self.disturbances + 2);
            *self = Self { layout, disturbances, ..Self::default() };
        }
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { reshaped, moved, motions, replaced } = &mut scratch;
        reshaped.extend(world.changed_blocks::<Geometry>(since));
        reshaped.extend(world.changed_blocks::<Material>(since));
        reshaped.extend(world.changed_blocks::<Tint>(since));
        reshaped.sort_unstable();
        reshaped.dedup();
        moved.clear();
        moved.extend(world.changed_blocks::<GlobalTransform>(since));
        moved.retain(|block| reshaped.binary_search(block).is_err());
        self.follow(world, moved, motions, reshaped);
        for block in reshaped.drain(..) {
            self.request(gpu, world, block, assets);
            self.rebuild((gpu, world), block, assets, replaced);
        }
        self.figures.follow(world, since, &mut self.poses, &mut self.disturbance);
        self.scratch = scratch;

        if !self.disturbance.boxes.is_empty() {
            self.bounds = self.disturbance.boxes.iter().copied().fold(self.bounds, Bounds::union);
            self.small_size = self.sample_small_size();
            std::mem::swap(&mut self.disturbance, &mut self.latest_disturbance);
            self.disturbance.clear();
            self.disturbances += 1;
        }
    }

    /// Brings the GPU's tables up to date, with the assets that are resident now.
    pub fn upload(
        &mut self,
        (gpu, compiler): (&Gpu, &Compiler),
        world: &World,
        assets: &GpuAssets,
    ) -> Result<(), GpuError> {
        if self.laid_out_for != Some(assets.generation()) {
            self.layout += 1;
            self.batches.lay_out(gpu, assets)?;
            self.laid_out_for = Some(assets.generation());
        }
        self.poses.upload(gpu)?;
        self.looks.upload(gpu)?;
        self.figures.upload((gpu, compiler), world)
    }

    /// Boxes round all that has moved, come or gone since there had been `seen` disturbances, if
    /// that is known.
    pub fn disturbed_since(&self, seen: u64) -> Option<&[Bounds]> {
        match self.disturbances - seen {
            0 => Some(&[]),
            1 => Some(&self.latest_disturbance.boxes),
            _ => None,
        }
    }

    /// What stands for a metre: more than 1 only where even the small things are huge, and `eye`
    /// is high above the ground, as in a scene that was modelled in other units.
    pub fn metre(&self, eye: Vec3) -> f32 {
        let by_size = self.small_size.min((self.small_size / LARGEST_USUAL_SIZE).powi(3));
        by_size.min((eye.y - self.bounds.min.y).abs() / EYE_HEIGHT).max(1.0)
    }

    /// Poses and looks.
    pub(super) fn buffers(&self) -> Result<[&Buffer; 2], GpuError> {
        match (&self.poses.buffer, &self.looks.buffer) {
            (Some(poses), Some(looks)) => Ok([poses, looks]),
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

    /// Before any texture's alpha.
    pub fn opacity_of(&self, slot: u32) -> f32 {
        self.looks.values.get(slot as usize).map_or(0.0, Look::opacity)
    }

    /// The box round its mesh, and the pose that places it.
    pub fn box_of(&self, slot: u32) -> (Bounds, Affine3A) {
        match self.batch_of(slot).zip(self.poses.values.get(slot as usize)) {
            Some((batch, pose)) => (batch.bounds, motion::affine(pose)),
            None => (Bounds::EMPTY, Affine3A::IDENTITY),
        }
    }

    pub fn bounds_of(&self, slot: u32) -> Bounds {
        let (bounds, pose) = self.box_of(slot);
        bounds.transformed(&pose)
    }

    /// Moves the instances of `blocks`, and adds to `reshaped` those in which more has changed.
    fn follow(
        &mut self,
        world: &World,
        blocks: &[Block],
        motions: &mut Vec<Motion>,
        reshaped: &mut Vec<Block>,
    ) {
        let before = Before { blocks: &self.blocks, large_models: &self.large_models };
        motion::follow(world, blocks, &before, &mut self.poses.values, motions);
        for motion in motions {
            self.poses.stale.take_from(&mut motion.stale);
            self.large_models.extend(motion.large_models.drain(..));
            for region in &motion.disturbance.boxes {
                self.disturbance.add(*region);
            }
            motion.disturbance.clear();
            reshaped.append(&mut motion.reshaped);
        }
    }

    fn request(&mut self, gpu: &Gpu, world: &World, block: Block, assets: &mut GpuAssets) {
        for (entity, geometry) in world.query::<(Entity, &Geometry)>().within(block) {
            let Some(model) = geometry.model() else { continue };
            if self.last_requested.replace(model.id) != Some(model.id) {
                assets.request(gpu, model);
            }
            self.lit.extend((!model.lights.is_empty()).then_some(entity));
        }
    }

    /// A part that gets back its slot, batch and pose disturbs nothing.
    fn rebuild(
        &mut self,
        (gpu, world): (&Gpu, &World),
        block: Block,
        assets: &mut GpuAssets,
        replaced: &mut Vec<(Look, Pose)>,
    ) {
        self.blocks.resize_with(self.blocks.len().max(block.0 + 1), Vec::new);
        let mut held = std::mem::take(&mut self.blocks[block.0]);
        for Placed { entity, slot, is_posed, .. } in held.drain(..).rev() {
            if is_posed {
                self.figures.leave(slot);
            }
            replaced.push((self.looks.values[slot as usize], self.poses.values[slot as usize]));
            self.batches.leave(self.batch_index(slot));
            self.looks.set(slot as usize, Look::vacant());
            self.large_models.remove(&entity);
            self.blended.remove(&slot);
            self.vacant.push(slot);
        }
        motion::each_model(world, block, |entity, model, pose| {
            if model.parts.len() > FEW_PARTS {
                self.large_models.insert(entity, *pose);
            }
            let (own, posing) = (Material::shown(world, entity), Posing::of(world, entity));
            for part in &model.parts {
                let (own, mut pose) = (own.as_deref(), *pose * part.transform);
                let is_mirrored = motion::is_mirrored(&pose);
                let posing =
                    posing.filter(|it| it.moves(part) && self.figures.make_room(gpu, it, part));
                let at_rest = Class::of(part, own, is_mirrored);
                let class = if posing.is_some() { at_rest.posed(part) } else { at_rest };
                if class.bends() {
                    assets.request_mesh(class.bending.mesh(part));
                }
                let (batch, material) =
                    (self.batches.join(part, class), assets.material_row(part.material.id));
                let slot = self.vacant.pop().unwrap_or(self.slots());
                let mut look = Look::of(part, own, batch, material);
                if let Some((posing, batch)) = posing.zip(self.batches.get(batch)) {
                    let bend;
                    (pose, bend) = self.figures.join(slot, &posing, part, batch.bounds);
                    look = look.bent_by(bend);
                }
                let new = (look, motion::rows(&pose));
                self.looks.set(slot as usize, new.0);
                self.poses.set(slot as usize, new.1);
                self.blended.extend((class.alpha == Alpha::Blend).then_some(slot));
                held.push(Placed { entity, slot, is_mirrored, is_posed: posing.is_some() });
                self.note_change(replaced.pop(), Some(new));
            }
        });
        for gone in replaced.drain(..) {
            self.note_change(Some(gone), None);
        }
        self.blocks[block.0] = held;
    }

    fn note_change(&mut self, old: Option<(Look, Pose)>, new: Option<(Look, Pose)>) {
        let [was, is] =
            [old, new].map(|it| it.map(|(look, pose)| (look.batch, look.opacity(), pose)));
        if was == is {
            return;
        }
        self.laid_out_for = None;
        for (batch, _, pose) in [was, is].into_iter().flatten() {
            if let Some(batch) = self.batches.get(batch) {
                self.disturbance.add(batch.bounds.transformed(&motion::affine(&pose)));
            }
        }
    }

    /// The size that three quarters of the instances reach.
    fn sample_small_size(&self) -> f32 {
        let slots = (0..self.slots()).step_by(self.looks.values.len() / SAMPLED + 1);
        let placed = slots.map(|slot| self.box_of(slot)).filter(|(bounds, _)| !bounds.is_empty());
        let size = |(bounds, pose): (Bounds, Affine3A)| {
            let side = |axis: usize| pose.matrix3.col(axis).length() * bounds.size()[axis];
            side(0).max(side(1)).max(side(2))
        };
        let mut sizes: smallvec::SmallVec<[f32; SAMPLED]> = placed.map(size).collect();
        sizes.sort_unstable_by(f32::total_cmp);
        sizes.get(sizes.len() / 4).copied().unwrap_or(0.0)
    }
}
