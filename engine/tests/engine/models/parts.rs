//! A model's nodes as entities.

use std::fs;

use khora_engine::scene::Document;
use khora_engine::sdk::prelude::*;
use serde_json::json;

use super::puppet::{self, Puppet};
use super::{assert_near, bounds, settle, showing};
use crate::support::*;

const TORCH: &str =
    r#""torch": (parent: "p/tip", components: {"Transform": (translation: (0, 1, 0))}),"#;
const MOVED: &str = r#""p/flag": (components: {"Transform": (translation: (5, 0, 0))}),"#;

fn spellings(document: &Document) -> Vec<&str> {
    document.ids().into_iter().map(|it| document.spelling(it).unwrap()).collect()
}

#[test]
fn an_untouched_model_is_one_entity_and_opening_it_is_no_edit() {
    let puppet = Puppet::new();
    let text = puppet.scene("", "");
    let mut engine = showing(&text);
    assert_eq!(spellings(engine.document()), ["p"]);
    engine.document_mut().open_model(id("p"), None);
    settle(&mut engine);
    let document = engine.document();
    assert_eq!(spellings(document), ["p", "p/base", "p/tip", "p/flag", "p/skin"]);
    assert_eq!((document.text(), document.is_dirty()), (text, false));
    assert_near(bounds(&engine).max, [1.0, 2.0, 0.0]);
    engine.play();
    assert_eq!(engine.world().query::<&Transform>().count(), 1);
}

#[test]
fn names_that_repeat_or_are_missing_get_ids() {
    let puppet = Puppet::changed(|file| {
        file["nodes"][1]["name"] = "base".into();
        file["nodes"][2].as_object_mut().unwrap().remove("name");
    });
    let mut document = scene(&puppet.scene("", ""));
    document.open_model(id("p"), None);
    assert_eq!(spellings(&document), ["p", "p/base", "p/base#2", "p/node", "p/skin"]);
}

#[test]
fn a_part_moves_and_hides_and_a_moved_bone_bends_the_skin() {
    let puppet = Puppet::new();
    let mut engine = showing(&puppet.scene("", MOVED));
    assert_near(bounds(&engine).max, [5.25, 2.0, 0.0]);
    set(engine.document_mut(), "p/flag", "Visibility.hidden", "true");
    set(engine.document_mut(), "p/tip", "Transform.translation.y", "4");
    settle(&mut engine);
    assert_near(bounds(&engine).max, [1.0, 5.0, 0.0]);
    assert_near(bounds(&showing(&engine.document().text())).max, [1.0, 5.0, 0.0]);
    while engine.document_mut().undo() {}
    settle(&mut engine);
    assert_eq!(engine.document().text(), puppet.scene("", MOVED));
    assert_near(bounds(&engine).max, [5.25, 2.0, 0.0]);
}

#[test]
fn what_hangs_on_a_bone_follows_its_clip_in_the_same_frame() {
    let puppet = Puppet::new();
    let mut engine = showing(&puppet.scene(r#""Animator": (time: 0.25)"#, TORCH));
    assert_near(position(&engine, "torch"), [0.0, 2.0, 1.0]);
    pin(&mut engine, AgentId::ANIMATION, "minimal");
    engine.play();
    settle(&mut engine);
    run(&mut engine, 30);
    assert_near(position(&engine, "torch"), [0.0, 2.0, 3.0]);
}

#[test]
fn a_part_can_be_solid() {
    let puppet = Puppet::new();
    let entries = r#"
        "p/flag": (components: {"Transform": (translation: (9, 0, 0), rotation: (90, 0, 0), scale: (8, 8, 8)), "Collider": ()}),
        "ball": (components: {"Transform": (translation: (11, 3, 2)), "Mesh": (shape: Sphere), "RigidBody": ()}),"#;
    let mut engine = showing(&puppet.scene("", entries));
    engine.play();
    settle(&mut engine);
    run(&mut engine, 120);
    assert!((position(&engine, "ball").y - 1.5).abs() < 0.05, "{}", position(&engine, "ball"));
}

#[test]
fn a_hidden_part_of_a_solid_model_is_not_solid_until_it_is_shown() {
    let puppet = Puppet::new();
    let flag = r#""p/flag": (components: {"Transform": (translation: (9, 0, 0), scale: (8, 8, 8)), "Visibility": (hidden: true)}),"#;
    let mut engine = showing(&puppet.scene(r#""Collider": ()"#, flag));
    engine.play();
    settle(&mut engine);
    for is_hidden in [true, false, true] {
        let flag = engine.projection().entity(id("p/flag")).unwrap();
        engine.played_world_mut().unwrap().get_mut::<Visibility>(flag).unwrap().hidden = is_hidden;
        run(&mut engine, 4);
        let is_met = |x, y| engine.cast_ray(Vec3::new(x, y, 5.0), Vec3::NEG_Z, None).is_some();
        assert_eq!([is_met(11.0, 3.0), is_met(0.2, 0.2)], [!is_hidden, true]);
    }
}

#[test]
fn a_part_lost_in_a_new_export_is_told_of_and_its_overrides_wait_for_it() {
    let puppet = Puppet::new();
    let (path, text) =
        (puppet.folder.path().join("scene.ron"), puppet.scene("", &[MOVED, TORCH].concat()));
    fs::write(&path, &text).unwrap();
    puppet::write(&puppet.file, |file| {
        file["nodes"][1]["name"] = "top".into();
        file["nodes"][2]["name"] = "flags".into();
    });
    let mut document = open(&path);
    let warnings: Vec<_> = document.warnings().iter().map(|it| &it.message).collect();
    for lost in ["puppet.gltf has no part \"flag\"", "\"p/tip\" does not exist"] {
        assert!(warnings.iter().any(|it| it.contains(lost)), "{warnings:?}");
    }
    document.save().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
    puppet::write(&puppet.file, |_| ());
    document.reload_prefabs();
    assert_eq!([id("p/flag"), id("torch")].map(|it| document.parent(it)), [Some(id("p/tip")); 2]);
}

#[test]
fn overrides_go_with_a_copy_into_a_prefab_and_out_again() {
    let puppet = Puppet::new();
    let path = puppet.folder.path().join("scene.ron");
    fs::write(&path, puppet.scene("", &[MOVED, TORCH].concat())).unwrap();
    let mut document = open(&path);
    let holds = |document: &Document, count: usize| {
        document.save_copy(&path.with_file_name("copy.ron")).unwrap();
        let mut engine = builder().build();
        engine.load(path.with_file_name("copy.ron")).unwrap();
        settle(&mut engine);
        assert_eq!(engine.document().warnings(), []);
        let at = |place: Vec3| {
            let all = engine.world().query::<&GlobalTransform>();
            all.filter(|it| it.position().abs_diff_eq(place, 1e-4)).count()
        };
        assert_eq!([Vec3::new(5.0, 1.0, 0.0), Vec3::Y * 2.0].map(at), [count; 2]);
    };
    document.edit("", |edit| edit.duplicate(&[id("p")])).unwrap();
    holds(&document, 2);
    let prefab = path.with_file_name("prefab.ron");
    let instance = document.make_prefab(&[id("p")], &prefab).unwrap();
    holds(&document, 2);
    document.edit("", |edit| edit.unpack(instance)).unwrap();
    holds(&document, 2);
    document.edit("", |edit| edit.delete(&[instance])).unwrap();
    holds(&document, 1);
}

#[test]
fn a_models_camera_is_a_part_with_a_camera() {
    let puppet = Puppet::changed(|file| {
        file["cameras"] =
            json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
        file["nodes"][1]["camera"] = 0.into();
    });
    let mut document = scene(&puppet.scene("", ""));
    document.open_model(id("p"), None);
    assert!(
        (document.read::<Camera>(id("p/tip")).unwrap().fov - 0.5_f32.to_degrees()).abs() < 1e-3
    );
}
