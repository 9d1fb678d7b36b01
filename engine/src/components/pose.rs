//! How a model is posed now. Two keys are kept, and what is shown lies between them.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use super::{GlobalTransform, Piece};
use crate::assets::rig::{Deform, Motion};
use crate::assets::{Bounds, DataId, ModelData, Part};
use crate::data::{Component, Entity, World};

/// A model's pose at one moment, in the model's space.
#[derive(Clone, Default)]
pub(crate) struct Key {
    /// Three rows of a matrix for each joint, and then the morph weights.
    pub words: Vec<Vec4>,
    /// Each node's place, if anything rigid follows the nodes.
    pub nodes: Vec<Affine3A>,
    /// Around all that bends.
    pub bent: Bounds,
    /// Around that and all that is carried.
    pub moving: Bounds,
    /// Differs each time that it is written. It is 0 before that.
    pub number: u32,
}

/// On the entity that has the `Model`. The animation agent keeps it.
#[derive(Clone, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct Pose {
    pub id: DataId,
    /// A copy of an entity needs a pose of its own.
    pub owner: Entity,
    pub model: Arc<ModelData>,
    pub keys: [Key; 2],
    pub newer: usize,
    /// From 0 at the older key to 1 at the newer.
    pub share: f32,
    /// Around all that bends, at any share.
    pub bent: Bounds,
    /// Around all its parts.
    pub bounds: Bounds,
    /// How far the scene has moved each of these nodes that has a skinned mesh, which its joints do
    /// not tell.
    pub offsets: Vec<(usize, Affine3A)>,
    /// Rises whenever what it shows changes.
    pub revision: u32,
}

impl Pose {
    /// With no keys yet.
    pub fn new(owner: Entity, model: Arc<ModelData>) -> Self {
        Self {
            id: DataId::fresh(),
            owner,
            keys: Default::default(),
            newer: 0,
            share: 1.0,
            bent: Bounds::EMPTY,
            bounds: model.bounds,
            model,
            offsets: Vec::new(),
            revision: 0,
        }
    }

    /// The older key's place, and the newer one's.
    pub fn order(&self) -> [usize; 2] {
        [1 - self.newer, self.newer]
    }

    pub fn words_a_key(&self) -> usize {
        3 * self.model.rig.joints.len() + self.model.rig.weights.len() / 4
    }

    /// Where a part's joints and its weights begin among a key's words.
    pub fn words_of(&self, deform: &Deform) -> [usize; 2] {
        [3 * deform.joints.start, 3 * self.model.rig.joints.len() + deform.weights.start / 4]
    }

    pub fn word(&self, at: usize) -> Vec4 {
        let [older, newer] = self.order().map(|key| self.keys[key].words.get(at).copied());
        let newer = newer.unwrap_or_default();
        older.filter(|_| self.share < 1.0).map_or(newer, |older| older.lerp(newer, self.share))
    }

    /// From a node to the model, if the keys have that.
    #[inline]
    pub fn node(&self, node: usize) -> Option<Affine3A> {
        let [older, newer] = self.order().map(|key| self.keys[key].nodes.get(node));
        let (newer, share) = (*newer?, self.share);
        Some(older.filter(|_| share < 1.0).map_or(newer, |older| Affine3A {
            matrix3: older.matrix3 * (1.0 - share) + newer.matrix3 * share,
            translation: older.translation.lerp(newer.translation, share),
        }))
    }

    /// From the model's space to the world for a mesh on `node` that bends, given the model's `frame`.
    #[inline]
    pub fn skin_frame(&self, node: Option<usize>, frame: &Affine3A) -> Affine3A {
        let offset = self.offsets.iter().find(|(moved, _)| Some(*moved) == node);
        offset.map_or(*frame, |(_, offset)| *frame * *offset)
    }
}

/// On a part that a clip moves: where it is in its model, in place of what its `Transform` says.
#[derive(Clone, Copy, PartialEq, Component)]
#[component(domain = Spatial, runtime)]
pub(crate) struct Driven {
    pub owner: Entity,
    pub in_model: Affine3A,
}

/// The pose that moves what an entity draws: its own, or that of the model which it is a part of.
#[derive(Clone, Copy)]
pub(crate) struct Posing<'a> {
    pub owner: Entity,
    pub pose: &'a Pose,
    /// From the model to the world.
    pub frame: Affine3A,
    is_piece: bool,
}

impl<'a> Posing<'a> {
    pub fn of(world: &'a World, entity: Entity) -> Option<Self> {
        let piece = world.get::<Piece>(entity).filter(|_| !world.has::<super::Model>(entity));
        let owner = piece.map_or(entity, |piece| piece.owner);
        let pose = world.get::<Pose>(owner).filter(|pose| pose.owner == owner)?;
        // Until the agent has caught up with a new model, the pose is another's.
        let is_current =
            super::Geometry::whole_of(world, owner).is_some_and(|it| it.id == pose.model.id);
        let frame = world.get::<GlobalTransform>(owner).filter(|_| is_current)?.pose;
        Some(Self { owner, pose, frame, is_piece: piece.is_some() })
    }

    /// A part's own entity moves what is rigid on it.
    pub fn moves(&self, part: &Part) -> bool {
        let motion = part.node.and_then(|node| self.pose.model.rig.motion.get(node));
        part.deform.is_some() || !self.is_piece && motion.is_some_and(|it| *it != Motion::Still)
    }
}
