//! More lights, instances and data than a picture has room for.

use khora_engine::sdk::prelude::*;
use serde_json::json;

use super::{ABOVE, DARK, FLOOR, engine, light_at, picture, shoot};
use crate::assets::shapes::Shape;
use crate::assets::warnings::Warnings;
use crate::support::*;

/// A picture of `count` entities of `crowd`, between two of `among`.
fn crowded(engine: &mut Engine, count: usize, crowd: &str, among: [&str; 2]) -> image::RgbaImage {
    let ids: Vec<_> = (0..count).map(|at| at.to_string()).collect();
    let mut entities = vec![ABOVE, DARK, FLOOR, ("first", among[0])];
    entities.extend(ids.iter().map(|id| (id.as_str(), crowd)));
    entities.push(("last", among[1]));
    picture(engine, &entities)
}

fn lamp(x: f32, height: f32, fields: &str) -> String {
    format!(
        r#""Transform": (translation: ({x}, {height}, 0)), "Light": (shadows: false, {fields})"#
    )
}

#[test]
fn past_the_limit_the_lamps_in_view_shine_wherever_it_goes_with_one_warning() {
    let (mut engine, warnings) = (engine(), Warnings::record());
    let [here, there] = [0.0, 100.0].map(|x| lamp(x, 2.0, "intensity: 0.5"));
    let bright = lamp(40.0, 2.0, "intensity: 1000");
    let alone = crowded(&mut engine, 0, "", [&there, &here]);
    assert!(light_at(&alone, 0.0, 0.0) > 0.3);
    assert!(crowded(&mut engine, Light::MAX_LAMPS - 2, &bright, [&there, &here]) == alone);
    assert_eq!(warnings.here("past the limit"), 0);

    assert!(crowded(&mut engine, Light::MAX_LAMPS, &bright, [&there, &here]) == alone);
    set(engine.document_mut(), "floor", "Transform.translation.x", "100");
    shoot(&mut engine);
    let mut view = engine.camera_view(glam::UVec2::splat(super::SIDE));
    view.position.x = 100.0;
    engine.still_frame(&view);
    let moved = engine.picture().read(engine.gpu().unwrap()).unwrap();
    assert!(light_at(&moved, 0.0, 0.0) > 0.3);
    assert_eq!(warnings.here("4098 point and spot lights, past the limit of 4096"), 1);
}

#[test]
fn a_models_faint_lamps_count_and_give_way_to_a_bright_one() {
    let (mut engine, warnings) = (engine(), Warnings::record());
    let folder = tempfile::tempdir().unwrap();
    let model = Shape::hills(1).write(folder.path(), |file| {
        let light = json!({"type": "point", "intensity": 0.001, "range": 0.1});
        file["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
        let node = json!({"extensions": {"KHR_lights_punctual": {"light": 0}}});
        file["nodes"] = vec![node; 1000].into();
    });
    let model = format!(r#""Transform": (translation: (0, 5, 0)), "Model": (path: {model:?})"#);
    crowded(&mut engine, 5, &model, ["", &lamp(3.0, 2.0, "intensity: 0.5")]);
    engine.wait_for_assets();
    assert!(light_at(&shoot(&mut engine), 3.0, 0.0) > 0.3);
    assert_eq!(warnings.here("5001 point and spot lights"), 1);
}

#[test]
fn past_the_limit_the_brightest_suns_shine_with_one_warning() {
    let (mut engine, warnings) = (engine(), Warnings::record());
    let sun = |intensity: f32| {
        format!(
            r#""Transform": (rotation: (-90, 0, 0)), "Light": (kind: Directional, color: (1, 1, 1), intensity: {intensity})"#
        )
    };
    let lit = crowded(&mut engine, Light::MAX_SUNS + 2, &sun(0.001), [&sun(0.2), &sun(0.3)]);
    assert!((light_at(&lit, 0.0, 0.0) - 0.5).abs() < 0.03);
    set(engine.document_mut(), "last", "Light.intensity", "0.4");
    shoot(&mut engine);
    assert_eq!(warnings.here("8 directional lights, past the limit of 4"), 1);
}

#[test]
fn instances_past_one_row_of_the_culling_pass_are_drawn() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let model = Shape::terrain(1, |_, _| 0.0).write(folder.path(), |file| {
        let mut nodes = vec![json!({"mesh": 0, "translation": [50, 0, 0]}); 9000];
        nodes.push(json!({"mesh": 0}));
        file["nodes"] = nodes.into();
    });
    let model =
        format!(r#""Model": (path: {model:?}), "Material": (color: (0, 1, 0), unlit: true)"#);
    picture(&mut engine, &[ABOVE, DARK, ("tiles", &model)]);
    engine.wait_for_assets();
    assert!(light_at(&shoot(&mut engine), 0.5, 0.5) > 0.9);
}

#[test]
fn a_mesh_or_a_texture_with_no_room_is_a_warning() {
    let (mut engine, warnings) = (engine(), Warnings::record());
    let folder = tempfile::tempdir().unwrap();
    let model = Shape::hills(60).mapped(Vec3::truncate).write(folder.path(), |_| ());
    image::RgbImage::new(512, 512).save(folder.path().join("flat.png")).unwrap();
    picture(&mut engine, &[ABOVE, FLOOR]);
    let gpu = engine.gpu().unwrap().clone();
    gpu.set_vram_limit(Some(gpu.vram_bytes() + 100_000));
    engine.document_mut().edit("", |edit| edit.spawn_file(&model, None)).unwrap();
    engine.wait_for_assets();
    for _ in 0..2 {
        engine.still_frame(&engine.camera_view(glam::UVec2::splat(super::SIDE)));
    }
    assert_eq!(
        ["is not drawn", "\"flat.png\" at its full size"].map(|it| warnings.here(it)),
        [1, 1]
    );
}
