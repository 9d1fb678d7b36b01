//! Finds the instances that have moved. It only reads, so that many threads can.

use glam::{Affine3A, Mat4, Vec4};
use rustc_hash::FxHashMap;

use super::disturbance::Disturbance;
use crate::assets::ModelData;
use crate::components::{Geometry, GlobalTransform};
use crate::data::{Block, Entity, World};

/// The pose of a model with more parts is kept, to tell that it is still without trying each.
pub(super) const FEW_PARTS: usize = 8;

/// The three rows of a part's matrix.
pub(super) type Pose = [Vec4; 3];

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub entity: Entity,
    pub slot: u32,
    pub is_mirrored: bool,
}

/// Where everything was at the last refresh.
pub(super) struct Before<'a> {
    pub blocks: &'a [Vec<Placed>],
    pub poses: &'a [Pose],
    pub large_models: &'a FxHashMap<Entity, Affine3A>,
}

/// What has changed in some blocks.
#[derive(Default)]
pub(super) struct Motion {
    pub poses: Vec<(u32, Pose)>,
    pub large_models: Vec<(Entity, Affine3A)>,
    pub disturbance: Disturbance,
    /// Those in which more has changed than poses.
    pub reshaped: Vec<Block>,
}

impl Motion {
    pub fn find(&mut self, world: &World, blocks: &[Block], before: &Before<'_>) {
        for block in blocks {
            if !self.follow(world, *block, before) {
                self.reshaped.push(*block);
            }
        }
    }

    fn follow(&mut self, world: &World, block: Block, before: &Before<'_>) -> bool {
        let Some(mut rest) = before.blocks.get(block.0).map(Vec::as_slice) else { return false };
        let mut is_same = true;
        each_model(world, block, |entity, model, pose| {
            let placed = rest.split_off(..model.parts.len());
            let Some(placed) = placed.filter(|it| it.iter().take(1).all(|it| it.entity == entity))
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
                let pose = *pose * part.transform;
                let (new, old) = (rows(&pose), &before.poses[it.slot as usize]);
                if new != *old {
                    is_same &= it.is_mirrored == is_mirrored(&pose);
                    let bounds = part.mesh.bounds;
                    let (from, to) = (bounds.transformed(&affine(old)), bounds.transformed(&pose));
                    self.disturbance.add_move(from, to);
                    self.poses.push((it.slot, new));
                }
            }
        });
        is_same && rest.is_empty()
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
