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

/// Each sample, a name for it, and what `check` calls it.
const TEXTS: [(&str, &str, &str); 15] = [
    ("tests/frozen/theme.ron", "1.RON", "a theme"),
    ("tests/frozen/settings.ron", "2.ron", "settings"),
    ("tests/frozen/profile.ron", "3.ron", "a device profile"),
    ("tests/frozen/measured-profile.ron", "10.ron", "a device profile"),
    ("tests/frozen/state.ron", "4.ron", "the editor's state"),
    ("tests/frozen/state-with-tabs.ron", "11.ron", "the editor's state"),
    ("tests/frozen/layout.ron", "5.ron", "a layout"),
    ("tests/frozen/layout-with-titles.ron", "12.ron", "a layout"),
    ("tests/frozen/views.ron", "7.ron", "the editor's views"),
    ("tests/frozen/trace.jsonl", "6.JSONL", "a trace"),
    ("tests/frozen/walk.input", "13.input", "recorded input"),
    ("engine/tests/frozen/bricks.material.ron", "14.material.ron", "a material"),
    ("engine/tests/frozen/game/game.ron", "game.ron", "a game's file"),
    ("engine/tests/frozen/game/saved.json", "saved.unread-1.json", "saved games"),
    ("engine/tests/frozen/game/settings.json", "settings.json", "a player's settings"),
];
const JOURNAL: (&str, &str, &str) =
    ("engine/tests/frozen/recovery/editor-1/edits", "edits", "a journal");
const BINARIES: [(&str, &str, &str); 3] = [
    ("engine/tests/frozen/hill.terrain", "9.terrain", "a terrain"),
    ("assets/sounds/knock.wav", "8.wav", "a sound"),
    JOURNAL,
];

#[test]
fn every_kind_of_file_is_checked_as_what_it_is_whatever_its_name() {
    let home = Home::with("(theme: 1, entities: {})").and("lock", "");
    for (sample, name, kind) in TEXTS.into_iter().chain(BINARIES) {
        let bytes = std::fs::read(sample).unwrap();
        std::fs::write(home.path(name), &bytes).unwrap();
        let (status, out, err) = khora(&home, &format!("check {name}"));
        assert!(status == 0 && out.starts_with(&format!("{name}: ok, {kind}, ")), "{out}{err}");
        std::fs::write(home.path(name), &bytes[..if kind == "recorded input" { 7 } else { 20 }])
            .unwrap();
        let (status, _, err) = khora(&home, &format!("check {name}"));
        assert!(status == 1 && err.starts_with(name) && err.contains("error"), "{name}: {err}");
        std::fs::remove_file(home.path(name)).unwrap();
    }
    assert!(khora(&home, "check scene.ron").1.contains("ok, 0 entities"));
    let home = home.and("keys.ron", r#"(shortcuts: {"edit.udno": []})"#);
    let (status, _, err) = khora(&home, "check keys.ron --deny-warnings");
    assert!(status == 1 && err.contains("edit.undo"), "{err}");
}

/// What `check` prints of the samples, each after `change`.
fn check_changed(
    samples: &[(&str, &str, &str)],
    change: impl Fn(String) -> Vec<u8>,
) -> (String, String) {
    let (home, mut command) = (Home::with("").and("lock", ""), "check".to_owned());
    for (sample, name, _) in samples {
        std::fs::write(home.path(name), change(std::fs::read_to_string(sample).unwrap())).unwrap();
        command += &format!(" {name}");
    }
    let (_, out, err) = khora(&home, &command);
    (out, err)
}

#[test]
fn every_text_is_taken_however_it_was_saved() {
    fn utf16(text: String, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }
    let clean = check_changed(&TEXTS, String::into_bytes).0;
    assert_eq!(clean.matches(": ok").count(), TEXTS.len(), "{clean}");
    let savings: [fn(String) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\n{}\n\n", text.replace("    ", "\t").replace('\n', " \n")).into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for saving in savings {
        assert_eq!(check_changed(&TEXTS, saving).0, clean);
    }
    let typed: Vec<_> = TEXTS.into_iter().filter(|(.., kind)| *kind != "a trace").collect();
    let (out, err) = check_changed(&typed, |text| text.replace('\n', "\r").into());
    assert_eq!(out.matches(": ok").count(), typed.len(), "{err}");
}

#[test]
fn a_newer_version_is_refused_as_that_whatever_else_is_new_in_it() {
    let samples = [&TEXTS[..], &[JOURNAL]].concat();
    let (_, err) = check_changed(&samples, |text| {
        let changes = [
            ("version: 1,", "version: 77, hue: Teal,"),
            ("(version:1,", "(version:77,views:0,workspace:Teal,"),
            ("\"version\":1,", "\"version\":77,\"values\":0,\"path\":0,"),
            ("version 1\n", "version 77\n0 wave\n"),
        ];
        changes.iter().fold(text, |text, (old, new)| text.replacen(old, new, 1)).into()
    });
    assert_eq!(err.matches("version 77").count(), samples.len(), "{err}");
}

#[test]
fn a_file_past_its_limit_is_refused_by_that() {
    let home = Home::with("");
    let limits = [
        ("a.material.ron", 1),
        ("saved.json", 16),
        ("settings.json", 16),
        ("a.terrain", 64),
        ("a.input", 256),
    ];
    for (name, mebibytes) in limits {
        std::fs::File::create(home.path(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        let (status, _, err) = khora(&home, &format!("check {name}"));
        assert!(status == 1 && err.contains(&format!("limit of {mebibytes} MiB")), "{err}");
    }
    for (splits, status) in [(18, 0), (19, 1)] {
        let split = |rest, at| format!("Above(0.5, (Tabs([Titled(\"{at}\")], 0), {rest}))");
        let area = (0..splits).fold("Tabs([Viewport], 0)".to_owned(), split);
        let text = format!("(version: 1, workspace: Build, build: {area}, tune: {area})");
        std::fs::write(home.path("layout.ron"), text).unwrap();
        let (found, _, err) = khora(&home, "check layout.ron");
        assert_eq!((found, err.contains("limit")), (status, status == 1), "{splits}: {err}");
    }
}
