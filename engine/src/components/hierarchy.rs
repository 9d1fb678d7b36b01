//! Parents and children.

use glam::{Affine3A, Vec3};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Transform;
use crate::data::{Component, Entity, World};

/// The entity that this one moves with. [`World::set_parent`] keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Component)]
#[component(domain = Spatial, runtime)]
pub struct Parent(Entity);

impl Parent {
    /// The parent.
    pub fn get(self) -> Entity {
        self.0
    }
}

/// The entities that move with this one. [`World::set_parent`] keeps it.
#[derive(Clone, Debug, Default, Component)]
#[component(domain = Spatial, runtime)]
pub struct Children(
    // Mostly in the order of their rows, so that a walk over many stays in the cache.
    IndexSet<Entity, FxBuildHasher>,
);

impl Children {
    /// Each child, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().copied()
    }
}

impl World {
    /// The entity's parent.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get::<Parent>(entity).map(|parent| parent.0)
    }

    /// The entity, then its parent, and so on up.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |entity| self.parent(*entity))
    }

    /// From the entity to the world, by the transforms as they are now. A `GlobalTransform` has
    /// what they were when they last propagated.
    pub fn pose_of(&self, entity: impl Into<Option<Entity>>) -> Affine3A {
        let lineage = entity.into().into_iter().flat_map(|it| self.lineage(it));
        let locals = lineage.filter_map(|it| self.get::<Transform>(it));
        locals.fold(Affine3A::IDENTITY, |below, local| local.to_affine() * below)
    }

    /// Moves the entity's origin to a place in the world, whatever it lies under.
    pub fn put_at(&mut self, entity: Entity, position: Vec3) {
        let local = self.pose_of(self.parent(entity)).inverse().transform_point3(position);
        if let Some(transform) = self.get_mut::<Transform>(entity).filter(|_| local.is_finite()) {
            transform.translation = local;
        }
    }

    /// Moves `child` under `parent`, keeping its local transform. It refuses, and says so, when
    /// either is gone or `child` would become its own ancestor.
    pub fn set_parent(&mut self, child: Entity, parent: Option<Entity>) -> bool {
        let is_fit = |parent| self.contains(parent) && self.lineage(parent).all(|it| it != child);
        if !self.contains(child) || !parent.is_none_or(is_fit) {
            return false;
        }
        if self.parent(child) == parent {
            return true;
        }
        if let Some(Parent(old)) = self.remove(child)
            && let Some(Children(siblings)) = self.get_mut(old)
        {
            siblings.swap_remove(&child);
        }
        if let Some(parent) = parent {
            self.insert(child, Parent(parent));
            match self.get_mut(parent) {
                Some(Children(siblings)) => {
                    siblings.insert(child);
                }
                None => {
                    self.insert(parent, Children([child].into_iter().collect()));
                }
            }
        }
        true
    }

    /// The entity and all below it, parents first.
    pub fn subtree(&self, root: Entity) -> Vec<Entity> {
        let mut found = Vec::from_iter(self.contains(root).then_some(root));
        let mut next = 0;
        while let Some(&entity) = found.get(next) {
            found.extend(self.get::<Children>(entity).into_iter().flat_map(Children::iter));
            next += 1;
        }
        found
    }

    /// Despawns the entity and all below it.
    pub fn despawn_subtree(&mut self, root: Entity) {
        self.set_parent(root, None);
        for entity in self.subtree(root) {
            self.despawn(entity);
        }
    }
}
