//! Moves the instances that have moved, on several threads if there are many.

use glam::{Affine3A, Mat4, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::disturbance::Disturbance;
use super::mirrored::Stale;
use crate::assets::{Bounds, ModelData};
use crate::components::{Geometry, GlobalTransform};
use crate::data::{Block, Entity, World};

/// With fewer moved blocks than this, waking a thread costs more than it saves.
const BLOCKS_A_THREAD: usize = 64;
/// The pose of a model with more parts is kept, to tell that it is still without trying each.
pub(super) const FEW_PARTS: usize = 8;

/// The three rows of a part's matrix.
pub(super) type Pose = [Vec4; 3];

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub entity: Entity,
    pub slot: u32,
    pub is_mirrored: bool,
    /// A figure moves it.
    pub is_posed: bool,
}

/// What was placed at the last refresh.
pub(super) struct Before<'a> {
    pub blocks: &'a [Vec<Placed>],
    pub large_models: &'a FxHashMap<Entity, Affine3A>,
}

/// What one thread has found.
#[derive(Default)]
pub(super) struct Motion {
    pub stale: Stale,
    pub disturbance: Disturbance,
    pub large_models: Vec<(Entity, Affine3A)>,
    /// Blocks in which more has changed than poses.
    pub reshaped: Vec<Block>,
    /// Parts whose slots are another thread's, with their meshes' boxes.
    strays: Vec<(usize, Affine3A, Bounds)>,
}

/// Brings the `poses` of `blocks` up to date, and leaves what else was found in `motions`.
pub(super) fn follow(
    world: &World,
    blocks: &[Block],
    before: &Before<'_>,
    poses: &mut [Pose],
    motions: &mut Vec<Motion>,
) {
    let threads = match blocks.len() / BLOCKS_A_THREAD {
        0 | 1 => 1,
        many => many.min(rayon::current_num_threads()),
    };
    motions.resize_with(motions.len().max(threads), Motion::default);
    if threads == 1 {
        return motions[0].follow(world, blocks, before, (0, poses));
    }
    // Slots mostly rise with blocks, so each thread is given those from its first block's on.
    let (mut shares, mut rest) = (smallvec::SmallVec::<[_; 32]>::new(), &mut *poses);
    for (blocks, motion) in blocks.chunks(blocks.len().div_ceil(threads)).zip(&mut *motions).rev() {
        let placed = blocks.iter().find_map(|block| before.blocks.get(block.0)?.first());
        let first = placed.map_or(rest.len(), |it| rest.len().min(it.slot as usize));
        let own;
        (rest, own) = rest.split_at_mut(first);
        shares.push((motion, blocks, first, own));
    }
    shares.par_iter_mut().for_each(|(motion, blocks, first, own)| {
        motion.follow(world, blocks, before, (*first, own))
    });
    drop(shares);
    for motion in motions {
        while let Some((slot, pose, bounds)) = motion.strays.pop() {
            motion.place(slot, &mut poses[slot], &pose, bounds);
        }
    }
}

impl Motion {
    /// It may write the poses in `own`, which begin at the slot `first`.
    fn follow(
        &mut self,
        world: &World,
        blocks: &[Block],
        before: &Before<'_>,
        (first, own): (usize, &mut [Pose]),
    ) {
        for &block in blocks {
            let mut rest = before.blocks.get(block.0).map_or(&[][..], Vec::as_slice);
            let mut is_same = true;
            each_model(world, block, |entity, model, pose| {
                let placed = rest.split_off(..model.parts.len());
                let Some(placed) =
                    placed.filter(|it| it.first().is_none_or(|it| it.entity == entity))
                else {
                    return is_same = false;
                };
                if placed.len() > FEW_PARTS {
                    if before.large_models.get(&entity) == Some(pose) {
                        return;
                    }
                    self.large_models.push((entity, *pose));
                }
                for (part, it) in model.parts.iter().zip(placed) {
                    let (slot, pose) = (it.slot as usize, *pose * part.transform);
                    is_same &= it.is_mirrored == is_mirrored(&pose);
                    match own.get_mut(slot.wrapping_sub(first)) {
                        _ if it.is_posed => {}
                        Some(held) => self.place(slot, held, &pose, part.mesh.bounds),
                        None => self.strays.push((slot, pose, part.mesh.bounds)),
                    }
                }
            });
            if !is_same || !rest.is_empty() {
                self.reshaped.push(block);
            }
        }
    }

    #[inline]
    fn place(&mut self, slot: usize, held: &mut Pose, pose: &Affine3A, bounds: Bounds) {
        let new = rows(pose);
        if new != *held {
            self.disturbance.add_move(bounds.transformed(&affine(held)), bounds.transformed(pose));
            self.stale.add(slot..slot + 1);
            *held = new;
        }
    }
}

/// Visits those that are shown.
#[inline]
pub(super) fn each_model(
    world: &World,
    block: Block,
    mut visit: impl FnMut(Entity, &ModelData, &Affine3A),
) {
    let drawn = world.query::<(Entity, &Geometry, &GlobalTransform)>().within(block);
    drawn.for_each(|(entity, geometry, global)| {
        if let Some(model) = geometry.model().filter(|_| !global.hidden) {
            visit(entity, model, &global.pose);
        }
    });
}

#[inline]
pub(super) fn is_mirrored(pose: &Affine3A) -> bool {
    pose.matrix3.determinant() < 0.0
}

#[inline]
pub(super) fn rows(pose: &Affine3A) -> Pose {
    let rows = Mat4::from(*pose).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

#[inline]
pub(super) fn affine([x, y, z]: &Pose) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols(*x, *y, *z, Vec4::W).transpose())
}
