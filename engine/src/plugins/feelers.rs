//! What lets a thing be touched or used, and carry what stands on it.

use crate::sdk::Usable;
use crate::sdk::prelude::*;

/// How far from the player's middle a thing can be used, in metres.
const REACH: f32 = 2.0;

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

/// The `use` action goes to the nearest thing that can be used.
pub(super) fn use_what_is_near(game: &mut GameWorld<'_>) {
    let Some(player) = game.player().filter(|_| game.action("use").pressed) else { return };
    let middle = bounds_of(game, player).map(|(min, max)| min.midpoint(max)).unwrap_or_default();
    let shown = game.query::<(Entity, &Usable, &GlobalTransform)>().filter(|it| !it.2.hidden);
    let distances = shown
        .filter(|it| it.0 != player && !game.has::<ScreenButton>(it.0))
        .filter_map(|(entity, ..)| {
            let (min, max) = bounds_of(game, entity)?;
            Some((middle.distance(middle.max(min).min(max)), entity))
        });
    let nearest =
        distances.filter(|it| it.0 <= REACH).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    if let Some((_, entity)) = nearest {
        game.use_entity(entity, Some(player));
    }
}

/// The corners of what it draws, or else its origin twice.
fn bounds_of(game: &GameWorld<'_>, entity: Entity) -> Option<(Vec3, Vec3)> {
    let drawn =
        Drawn::of(game, entity).map(|drawn| drawn.bounds()).filter(|bounds| !bounds.is_empty());
    let origin = game.get::<GlobalTransform>(entity)?.position();
    Some(drawn.map_or((origin, origin), |bounds| (bounds.min, bounds.max)))
}
