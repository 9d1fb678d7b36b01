//! `khora check` as a gate.

use serde_json::json;

use crate::command_line::{khora, results};
use crate::driver::*;

const BUDGET: &str = r#"Scene(entities: {"rules": (components: {"Budget": (rules: [
    (agent: " Shadow", floor: "MEDIUM"),
    (agent: "render", floor: "meduim"),
    (agent: "phisics", pin: "coarse"),
    (agent: "audio", pin: "loud"),
])})})"#;

#[test]
fn a_misspelt_name_in_a_budget_is_a_warning_at_its_place_that_can_fail_the_gate() {
    let home = Home::with(BUDGET);
    let report = results(&home, "check scene.ron --json");
    let expected =
        [(3, 30, "did you mean `medium`?"), (4, 13, "did you mean `physics`?"), (5, 27, "full")];
    let found = report["diagnostics"].as_array().unwrap();
    assert_eq!(found.len(), expected.len(), "{report}");
    for (found, (line, column, ending)) in found.iter().zip(expected) {
        assert_eq!([&found["line"], &found["column"]], [&json!(line), &json!(column)]);
        assert!(found["message"].as_str().unwrap().ends_with(ending), "{found}");
    }
    let (status, _, err) = khora(&home, "check scene.ron --deny-warnings");
    assert!(status == 1 && err.starts_with("scene.ron:3:30: warning:"), "{err}");

    let mended = BUDGET.replace("meduim", "medium").replace("phi", "phy").replace("loud", "full");
    assert_eq!(khora(&home.and("scene.ron", &mended), "check scene.ron --deny-warnings").0, 0);
}

#[test]
fn what_the_engine_will_leave_out_is_a_warning() {
    let kinds = [
        ("Light", "kind: Directional", 5),
        ("Light", "", 4097),
        ("Budget", "", 2),
        ("Environment", "", 2),
    ];
    for (component, fields, count) in kinds {
        let scene = |count| {
            let entry = |at| format!("\"{at}\": (components: {{\"{component}\": ({fields})}}),\n");
            Home::with(&format!(
                "Scene(entities: {{\n{}}})",
                String::from_iter((0..count).map(entry))
            ))
        };
        let (status, _, err) = khora(&scene(count), "check scene.ron --deny-warnings");
        assert!(status == 1 && err.contains(&format!(" {count} ")), "{err}");
        assert_eq!(khora(&scene(count - 1), "check scene.ron --deny-warnings").0, 0);
    }
}

#[test]
fn every_kind_of_file_is_checked_as_what_it_is_whatever_its_name() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let kinds = [
        ("tests/frozen/theme.ron", "1.RON", "a theme"),
        ("tests/frozen/settings.ron", "2.ron", "settings"),
        ("tests/frozen/profile.ron", "3.ron", "a device profile"),
        ("tests/frozen/state.ron", "4.ron", "the editor's state"),
        ("tests/frozen/layout.ron", "5.ron", "a layout"),
        ("tests/frozen/views.ron", "7.ron", "the editor's views"),
        ("engine/tests/frozen/hill.terrain", "9.terrain", "a terrain"),
        ("tests/frozen/trace.jsonl", "6.JSONL", "a trace"),
        ("engine/tests/frozen/recovery/editor-1/edits", "edits", "a journal"),
        ("assets/sounds/knock.wav", "8.wav", "a sound"),
    ];
    let home = Home::with("(theme: 1, entities: {})").and("lock", "");
    for (sample, name, kind) in kinds {
        let bytes = std::fs::read(root.join(sample)).unwrap();
        std::fs::write(home.path(name), &bytes).unwrap();
        let (status, out, err) = khora(&home, &format!("check {name}"));
        assert!(status == 0 && out.starts_with(&format!("{name}: ok, {kind}, ")), "{out}{err}");
        std::fs::write(home.path(name), &bytes[..20]).unwrap();
        let (status, _, err) = khora(&home, &format!("check {name}"));
        assert!(status == 1 && err.starts_with(name) && err.contains("error"), "{name}: {err}");
    }
    assert!(khora(&home, "check scene.ron").1.contains("ok, 0 entities"));
    let home = home.and("keys.ron", r#"(shortcuts: {"edit.udno": []})"#);
    let (status, _, err) = khora(&home, "check keys.ron --deny-warnings");
    assert!(status == 1 && err.contains("edit.undo"), "{err}");
}
