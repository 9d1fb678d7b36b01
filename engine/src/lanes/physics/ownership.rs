//! Which collider an entity has: its own, one that its body implies, or one that a group hands down.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::components::{Children, Collider, ColliderShape, Geometry, RigidBody};
use crate::data::{Entity, World};

/// Unlike `World::subtree` it allocates nothing, and it may run in every frame.
pub(super) fn any_below(
    world: &World,
    entity: Entity,
    holds: &mut impl FnMut(Entity) -> bool,
) -> bool {
    let mut children = world.get::<Children>(entity).into_iter().flat_map(|it| it.iter());
    children.any(|child| holds(child) || any_below(world, child, holds))
}

/// Whether it draws nothing itself, and something below it does: a group or a prefab's instance.
pub(super) fn is_group(world: &World, entity: Entity) -> bool {
    !world.has::<Geometry>(entity) && any_below(world, entity, &mut |it| world.has::<Geometry>(it))
}

/// Who takes the collider of an entity that has a `Collider` or a `RigidBody`.
#[derive(Clone, Copy)]
enum Taker {
    Itself,
    WhatIsDrawnBelow,
    /// It is a body whose parts have colliders of their own.
    Nobody,
}

/// Remembers each group's answer, which all of its members ask for.
#[derive(Default)]
pub(super) struct Givers(FxHashMap<Entity, Taker>);

impl Givers {
    /// Call it once the world may have changed.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    pub fn collider_of<'a>(&mut self, world: &'a World, entity: Entity) -> Option<&'a Collider> {
        static USUAL: LazyLock<Collider> = LazyLock::new(Collider::default);
        let giver = world
            .lineage(entity)
            .find(|it| world.has::<Collider>(*it) || world.has::<RigidBody>(*it))?;
        let taker = match world.has::<Geometry>(giver) {
            true => Taker::Itself,
            false => *self.0.entry(giver).or_insert_with(|| taker_of(world, giver)),
        };
        let takes_it = match taker {
            Taker::Itself => giver == entity,
            Taker::WhatIsDrawnBelow => world.has::<Geometry>(entity),
            Taker::Nobody => false,
        };
        takes_it.then(|| world.get::<Collider>(giver).unwrap_or(&USUAL))
    }
}

fn taker_of(world: &World, giver: Entity) -> Taker {
    match world.get::<Collider>(giver).map(|it| it.shape) {
        None if any_below(world, giver, &mut |it| world.has::<Collider>(it)) => Taker::Nobody,
        None | Some(ColliderShape::Fitted) if is_group(world, giver) => Taker::WhatIsDrawnBelow,
        _ => Taker::Itself,
    }
}
