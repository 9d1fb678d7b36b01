//! A person's say in what matters.

use crate::core::within;
use crate::data::{Component, Entity, World};

/// Makes the entity, and all below it, matter more or less when there is not enough of something
/// for everything, such as lamps' shadows or sounds' voices.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
pub struct Importance {
    /// At 2 it counts as if it were half as far away. At 0 it is served last.
    #[field(min = 0.0, step = 0.05)]
    pub factor: f32,
}

impl Default for Importance {
    fn default() -> Self {
        Self { factor: 1.0 }
    }
}

impl Importance {
    /// The entity's own factor, or else that of the nearest entity above it that has one.
    pub(crate) fn of(world: &World, entity: Entity) -> f32 {
        let nearest = world.lineage(entity).find_map(|above| world.get::<Self>(above));
        nearest.map_or(1.0, |importance| within(importance.factor, 0.0, 1e6))
    }
}
