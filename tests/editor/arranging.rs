//! Doing one thing to many entities, and the small things that a level's builder expects.

use egui::{Key, Modifiers};
use glam::Vec3;
use khora_engine::components::{Collider, GlobalTransform, Material, Model, Prefab, Transform};
use khora_engine::scene::EntityId;

use crate::building::flat;
use crate::driver::*;

const NONE: Modifiers = Modifiers::NONE;

fn scene_of(entities: impl IntoIterator<Item = (String, Vec3, &'static str)>) -> String {
    let entry = |(name, Vec3 { x, y, z }, rest)| {
        format!(
            "\"{name}\": (name: \"{name}\", components: {{\"Transform\": (translation: ({x}, {y}, {z})), {rest}}}),\n"
        )
    };
    format!(
        "Scene(version: 1, entities: {{\n{}}})\n",
        String::from_iter(entities.into_iter().map(entry))
    )
}

/// Cubes of a metre, with the ids `a`, `b` and so on.
fn cubes(places: &[Vec3]) -> (Home, Editor) {
    let all = ('a'..).zip(places).map(|(name, at)| (name.to_string(), *at, r#""Mesh": ()"#));
    let home = Home::for_building(&scene_of(all), 14.0);
    let editor = home.editor();
    (home, editor)
}

fn places(editor: &Editor) -> Vec<[f32; 3]> {
    editor.document().ids().iter().map(|it| editor.place(*it).to_array()).collect()
}

fn labels(editor: &Editor, ids: &[EntityId]) -> Vec<String> {
    ids.iter().map(|it| editor.document().label(*it).to_owned()).collect()
}

#[test]
fn ten_barrels_are_recoloured_in_three_gestures_and_swapped_in_four() {
    let barrel = r#""Model": (path: "builtin:models/barrel.glb")"#;
    let barrels = (1..=10).map(|at| (format!("barrel {at}"), flat(at as f32 - 5.0, 0.0), barrel));
    let scene = scene_of(barrels.chain([("cube".into(), flat(0.0, -3.0), r#""Mesh": ()"#)]));
    let home = Home::for_building(&scene, 14.0);
    let mut editor = home.editor();
    assert_eq!(editor.state_mut().engine().wait_for_assets(), []);
    let (before, ids) = (places(&editor), editor.document().ids());

    editor.stroke(NONE, &[Vec3::Y * 0.5]);
    editor.press(Modifiers::SHIFT, Key::G);
    editor.click(&["Red"]);
    let colors = ids.iter().filter_map(|it| editor.document().read::<Material>(*it));
    assert_eq!(
        colors.filter(|it| it.color.to_array()[0] > 2.0 * it.color.to_array()[1]).count(),
        10
    );

    editor.choose("crate", NONE);
    editor.press(Modifiers::SHIFT, Key::R);
    let models = ids.iter().filter_map(|it| editor.document().read::<Model>(*it));
    assert_eq!(models.filter(|it| it.path.as_str().ends_with("crate.glb")).count(), 10);
    assert_eq!((editor.document().label(id("barrel 7")), places(&editor)), ("crate 7", before));
    (0..2).for_each(|_| editor.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(editor.document().text(), scene);
}

#[test]
fn replace_with_takes_a_typed_or_a_clicked_asset_until_the_selection_changes() {
    let (_home, mut editor) = cubes(&[flat(0.0, 0.0), flat(2.0, 0.0)]);
    editor.select(&["a"]);
    editor.command("edit.replace_with");
    editor.select(&["b"]);
    editor.choose("partition", NONE);
    assert_eq!(editor.document().history().len(), 0);

    editor.command("edit.replace_with");
    editor.choose("gate", NONE);
    editor.select(&["a"]);
    editor.command("edit.replace_with");
    editor.event(egui::Event::Text("flags".into()));
    editor.key(Key::Enter);
    editor.run_steps(2);
    let file = |name| editor.document().read::<Prefab>(id(name)).unwrap().path.to_string();
    assert_eq!([file("a"), file("b")], ["flagstone.ron", "gate.ron"]);
    assert!(!editor.shows("Click what is to replace"));
}

#[test]
fn things_are_aligned_distributed_and_mirrored() {
    let (_home, mut editor) = cubes(&[flat(-3.0, 1.0), flat(-2.0, 0.0), flat(5.0, -2.0)]);
    editor.select(&["a", "b", "c"]);
    editor.command("edit.distribute_on_x");
    assert_eq!(places(&editor), [[-3.0, 0.0, 1.0], [1.0, 0.0, 0.0], [5.0, 0.0, -2.0]]);
    editor.command("edit.mirror_on_x");
    assert_eq!(places(&editor), [[5.0, 0.0, 1.0], [1.0, 0.0, 0.0], [-3.0, 0.0, -2.0]]);
    assert!(editor.document().world_pose(id("a")).x_axis.x < -0.99);
    editor.command("edit.align_fronts_on_z");
    assert!(places(&editor).iter().all(|it| it[2] == -2.0));
    editor.select(&["a"]);
    editor.command("edit.distribute_on_y");
    assert!(editor.shows("three or more") && editor.document().history().len() == 3);
}

#[test]
fn copies_repeat_their_move_or_fill_a_grid_and_are_numbered() {
    let (_home, mut editor) = cubes(&[Vec3::ZERO]);
    editor.select(&["a"]);
    editor.press(Modifiers::COMMAND, Key::D);
    editor.enter("Transform.translation.x", "-2");
    (0..2).for_each(|_| editor.press(Modifiers::SHIFT, Key::D));
    assert_eq!(Vec::from_iter(places(&editor).iter().map(|it| it[0])), [0.0, -2.0, -4.0, -6.0]);
    assert_eq!(labels(&editor, &editor.document().ids()), ["a", "a 2", "a 3", "a 4"]);

    editor.select(&["a"]);
    editor.key(Key::A);
    let steps = editor.document().history().len();
    editor.stroke(NONE, &[Vec3::ZERO, flat(3.0, -2.0)]);
    assert_eq!(
        (editor.state().selected().len(), editor.document().history().len()),
        (12, steps + 1)
    );
    assert!(places(&editor).contains(&[3.0, 0.0, -2.0]));
}

#[test]
fn a_component_is_pasted_and_a_sum_is_worked_on_each_selected() {
    let (_home, mut editor) = cubes(&[flat(1.0, 0.0), flat(3.0, 0.0), Vec3::ONE]);
    editor.select(&["a", "b"]);
    editor.enter("Transform.translation.x", "+=0.5");
    editor.enter("Transform.translation.x", "*=2");
    assert_eq!(places(&editor)[..2], [[3.0, 0.0, 0.0], [7.0, 0.0, 0.0]]);
    editor.select(&["c"]);
    editor.click(&["Copy Transform"]);
    editor.select(&["a", "b"]);
    editor.command("edit.paste_component");
    assert_eq!(places(&editor), [[1.0; 3]; 3]);
}

#[test]
fn a_corner_snaps_to_a_corner_and_the_ruler_measures_between_two() {
    let (_home, mut editor) = cubes(&[flat(-3.0, 0.0), Vec3::new(2.13, 0.37, 0.0)]);
    let corners = [Vec3::new(-2.52, 0.5, 0.48), Vec3::new(1.65, 0.87, 0.48)];
    editor.key(Key::M);
    editor.stroke(NONE, &corners);
    assert!(editor.shows("X 4.13  Y 0.37  Z 0.00"));
    editor.key(Key::Escape);
    editor.select(&["a"]);
    editor.key(Key::V);
    editor.stroke(NONE, &corners);
    assert!(editor.place(id("a")).abs_diff_eq(Vec3::new(1.13, 0.37, 0.0), 1e-4));
}

#[test]
fn relative_snapping_keeps_an_offset() {
    let (_home, mut editor) = cubes(&[flat(0.13, 0.0)]);
    editor.select(&["a"]);
    ["tool.snap", "tool.relative"].iter().for_each(|it| editor.command(it));
    editor.drag_along_x(1.1);
    assert_eq!(editor.place(id("a")), flat(1.13, 0.0));
}

#[test]
fn isolating_hides_the_rest_and_is_no_edit() {
    let (_home, mut editor) = cubes(&[Vec3::ZERO, Vec3::X * 3.0]);
    editor.select(&["b"]);
    for is_hidden in [true, false] {
        editor.key(Key::I);
        let engine = editor.state_mut().engine();
        let hidden = |name| {
            engine
                .world()
                .get::<GlobalTransform>(engine.projection().entity(id(name)).unwrap())
                .unwrap()
                .hidden
        };
        assert_eq!(["a", "b"].map(hidden), [is_hidden, false]);
        assert!(!editor.document().is_dirty());
    }
}

#[test]
fn add_on_a_row_makes_a_child_and_a_dragged_row_is_selected() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.right_click("Beech");
    editor.click(&["Add Child", "Sphere"]);
    assert_eq!(editor.document().parent(editor.state().selected()[0]), Some(id("b")));
    editor.drag(editor.place_of("Ash"), editor.place_of("Cedar"), 4);
    assert_eq!(editor.state().selected(), [id("a")]);
}

#[test]
fn a_thing_dropped_on_a_wall_faces_out_of_it() {
    let wall = ("wall".into(), flat(-2.0, 0.0), r#""Blockout": (size: (1, 4, 8))"#);
    let home = Home::for_building(&scene_of([wall]), 14.0);
    let mut editor = home.editor();
    editor.until(|editor| editor.shows("Asset gate"));
    let target = editor.state().point_of(Vec3::new(-1.5, 1.0, 0.0)).unwrap();
    editor.drag(editor.place_of("Asset gate"), target, 4);
    let pose = editor.document().world_pose(editor.state().selected()[0]);
    assert!(pose.z_axis.x > 0.999 && (pose.translation.x + 1.35).abs() < 1e-3, "{pose}");
}

#[test]
fn fields_that_do_not_apply_are_hidden() {
    let home = Home::with(&scene_of([("lamp".into(), Vec3::ZERO, r#""Light": ()"#)]));
    let mut editor = home.editor_at(egui::vec2(1100.0, 1100.0), 1.0);
    editor.select(&["lamp"]);
    let shown = |editor: &Editor| ["Light.range", "Light.angle"].map(|it| editor.shows(it));
    assert_eq!(shown(&editor), [true, false]);
    editor.click(&["Light.kind", "Spot"]);
    assert_eq!(shown(&editor), [true, true]);
    editor.click(&["Light.kind", "Directional"]);
    assert_eq!(shown(&editor), [false, false]);
}

#[test]
fn what_would_fall_for_ever_gets_a_hint_and_one_click_mends_it() {
    let walker = || ("walker".to_owned(), Vec3::Y * 1.5, r#""Walker": ()"#);
    let slab = ("slab".into(), Vec3::ZERO, r#""Mesh": ()"#);
    for (scene, fix) in
        [(scene_of([walker()]), "Add a Floor"), (scene_of([walker(), slab]), "Make slab Solid")]
    {
        let home = Home::with(&scene);
        let mut editor = home.editor();
        editor.key(Key::F5);
        editor.until(|editor| editor.shows("nothing solid"));
        editor.click(&[fix]);
        editor.run_steps(60);
        let solid = editor
            .document()
            .ids()
            .into_iter()
            .filter_map(|it| editor.document().read::<Collider>(it));
        assert!(solid.count() == 1 && !editor.shows("nothing solid"));
        let engine = editor.state_mut().engine();
        let walker = engine.projection().entity(id("walker")).unwrap();
        assert!(engine.world().get::<Transform>(walker).unwrap().translation.y > 0.5);
    }
}
