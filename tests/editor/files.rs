//! What the editor asks and does when work could be lost.

use egui::{Key, Modifiers};
use khora_engine::control::Target;

use crate::driver::*;

fn edited(home: &Home) -> Editor {
    let mut editor = home.editor();
    editor.select(&["b"]);
    editor.enter("Transform.translation.x", "5");
    editor
}

#[test]
fn leaving_unsaved_work_asks_first() {
    let home = Home::with(ROW);
    let mut editor = edited(&home);
    editor.press(Modifiers::COMMAND, Key::Q);
    editor.click(&["Cancel"]);
    assert!(editor.document().is_dirty() && home.read("scene.ron") == ROW);
    editor.press(Modifiers::COMMAND, Key::W);
    editor.click(&["Save"]);
    assert_eq!(home.read("scene.ron"), ROW.replace("0.13", "5.0"));
    assert_eq!(editor.state().title(), "Untitled - Khora");
}

#[test]
fn a_failed_save_offers_save_as() {
    let home = Home::with(ROW);
    let mut editor = edited(&home);
    let mut permissions = home.path("scene.ron").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(home.path("scene.ron"), permissions).unwrap();
    editor.press(Modifiers::COMMAND, Key::S);
    assert!(editor.shows("read-only") && editor.document().is_dirty());
    editor.click(&["Save As…"]);
    editor.type_and_enter("other");
    assert_eq!(
        [home.read("scene.ron"), home.read("other.ron")],
        [ROW, &ROW.replace("0.13", "5.0")]
    );
}

#[test]
fn an_outside_change_reloads_merges_or_asks() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    let change = |old, new| {
        std::fs::write(home.path("scene.ron"), home.read("scene.ron").replace(old, new)).unwrap()
    };
    change("Ash", "Alder");
    editor.until(|editor| editor.document().label(id("a")) == "Alder");
    assert!(editor.state().selected() == [id("b")] && !editor.document().is_dirty());

    editor.enter("Transform.translation.x", "5");
    change("Alder", "Aspen");
    editor.until(|editor| editor.document().label(id("a")) == "Aspen");
    change("0.13", "9");
    editor.until(|editor| editor.shows("both of you changed"));
    editor.click(&["Decide Later"]);
    editor.press(Modifiers::COMMAND, Key::S);
    assert!(home.read("scene.ron").contains("(9, "));
    editor.click(&["Keep Mine"]);
    assert_eq!(home.read("scene.ron"), ROW.replace("Ash", "Aspen").replace("0.13", "5.0"));
}

#[test]
fn edits_are_offered_after_a_lost_device() {
    let home = Home::with(ROW);
    let mut editor = edited(&home);
    editor.state_mut().engine().gpu().unwrap().device().destroy();
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(move || editor.run_steps(5)))
            .is_err()
    );
    let mut next = home.editor();
    next.click(&["Recover"]);
    assert_eq!(
        (next.transform(id("b")).translation.x, home.read("scene.ron").as_str()),
        (5.0, ROW)
    );
}

#[test]
fn version_1_settings_state_layout_and_theme_open_whole() {
    let copy = |home: Home, (from, to): (&str, &str)| {
        home.and(&format!("config/{to}"), &std::fs::read_to_string(frozen(from)).unwrap())
    };
    let own = ["settings.ron", "state.ron", "layout.ron"].map(|name| (name, name));
    let others = [("theme.ron", "themes/Dusk.ron"), ("profile.ron", "profiles/mine.ron")];
    let home = own.into_iter().chain(others).fold(Home::with(ROW), copy);
    let mut editor = home.editor();
    assert!(!editor.shows("config") && editor.shows("Lanes not in use"));
    assert_eq!(editor.ctx.zoom_factor(), 1.1);
    assert_eq!(editor.ctx.global_style().visuals.extreme_bg_color.to_hex(), "#201828ff");
    editor.select(&["b"]);
    editor.press(Modifiers::SHIFT, Key::D);
    assert_eq!(editor.document().len(), 6);
    editor.click(&["Debug", "Preview a Device", "Kiosk"]);
    let controls = editor.state_mut().engine().governor().controls();
    assert_eq!(controls.forced.device.as_ref().unwrap().gpu_speed, 0.25);
    assert!(!controls.live && controls.target != Target::Auto);
}

#[test]
fn damaged_settings_give_a_warning_and_are_left_alone() {
    let names = ["config/settings.ron", "config/state.ron", "config/layout.ron"];
    let home = names.iter().fold(Home::with(ROW), |home, name| home.and(name, "(version: 1, ]"));
    let mut editor = home.editor();
    assert!(editor.shows("settings.ron:1:"));
    ["window.larger", "window.tune"].iter().for_each(|command| editor.command(command));
    assert!(names.iter().all(|name| home.read(name) == "(version: 1, ]"));
}

#[test]
fn a_model_that_is_refused_says_why() {
    let model = r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["ACME_magic"], "extensionsUsed": ["ACME_magic"]}"#;
    let scene = r#"Scene(entities: {"a": (components: {"Model": (path: "odd.gltf")})})"#;
    let home = Home::with(scene).and("odd.gltf", model);
    home.editor().until(|editor| editor.shows("ACME_magic"));
}

#[test]
fn changes_that_cannot_be_merged_leave_both_sides_whole() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["a"]);
    editor.state_mut().reparent_selection(Some(id("c")), None);
    editor.run_steps(2);
    let theirs = ROW.replace(r#"name: "Cedar","#, r#"name: "Cedar", parent: "a","#);
    std::fs::write(home.path("scene.ron"), &theirs).unwrap();
    editor.until(|editor| editor.shows("cannot be merged"));
    editor.click(&["Cancel"]);
    assert_eq!(
        (editor.document().parent(id("a")), home.read("scene.ron")),
        (Some(id("c")), theirs)
    );
}

#[test]
fn a_deleted_scene_is_noticed_and_leaving_asks_first() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.command("play.play");
    std::fs::remove_file(home.path("scene.ron")).unwrap();
    editor.until(|editor| editor.shows("File deleted"));
    assert_eq!(editor.state().title(), "scene.ron * - Khora");
    editor.press(Modifiers::COMMAND, Key::W);
    assert!(editor.shows("the only copy"));
    editor.click(&["Save"]);
    assert!(home.read("scene.ron") == ROW && !editor.shows("File deleted"));
}

#[test]
fn a_journal_that_cannot_write_is_shown_until_it_can() {
    let home = Home::with(ROW).and("recovery", "in the folder's way");
    let mut editor = edited(&home);
    editor.until(|editor| editor.shows("No crash recovery"));
    std::fs::remove_file(home.path("recovery")).unwrap();
    editor.until(|editor| !editor.shows("No crash recovery"));
}
