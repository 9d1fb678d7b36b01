//! Rising and sinking.

use std::f32::consts::TAU;

use crate::sdk::prelude::*;

/// Lets the entity rise and sink while the scene plays.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Bobber {
    /// How far it goes above and below its place.
    #[field(min = 0.0, unit = "m", step = 0.01)]
    pub height: f32,
    /// How long it takes to come round.
    #[field(min = 0.05, unit = "s", step = 0.05)]
    pub period: f32,
    /// How much longer that may be. Each entity has its own share of it, so that many drift apart.
    #[field(min = 0.0, max = 1.0)]
    pub variety: f32,
    /// How far round it is, and how high that has taken it.
    #[field(skip)]
    progress: (f32, f32),
}

impl Default for Bobber {
    fn default() -> Self {
        Self { height: 0.15, period: 2.0, variety: 0.2, progress: (0.0, 0.0) }
    }
}

pub(super) fn bob(game: &mut GameWorld<'_>) {
    let delta = game.delta();
    for (entity, transform, bobber) in game.query_mut::<(Entity, &mut Transform, &mut Bobber)>() {
        let own_share = fastrand::Rng::with_seed(entity.to_bits()).f32();
        let period = (bobber.period * (1.0 + bobber.variety * own_share)).max(0.01);
        let turn = (bobber.progress.0 + delta / period).fract();
        let height = bobber.height * (turn * TAU).sin();
        transform.translation.y += height - bobber.progress.1;
        bobber.progress = (turn, height);
    }
}
