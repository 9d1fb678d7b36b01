//! What passes through what.

use crate::data::{Component, Entity, World};

/// Puts the colliders at and below the entity on a layer, and lets them pass through others.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Physics)]
#[non_exhaustive]
pub struct CollisionLayer {
    /// Any name. What has no CollisionLayer is on "default".
    pub name: String,
    /// The layers that it neither hits nor touches.
    pub ignores: Vec<String>,
}

impl CollisionLayer {
    pub(crate) const USUAL: &str = "default";

    /// The entity's own, or else the nearest above it.
    pub(crate) fn of(world: &World, entity: Entity) -> Option<&Self> {
        world.lineage(entity).find_map(|above| world.get::<Self>(above))
    }
}

impl Default for CollisionLayer {
    fn default() -> Self {
        Self { name: Self::USUAL.into(), ignores: Vec::new() }
    }
}
