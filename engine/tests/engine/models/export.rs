//! What an export keeps of skins, clips, parts and materials.

use std::fs;

use khora_engine::sdk::prelude::*;
use serde_json::{Value, json};

use super::puppet::Puppet;
use super::{assert_near, bounds, showing};
use crate::support::*;

/// Returns the `Model` that names the export, and its JSON.
fn export(puppet: &Puppet, engine: &Engine) -> (String, Value) {
    let exported =
        khora_engine::export::glb(engine.document(), engine.world(), engine.projection());
    let (bytes, path) = (exported.unwrap().bytes, puppet.folder.path().join("export.glb"));
    fs::write(&path, &bytes).unwrap();
    let json = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
    (format!(r#""Model": (path: {path:?}),"#), json)
}

#[test]
fn every_clip_of_an_export_poses_as_its_source_does() {
    let puppet = Puppet::new();
    let placed =
        r#""Transform": (translation: (3, 0, 1), rotation: (0, 40, 0), scale: (2, 2, 2)),"#;
    let entries = r#"
        "p/flag": (components: {"Transform": (translation: (5, 0, 0))}),
        "torch": (parent: "p/tip", components: {"Transform": (translation: (-4, 0, 0)), "Mesh": ()}),"#;
    for entries in ["", entries] {
        let (model, _) = export(&puppet, &showing(&puppet.scene(placed, entries)));
        for clip in ["Slide", "Step", "Ease", "Reach", "March", "Grow"] {
            let animator = format!(r#""Animator": (clip: "{clip}", time: 0.3),"#);
            let source = bounds(&showing(&puppet.scene(&[placed, &animator].concat(), entries)));
            let copy = bounds(&showing(&scene_of(&[("copy", &format!("{model}{animator}"))])));
            assert_near(copy.min, source.min.into());
            assert_near(copy.max, source.max.into());
        }
    }
}

#[test]
fn the_clip_that_plays_comes_first_and_a_hidden_part_is_left_out() {
    let puppet = Puppet::new();
    let hidden = r#""p/flag": (components: {"Visibility": (hidden: true)}),"#;
    let (_, file) =
        export(&puppet, &showing(&puppet.scene(r#""Animator": (clip: "Grow")"#, hidden)));
    assert_eq!(file["animations"][0]["name"], "Grow");
    assert_eq!(file["meshes"].as_array().unwrap().len(), 1);
}

#[test]
fn layers_come_back_as_they_went() {
    let layers = json!({
        "KHR_materials_transmission": {"transmissionFactor": 0.75},
        "KHR_materials_volume": {"thicknessFactor": 0.5, "attenuationDistance": 2.0, "attenuationColor": [1.0, 0.5, 0.25]},
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [1.0, 0.5, 0.5]},
        "KHR_materials_clearcoat": {"clearcoatFactor": 1.0, "clearcoatRoughnessFactor": 0.25},
        "KHR_materials_sheen": {"sheenColorFactor": [0.5, 0.25, 0.0], "sheenRoughnessFactor": 0.5},
    });
    let puppet = Puppet::changed(|file| file["materials"][0]["extensions"] = layers.clone());
    let (_, file) = export(&puppet, &showing(&puppet.scene("", "")));
    assert_eq!(file["materials"][0]["extensions"], layers);
    assert_eq!(file["extensionsUsed"].as_array().unwrap().len(), 6);
}
