//! The Inspector shows all, and changes only what it is asked to.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use khora_engine::sdk::prelude::*;

use crate::driver::*;
use crate::hands::Hands;

#[derive(Clone, Default, Component)]
struct Ledger {
    seed: i64,
    mask: u32,
    #[field(min = -5, max = 100)]
    level: i32,
    owner: EntityRef,
    scores: Vec<i64>,
}

/// One entity for each of `ledgers`, with the ids `e0`, `e1` and so on. The first is selected.
fn open(ledgers: &[&str]) -> (Home, Editor) {
    let entity = |(at, fields)| format!("\"e{at}\": (components: {{\"Ledger\": ({fields})}}),\n");
    let entities: String = ledgers.iter().enumerate().map(entity).collect();
    let home = Home::with(&format!("Scene(version: 1, entities: {{\n{entities}}})\n"));
    let engine =
        khora::testing::engine().plugin(|setup: &mut Setup| _ = setup.component::<Ledger>());
    let mut editor = home.editor_with(engine, vec2(1100.0, 1600.0), 1.0);
    editor.select(&["e0"]);
    (home, editor)
}

fn ledger(editor: &Editor, spelling: &str) -> Ledger {
    editor.document().read(id(spelling)).unwrap()
}

fn drag_field(editor: &mut Editor, name: &str, by: egui::Vec2) {
    let field = editor.place_of(name);
    editor.drag(field, field + by, 2);
}

#[test]
fn whole_numbers_are_shown_typed_dragged_and_saved_exactly() {
    let (home, mut editor) =
        open(&["seed: 9007199254740993, mask: 16777217", "seed: 9007199254740992"]);
    editor.click(&["Ledger.seed"]);
    assert_eq!(editor.get_by_label("Ledger.seed").value().unwrap(), "9007199254740993");
    Hands::default().key(Key::End).text("+2\n").at_once(&mut editor);
    drag_field(&mut editor, "Ledger.seed", vec2(10.0, 0.0));
    drag_field(&mut editor, "Ledger.mask", vec2(-20.0, 0.0));
    let Ledger { seed, mask, .. } = ledger(&editor, "e0");
    assert_eq!((seed, mask), (9_007_199_254_740_997, 16_777_213));

    for (typed, kept) in [("4294967294", u32::MAX - 1), ("1e10", u32::MAX), ("-1", 0)] {
        editor.enter("Ledger.mask", typed);
        assert_eq!(ledger(&editor, "e0").mask, kept);
    }
    for (typed, kept) in [("101", 100), ("-6", -5), ("7/2", 4)] {
        editor.enter("Ledger.level", typed);
        assert_eq!(ledger(&editor, "e0").level, kept);
    }

    editor.select(&["e0", "e1"]);
    assert_eq!(editor.get_by_label("Ledger.seed").accesskit_node().numeric_value(), None);
    editor.enter("Ledger.seed", "-9223372036854775807");
    drag_field(&mut editor, "Ledger.seed", vec2(-50.0, 0.0));
    editor.press(Modifiers::COMMAND, Key::S);
    assert_eq!(home.read("scene.ron").matches("seed: -9223372036854775808").count(), 2);
}

#[test]
fn every_item_of_a_long_list_can_be_reached_and_only_a_page_is_drawn() {
    let mut scores: Vec<i64> = (0..5000).collect();
    let (_home, mut editor) = open(&[&format!("scores: {scores:?}")]);
    editor.enter("Go to an item of Ledger.scores", "4321");
    editor.enter("Ledger.scores[4320]", "-1");
    editor.click(&["Later items", "Remove item 4341", "Earlier items", "Earlier items"]);
    editor.enter("Ledger.scores[4319]", "-2");
    assert_eq!(editor.query_all_by_label_contains("Remove item").count(), 20);
    editor.click(&["Add item", "Add item"]);
    editor.enter("Ledger.scores[5000]", "-3");
    (scores[4320], scores[4319]) = (-1, -2);
    scores.remove(4340);
    scores.extend([0, -3]);
    assert!(ledger(&editor, "e0").scores == scores);
}

#[test]
fn any_entity_can_be_chosen_from_the_list() {
    let (_home, mut editor) = open(&[""; 600]);
    editor.click(&["Ledger.owner"]);
    editor.hover_at(editor.place_of("None"));
    editor.event(egui::Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, -1e6),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    editor.run_steps(10);
    editor.click(&["e599"]);
    assert_eq!(ledger(&editor, "e0").owner.as_str(), "e599");
    Hands::default().click(editor.place_of("Ledger.owner")).text("e432\n").at_once(&mut editor);
    assert_eq!(ledger(&editor, "e0").owner.as_str(), "e432");

    editor.command("edit.select_all");
    assert!(editor.shows("compared across the last 500"));
}

const ODD: &str = r#"Scene(version: 1, entities: {
    "odd": (components: {
        "Transform": (translation: (0.123456789, 1e-9, 16777216.0)),
        "Material": (color: (0.12345, 0.7001, 0.3333), emissive: (4, 0.2, 0), roughness: 7.5),
    }),
    "even": (name: " Even ", components: {"Material": ()}),
})
"#;

#[test]
fn looking_at_a_field_changes_nothing() {
    let home = Home::with(ODD);
    let mut editor = home.editor_at(vec2(1100.0, 1100.0), 1.0);
    for selection in [&["odd"][..], &["odd", "even"]] {
        editor.select(selection);
        let hands = Hands::default().click(editor.place_of("Transform.translation.x"));
        hands.text(&"\t".repeat(30)).key(Key::Escape).key(Key::F2).text("\n").at_once(&mut editor);
        for field in ["Transform.translation.x", "Material.roughness"] {
            drag_field(&mut editor, field, vec2(0.0, 30.0));
        }
        for field in ["Material.color", "Material.emissive"] {
            editor.click(&[field]);
            editor.press(Modifiers::NONE, Key::Escape);
        }
        assert_eq!(
            (editor.document().text().as_str(), editor.document().history().len()),
            (ODD, 0)
        );
    }
}

#[test]
fn a_small_change_leaves_the_rest_of_a_value() {
    let home = Home::with(ODD);
    let mut editor = home.editor_at(vec2(1100.0, 1100.0), 1.0);
    editor.select(&["odd"]);
    drag_field(&mut editor, "Material.roughness", vec2(-20.0, 0.0));
    let hands = Hands::default().click(editor.place_of("Material.color as hex"));
    hands.text("1fb3ff\n").at_once(&mut editor);
    let material: Material = editor.document().read(id("odd")).unwrap();
    assert_eq!((material.roughness, material.color.to_array()), (7.4, [0.12345, 0.7001, 1.0]));
    editor.enter("Material.color as hex", "blue");
    editor.until(|editor| editor.shows("is not a colour"));
}

#[test]
fn typing_searches_a_long_list_and_fires_no_shortcut_in_a_short_one() {
    let scene =
        r#"Scene(entities: {"a": (components: {"Mesh": (), "Trigger": (actions: [Quit])})})"#;
    let home = Home::with(scene);
    let mut editor = home.editor_at(vec2(1100.0, 1400.0), 1.0);
    editor.select(&["a"]);
    Hands::default().click(editor.place_of("Mesh.shape")).text("h").slowly(&mut editor);
    assert!(!editor.document().is_dirty());
    editor.press(Modifiers::NONE, Key::Escape);
    Hands::default().click(editor.place_of("Trigger.actions[0]")).text("set\n").slowly(&mut editor);
    Hands::default().ctrl("s").slowly(&mut editor);
    assert!(home.read("scene.ron").contains("[Set("), "{}", home.read("scene.ron"));
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Deed {
    #[default]
    Rest,
    Wait(f32),
    Go {
        to: Vec2,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Component)]
struct Errand {
    turn: Quat,
    limit: Option<u32>,
    deed: Deed,
    prices: std::collections::BTreeMap<String, f32>,
}

#[test]
fn options_maps_variants_and_rotations_have_widgets() {
    let home = Home::with(r#"Scene(version: 1, entities: {"e": (components: {"Errand": ()})})"#);
    let engine =
        khora::testing::engine().plugin(|setup: &mut Setup| _ = setup.component::<Errand>());
    let mut editor = home.editor_with(engine, vec2(1100.0, 1000.0), 1.0);
    editor.select(&["e"]);
    editor.enter("Errand.turn about y", "90");
    editor.click(&["Errand.limit is set"]);
    editor.enter("Errand.limit", "4");
    editor.click(&["Errand.deed", "Go"]);
    editor.enter("Errand.deed.Go.to.y", "2");
    editor.click(&["Errand.deed", "Go", "Add entry", "Add entry"]);
    for (old, new) in [("entry 1", "tea"), ("entry 2", "tea")] {
        editor.click(&[&format!("Name of Errand.prices.{old}")]);
        editor.press(Modifiers::COMMAND, Key::A);
        editor.type_and_enter(new);
    }
    assert!(editor.shows("already has an entry"));
    editor.click(&["Remove entry 2"]);
    editor.enter("Errand.prices.tea", "1.5");

    let Errand { turn, limit, deed, prices } = editor.document().read(id("e")).unwrap();
    assert!(turn.abs_diff_eq(Quat::from_rotation_y(90_f32.to_radians()), 1e-5));
    assert_eq!((limit, deed), (Some(4), Deed::Go { to: Vec2::new(0.0, 2.0) }));
    assert_eq!(prices, [("tea".to_owned(), 1.5)].into());
    editor.click(&["Errand.limit is set"]);
    assert_eq!(editor.document().read::<Errand>(id("e")).unwrap().limit, None);
}
