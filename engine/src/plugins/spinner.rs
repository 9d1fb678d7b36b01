//! Turning for ever.

use crate::sdk::prelude::*;

/// Turns the entity steadily while the scene plays.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Spinner {
    /// How fast each of its three angles grows.
    #[field(unit = "°/s", step = 1.0)]
    pub speed: Vec3,
}

impl Default for Spinner {
    fn default() -> Self {
        Self { speed: Vec3::Y * 45.0 }
    }
}

pub(super) fn spin(game: &mut GameWorld<'_>) {
    let delta = game.delta();
    game.query_mut::<(&mut Transform, &Spinner)>().par_for_each(|(transform, spinner)| {
        transform.rotation += spinner.speed * delta;
        if transform.rotation.abs().max_element() >= 360.0 {
            transform.rotation %= 360.0;
        }
    });
}
