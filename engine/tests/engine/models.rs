//! Models as people bring them: their formats, parts, materials and clips.

mod animation;
mod corpus;
mod export;
mod formats;
mod materials;
mod parts;
pub mod puppet;

use khora_engine::assets::Bounds;
use khora_engine::components::Drawn;
use khora_engine::sdk::prelude::*;

use crate::support::*;

fn entity(engine: &Engine, spelling: &str) -> Entity {
    engine.projection().entity(id(spelling)).unwrap()
}

/// Of all that is drawn and not hidden, as it is posed.
fn bounds(engine: &Engine) -> Bounds {
    let world = engine.world();
    let shown = world.query::<(Entity, &GlobalTransform)>().filter(|(_, at)| !at.hidden);
    let drawn = shown.filter_map(|(entity, _)| Drawn::of(world, entity));
    drawn.map(|it| it.exact_bounds()).reduce(Bounds::union).unwrap()
}

fn settle(engine: &mut Engine) {
    engine.sync();
    assert_eq!(engine.wait_for_assets(), []);
    engine.sync();
}

/// An engine that edits the scene, with its models loaded.
fn showing(text: &str) -> Engine {
    let mut engine = builder().build();
    engine.load_text(text).unwrap();
    settle(&mut engine);
    engine
}

#[track_caller]
fn assert_near(found: Vec3, [x, y, z]: [f32; 3]) {
    assert!(found.abs_diff_eq(Vec3::new(x, y, z), 2e-3), "{found} is not at {x}, {y}, {z}");
}
