//! A model that is open: each of its nodes is an entity, which draws that node's meshes.

use std::sync::Arc;

use super::{BodyKind, Collider, ColliderShape, RigidBody};
use crate::data::{Component, Entity, World};

/// On an entity that stands for a node of the model above it, with the node's id there.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct ModelPart(pub Arc<str>);

/// On a part whose node has been found.
#[derive(Clone, Copy, PartialEq, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct Piece {
    pub owner: Entity,
    pub node: usize,
}

/// On the entity that has the `Model`: the part for each of its nodes.
#[derive(Clone, PartialEq, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct OpenModel(pub Vec<Option<Entity>>);

impl ModelPart {
    /// The entity with the model that a part belongs to.
    pub fn owner_of(world: &World, part: Entity) -> Option<Entity> {
        world.lineage(part).find(|above| !world.has::<Self>(*above))
    }

    /// The parts below an entity, without those of other models that are hung on them.
    pub fn below(world: &World, owner: Entity) -> Vec<Entity> {
        let (mut found, mut next) = (vec![owner], 0);
        while let Some(&entity) = found.get(next) {
            let children =
                world.get::<super::Children>(entity).into_iter().flat_map(|it| it.iter());
            found.extend(children.filter(|child| world.has::<Self>(*child)));
            next += 1;
        }
        found.split_off(1)
    }
}

impl OpenModel {
    /// Whether the entity is an open model whose collider follows its parts, so that a door which is
    /// opened lets things through. Any other shape is fitted to the whole model at rest.
    pub fn is_solid_by_parts(world: &World, entity: Entity) -> bool {
        if !world.has::<Self>(entity) {
            return false;
        }
        let body = world.lineage(entity).find_map(|above| world.get::<RigidBody>(above));
        match world.get::<Collider>(entity).map(|collider| collider.shape) {
            Some(ColliderShape::Triangles) => true,
            None | Some(ColliderShape::Fitted) => {
                body.is_none_or(|it| it.kind != BodyKind::Dynamic)
            }
            Some(_) => false,
        }
    }
}
