//! Using what is near the player.

use crate::sdk::Usable;
use crate::sdk::prelude::*;

/// How far from the player's middle a thing can be used, in metres.
const REACH: f32 = 2.0;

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
