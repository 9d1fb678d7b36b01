//! The program's contract with scripts.

use std::process::Command;

use serde_json::{Value, json};

use crate::driver::*;

const DROP: &str = r#"Scene(version: 1, entities: {
    "box": (components: {"Transform": (translation: (0, 5, 0)), "Mesh": (), "RigidBody": ()}),
    "hum": (components: {"AudioSource": (path: "builtin:sounds/water.wav", looping: true, spatial: false)}),
})"#;

pub fn program(home: &Home, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_khora"));
    command
        .args(arguments.split(' '))
        .current_dir(home.path(""))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    command
}

/// The exit status, the results and the diagnostics.
pub fn khora(home: &Home, arguments: &str) -> (i32, String, String) {
    let output = program(home, arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

pub fn results(home: &Home, arguments: &str) -> Value {
    let (status, out, err) = khora(home, arguments);
    assert_eq!(status, 0, "{err}");
    serde_json::from_str(&out).unwrap()
}

#[test]
fn check_counts_warns_and_refuses() {
    let home =
        Home::with(ROW).and("bad.ron", &ROW.replace("0.13", "\"far\"")).and("drop.ron", DROP);
    let expected = json!({"file": "drop.ron", "ok": true, "entities": 2, "triangles": 12, "bounds": [[-0.5, 4.5, -0.5], [0.5, 5.5, 0.5]], "diagnostics": []});
    assert_eq!(results(&home, "check drop.ron --json"), expected);
    let warning = &results(&home, "check scene.ron --json")["diagnostics"][0];
    assert_eq!([&warning["severity"], &warning["line"]], [&json!("warning"), &json!(11)]);
    let (status, _, err) = khora(&home, "check bad.ron missing.ron");
    assert!(status == 1 && err.contains("bad.ron:9:") && err.contains("missing.ron"), "{err}");
    assert_eq!(khora(&home, "check").0, 2);
}

#[test]
fn set_changes_one_value_and_a_mistake_changes_nothing() {
    let home = Home::with(ROW);
    assert_eq!(khora(&home, "get scene.ron a Mesh.shape").1, "Cube\n");
    for (mistake, advice) in [
        ("Beech Mesh.shape Cone", "\"b\""),
        ("b Mesh.shap Cone", "shape"),
        ("b Mesh.shape Cune", "Cone"),
    ] {
        let (status, _, err) = khora(&home, &format!("set scene.ron {mistake}"));
        assert!(status == 1 && err.contains(advice) && home.read("scene.ron") == ROW, "{err}");
    }
    assert_eq!(khora(&home, "set scene.ron b Transform.translation.x -0.1").0, 0);
    assert_eq!(home.read("scene.ron"), ROW.replace("0.13", "-0.1"));
}

#[test]
fn render_and_export_write_their_files() {
    let home = Home::with(ROW);
    assert_eq!(khora(&home, "render scene.ron -o out.png --size 64x48 --pin shadow=low").0, 0);
    let picture = image::open(home.path("out.png")).unwrap().into_rgb8();
    assert!(picture.dimensions() == (64, 48) && picture.pixels().any(|it| *it != picture[(0, 0)]));
    assert_eq!(khora(&home, "render scene.ron -o out.png --pin shadow=best").0, 2);
    assert_eq!(khora(&home, "export scene.ron -o out.glb").0, 0);
    let [scene, model] =
        ["scene.ron", "out.glb"].map(|it| results(&home, &format!("check {it} --json")));
    assert_eq!(scene["triangles"], model["triangles"]);
}

#[test]
fn a_headless_run_reports_traces_saves_and_gates() {
    let home = Home::with(DROP);
    let run = "run scene.ron --headless --size 32x32 --frames 30";
    let report = results(
        &home,
        &format!("{run} --force 10:thermal=critical --trace t.jsonl --save-state end.ron --json"),
    );
    assert_eq!((&report["frames"], report["agents"].as_object().unwrap().len()), (&json!(30), 10));
    let height: f32 =
        khora(&home, "get end.ron box Transform.translation.y").1.trim().parse().unwrap();
    assert!((height - 3.77).abs() < 0.2, "{height}");

    let lines: Vec<Value> =
        home.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([&lines[0]["version"], &lines[1]["trigger"]], [&json!(1), &json!("boot")]);
    assert!(lines.iter().any(|line| line["trigger"] == "thermal" && line["frame"] == 10));
    assert_eq!(khora(&home, &format!("{run} --target-fps 100000 --max-missed 50")).0, 1);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_or_no_adapter_it_says_so() {
    let home = Home::with(DROP);
    let (status, _, err) = khora(&home, "scene.ron");
    assert!(status == 1 && err.contains("khora render"), "{err}");
    let blind = program(&home, "render scene.ron -o out.png")
        .env("WGPU_BACKEND", "metal")
        .output()
        .unwrap();
    assert!(
        blind.status.code() == Some(1)
            && String::from_utf8_lossy(&blind.stderr).contains("adapter")
    );
}

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn the_public_dungeon_gives_way_under_heat() {
    let corpus = std::env::var_os("KHORA_CORPUS").expect("KHORA_CORPUS names the corpus");
    let (home, dungeon) =
        (Home::with(DROP), std::path::Path::new(&corpus).join("scenes/dungeon.ron"));
    let run = "run --headless --size 64x36 --target-fps 0.1 --frames 30 --force 10:thermal=throttling --force 20:thermal=auto --trace t.jsonl";
    assert!(program(&home, run).arg(dungeon).output().unwrap().status.success());
    let lines = home.read("t.jsonl");
    let frames: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .filter(|it: &Value| it["type"] == "frame")
        .collect();
    let seen = [9, 19, 29]
        .map(|at| json!([frames[at]["multiplier"], frames[at]["agents"]["render"]["strategy"]]));
    assert_eq!(seen, [json!([1.0, "ultra"]), json!([0.6, "low"]), json!([1.0, "ultra"])]);
}

#[test]
fn a_trace_never_takes_the_place_of_a_scene() {
    let home = Home::with(ROW);
    let (status, _, err) =
        khora(&home, "run scene.ron --headless --frames 1 --size 8x8 --trace scene.ron");
    assert!(status == 1 && err.contains("not of a trace"), "{err}");
    assert_eq!(home.read("scene.ron"), ROW);
}

#[test]
fn sets_that_start_at_once_all_take_effect_beside_an_editor() {
    const SETS: usize = 50;
    let entries: String = (0..=SETS).map(|at| format!("\"e{at}\": (name: \"old\"),\n")).collect();
    let home = Home::with(&format!("Scene(entities: {{\n{entries}}})"));
    let mut editor = home.editor();
    editor.select(&[&format!("e{SETS}")]);
    editor.enter("Transform.translation.x", "5");

    let start = |at| program(&home, &format!("set scene.ron e{at} name new")).spawn().unwrap();
    let sets: Vec<_> = (0..SETS).map(start).collect();
    editor.command("file.save");
    assert!(sets.into_iter().all(|mut set| set.wait().unwrap().success()));
    let saved = home.read("scene.ron");
    assert!(saved.matches("\"new\"").count() == SETS && saved.contains("5.0"), "{saved}");
    editor.until(|editor| editor.document().text() == saved);
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_in_a_window_plays_traces_and_saves() {
    let home = Home::with(DROP);
    let output = Command::new("xvfb-run")
        .args(["--auto-servernum", env!("CARGO_BIN_EXE_khora")])
        .args(
            "run scene.ron --size 64x48 --frames 12 --trace t.jsonl --save-state end.ron --json"
                .split(' '),
        )
        .env("KHORA_AUDIO_DEVICE", "null")
        .env_remove("WAYLAND_DISPLAY")
        .current_dir(home.path(""))
        .output()
        .expect("xvfb-run is installed");
    assert!(output.status.success(), "{output:?}");
    assert_eq!(home.read("t.jsonl").matches(r#""type":"frame""#).count(), 12);
    let height = khora(&home, "get end.ron box Transform.translation.y").1;
    assert!(height.trim().parse::<f32>().unwrap() < 4.95, "{height}");
}

#[test]
fn a_spawner_that_piles_bodies_up_is_named_and_holds_back() {
    let home = Home::with(
        r#"Scene(entities: {
            "tap": (components: {"Spawner": (rate: 100000, limit: 5000)}),
            "drop": (parent: "tap", components: {"RigidBody": ()}),
        })"#,
    );
    let (status, _, err) = khora(&home, "run scene.ron --headless --frames 5 --size 64x48");
    assert_eq!((status, err.matches(r#""tap": its Spawner"#).count()), (0, 1), "{err}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_cold_a_warm_a_damaged_and_an_unwritable_cache_give_one_picture() {
    let home = Home::with(
        r#"Scene(entities: {"it": (components: {"Model": (path: "builtin:models/crate.glb")})})"#,
    );
    let draw = |cache: &str| {
        let mut command =
            program(&home, "render scene.ron -o out.png --size 96x64 --pin shadow=low");
        let output = command.env("XDG_CACHE_HOME", home.path(cache)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        std::fs::read(home.path("out.png")).unwrap()
    };
    let cached = || {
        let files =
            std::fs::read_dir(home.path("cache/khora")).unwrap().map(|it| it.unwrap().path());
        files
            .map(|path| (path.clone(), std::fs::read(path).unwrap()))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    let (cold, whole) = (draw("cache"), cached());
    assert!(draw("cache") == cold);
    let (texture, blocks) =
        whole.iter().max_by_key(|(path, _)| path.extension().is_some()).unwrap();
    assert!(texture.extension().is_some_and(|it| it == "bc3" || it == "bc7"));
    for (path, bytes) in &whole {
        std::fs::write(path, [&vec![7; bytes.len() / 2], &bytes[bytes.len() / 2..]].concat())
            .unwrap();
    }
    assert!(draw("cache") == cold && cached()[texture] == *blocks);
    assert!(draw("scene.ron") == cold);
}

fn traced_frames(home: &Home, flags: &str) -> Vec<Value> {
    results(home, &format!("run drop.ron --headless --size 16x16 --json --trace t.jsonl {flags}"));
    let text = std::fs::read_to_string(home.path("t.jsonl")).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["type"] == "frame").collect()
}

#[test]
fn loads_and_faults_are_forced_from_a_frame_and_lifted_by_auto() {
    let home = Home::with(ROW).and("drop.ron", DROP);
    let forces = "1:cpu_load=25 1:gpu_load=2 1:overrun=physics 1:stall=audio 2:cpu_load=auto \
                  2:overrun=auto 3:gpu_load=auto 3:stall=auto";
    let flags: String = forces.split(' ').map(|force| format!(" --force {force}")).collect();
    let frames = traced_frames(&home, &format!("--frames 4{flags}"));
    let state = |frame: &Value| {
        json!([
            frame["forced"],
            frame["agents"]["physics"]["fault"],
            frame["agents"]["audio"]["fault"]
        ])
    };
    let expected = json!([
        [null, null, null],
        [{"cpu_load_ms": 25.0, "gpu_load_ms": 2.0}, "overrun", "stall"],
        [{"gpu_load_ms": 2.0}, null, "stall"],
        [null, null, null],
    ]);
    assert_eq!(frames.iter().map(state).collect::<Value>(), expected);
    assert!(frames[1]["unowned_cpu_ms"].as_f64().unwrap() >= 25.0);
    for (wrong, told) in
        [("stall=phisics", "physics"), ("gpu_load=-1", "from 0 to 1000"), ("heat=1", "cpu_load")]
    {
        let (status, _, err) = khora(&home, &format!("run drop.ron --headless --force 1:{wrong}"));
        assert!(status == 2 && err.contains(told), "{err}");
    }
}

#[test]
fn a_profile_is_a_name_or_a_file_and_is_never_written_over() {
    let home = Home::with(ROW)
        .and("drop.ron", DROP)
        .and("slow.ron", "Profile(gpu_speed: 0.5, vram_mb: 64)");
    let seen = |flags: &str| {
        let frame = traced_frames(&home, &format!("--frames 2 --profile {flags}")).remove(1);
        json!([frame["forced"]["device"]["name"], frame["target_fps"], frame["vram_cap_bytes"]])
    };
    assert_eq!(seen("handheld"), json!(["Handheld", 30.0, 512 << 20]));
    assert_eq!(seen("handheld --target-fps 20")[1], 20.0);
    assert_eq!(seen("thin-laptop --real-time")[0], "Thin Laptop");
    assert_eq!(seen("slow.ron"), json!(["slow", 60.0, 64 << 20]));
    for (flags, told) in [
        ("toaster", "Old Desktop"),
        ("drop.ron", "drop.ron:1:"),
        ("slow.ron --save-state slow.ron", "not written over"),
    ] {
        let (status, _, err) = khora(&home, &format!("run drop.ron --headless --profile {flags}"));
        assert!(status == 1 && err.contains(told), "{err}");
    }
}
