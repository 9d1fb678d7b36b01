//! The example that extends the editor, used as a person would, and the built-in tools beside it.

#[path = "../../docs/example/main.rs"]
#[expect(dead_code, reason = "its `main` would open a window")]
mod example;

use egui::{Key, Modifiers, vec2};
use khora_engine::core::StrategyId;
use khora_engine::sdk::prelude::*;

use crate::driver::*;

const MEADOW: &str = include_str!("../../docs/example/meadow.ron");
const PYRAMID: &str = include_str!("../../docs/example/pyramid.stl");

fn meadow() -> Home {
    Home::with(MEADOW).and("pyramid.stl", PYRAMID)
}

fn extended(home: &Home) -> Editor {
    let mut editor = home.start(example::editor(), vec2(1280.0, 720.0), 1.0);
    editor.until(|editor| editor.state_mut().engine().assets().progress().is_none());
    editor
}

fn row(editor: &Editor) -> [egui::Pos2; 2] {
    [-3.0, 3.0].map(|x| editor.state().point_of(Vec3::new(x, 0.0, 2.0)).unwrap())
}

#[test]
fn its_tool_panel_command_and_agent_work_together() {
    let home = meadow();
    let mut editor = extended(&home);
    editor.press(Modifiers::NONE, Key::P);
    let [from, to] = row(&editor);
    editor.hold_and_move(from, to, 4);
    assert_eq!(editor.document().len(), 7);
    editor.press(Modifiers::NONE, Key::Escape);
    editor.drop_at(to);
    editor.run_steps(2);
    assert!(!editor.document().is_dirty() && editor.state().selected().is_empty());

    editor.drag(from, to, 4);
    editor.command("window.wind");
    assert!(editor.shows("Swaying: 5"));
    editor.click(&["Storm"]);
    assert_eq!(Vec::from_iter(editor.document().history()), ["Plant trees", "Storm"]);
    editor.press(Modifiers::COMMAND, Key::K);
    assert_eq!(editor.state().selected().len(), 5);
    editor.command("edit.select_none");
    editor.click(&["Tools", "Select All That Sways"]);
    assert_eq!(editor.state().selected().len(), 5);

    for (strategy, sways) in [("nearby", false), ("everywhere", true)] {
        let governor = editor.state_mut().engine().governor_mut();
        governor.pin(AgentId::new("wind"), Some(StrategyId::new(strategy))).unwrap();
        editor.command("play.play");
        let world = editor.state_mut().engine().world();
        assert_eq!(world.query::<&Transform>().any(|it| it.rotation.z.abs() > 20.0), sways);
        editor.command("play.play");
    }
    assert!(editor.shows("wind"));

    editor.command("edit.undo");
    editor.command("edit.undo");
    editor.command("file.save");
    assert_eq!(home.read("scene.ron"), MEADOW);
}

#[test]
fn its_importer_reads_the_model_and_its_pass_darkens_the_corners() {
    let home = meadow();
    let mut editor = extended(&home);
    let engine = editor.state_mut().engine();
    let pyramid = engine.projection().entity(id("pyramid")).unwrap();
    let model = engine.world().get::<Geometry>(pyramid).unwrap().model().unwrap();
    assert_eq!((model.triangle_count(), model.bounds.max.y), (4, 1.5));
    assert!(engine.governor().passes(AgentId::RENDER).any(|pass| pass.name == "vignette"));

    let [darkened, usual] = [editor, home.editor()].map(|mut editor| {
        let engine = editor.state_mut().engine();
        engine.picture().read(engine.gpu().unwrap()).unwrap().get_pixel(0, 0)[2]
    });
    assert!(darkened < usual / 2, "{darkened} {usual}");

    let home = home.and("broken.stl", "solid\nvertex 1 2\n");
    let broken = home.path("broken.stl");
    let refusal = khora_engine::assets::check_file(&broken).unwrap_err().to_string();
    assert!(refusal.ends_with("broken.stl:2:1: error: a vertex must be three numbers"));
}

#[test]
fn its_panel_keeps_its_place_in_a_layout_that_the_plain_editor_also_reads() {
    let home = meadow();
    let mut editor = extended(&home);
    editor.command("window.wind");
    editor.command("window.build");
    drop(editor);
    assert!(home.read("config/layout.ron").contains(r#"[Inspector,Titled("Wind")]"#));
    assert!(home.editor().shows("another program's"));
    assert!(extended(&home).shows("Swaying: 0"));
}

#[test]
fn the_select_tool_has_no_gizmo_to_get_in_the_way() {
    let home = meadow();
    let mut editor = home.editor();
    editor.select(&["meadow"]);
    let grip = editor.state().grip(0).unwrap();
    editor.press(Modifiers::NONE, Key::Q);
    editor.drag(grip, grip + vec2(40.0, 20.0), 2);
    assert!(!editor.document().is_dirty() && editor.state().selected().is_empty());
}

/// Makes two edits of different labels, and may panic midway.
struct Clumsy {
    panics: bool,
}

impl khora::Tool for Clumsy {
    fn name(&self) -> &'static str {
        "Clumsy"
    }

    fn icon(&self) -> khora::Icon {
        khora::Icon::Puzzle
    }

    fn begin(&mut self, on: &khora::ToolContext<'_>) -> khora::Claim {
        on.editor.edit("First", |edit| edit.spawn("A", None).map(drop));
        khora::Claim::Taken
    }

    fn update(&mut self, on: &khora::ToolContext<'_>) {
        assert!(!self.panics, "on purpose");
        on.editor.edit("Second", |edit| edit.spawn("B", None).map(drop));
    }
}

impl khora::Panel for Clumsy {
    fn title(&self) -> &'static str {
        "Clumsy"
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &khora::EditorContext<'_>) {
        ui.horizontal(|_| assert!(!self.panics, "on purpose"));
    }
}

#[test]
fn a_gesture_is_one_step_whatever_its_labels_and_none_if_its_tool_panics() {
    for (panics, steps) in [(false, &["First"][..]), (true, &[])] {
        let home = Home::with(ROW);
        let program = khora::Editor::new().tool(Clumsy { panics });
        let mut editor = home.start(program, vec2(1280.0, 720.0), 1.0);
        editor.command("tool.clumsy");
        let [from, to] = row(&editor);
        editor.drag(from, to, 2);
        assert_eq!(editor.document().history().collect::<Vec<_>>(), steps);
        assert_eq!(editor.shows("Clumsy has failed"), panics);
    }
}

#[test]
fn a_panic_in_a_panel_a_command_or_an_edit_is_told_and_changes_nothing() {
    let half_done = |editor: &khora::EditorContext<'_>| {
        editor.edit("Half", |edit| {
            edit.spawn("A", None)?;
            panic!("midway")
        });
    };
    let program = khora::Editor::new()
        .panel(Clumsy { panics: true })
        .command(khora::Command::new("my.fall", "Fall", |_| panic!("at once")))
        .command(khora::Command::new("my.half", "Half", half_done));
    let home = Home::with(ROW);
    let mut editor = home.start(program, vec2(1280.0, 720.0), 1.0);
    assert!(editor.shows("Clumsy"), "an added panel has a tab from the start");
    for (command, told) in [
        ("my.fall", "Fall has failed: it panicked: at once"),
        ("my.half", "Half has failed: it panicked: midway"),
        ("window.clumsy", "This panel has failed"),
    ] {
        editor.command(command);
        assert!(editor.shows(told), "{told}");
    }
    assert!(!editor.document().is_dirty());
}
