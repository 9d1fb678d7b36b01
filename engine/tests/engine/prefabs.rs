//! Prefabs: nesting, overrides, applying and unpacking.

use std::fs;

use glam::Vec3;
use khora_engine::components::{Light, Transform};
use khora_engine::reflect::FieldPath;
use khora_engine::scene::Document;

use crate::support::*;

fn room() -> (tempfile::TempDir, Document) {
    let folder = tempfile::tempdir().unwrap();
    let instance = |file| format!(r#""Prefab": (path: "{file}")"#);
    let files = [
        ("lamp.ron", scene_of(&[("bulb", r#""Light": (range: 4.0)"#), ("pole", r#""Mesh": ()"#)])),
        ("table.ron", scene_of(&[("lamp", &instance("lamp.ron"))])),
        ("room.ron", scene_of(&[("a", &instance("table.ron")), ("b", &instance("table.ron"))])),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let document = open(&folder.path().join("room.ron"));
    (folder, document)
}

fn bulb(document: &Document, instance: &str) -> (f32, f32) {
    document
        .read::<Light>(id(&format!("{instance}/lamp/bulb")))
        .map(|light| (light.range, light.intensity))
        .unwrap()
}

#[test]
fn instances_follow_their_source_and_keep_their_overrides() {
    let (folder, mut document) = room();
    set(&mut document, "a/lamp/bulb", "Light.intensity", "5");
    let mut lamp = open(&folder.path().join("lamp.ron"));
    set(&mut lamp, "bulb", "Light.range", "9");
    lamp.edit("", |edit| edit.reparent(&[id("bulb")], Some(id("pole")), None)).unwrap();
    lamp.save().unwrap();
    assert_eq!(document.reload_prefabs(), []);
    assert_eq!([bulb(&document, "a"), bulb(&document, "b")], [(9.0, 5.0), (9.0, 1.0)]);
    assert_eq!((document.len(), document.parent(id("a/lamp/bulb"))), (8, Some(id("a/lamp/pole"))));
}

#[test]
fn an_override_is_reverted_or_applied_without_a_trace() {
    let (_folder, mut document) = room();
    let (before, field) = (document.text(), FieldPath::field("intensity"));
    set(&mut document, "a/lamp/bulb", "Light.intensity", "5");
    assert!(document.is_overridden(id("a/lamp/bulb"), "Light", &field));
    document.edit("", |edit| edit.reset(id("a/lamp/bulb"), "Light", &field)).unwrap();
    assert_eq!(document.text(), before);
    document.undo();
    document.apply_overrides(id("a"), None).unwrap();
    assert_eq!((bulb(&document, "b"), document.text()), ((4.0, 5.0), before));
}

#[test]
fn duplicating_unpacking_and_deleting_carry_the_overrides() {
    let (_folder, mut document) = room();
    set(&mut document, "a/lamp/bulb", "Light.intensity", "5");
    let before = document.text();
    let copy = document.edit("", |edit| edit.duplicate(&[id("a")])).unwrap()[0];
    document.edit("", |edit| edit.unpack(copy).and_then(|()| edit.delete(&[id("a")]))).unwrap();
    let lights: Vec<_> =
        document.subtree(copy).into_iter().filter_map(|id| document.read::<Light>(id)).collect();
    assert!(
        lights[0].intensity == 5.0
            && document.prefab_file(copy).is_none()
            && !document.text().contains("a/lamp")
    );
    assert!(document.edit("", |edit| edit.delete(&[id("b/lamp")])).is_err());
    document.go_to(1);
    assert_eq!((document.text(), document.len(), bulb(&document, "a")), (before, 8, (4.0, 5.0)));
}

#[test]
fn a_prefab_made_from_a_selection_stands_where_that_did() {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), scene(YARD));
    let before = document.world_pose(id("top"));
    let instance = document.make_prefab(&[id("box")], &folder.path().join("box.ron")).unwrap();
    assert!(document.world_pose(document.subtree(instance)[2]).abs_diff_eq(before, 1e-4));
    assert_eq!(document.read::<Transform>(instance).unwrap().translation, Vec3::new(1.0, 3.0, 0.0));
    assert!(fs::read_to_string(folder.path().join("box.ron")).unwrap().contains("Rare(3)"));
}

#[test]
fn a_prefab_that_includes_itself_is_refused_by_name() {
    let (folder, mut document) = room();
    let own = folder.path().join("room.ron");
    assert!(
        document
            .edit("", |edit| edit.spawn_file(&own, None))
            .unwrap_err()
            .to_string()
            .contains("room.ron includes itself")
    );
    fs::write(
        folder.path().join("lamp.ron"),
        scene_of(&[("x", r#""Prefab": (path: "table.ron")"#)]),
    )
    .unwrap();
    assert!(
        Document::open(&own, &registry()).err().unwrap()[0]
            .message
            .contains("table.ron includes itself")
    );
}

const BULB: &str = r#"Scene(entities: {"bulb": (components: {"Light": ()})})"#;
const POST: &str = r#"Scene(entities: {
    "post": (components: {"Prefab": (path: "lamp.ron")}),
    "post/bulb": (components: {"Light": (intensity: 3, flicker: 2)}),
    "moth": (parent: "post/bulb"),
})"#;

#[test]
fn overrides_go_with_their_prefab_and_unpack_whole() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lamp.ron"), BULB).unwrap();
    std::fs::write(folder.path().join("street.ron"), POST).unwrap();
    let mut document = open(&folder.path().join("street.ron"));
    document.edit("Remove", |edit| edit.remove_component(id("post"), "Prefab")).unwrap();
    assert_eq!(document.ids(), [id("post"), id("moth")]);
    document.go_to(0);
    document.edit("Unpack", |edit| edit.unpack(id("post"))).unwrap();
    assert!(document.text().contains("flicker: 2"));
}

#[test]
fn a_prefab_that_comes_back_cannot_close_a_cycle() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("street.ron"), POST).unwrap();
    let mut document = open(&folder.path().join("street.ron"));
    document.edit("Move", |edit| edit.reparent(&[id("post")], Some(id("moth")), None)).unwrap();
    std::fs::write(folder.path().join("lamp.ron"), BULB).unwrap();
    assert!(document.reload_prefabs()[0].message.contains("cycle"));
    assert_eq!(document.ancestors(id("post")).take(9).count(), 1);
}
