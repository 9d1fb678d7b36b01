//! Editing gestures, and the faults that other editors have had in them.

use egui::{Event, Key, Modifiers, OutputCommand, vec2};
use glam::Vec3;
use khora_engine::components::Mesh;
use khora_engine::control::Target;
use khora_engine::core::AgentId;
use khora_engine::sdk::PlayState;

use crate::driver::*;

#[test]
fn add_drag_save_reload_and_force_heat() {
    let home = Home::with(include_str!("../../scenes/new.ron"));
    let mut editor = home.editor();
    editor.click(&["Add", "Cube"]);
    let cube = editor.state().selected()[0];
    assert!(editor.document().read::<Mesh>(cube).is_some());
    assert_eq!(editor.state().title(), "scene.ron * - Khora");

    let placed = editor.transform(cube).translation;
    editor.drag_along_x(2.0);
    let moved = editor.transform(cube).translation;
    assert!(moved.x > placed.x + 1.0 && (moved.y, moved.z) == (placed.y, placed.z), "{moved}");

    editor.press(Modifiers::COMMAND, Key::S);
    assert_eq!(editor.state().title(), "scene.ron - Khora");
    editor.press(Modifiers::NONE, Key::Delete);
    editor.click(&["File", "Reload", "Reload"]);
    assert_eq!(editor.transform(cube).translation, moved);

    editor.pin([None; 2]);
    editor.state_mut().engine().governor_mut().controls_mut().target = Target::Fps(0.1);
    let render = |editor: &mut Editor| {
        let mut statuses = editor.state_mut().engine().governor().statuses();
        statuses.find(|it| it.agent_id == AgentId::RENDER).unwrap().current_strategy.to_string()
    };
    editor.until(|editor| render(editor) == "ultra");
    editor.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::T);
    assert_ne!(render(&mut editor), "ultra");
    assert!(editor.shows("Forced Thermal: Throttling"));
}

#[test]
fn a_long_drag_on_three_entities_is_one_step_and_each_keeps_its_other_axes() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["a", "b", "c"]);
    let field = editor.place_of("Transform.translation.y");
    editor.drag(field, field - vec2(200.0, 0.0), 100);
    assert_eq!(editor.document().history().len(), 1);
    editor.enter("Transform.translation.y", "1 + 2*3");
    let places = ["a", "b", "c"].map(|it| editor.transform(id(it)).translation.to_array());
    assert_eq!(places, [[-3.0, 7.0, 1.0], [0.13, 7.0, 0.0], [3.0, 7.0, -2.0]]);
    (0..2).for_each(|_| editor.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(editor.document().text(), ROW);
}

#[test]
fn dragging_rows_reparents_in_order_and_undo_restores_the_bytes() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.click(&["Cedar"]);
    editor.click_at(editor.place_of("Ash"), Modifiers::COMMAND);
    let pose = editor.document().world_pose(id("d"));
    let (from, to) = (editor.place_of("Ash"), editor.place_of("Beech"));
    editor.drag(from, to, 4);
    assert_eq!(editor.document().children(Some(id("b"))).collect::<Vec<_>>(), [id("a"), id("c")]);
    assert!(editor.document().world_pose(id("d")).abs_diff_eq(pose, 1e-5));
    editor.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(editor.document().text(), ROW);
}

#[test]
fn dragging_one_angle_through_a_right_angle_holds_the_others_still() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    ["x", "y", "z"]
        .iter()
        .for_each(|axis| editor.enter(&format!("Transform.rotation.{axis}"), "90"));
    let field = editor.place_of("Transform.rotation.x");
    editor.drag(field, field + vec2(40.0, 0.0), 8);
    let rotation = editor.transform(id("b")).rotation;
    assert!(rotation.x > 90.0 && (rotation.y, rotation.z) == (90.0, 90.0), "{rotation}");
}

#[test]
fn a_focused_field_does_not_write_back_what_undo_changed_and_typing_fires_no_shortcut() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    editor.enter("Transform.translation.x", "5");
    editor.click(&["Transform.translation.x"]);
    editor.command("edit.undo");
    editor.press(Modifiers::NONE, Key::H);
    editor.press(Modifiers::NONE, Key::Enter);
    assert_eq!(editor.document().text(), ROW);
}

#[test]
fn an_off_grid_wall_snaps_to_the_grid_and_escape_cancels_a_drag() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    let grip = editor.state().grip(0).unwrap();
    editor.hold_and_move(grip, grip + vec2(60.0, 0.0), 4);
    assert_ne!(editor.document().text(), ROW);
    editor.press(Modifiers::NONE, Key::Escape);
    editor.drop_at(grip);
    editor.run_steps(2);
    assert_eq!((editor.document().text().as_str(), editor.document().history().len()), (ROW, 0));

    editor.press(Modifiers::NONE, Key::Y);
    editor.drag_along_x(1.0);
    assert_eq!(editor.transform(id("b")).translation, Vec3::X);
}

#[test]
fn picking_and_dragging_agree_at_every_display_scale() {
    let home = Home::with(ROW);
    let [plain, fractional, double] = [1.0, 1.25, 2.0].map(|scale| {
        let mut editor = home.editor_at(vec2(900.0, 600.0), scale);
        editor.click_at(editor.state().point_of(Vec3::ZERO).unwrap(), Modifiers::NONE);
        assert_eq!(editor.state().selected(), [id("b")]);
        editor.drag_along_x(1.5);
        let distance = editor.transform(id("b")).translation.x;
        editor.command("edit.undo");
        distance
    });
    assert!(plain > 1.0 && (plain - fractional).abs() < 0.02 && (plain - double).abs() < 0.02);
}

#[test]
fn a_copy_is_text_that_another_window_pastes() {
    let homes = [ROW, "Scene(version: 1, entities: {})"].map(Home::with);
    let [mut first, mut second] = homes.each_ref().map(Home::editor);
    first.select(&["b", "c"]);
    first.event(Event::Copy);
    first.step();
    let copied = first.output().platform_output.commands.iter().find_map(|it| match it {
        OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    second.event(Event::Paste(copied.unwrap()));
    second.run_steps(2);
    assert_eq!(second.document().len(), 3);
    assert!(second.document().text().contains("Rare(3)"));
}

#[test]
fn a_prefab_made_in_the_editor_follows_its_file_and_keeps_overrides() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["c"]);
    editor.command("prefab.make");
    editor.type_and_enter("tree");
    let member = |editor: &Editor| {
        let mut ids = editor.document().ids().into_iter();
        ids.find(|it| editor.document().label(*it) == "Cone").unwrap()
    };
    let cone = member(&editor);
    editor.state_mut().select(&[cone]);
    editor.run_steps(2);
    editor.enter("Transform.scale.x", "3");
    let source = home.read("tree.ron").replace("(0, 1, 0)", "(0, 2, 0)");
    std::fs::write(home.path("tree.ron"), source).unwrap();
    editor.until(|editor| editor.transform(cone).translation.y == 2.0);
    assert_eq!(editor.transform(cone).scale.x, 3.0);
}

#[test]
fn with_live_off_a_still_editor_runs_no_frames_and_plays_leave_nothing_behind() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.click(&["Live"]);
    editor.remove_cursor();
    let rest = |editor: &mut Editor| {
        editor.until(|editor| {
            let frame = editor.state_mut().engine().time().frame;
            editor.run_steps(3);
            editor.state_mut().engine().time().frame == frame && !editor.ctx.has_requested_repaint()
        });
        let engine = editor.state_mut().engine();
        (engine.gpu().unwrap().vram_bytes(), engine.world().len())
    };
    let before = rest(&mut editor);
    for state in [PlayState::Playing, PlayState::Stopped].repeat(10) {
        editor.press(Modifiers::NONE, Key::F5);
        assert_eq!(editor.state_mut().engine().play_state(), state);
    }
    assert_eq!(rest(&mut editor), before);
}

#[test]
fn each_sample_opens_clean_and_plays() {
    let home = Home::with(ROW);
    let mut editor = home.editor_at(vec2(800.0, 500.0), 1.0);
    for sample in ["Village Fair", "Courtyard", "Physics Playground", "Stress Test"] {
        editor.click(&["File", "Samples", sample]);
        assert_eq!(editor.state().title(), format!("{sample} - Khora"));
        assert_eq!(editor.document().warnings(), []);
        assert_eq!(editor.state_mut().engine().wait_for_assets(), []);
        editor.click(&["Play"]);
        editor.run_steps(20);
        let engine = editor.state_mut().engine();
        assert_eq!(
            (engine.play_state(), engine.gpu().unwrap().error_count()),
            (PlayState::Playing, 0)
        );
        assert!(engine.governor().statuses().all(|it| !it.is_stalled));
        editor.click(&["Stop"]);
        assert!(!editor.document().is_dirty());
    }
}

#[test]
fn a_drag_ends_typing_so_that_shortcuts_work_again() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    editor.click(&["Search the scene"]);
    editor.drag_along_x(1.0);
    editor.press(Modifiers::COMMAND, Key::S);
    assert_ne!(home.read("scene.ron"), ROW);
}

#[test]
fn a_groups_origin_is_the_grids_point_nearest_its_middle() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["a", "c", "s"]);
    editor.command("edit.group");
    let origin = editor.transform(editor.state().selected()[0]).translation;
    assert_eq!(origin, Vec3::new(0.0, 2.0, -0.5));
}

#[test]
fn an_asset_is_selected_once_dropped_and_not_while_it_is_dragged() {
    let home = Home::with(ROW).and("grove.ron", ROW);
    let mut editor = home.editor();
    editor.select(&["c", "a"]);
    editor.click(&["Assets"]);
    editor.until(|editor| editor.shows("Asset grove"));
    let [tile, panel] = ["Asset grove", "2 entities"].map(|it| editor.place_of(it));
    let view = editor.ground();
    for is_cancelled in [false, true] {
        editor.hold_and_move(tile, view, 4);
        assert!(editor.document().len() > 5);
        assert_eq!(editor.state().selected(), [id("c"), id("a")]);
        if is_cancelled {
            editor.press(Modifiers::NONE, Key::Escape);
        }
        let end = if is_cancelled { view } else { panel };
        editor.hover_at(end);
        editor.drop_at(end);
        editor.run_steps(2);
        assert_eq!(editor.state().selected(), [id("c"), id("a")]);
        assert_eq!(editor.document().text(), ROW);
    }
    editor.drag(tile, view, 4);
    let &[dropped] = editor.state().selected() else { panic!("one entity is selected") };
    assert_eq!((editor.document().label(dropped), editor.document().history().len()), ("grove", 1));
}

#[test]
fn the_assets_panel_says_when_it_has_not_listed_all() {
    let home = Home::with(ROW).and("1/2/3/4/5/6/7/deep.ron", ROW);
    let mut editor = home.editor();
    editor.click(&["Assets"]);
    editor.until(|editor| editor.shows("Listing stops at"));
}
