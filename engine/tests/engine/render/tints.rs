//! A `Material` on a prefab's instance.

use std::fs;

use khora_engine::sdk::prelude::*;

use super::{ABOVE, DARK, engine, light_at, picture, shoot};
use crate::support::*;

/// The sRGB grey that is a half in linear light.
const HALF: &str = "(0.7354, 0.7354, 0.7354)";

fn tile(x: f32, material: &str) -> String {
    format!(r#""Transform": (translation: ({x}, 0, 0)), "Mesh": (shape: Plane), {material}"#)
}

#[track_caller]
fn assert_lights(engine: &mut Engine, expected: [f32; 4]) {
    let picture = shoot(engine);
    // Unlit colours are exact, and lack the offset that `light_at` makes up for.
    let lights = [-3.0, -1.0, 1.0, 3.0].map(|x| light_at(&picture, x, 0.0) - 0.04);
    assert!(glam::Vec4::from(lights).abs_diff_eq(expected.into(), 0.02), "{lights:?}");
}

#[test]
fn an_instances_material_tints_its_members_in_the_picture_the_export_and_when_unpacked() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let grey = format!(r#""Material": (color: {HALF}, unlit: true)"#);
    let write = |name: &str, entities: &[(&str, &str)]| {
        fs::write(folder.path().join(name), scene_of(entities)).unwrap();
        format!(r#""Prefab": (path: {:?})"#, folder.path().join(name))
    };
    let inner = write("inner.ron", &[("tile", &tile(1.0, &grey))]);
    let (bare, own, nested) = (tile(-3.0, ""), tile(-1.0, &grey), format!("{inner}, {grey}"));
    let outer = write("outer.ron", &[("bare", &bare), ("own", &own), ("nested", &nested)]);
    let (set_of, added) = (format!("{outer}, {grey}"), tile(3.0, &grey));
    picture(&mut engine, &[ABOVE, DARK, ("set", &set_of), ("added", &added)]);
    let document = engine.document_mut();
    document.edit("", |edit| edit.reparent(&[id("added")], Some(id("set/nested")), None)).unwrap();
    assert_lights(&mut engine, [0.5, 0.25, 0.125, 0.5]);

    set(engine.document_mut(), "set/nested", "Material.color", "(1, 1, 1)");
    assert_lights(&mut engine, [0.5, 0.25, 0.25, 0.5]);
    engine.document_mut().undo();
    engine.document_mut().edit("", |edit| edit.remove_component(id("set"), "Material")).unwrap();
    assert_lights(&mut engine, [0.0, 0.5, 0.25, 0.5]);
    engine.document_mut().undo();

    engine.sync();
    let exported =
        khora_engine::export::glb(engine.document(), engine.world(), engine.projection());
    fs::write(folder.path().join("all.glb"), exported.unwrap().bytes).unwrap();
    engine.document_mut().edit("", |edit| edit.unpack(id("set"))).unwrap();
    assert_lights(&mut engine, [0.5, 0.25, 0.125, 0.5]);
    let model = format!(r#""Model": (path: {:?})"#, folder.path().join("all.glb"));
    picture(&mut engine, &[ABOVE, DARK, ("all", &model)]);
    engine.wait_for_assets();
    assert_lights(&mut engine, [0.5, 0.25, 0.125, 0.5]);
}

#[test]
fn a_spawned_instance_has_its_tint_and_follows_game_code() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let file = folder.path().join("tile.ron");
    fs::write(&file, scene_of(&[("tile", &tile(1.0, ""))])).unwrap();
    let instance =
        format!(r#""Prefab": (path: {file:?}), "Material": (color: {HALF}, unlit: true)"#);
    let spawner = r#""Spawner": (rate: 0.1, spread: (0, 0, 0))"#;
    picture(&mut engine, &[ABOVE, DARK, ("spawner", spawner), ("template", &instance)]);
    let document = engine.document_mut();
    document.edit("", |edit| edit.reparent(&[id("template")], Some(id("spawner")), None)).unwrap();
    engine.play();
    run(&mut engine, 2);
    assert_lights(&mut engine, [0.0, 0.0, 0.5, 0.0]);
    for material in engine.played_world_mut().unwrap().query_mut::<&mut Material>() {
        material.color = Color::new(0.5371, 0.5371, 0.5371);
    }
    assert_lights(&mut engine, [0.0, 0.0, 0.25, 0.0]);
}
