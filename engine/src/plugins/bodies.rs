//! What lets a thing be touched, and carry what stands on it.

use crate::sdk::prelude::*;

fn is_solid(game: &GameWorld<'_>, entity: Entity) -> bool {
    game.has::<Collider>(entity) || game.has::<RigidBody>(entity)
}

/// Unless it has a collider, or something below it has.
pub(super) fn give_sensor(game: &mut GameWorld<'_>, entity: Entity) {
    if !game.subtree(entity).into_iter().any(|it| is_solid(game, it)) {
        // A model's own triangles would be hollow.
        let shape =
            if game.has::<Model>(entity) { ColliderShape::Box } else { ColliderShape::Fitted };
        game.insert(entity, Collider { shape, sensor: true, ..Collider::default() });
    }
}

/// Makes a collider that is about to be moved push loose bodies, and not pass into them.
pub(super) fn make_kinematic(game: &mut GameWorld<'_>, entity: Entity) {
    let has_body = game.lineage(entity).any(|above| game.has::<RigidBody>(above));
    let stops_things = |it: Entity| game.get::<Collider>(it).is_some_and(|it| !it.sensor);
    if !has_body && game.subtree(entity).into_iter().any(stops_things) {
        game.insert(entity, RigidBody { kind: BodyKind::Kinematic, ..RigidBody::default() });
    }
}
