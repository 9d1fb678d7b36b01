//! Moving and turning once, smoothly.

use super::bodies::make_kinematic;
use super::mover::eased;
use crate::sdk::prelude::*;

#[derive(Clone)]
struct Leg {
    by: Vec3,
    turn: Vec3,
    seconds: f32,
    share: f32,
}

/// The moves that triggers have begun on the entity. They add up.
#[derive(Clone, Default, Component)]
#[component(runtime)]
pub(super) struct Glide(Vec<Leg>);

impl Glide {
    pub fn begin(game: &mut GameWorld<'_>, entity: Entity, (by, turn): (Vec3, Vec3), seconds: f32) {
        make_kinematic(game, entity);
        let mut glide = game.remove::<Self>(entity).unwrap_or_default();
        glide.0.push(Leg { by, turn, seconds, share: 0.0 });
        game.insert(entity, glide);
    }
}

pub(super) fn advance(game: &mut GameWorld<'_>) {
    let delta = game.delta();
    let mut arrived = Vec::new();
    for (entity, transform, glide) in game.query_mut::<(Entity, &mut Transform, &mut Glide)>() {
        for leg in &mut glide.0 {
            let share = (leg.share + delta / leg.seconds.max(1e-6)).min(1.0);
            let step = eased(share) - eased(std::mem::replace(&mut leg.share, share));
            transform.translation += leg.by * step;
            transform.rotation += leg.turn * step;
        }
        glide.0.retain(|leg| leg.share < 1.0);
        arrived.extend(glide.0.is_empty().then_some(entity));
    }
    for entity in arrived {
        game.remove::<Glide>(entity);
    }
}
