//! A model whose every pose can be worked out by hand.
//!
//! Its skin is one triangle in the plane z = 0. Two corners, (0, 0) and (1, 0), follow the bone
//! `base`. The third, (0, 2), follows `tip`, which stands at (0, 1), and its morph lifts it by 3.
//! `flag` is a rigid triangle under `tip`, which lies inside the other at rest.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Puppet {
    pub folder: TempDir,
    pub file: PathBuf,
}

impl Puppet {
    pub fn new() -> Self {
        Self::changed(|_| ())
    }

    pub fn changed(change: impl FnOnce(&mut Value)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { file: write(&folder.path().join("puppet.gltf"), change), folder }
    }

    /// Its `Model`, and more components, as text.
    pub fn with(&self, more: &str) -> String {
        format!(r#""Model": (path: {:?}), {more}"#, self.file)
    }

    pub fn playing(&self, fields: &str) -> String {
        self.with(&format!(r#""Animator": ({fields}),"#))
    }

    /// A scene of the entity `p`, and more entries.
    pub fn scene(&self, more: &str, entries: &str) -> String {
        format!(
            "Scene(version: 1, entities: {{\n\"p\": (components: {{{}}}),\n{entries}\n}})\n",
            self.with(more)
        )
    }
}

pub fn write(path: &Path, change: impl FnOnce(&mut Value)) -> PathBuf {
    let (mut data, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |kind: &str, numbers: &[i16]| {
        let width = ["SCALAR", "", "VEC3", "VEC4"]
            .iter()
            .position(|it| *it == kind)
            .map_or(16, |at| at + 1);
        let floats: Vec<_> = numbers.iter().flat_map(|it| f32::from(*it).to_le_bytes()).collect();
        accessors.push(json!({"bufferView": views.len(), "componentType": 5126, "count": numbers.len() / width, "type": kind}));
        views.push(json!({"buffer": 0, "byteOffset": data.len(), "byteLength": floats.len()}));
        data.extend(floats);
        views.len() - 1
    };
    let skin = json!({
        "attributes": {
            "POSITION": add("VEC3", &[0, 0, 0, 1, 0, 0, 0, 2, 0]),
            "WEIGHTS_0": add("VEC4", &[1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]),
        },
        "targets": [{"POSITION": add("VEC3", &[0, 0, 0, 0, 0, 0, 0, 3, 0])}],
        "material": 0,
    });
    let unbinding = [0, -1].map(|y| [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1]).concat();
    let unbinding = add("MAT4", &unbinding);
    let mut clip = |name, seconds, node, path, interpolation, values: &[i16]| {
        let output = add(if path == "weights" { "SCALAR" } else { "VEC3" }, values);
        json!({
            "name": name,
            "samplers": [{"input": add("SCALAR", &[0, seconds]), "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        })
    };
    let clips = [
        clip("Slide", 1, 1, "translation", "LINEAR", &[0, 1, 0, 0, 1, 4]),
        clip("Step", 1, 1, "translation", "STEP", &[0, 1, 0, 0, 1, 4]),
        clip(
            "Ease",
            1,
            1,
            "translation",
            "CUBICSPLINE",
            &[0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 4, 0, 0, 0],
        ),
        clip("Reach", 2, 1, "translation", "LINEAR", &[0, 3, 0, 0, 3, 0]),
        clip("March", 1, 0, "translation", "LINEAR", &[0, 0, 0, 0, 0, 2]),
        clip("Grow", 1, 3, "weights", "LINEAR", &[0, 1]),
    ];
    let joints = views.len();
    accessors
        .push(json!({"bufferView": joints, "componentType": 5121, "count": 3, "type": "VEC4"}));
    views.push(json!({"buffer": 0, "byteOffset": data.len(), "byteLength": 12}));
    data.extend([0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
    let bin = path.with_extension("bin");
    let mut file = json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "base", "children": [1]},
            {"name": "tip", "translation": [0, 1, 0], "children": [2]},
            {"name": "flag", "mesh": 1, "scale": [0.25, 0.25, 0.25]},
            {"name": "skin", "mesh": 0, "skin": 0},
        ],
        "meshes": [{"primitives": [skin]}, {"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "skins": [{"joints": [0, 1], "inverseBindMatrices": unbinding}],
        "animations": clips,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": bin.file_name().unwrap().to_str(), "byteLength": data.len()}],
    });
    file["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = joints.into();
    change(&mut file);
    std::fs::write(bin, data).unwrap();
    std::fs::write(path, file.to_string()).unwrap();
    path.to_owned()
}
