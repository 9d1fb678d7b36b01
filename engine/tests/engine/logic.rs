//! Games with no code: triggers, things that move, a character and menus.

mod character;
mod menus;
mod moving;
mod sky_garden;
mod triggers;

use khora_engine::sdk::PlayState;
use khora_engine::sdk::prelude::*;

use crate::support::*;

pub const GROUND: (&str, &str) = (
    "ground",
    r#""Transform": (translation: (0, -0.5, 0), scale: (60, 1, 60)), "Mesh": (), "Collider": ()"#,
);
pub const HERO: (&str, &str) = ("hero", r#""Character": ()"#);

pub fn hold(engine: &mut Engine, button: Button, frames: usize) {
    engine.input_mut().press(button);
    run(engine, frames);
    engine.input_mut().release(button);
}

/// Presses a button, and gives what that sets off the frames to happen.
pub fn tap(engine: &mut Engine, button: Button) {
    hold(engine, button, 1);
    run(engine, 3);
}

pub fn entity(engine: &Engine, spelling: &str) -> Option<Entity> {
    engine.projection().entity(id(spelling)).filter(|it| engine.world().contains(*it))
}

fn is_hidden(engine: &Engine, spelling: &str) -> bool {
    engine.world().get::<GlobalTransform>(entity(engine, spelling).unwrap()).unwrap().hidden
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: Vec3, tolerance: f32) {
    assert!(found.distance(wanted) <= tolerance, "{found} is not {wanted}");
}
