//! Whatever Khora saves, it opens.

use std::fs;
use std::path::Path;

use khora_engine::reflect::{FieldPath, Value};
use khora_engine::scene::{Document, Edit, EditError, EntityId};

use crate::support::*;

const STREET: &str = r#"Scene(entities: { // café
    "post": (components: {"Prefab": (path: "lamp.ron")}),
    "post/bulb": (components: {"Light": (intensity: 3)}),
    "moth": (name: "Mité", parent: "post/bulb"),
    "gate": (components: {"Prefab": (path: "gate.ron")}),
    "gate/bulb": (parent: "hat"),
    "hat": (parent: "gate/bulb")
})"#;
const PREFABS: [&str; 3] = [
    r#"Scene(entities: {"bulb": (components: {"Light": ()})})"#,
    r#"Scene(entities: {"pole": (), "bulb": (parent: "pole"), "shade": (parent: "bulb")})"#,
    "Scene()",
];
const NAMES: [&str; 5] = ["Ã©", "箱", "a \"b\" \\ // \r", "\u{feff}\0", "€"];
const CLIPBOARDS: [&str; 5] = [
    r#""a": (name: r"箱")"#,
    r#""a": (components: {"Loot": (箱: '箱')})"#,
    "\"a\": ( // 箱\n name: \"two\nlines\")",
    r#""a": (components: {"Prefab": (path: "lamp.ron")}), "b": (parent: "a/shade")"#,
    r#""a": (parent: "post/shade"), "b": (parent: "a") /* last */"#,
];

fn encodings(text: &str) -> [Vec<u8>; 5] {
    [
        text.into(),
        text.replace('\n', "\r").into(),
        text.replace(" // café", "").replace('\n', "").into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.replace(" // café", "").chars().map(|letter| letter as u8).collect(),
    ]
}

fn set_prefab(edit: &mut Edit<'_>, id: EntityId, file: &str) -> Result<(), EditError> {
    edit.set(id, "Prefab", &FieldPath::field("path"), Value::Asset(file.into()))
}

/// Many of these are refused, which must leave the scene sound too.
fn act_at_random(document: &mut Document, folder: &Path, random: &mut fastrand::Rng) {
    let ids = document.ids();
    let (one, other) = (random.choice(&ids).copied(), random.choice(&ids).copied());
    let one = one.unwrap_or(id("gone"));
    let file = random.choice(["lamp.ron", "gone.ron", "scene.ron"]).unwrap();
    match random.u8(..14) {
        0 => _ = document.undo(),
        1 => _ = document.redo(),
        2 => {
            match random.choice(PREFABS).filter(|_| random.bool()) {
                Some(text) => fs::write(folder.join("lamp.ron"), text).unwrap(),
                None => _ = fs::remove_file(folder.join("lamp.ron")),
            }
            document.reload_prefabs();
        }
        3 => _ = document.make_prefab(&[one], &folder.join(format!("{}.ron", random.u64(..)))),
        action => {
            _ = document.edit("Random", |edit| match action {
                4..7 => edit.reparent(&[one], other, None),
                7 => edit.rename(one, random.choice(NAMES).unwrap()),
                8 => edit.paste(random.choice(CLIPBOARDS).unwrap(), other).map(drop),
                9 => set_prefab(edit, one, file),
                10 => edit.remove_component(one, "Prefab"),
                11 => edit.unpack(one),
                12 if ids.len() < 30 => edit.duplicate(&[one]).map(drop),
                _ => edit.delete(&[one]),
            });
        }
    }
}

#[test]
fn after_any_edits_in_any_encoding_it_saves_and_opens_with_the_same_names() {
    for (seed, bytes) in (0..40).zip(encodings(STREET).iter().cycle()) {
        fastrand::seed(seed);
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let file = folder.path().join("scene.ron");
        fs::write(&file, bytes).unwrap();
        fs::write(folder.path().join("gate.ron"), PREFABS[0]).unwrap();
        let mut document = open(&file);
        for step in 0..25 {
            act_at_random(&mut document, folder.path(), &mut random);
            let at = format!("seed {seed}, step {step}: {}", document.text());
            document.save().unwrap_or_else(|error| panic!("{error} at {at}"));
            let reopened = Document::open(&file, &registry());
            let reopened = reopened.unwrap_or_else(|problems| panic!("{problems:?} at {at}"));
            for id in document.ids().into_iter().filter(|id| document.instance_of(*id).is_none()) {
                assert!(
                    reopened.contains(id) && reopened.name(id) == document.name(id),
                    "{:?} at {at}",
                    document.spelling(id)
                );
            }
        }
    }
}

fn chain(length: usize) -> String {
    let links = (1..length).map(|at| format!("\"{at}\": (parent: \"{}\"),\n", at - 1));
    format!("Scene(entities: {{\"0\": (),\n{}}})", links.collect::<String>())
}

#[test]
fn a_prefab_cannot_take_parents_past_their_limit() {
    let folder = tempfile::tempdir().unwrap();
    let (file, lamp) = (folder.path().join("scene.ron"), folder.path().join("lamp.ron"));
    fs::write(&file, chain(1024)).unwrap();
    fs::write(&lamp, PREFABS[0]).unwrap();
    let mut document = open(&file);
    let refusal = document.edit("", |edit| set_prefab(edit, id("1023"), "lamp.ron")).unwrap_err();
    assert!(refusal.to_string().contains("limit of 1024") && !document.is_dirty());

    document.edit("", |edit| set_prefab(edit, id("1022"), "lamp.ron")).unwrap();
    fs::write(&lamp, PREFABS[1]).unwrap();
    assert!(document.reload_prefabs()[0].message.contains("limit of 1024"));
    assert_eq!(document.len(), 1025);
}

#[test]
fn a_save_that_would_not_open_is_refused_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let instance = scene_of(&[("a", r#""Prefab": (path: "LAMP.ron")"#)]);
    fs::write(folder.path().join("scene.ron"), instance).unwrap();
    let mut document = open(&folder.path().join("scene.ron"));
    for (name, cause) in [("scene.glb", "a model"), ("lamp.ron", "include itself")] {
        let refusal = document.save_as(&folder.path().join(name)).unwrap_err().to_string();
        assert!(refusal.contains(cause) && !folder.path().join(name).exists(), "{refusal}");
    }
}

#[test]
fn a_pose_that_cannot_be_expressed_stays_as_it_was_with_a_notice_and_the_rest_is_kept() {
    use khora_engine::sdk::prelude::*;

    let text = r#"Scene(entities: {
        "press": (components: {"Transform": (scale: (0, 2, 2))}),
        "tray": (parent: "press"),
        "foil": (parent: "tray", components: {"Mesh": (), "RigidBody": ()}),
        "lost": (name: "Lost"),
        "ball": (components: {"Transform": (translation: (9, 0, 0)), "Mesh": (), "RigidBody": ()}),
    })"#;
    let lose = |setup: &mut Setup| {
        setup.system(|game| {
            let lost = game.named("Lost").unwrap();
            game.get_mut::<Transform>(lost).unwrap().translation.x = f32::INFINITY;
        });
    };
    let (mut engine, folder) = (builder().plugin(lose).build(), tempfile::tempdir().unwrap());
    engine.load_text(text).unwrap();
    engine.play();
    run(&mut engine, 30);
    engine.save_state(&folder.path().join("state.ron")).unwrap();
    let notices = engine.document_mut().take_notices();
    assert_eq!(
        Vec::from_iter(notices.iter().filter_map(|it| it.entity.as_deref())),
        ["foil", "lost"]
    );
    engine.keep_simulated_poses().unwrap();
    assert_eq!(engine.document_mut().take_notices(), notices);
    for kept in [engine.document(), &open(&folder.path().join("state.ron"))] {
        let changed = kept.text().lines().filter(|line| !text.contains(line)).count();
        assert!(
            changed == 1 && kept.world_pose(id("ball")).translation.y < -1.0,
            "{}",
            kept.text()
        );
    }
}

#[test]
fn an_edit_at_the_limit_of_nesting_is_refused_or_opens_again() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut saves) = (folder.path().join("scene.ron"), 0);
    for depth in 115..=128 {
        let (opening, closing) = ("Some(".repeat(depth), ")".repeat(depth));
        fs::write(&file, format!(r#"Scene(entities: {{"a": {opening}(){closing}}})"#)).unwrap();
        let Ok(mut document) = Document::open(&file, &registry()) else { continue };
        let edited = document.edit("", |edit| set_prefab(edit, id("a"), "lamp.ron"));
        document.save().unwrap();
        assert_eq!(open(&file).components(id("a")).len(), usize::from(edited.is_ok()), "{depth}");
        saves += 1;
    }
    assert!((1..14).contains(&saves), "the limit is not among these depths");
}
