//! Prefabs: nesting, overrides, applying and unpacking.

use std::fs;

use glam::Vec3;
use khora_engine::components::{Light, Transform};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::FieldPath;
use khora_engine::scene::{Document, Journal};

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

fn street(scene: &str, lamp: Option<&str>) -> (tempfile::TempDir, Document) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("street.ron"), scene).unwrap();
    if let Some(lamp) = lamp {
        fs::write(folder.path().join("lamp.ron"), lamp).unwrap();
    }
    let document = open(&folder.path().join("street.ron"));
    (folder, document)
}

fn lineage(document: &Document, entity: &str) -> Vec<String> {
    let above = document.ancestors(id(entity)).take(9);
    above.map(|id| document.spelling(id).unwrap().to_owned()).collect()
}

fn messages(problems: &[Diagnostic]) -> String {
    problems.iter().map(|it| format!("{it}\n")).collect()
}

#[test]
fn an_instance_cannot_be_put_under_what_waits_for_its_member() {
    for lamp in [None, Some("Scene()"), Some(BULB)] {
        let (_folder, mut document) = street(POST, lamp);
        let moved = document.edit("", |edit| edit.reparent(&[id("post")], Some(id("moth")), None));
        assert!(moved.is_err() && document.text() == POST, "{lamp:?}");
    }
}

#[test]
fn a_prefab_that_closes_a_cycle_gives_a_warning_and_loses_nothing() {
    let knotted = POST.replace(r#""post": ("#, r#""post": (parent: "moth", "#);
    let (folder, mut edited) = street(&knotted, None);
    let (root, file) = (folder.path().join("recovery"), folder.path().join("street.ron"));
    edited.edit("", |edit| edit.rename(id("moth"), "Moth")).unwrap();
    Journal::open(&root).unwrap().follow(&edited);

    fs::write(folder.path().join("lamp.ron"), BULB).unwrap();
    assert!(messages(&edited.reload_prefabs()).contains("cycle"));
    let (reopened, recovered) = (open(&file), recover(&root));
    assert!([&reopened, &recovered].iter().all(|it| messages(it.warnings()).contains("cycle")));
    for mut document in [edited, reopened, recovered] {
        assert_eq!(lineage(&document, "post/bulb"), ["post", "moth"]);
        document.edit("", |edit| edit.reparent(&[id("post")], None, None)).unwrap();
        assert_eq!(lineage(&document, "moth"), ["post/bulb", "post"]);
        document.undo();
        assert_eq!(lineage(&document, "post/bulb"), ["post", "moth"]);
    }
}

#[test]
fn taking_a_prefab_away_cannot_close_a_cycle() {
    let scene = POST.replace(r#""post/bulb": ("#, r#""post/bulb": (parent: "moth", "#);
    let (_folder, mut document) = street(&scene, Some(BULB));
    document.edit("", |edit| edit.remove_component(id("post"), "Prefab")).unwrap();
    assert_eq!(crate::support::scene(&document.text()).ids(), [id("post"), id("moth")]);
}

#[test]
fn a_member_that_is_renamed_is_missed_by_its_override_and_its_child() {
    let renamed = BULB.replace("bulb", "bulb2");
    let (folder, mut open_meanwhile) = street(POST, Some(BULB));
    fs::write(folder.path().join("lamp.ron"), &renamed).unwrap();
    let reopened = open(&folder.path().join("street.ron"));
    for said in [messages(&open_meanwhile.reload_prefabs()), messages(reopened.warnings())] {
        let advice = r#"; did you mean "post/bulb2"?"#;
        let idle = format!(r#"lamp.ron has no "bulb", so this override does nothing{advice}"#);
        assert!(said.contains(&idle) && said.contains(&format!("as a root{advice}")), "{said}");
    }
    assert_eq!(open_meanwhile.reload_prefabs(), []);
}

#[test]
fn what_is_wrong_inside_a_prefab_is_told_once_with_its_place() {
    let instance = r#""Prefab": (path: "lamp.ron")"#;
    let lamp = scene_of(&[("shade", r#""Prefab": (path: "gone.ron"), "Lihgt": ()"#)]);
    let (_folder, document) = street(&scene_of(&[("a", instance), ("b", instance)]), Some(&lamp));
    let said = messages(document.warnings());
    assert_eq!(said.matches("lamp.ron:2:").count(), 2, "{said}");
    assert!(said.contains("gone.ron") && said.contains("`Light`"), "{said}");
}
