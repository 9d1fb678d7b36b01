//! Which collider an entity has: its own, one that its body implies, or one that a group hands down.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::components::{
    Children, Collider, ColliderShape, Geometry, ModelPart, OpenModel, RigidBody, Visibility,
};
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

/// Whether it draws nothing itself, and something below it does: a group, a prefab's instance, or
/// an open model.
pub(super) fn is_group(world: &World, entity: Entity) -> bool {
    (!world.has::<Geometry>(entity) || world.has::<OpenModel>(entity))
        && any_below(world, entity, &mut |it| world.has::<Geometry>(it))
}

/// Who takes the collider of an entity that has a `Collider` or a `RigidBody`.
#[derive(Clone, Copy)]
enum Receiver {
    Itself,
    WhatIsDrawnBelow,
    /// Of its model, and not what is hung on them.
    ItsParts,
    /// It is a body whose parts have colliders of their own.
    Nobody,
}

/// Remembers each group's answer, which all of its members ask for.
#[derive(Default)]
pub(super) struct ColliderSources(FxHashMap<Entity, Receiver>);

impl ColliderSources {
    /// Call it once the world may have changed.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    pub fn collider_of<'a>(&mut self, world: &'a World, entity: Entity) -> Option<&'a Collider> {
        static USUAL: LazyLock<Collider> = LazyLock::new(Collider::default);
        let source = world
            .lineage(entity)
            .find(|it| world.has::<Collider>(*it) || world.has::<RigidBody>(*it))?;
        let receiver = match world.has::<Geometry>(source) {
            true if OpenModel::is_solid_by_parts(world, source) => Receiver::ItsParts,
            true => Receiver::Itself,
            false => *self.0.entry(source).or_insert_with(|| receiver_of(world, source)),
        };
        let takes_it = match receiver {
            Receiver::Itself => source == entity,
            // An open model is drawn by its parts.
            Receiver::WhatIsDrawnBelow => {
                world.has::<Geometry>(entity) && !world.has::<OpenModel>(entity)
            }
            Receiver::ItsParts => {
                world.has::<Geometry>(entity)
                    && entity != source
                    && ModelPart::owner_of(world, entity) == Some(source)
            }
            Receiver::Nobody => false,
        };
        // A part cannot be deleted, so hiding is how a door is taken out of its frame.
        let is_hidden = |it| world.get::<Visibility>(it).is_some_and(|it| it.hidden);
        let mut parts =
            world.lineage(entity).take_while(|it| *it != source && world.has::<ModelPart>(*it));
        (takes_it && !parts.any(is_hidden)).then(|| world.get::<Collider>(source).unwrap_or(&USUAL))
    }
}

fn receiver_of(world: &World, source: Entity) -> Receiver {
    match world.get::<Collider>(source).map(|it| it.shape) {
        None if any_below(world, source, &mut |it| world.has::<Collider>(it)) => Receiver::Nobody,
        None | Some(ColliderShape::Fitted) if is_group(world, source) => Receiver::WhatIsDrawnBelow,
        _ => Receiver::Itself,
    }
}
