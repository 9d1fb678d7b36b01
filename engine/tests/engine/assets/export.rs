//! The bytes of an export.

use khora_engine::core::Diagnostic;
use serde_json::{Value, json};

use super::shapes::Shape;
use crate::support::*;

/// A scene of `count` entities that each have `components`.
fn export(count: usize, components: &str) -> Result<Vec<u8>, Diagnostic> {
    let ids: Vec<_> = (0..count).map(|at| format!("é{at}")).collect();
    let mut engine = builder().build();
    let entities: Vec<_> = ids.iter().map(|id| (id.as_str(), components)).collect();
    engine.load_text(&scene_of(&entities)).unwrap();
    assert_eq!(engine.wait_for_assets(), []);
    let exported =
        khora_engine::export::glb(engine.document(), engine.world(), engine.projection());
    exported.map(|it| it.bytes)
}

/// The JSON of a file that the `gltf` crate finds valid.
fn validated(bytes: &[u8]) -> Value {
    gltf::Gltf::from_slice(bytes).unwrap();
    let glb = gltf::Glb::from_slice(bytes).unwrap();
    assert_eq!((glb.header.length as usize, glb.json.len() % 4), (bytes.len(), 0));
    let file: Value = serde_json::from_slice(&glb.json).unwrap();
    assert_eq!(file["buffers"][0]["byteLength"].as_u64(), glb.bin.map(|it| it.len() as u64));
    file
}

fn count(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

#[test]
fn an_export_is_valid_whichever_part_of_it_is_the_largest() {
    let empty = export(0, "").unwrap();
    let empty: Value =
        serde_json::from_slice(&gltf::Glb::from_slice(&empty).unwrap().json).unwrap();
    assert_eq!((&empty["scenes"], &empty["nodes"]), (&json!([{}]), &Value::Null));
    for (entities, components) in [(1, r#""Mesh": (shape: Sphere)"#), (300, r#""Mesh": ()"#)] {
        let file = validated(&export(entities, components).unwrap());
        let lists = [&file["nodes"], &file["scenes"][0]["nodes"], &file["meshes"]];
        assert_eq!(lists.map(count), [entities, entities, 1]);
        assert_eq!(file["nodes"][entities - 1]["name"], "é0");
    }
    let file = validated(&export(3, r#""Light": (), "Camera": ()"#).unwrap());
    let lights = &file["extensions"]["KHR_lights_punctual"]["lights"];
    assert_eq!([lights, &file["cameras"], &file["extensionsUsed"]].map(count), [3, 3, 1]);
}

#[test]
fn a_sheared_part_is_written_once_however_often_it_is_placed() {
    let folder = tempfile::tempdir().unwrap();
    let model = Shape::hills(4).write(folder.path(), |file| {
        let sheared = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
        file["nodes"] = json!([{"mesh": 0, "matrix": sheared}, {"mesh": 0}]);
    });
    let file = validated(&export(20, &format!(r#""Model": (path: {model:?})"#)).unwrap());
    assert_eq!([&file["nodes"], &file["meshes"]].map(count), [60, 2]);
}

#[test]
fn a_scene_past_four_gibibytes_is_refused_before_it_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let model = Shape::hills(1).write(folder.path(), |file| {
        file["nodes"] = vec![json!({"mesh": 0, "name": "n".repeat(1000)}); 2000].into();
    });
    let refusal = export(2000, &format!(r#""Model": (path: {model:?})"#)).unwrap_err();
    assert_eq!(refusal.message, "the scene is larger than the 4 GiB that a .glb can hold");
}
