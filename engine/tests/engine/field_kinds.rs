//! Options, maps, enums with data, and schemas made at run time, from text to the world and back.

use std::collections::{BTreeMap, HashMap};

use khora_engine::reflect::{ComponentType, FieldKind, FieldSchema, ReflectError, Value};
use khora_engine::scene::{Document, value_from_ron, value_to_ron};
use khora_engine::sdk::prelude::*;

use crate::support::*;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Action {
    #[default]
    None,
    Wait(f32),
    Aim(EntityRef, Option<f32>),
    Move {
        to: Vec3,
        #[field(asset = Sound)]
        sound: AssetPath,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Component)]
struct Trigger {
    size: Vec2,
    turn: Quat,
    limit: Option<u32>,
    corner: Option<Vec2>,
    last: Option<Action>,
    actions: Vec<Action>,
    named: BTreeMap<String, Action>,
    counts: HashMap<String, i32>,
}

fn read(fields: &str) -> Result<Document, Vec<khora_engine::core::Diagnostic>> {
    let builder = builder().plugin(|setup: &mut Setup| _ = setup.component::<Trigger>());
    let text = scene_of(&[("door", ""), ("pad", &format!("\"Trigger\": ({fields})"))]);
    Document::from_text(&text, &builder.registry())
}

fn text_of(scene: &Document) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("copy.ron");
    scene.save_copy(&file).unwrap();
    std::fs::read_to_string(file).unwrap()
}

#[test]
fn each_kind_reads_as_people_type_it() {
    let scene = read(
        r#"size: [1, 2], turn: (x: 0, y: 2, z: 0, w: 0), limit: 3, corner: Some((4, 5)), last: Some(None),
        actions: [wait(1.5), Aim("door"), Move, MOVE(to: (1, 2, 3),), None()],
        named: {"a b": Wait(2), "A B": None}, counts: {"coins": -3,},"#,
    )
    .unwrap();
    assert_eq!(scene.warnings(), []);
    let moving = |to| Action::Move { to, sound: AssetPath::default() };
    let wanted = Trigger {
        size: Vec2::new(1.0, 2.0),
        turn: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
        limit: Some(3),
        corner: Some(Vec2::new(4.0, 5.0)),
        last: Some(Action::None),
        actions: vec![
            Action::Wait(1.5),
            Action::Aim("door".into(), None),
            moving(Vec3::ZERO),
            moving(Vec3::new(1.0, 2.0, 3.0)),
            Action::None,
        ],
        named: [("a b".into(), Action::Wait(2.0)), ("A B".into(), Action::None)].into(),
        counts: [("coins".into(), -3)].into(),
    };
    assert_eq!(scene.read(id("pad")), Some(wanted));
}

#[test]
fn a_wrong_shape_names_its_place_and_an_unknown_variant_is_a_warning() {
    let cases = [
        ("size: (1, 2, 3)", "Trigger.size must be two finite numbers"),
        ("turn: (0, 0, 1)", "Trigger.turn must be a rotation"),
        ("limit: Some(-1)", "Trigger.limit must be a whole number"),
        ("last: Wait(1, 2)", "written like `Wait(0.0)`"),
        ("last: Move(1)", "written like `Move(to:"),
        ("last: \"Wait\"", "without quotes"),
        ("counts: [1]", "a map in braces"),
        ("counts: {\"a\": 1, \"a\": 2}", "`a` is given twice"),
        ("named: {\"a\": Move(to: 1)}", "Trigger.named.a.Move.to must be three"),
    ];
    for (fields, cause) in cases {
        let problem = read(fields).err().unwrap().remove(0);
        assert!(problem.message.contains(cause) && problem.position.is_some(), "{problem}");
    }
    let scene = read("last: Wiat(1)").unwrap();
    assert!(scene.warnings()[0].message.contains("did you mean `Wait`?"));
}

#[test]
fn an_edit_at_any_depth_rewrites_only_that_value() {
    let before = r#"limit: Some(1), /* a */ last: Move(/* b */ to: (1, 2.50, 3)), named: {"x": Wait(1.0), /* c */ "y": Aim("door", 2)}"#;
    let cases = [
        ("limit", "2", "Some(1)", "Some(2)"),
        ("limit", "None", "Some(1)", "None"),
        ("last.Move.to.z", "9", "2.50, 3)", "2.50, 9.0)"),
        ("last.Wait.0", "4", "Move(/* b */ to: (1, 2.50, 3))", "Wait(4.0)"),
        ("named.y.Aim.1", "7", "\"door\", 2)", "\"door\", 7.0)"),
        ("named[\"z\"]", "None", "2)}", "2), \"z\": None}"),
        ("corner.y", "1", "2)})", "2)}, corner: Some((0.0, 1.0)))"),
    ];
    for (path, value, old, new) in cases {
        let mut scene = read(before).unwrap();
        let text = text_of(&scene);
        set(&mut scene, "pad", &format!("Trigger.{path}"), value);
        assert_eq!(text_of(&scene), text.replace(old, new), "{path}");
        scene.undo();
        assert_eq!(text_of(&scene), text);
    }
}

#[test]
fn references_inside_the_new_kinds_follow_a_duplicate_and_a_relink() {
    let mut scene = read(r#"last: Aim("door"), named: {"a": Move(sound: "/old.wav")}"#).unwrap();
    let copies = scene.edit("Copy", |edit| edit.duplicate(&[id("door"), id("pad")])).unwrap();
    scene.edit("Relink", |edit| edit.relink(&"/old.wav".into(), &"/new.wav".into())).unwrap();
    let copy: Trigger = scene.read(copies[1]).unwrap();
    assert_eq!(copy.last, Some(Action::Aim(scene.spelling(copies[0]).unwrap().into(), None)));
    assert_eq!(copy.named["a"], Action::Move { to: Vec3::ZERO, sound: "/new.wav".into() });
}

#[test]
fn any_value_written_over_any_other_reads_back() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut below = move |limit: usize| random.usize(..limit);
    let action = |below: &mut dyn FnMut(usize) -> usize| match below(4) {
        0 => Action::None,
        1 => Action::Wait(below(3) as f32),
        2 => Action::Aim("door".into(), [None, Some(1.5)][below(2)]),
        _ => Action::Move { to: Vec3::X * below(3) as f32, sound: AssetPath::default() },
    };
    let mut scene = read("").unwrap();
    for _ in 0..300 {
        let keys = ["a", "A", "b \"c\"", "", "é.}"];
        let trigger = Trigger {
            size: Vec2::splat(below(3) as f32),
            turn: Quat::from_rotation_y(below(3) as f32),
            limit: [None, Some(0), Some(9)][below(3)],
            corner: [None, Some(Vec2::X)][below(2)],
            last: [None, Some(action(&mut below))][below(2)].clone(),
            actions: (0..below(4)).map(|_| action(&mut below)).collect(),
            named: (0..below(5)).map(|_| (keys[below(5)].into(), action(&mut below))).collect(),
            counts: (0..below(5)).map(|_| (keys[below(5)].into(), below(3) as i32)).collect(),
        };
        scene.edit("Set", |edit| edit.insert(id("pad"), &trigger)).unwrap();
        assert_eq!(scene.read(id("pad")).as_ref(), Some(&trigger));
        let ron = value_to_ron(&trigger.to_value());
        assert_eq!(value_from_ron(&ron, &Trigger::kind(), "it").unwrap(), trigger.to_value());
    }
}

fn door() -> ComponentType {
    let moods = FieldKind::of_names(&["Calm", "Angry"]).unwrap();
    let fields = vec![
        FieldSchema::new("speed", "How fast it opens.", FieldKind::Float, Value::Float(1.0))
            .unwrap(),
        FieldSchema::new("mood", "", moods.clone(), moods.default_value()).unwrap(),
    ];
    ComponentType::described("Door", "Opens.", fields).unwrap()
}

#[test]
fn a_component_described_at_run_time_is_read_edited_and_played_like_any_other() {
    let plugin = |setup: &mut Setup| {
        let door = door();
        setup.component_type(door).on_start(move |game| {
            let (gate, angry) = (game.named("gate").unwrap(), Value::Enum("Angry"));
            door.apply(game, gate, &Value::Struct(vec![("mood", angry)])).unwrap();
        });
    };
    let mut engine = builder().plugin(plugin).build();
    engine.load_text(&scene_of(&[("gate", r#""Door": (Speed: 2)"#)])).unwrap();
    let shown = |engine: &Engine| {
        let gate = engine.projection().entity(id("gate")).unwrap();
        door().read(engine.world(), gate).map(|value| value_to_ron(&value))
    };
    set(engine.document_mut(), "gate", "Door.speed", "3");
    engine.sync();
    assert_eq!(shown(&engine).unwrap(), "(speed: 3.0, mood: Calm)");
    engine.play();
    run(&mut engine, 1);
    assert_eq!(shown(&engine).unwrap(), "(speed: 3.0, mood: Angry)");
    engine.stop();
    engine.document_mut().edit("", |edit| edit.remove_component(id("gate"), "Door")).unwrap();
    engine.sync();
    assert_eq!(shown(&engine), None);
    assert!(engine.load_text(&scene_of(&[("gate", r#""Door": (speed: "x")"#)])).is_err());
}

#[test]
fn a_schema_is_kept_once_and_refuses_what_a_scene_could_not_hold() {
    assert!(std::ptr::eq(door().schema(), door().schema()));
    let field = |name| FieldSchema::new(name, "", FieldKind::Bool, Value::Bool(true)).unwrap();
    for names in [["a b", "c"], ["1st", "c"], ["", "c"], ["open", "Open"]] {
        let made = ComponentType::described("Door", "", names.map(field).into());
        assert!(matches!(made, Err(ReflectError::BadName(_))), "{names:?}");
    }
    assert!(FieldSchema::new("speed", "", FieldKind::Float, Value::Bool(true)).is_err());
}

#[test]
fn something_else_under_a_later_built_ins_name_is_kept_with_a_warning() {
    let text = scene_of(&[("a", r#""Importance": (factor: "high")"#), ("b", r#""Importance": 3"#)]);
    let mut scene = scene(&text);
    assert_eq!(scene.warnings().len(), 2);
    assert!(scene.edit("", |edit| edit.add_component(id("b"), "Importance")).is_err());
    assert_eq!((scene.read::<Importance>(id("a")), text_of(&scene)), (None, text));
    assert_eq!(scene.unknown_components(id("b")).len(), 1);
}

#[test]
fn a_key_in_quotes_may_hold_a_dot() {
    let mut scene = read("").unwrap();
    set(&mut scene, "pad", r#"Trigger.counts["a.b[0]"]"#, "4");
    assert_eq!(scene.read::<Trigger>(id("pad")).unwrap().counts["a.b[0]"], 4);
}

#[test]
fn a_described_component_names_the_field_that_does_not_fit() {
    let mut world = World::new();
    let entity = world.spawn(());
    for (field, advice) in [("speed", "for `speed`"), ("sped", "did you mean `speed`?")] {
        let value = Value::Struct(vec![(field, Value::Bool(true))]);
        let refusal = door().insert(&mut world, entity, &value).unwrap_err().to_string();
        assert!(refusal.ends_with(advice), "{refusal}");
    }
}
