//! The panels that explain the engine.

use egui::vec2;
use egui_kittest::kittest::Queryable;
use egui_kittest::{SnapshotOptions, SnapshotResults, try_image_snapshot_options};
use serde_json::Value;

use crate::command_line::khora;
use crate::driver::*;

const PANELS: [&str; 12] = [
    "Hierarchy",
    "Viewport",
    "Inspector",
    "History",
    "Assets",
    "World",
    "Console",
    "Timeline",
    "Negotiations",
    "Quality",
    "Agents",
    "Lanes",
];

/// An editor with all panels as tabs of one area.
fn with_tabs(theme: &str) -> (Home, Editor) {
    let tabs = format!("Tabs([{}], 0)", PANELS.join(","));
    let home = Home::with(&ROW.replace("\"Loot\": (table: Rare(3))", "\"Material\": ()"))
        .and(
            "config/layout.ron",
            &format!("(version: 1, workspace: Build, build: {tabs}, tune: {tabs})"),
        )
        .and("config/state.ron", &format!("(theme: {theme:?})"));
    let editor = home.editor_at(vec2(720.0, 500.0), 1.0);
    (home, editor)
}

fn reveal(editor: &mut Editor, panel: &str) {
    let id = editor
        .state()
        .commands()
        .into_iter()
        .find(|id| id.starts_with("window.") && id.contains(&panel.to_lowercase()));
    editor.command(&id.unwrap());
}

#[test]
fn a_state_forced_in_the_menu_is_named_as_the_cause() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.click(&["Tune"]);
    editor.pin([Some("minimal"), None]);
    editor.click(&["Debug", "Target Rate", "5 fps"]);
    editor.click(&["Debug", "Battery", "Low"]);
    assert!(editor.shows("Forced Battery: Low"));
    editor.click(&["Debug", "Thermal", "Critical"]);
    editor.click(&["Why is shadow at low?"]);
    assert!(
        editor
            .query_all_by_label_contains("shadow")
            .any(|it| it.value().is_some_and(|text| text.contains("too hot")))
    );
    editor.click(&["Back to live", "Debug", "Clear All"]);
    assert!(!editor.state_mut().engine().governor().controls().forces_anything());
}

#[test]
fn the_panels_show_the_traces_own_figures() {
    let (_home, mut editor) = with_tabs("Dark");
    editor.open_trace(&frozen("trace.jsonl"));
    let text = std::fs::read_to_string(frozen("trace.jsonl")).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of_type = |kind: &'static str| lines.iter().filter(move |line| line["type"] == kind);
    let render = &of_type("frame").next_back().unwrap()["agents"]["render"];
    let (strategy, digits) =
        (render["strategy"].as_str().unwrap(), |it: &Value| format!("{:.2}", it.as_f64().unwrap()));

    reveal(&mut editor, "Agents");
    assert!(editor.shows(&format!("render runs at {strategy}")));
    assert!(editor.shows(&format!(
        "GPU {} of {} ms",
        digits(&render["gpu_ms"]),
        digits(&render["contract"]["gpu_ms"])
    )));

    reveal(&mut editor, "Lanes");
    let own =
        of_type("frame").map(|it| &it["agents"]["render"]).filter(|it| it["strategy"] == strategy);
    let worst =
        own.map(|it| &it["gpu_ms"]).max_by(|a, b| a.as_f64().partial_cmp(&b.as_f64()).unwrap());
    assert!(editor.shows(&digits(worst.unwrap())));

    reveal(&mut editor, "Negotiations");
    let reason = of_type("round").next_back().unwrap()["reason"].as_str().unwrap();
    assert!(reason.split(". ").all(|sentence| editor.shows(sentence)));
}

#[test]
fn an_opened_trace_does_not_pass_for_the_open_scene() {
    let home = Home::with(ROW).and("other.ron", ROW);
    for name in ["scene", "other"] {
        let run = format!("run {name}.ron --headless --frames 2 --size 32x18 --trace {name}.jsonl");
        assert_eq!(khora(&home, &run).0, 0);
    }
    let header: Value =
        serde_json::from_str(home.read("other.jsonl").lines().next().unwrap()).unwrap();
    assert_eq!((&header["version"], &header["size"]), (&1.into(), &serde_json::json!([32, 18])));
    assert!(header["adapter"].is_string() && header["khora"].is_string());
    let mut editor = home.editor();
    for (trace, notice) in [
        (frozen("trace.jsonl"), "does not say which scene"),
        (home.path("scene.jsonl"), "The trace's scene, live"),
        (home.path("other.jsonl"), "began in other.ron"),
    ] {
        editor.open_trace(&trace);
        editor.run_steps(2);
        assert!(editor.shows(notice), "{notice}");
    }
    editor.click(&["Open its scene"]);
    assert!(editor.state().title().starts_with("other.ron"));
}

#[test]
fn a_budgets_agents_and_strategies_are_offered() {
    let home = Home::with(
        r#"Scene(entities: {"a": (components: {"Budget": (rules: [(agent: "render")])})})"#,
    );
    let mut editor = home.editor();
    editor.select(&["a"]);
    editor.click(&["Budget.rules[0].agent"]);
    // The Agents panel has a label of that name too.
    editor.get_by_role_and_label(egui::accesskit::Role::Button, "physics").click();
    editor.run_steps(3);
    editor.click(&["Budget.rules[0].floor", "standard"]);
    assert!(editor.document().text().contains(r#"agent: "physics", floor: "standard""#));
}

/// `UPDATE_SNAPSHOTS=1` accepts what has changed.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the pictures are those of Mesa's software adapter")]
fn each_panel_looks_as_it_did_in_both_themes() {
    let mut results = SnapshotResults::new();
    for theme in ["Dark", "Light"] {
        let (_home, mut editor) = with_tabs(theme);
        editor.select(&["b"]);
        editor.command("edit.lock");
        for panel in PANELS {
            if panel == "Timeline" {
                editor.open_trace(&frozen("trace.jsonl"));
            }
            reveal(&mut editor, panel);
            if panel == "Viewport" {
                // Meshes reach the GPU over several frames.
                editor.until(|editor| !editor.state_mut().engine().is_busy());
            }
            if panel == "Assets" {
                // Sounds have no thumbnail, which would arrive at no fixed time.
                editor.until(|editor| editor.shows("chime"));
                editor.enter("Search assets", "wav");
                editor.event(egui::Event::PointerGone);
                editor.run_steps(3);
            }
            // Without the bars, whose figures are live.
            let ground = editor.ctx.global_style().visuals.panel_fill.to_array();
            let mut picture = image::RgbaImage::from_pixel(720, 410, ground.into());
            image::imageops::overlay(&mut picture, &editor.render().unwrap(), 0, -62);
            if panel == "Assets" {
                // The folders' names are random.
                let cover = image::RgbaImage::from_pixel(146, 120, ground.into());
                image::imageops::overlay(&mut picture, &cover, 0, 100);
            }
            let options = SnapshotOptions::new()
                .threshold(3.0)
                .max_failed_pixels(if panel == "Viewport" { 3000 } else { 400 });
            results.add(try_image_snapshot_options(
                &picture,
                format!("{panel}-{theme}").to_lowercase(),
                &options,
            ));
        }
    }
    results.unwrap();
}
