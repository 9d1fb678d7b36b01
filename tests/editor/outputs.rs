//! No command writes over a file that it reads.

use std::fs;

use serde_json::json;

use crate::command_line::khora;
use crate::driver::*;

const RUN: &str = "run --headless --frames 2 --size 8x8";
const YARD: &str = r#"Scene(entities: {
    "shed": (components: {"Prefab": (path: "shed.ron")}),
    "ball": (components: {"Mesh": (), "RigidBody": ()}),
})"#;
const SHED: &str = r#"Scene(entities: {"door": (components: {"Model": (path: "door.gltf")})})"#;
const INPUTS: [&str; 5] = ["shed.ron", "door.gltf", "door.bin", "wood.png", "unused.png"];

fn yard() -> Home {
    let door = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "wood.png"}, {"uri": "unused.png"}],
        "accessors": [{"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "door.bin", "byteLength": 36}],
    });
    let home = Home::with(YARD).and("shed.ron", SHED).and("door.gltf", &door.to_string());
    fs::write(home.path("door.bin"), bytemuck::cast_slice(&glam::Vec3::AXES)).unwrap();
    for name in ["wood.png", "unused.png"] {
        image::RgbImage::new(2, 2).save(home.path(name)).unwrap();
    }
    home
}

#[track_caller]
fn assert_refused(home: &Home, command: &str, file: &str) {
    let before = fs::read(home.path(file)).unwrap();
    let (status, _, err) = khora(home, &format!("{command} {file}"));
    assert!(status == 1 && err.contains(file), "{command} {file}: {err}");
    assert!(fs::read(home.path(file)).unwrap() == before, "{command} {file}");
}

#[test]
fn no_output_takes_the_place_of_a_prefab_a_model_or_its_parts() {
    let home = yard();
    let (state, trace) =
        (format!("{RUN} scene.ron --save-state"), format!("{RUN} scene.ron --trace"));
    for command in ["render scene.ron --size 8x8 -o", "export scene.ron -o", &state, &trace] {
        for input in INPUTS {
            assert_refused(&home, command, input);
        }
    }
    assert_refused(&home, "export door.gltf -o", "door.gltf");
    fs::hard_link(home.path("door.bin"), home.path("link.glb")).unwrap();
    assert_refused(&home, "export door.gltf -o", "link.glb");
    assert_eq!(khora(&home, &format!("{state} out --trace out")).0, 2);
}

#[test]
fn an_earlier_output_and_a_runs_own_scene_may_be_written_over() {
    let home = yard().and("out.glb", "old");
    assert_eq!(khora(&home, "export scene.ron -o out.glb").0, 0);
    assert!(fs::read(home.path("out.glb")).unwrap().starts_with(b"glTF"));
    assert_eq!(khora(&home, &format!("{RUN} scene.ron --save-state scene.ron")).0, 0);
    assert!(home.read("scene.ron").contains("velocity"));
}

#[test]
fn the_editor_does_not_record_over_the_trace_that_it_opens() {
    let home = yard();
    fs::copy(frozen("trace.jsonl"), home.path("OLD.JSONL")).unwrap();
    assert_refused(&home, "OLD.JSONL --trace", "OLD.JSONL");
    assert!(khora(&home, "OLD.JSONL --trace OLD.JSONL").2.contains("the open trace"));
}

/// A limit on the size of files fails writes as a full disk does, and needs no privilege.
#[test]
#[cfg(unix)]
fn a_trace_that_finds_no_room_leaves_the_earlier_one() {
    for (blocks, has_records) in [(0, false), (8, true)] {
        let home = Home::with(ROW).and("t.jsonl", "earlier");
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\"");
        let output = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_khora")])
            .args("run scene.ron --headless --frames 20 --size 8x8 --trace t.jsonl".split(' '))
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .current_dir(home.path(""))
            .output()
            .unwrap();
        let err = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && err.contains("earlier file is kept"), "{err}");
        assert_eq!(home.read("t.jsonl"), "earlier");
        assert_eq!(home.path("t.partial-1.jsonl").exists(), has_records);
    }
}
