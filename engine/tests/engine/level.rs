//! Blockouts, terrains, and moving the files that a level uses.

mod blockout;
mod moving;
mod terrain;

use khora_engine::components::{Drawn, DrawnIndex};
use khora_engine::sdk::prelude::*;

use crate::support::*;

fn showing(entities: &[(&str, &str)]) -> Engine {
    let mut engine = builder().build();
    engine.load_text(&scene_of(entities)).unwrap();
    engine
}

fn drawn<'a>(engine: &'a Engine, spelling: &str) -> Option<Drawn<'a>> {
    Drawn::of(engine.world(), engine.projection().entity(id(spelling))?)
}

fn model(engine: &Engine, spelling: &str) -> std::sync::Arc<khora_engine::assets::ModelData> {
    let entity = engine.projection().entity(id(spelling)).unwrap();
    engine.world().get::<Geometry>(entity).unwrap().model().unwrap().clone()
}

/// Where the walker is after going ahead for so many frames.
fn walked(engine: &mut Engine, frames: usize) -> Vec3 {
    engine.play();
    run(engine, 20);
    engine.input_mut().press(Button::W);
    run(engine, frames);
    position(engine, "walker")
}

#[test]
fn new_names_take_the_next_number_and_give_it_back() {
    let mut document = scene(&scene_of(&[("Cube", ""), ("Cube 7", ""), ("Wall", "")]));
    assert_eq!(
        ["Cube", "Cube 2", "Wall", "Door 3"].map(|it| document.numbered(it)),
        ["Cube 8", "Cube 8", "Wall 2", "Door 3"]
    );
    let added = document.edit("", |edit| edit.spawn("Cube 8", None)).unwrap();
    assert_eq!(
        (document.numbered("Cube"), document.find_named("Cube 8")),
        ("Cube 9".into(), Some(added))
    );
    document.undo();
    assert_eq!((document.numbered("Cube"), document.find_named("Cube 8")), ("Cube 8".into(), None));
}

#[test]
fn among_thousands_the_index_finds_a_thing_where_it_is_and_not_where_it_was() {
    let cubes = Vec::from_iter((0..5000).map(|at| {
        (at.to_string(), format!(r#""Transform": (translation: ({}, 0, 0)), "Mesh": ()"#, 2 * at))
    }));
    let mut engine = showing(&Vec::from_iter(cubes.iter().map(|(id, it)| (&**id, &**it))));
    let mut index = DrawnIndex::default();
    for at in [0, 2047, 2048, 4999] {
        let spelling = at.to_string();
        let cube = engine.projection().entity(id(&spelling)).unwrap();
        for z in [0.0, 50.0] {
            set(engine.document_mut(), &spelling, "Transform.translation.z", &z.to_string());
            engine.sync();
            let [here, there] = [z, 50.0 - z].map(|z| {
                index.along(engine.world(), Vec3::new(2.0 * at as f32, 9.0, z), Vec3::NEG_Y)
            });
            assert_eq!((here, there), (vec![cube], vec![]), "{at} at {z}");
        }
    }
}
