//! Edits, undo, and the world that follows them.

use glam::{Affine3A, Vec3};
use khora_engine::components::{GlobalTransform, Light, Material, Transform};
use khora_engine::reflect::{FieldPath, Value};
use khora_engine::scene::{Document, EntityId};
use khora_engine::sdk::prelude::*;

use crate::support::*;

fn edit_at_random(document: &mut Document, random: &mut fastrand::Rng) {
    let ids = document.ids();
    let [a, b] = [(); 2].map(|()| random.choice(&ids).copied());
    let (some, one) = (Vec::from_iter(a.into_iter().chain(b)), a.unwrap_or(id("gone")));
    let copied = document.copy(&some).unwrap_or_default();
    let number = |random: &mut fastrand::Rng| random.i8(..) as f32 / 8.0;
    let outcome = document.edit("Random", |edit| match random.u8(..12) {
        0 | 1 => edit.spawn("a \"name\"\n// ü", a).map(drop),
        2 => edit.delete(&[one]),
        3 | 4 => edit.reparent(&[one], b.and_then(|b| edit.parent(b)), b),
        5 => edit.duplicate(&some[..some.len().min(usize::from(ids.len() < 40))]).map(drop),
        6 => edit.set(
            one,
            "Transform",
            &FieldPath::field("translation"),
            Value::Vec3(Vec3::splat(number(random))),
        ),
        7 => edit.insert(one, &Light { intensity: number(random), ..Light::default() }),
        8 => edit.remove_component(one, ["Mesh", "Light", "Transform", "Loot"][random.usize(..4)]),
        9 => edit.rename(one, "\\ /* */"),
        10 if ids.len() < 40 => edit.paste(&copied, b).map(drop),
        _ => edit.group(&some).map(drop),
    });
    assert!(
        outcome.as_ref().err().is_none_or(|error| !error.to_string().contains("expected")),
        "{outcome:?}"
    );
}

fn state(engine: &Engine) -> Vec<String> {
    let (world, document) = (engine.world(), engine.document());
    assert_eq!(world.len(), document.len());
    let describe = |id: EntityId| {
        let entity = engine.projection().entity(id).unwrap();
        assert!(
            world
                .get::<GlobalTransform>(entity)
                .unwrap()
                .pose
                .abs_diff_eq(document.world_pose(id), 0.1)
        );
        let components: Vec<_> =
            engine.registry().iter().map(|kind| kind.read(world, entity)).collect();
        let parent = world.parent(entity).and_then(|parent| world.get::<EntityId>(parent));
        format!(
            "{id:?} {parent:?} {:?} {components:?} {}",
            world.get::<Name>(entity),
            world.has::<Geometry>(entity)
        )
    };
    document.ids().into_iter().map(describe).collect()
}

#[test]
fn random_edits_reload_alike_project_alike_and_undo_to_the_same_bytes() {
    let layouts = [
        YARD.to_owned(),
        YARD.replace('\n', "\r\n"),
        "Scene()".into(),
        r#"(entities:{"a":(),"b":(parent:"a")})"#.into(),
    ];
    for (seed, text) in (0..16).zip(layouts.iter().cycle()) {
        fastrand::seed(seed);
        let (mut random, mut engine) = (fastrand::Rng::with_seed(seed), builder().build());
        engine.load_text(text).unwrap();
        for _ in 0..60 {
            edit_at_random(engine.document_mut(), &mut random);
            if random.u8(..8) == 0 {
                engine.document_mut().undo();
            }
            if random.bool() {
                engine.frame(None);
            }
        }
        engine.sync();
        let (edited, mut reloaded) = (engine.document().text(), builder().build());
        ron::from_str::<ron::Value>(&edited).unwrap_or_else(|error| panic!("{error} in {edited}"));
        reloaded.load_text(&edited).unwrap();
        assert_eq!(state(&engine), state(&reloaded), "seed {seed}");
        engine.document_mut().go_to(0);
        assert!(engine.document().text() == *text && !engine.document().is_dirty(), "seed {seed}");
    }
}

#[test]
fn reparenting_keeps_the_world_pose_or_warns_of_shear() {
    let child = r#""Transform": (translation: (1, 2, 3), rotation: (0, 40, 0))"#;
    let mut document = scene(&scene_of(&[
        ("child", child),
        ("mirror", r#""Transform": (scale: (-1, 1, 1))"#),
        ("wide", r#""Transform": (scale: (2, 1, 1))"#),
    ]));
    let before = document.world_pose(id("child"));
    document.edit("", |edit| edit.reparent(&[id("child")], Some(id("mirror")), None)).unwrap();
    assert!(
        document.world_pose(id("child")).abs_diff_eq(before, 1e-4)
            && document.take_notices().is_empty()
    );
    document.edit("", |edit| edit.reparent(&[id("child")], Some(id("wide")), None)).unwrap();
    assert!(document.take_notices()[0].message.contains("shear"));
}

#[test]
fn turning_through_a_right_angle_holds_the_other_angles_still() {
    let mut document = scene(&scene_of(&[("a", r#""Transform": (rotation: (80, 20, 30))"#)]));
    for pitch in 81..=100_u8 {
        let rotation = Vec3::new(pitch.into(), 20.0, 30.0);
        let pose: Affine3A = Transform { rotation, ..Transform::default() }.to_affine();
        document.edit("", |edit| edit.set_world_pose(id("a"), pose)).unwrap();
        assert!(
            document.read::<Transform>(id("a")).unwrap().rotation.abs_diff_eq(rotation, 0.01),
            "{pitch}"
        );
    }
}

#[derive(Clone, Default, Component)]
struct Follows {
    inner: EntityRef,
    outer: EntityRef,
}

#[test]
fn a_duplicates_inner_references_follow_it_and_outer_ones_stay() {
    let registry =
        builder().plugin(|setup: &mut Setup| _ = setup.component::<Follows>()).registry();
    let text = r#"Scene(entities: {"a": (components: {"Follows": (inner: "b", outer: "c")}), "b": (parent: "a"), "c": ()})"#;
    let mut document = Document::from_text(text, &registry).unwrap();
    let copy = document.edit("", |edit| edit.duplicate(&[id("a")])).unwrap()[0];
    let follows = document.read::<Follows>(copy).unwrap();
    assert_eq!(
        (document.parent(id(follows.inner.as_str())), follows.outer.as_str()),
        (Some(copy), "c")
    );
}

#[test]
fn a_failed_edit_changes_nothing() {
    let mut document = scene(YARD);
    let failed = document.edit("", |edit| {
        edit.insert(id("top"), &Material::default())?;
        edit.reparent(&[id("box")], Some(id("top")), None)
    });
    assert!(failed.is_err() && document.text() == YARD && document.history().len() == 0);
}
