//! glTF in and out, and following files on disk.

pub mod draco;
mod export;
mod meshes;
pub mod shapes;
pub mod warnings;

use std::fs;
use std::path::{Path, PathBuf};

use khora_engine::assets::{Assets, Bounds, LoadState, ModelData, load_now};
use khora_engine::sdk::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// One triangle, from a sparse accessor with no view: (0, 0, 0), (1, 0, 0) and (0, 2, 0).
fn triangle(folder: &Path, change: impl FnOnce(&mut Value)) -> PathBuf {
    let floats = [1.0_f32, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0]
        .map(f32::to_le_bytes)
        .concat();
    fs::write(folder.join("the data.bin"), [&[1, 2, 0, 9][..], &floats].concat()).unwrap();
    image::RgbImage::from_pixel(2, 2, [128, 128, 255].into())
        .save(folder.join("a map.png"))
        .unwrap();
    let view = |offset, length| json!({"buffer": 0, "byteOffset": offset, "byteLength": length});
    let sparse = json!({"count": 2, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 1}});
    let mut file = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "a%20map.png"}],
        "accessors": [
            {"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse},
            {"componentType": 5126, "count": 3, "type": "VEC2", "bufferView": 2},
            {"componentType": 5121, "count": 3, "type": "SCALAR", "bufferView": 0, "byteOffset": 1},
        ],
        "bufferViews": [view(0, 4), view(4, 24), view(28, 24)],
        "buffers": [{"uri": "the%20data.bin", "byteLength": 52}],
    });
    change(&mut file);
    fs::write(folder.join("model.gltf"), file.to_string()).unwrap();
    folder.join("model.gltf")
}

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn each_public_model_has_its_triangles_and_bounds() {
    let models = corpus().join("models");
    for line in fs::read_to_string(models.join("expected.tsv")).unwrap().lines().skip(1) {
        let (file, figures) = line.split_once('\t').unwrap();
        let figures: Vec<f32> = figures.split('\t').map(|figure| figure.parse().unwrap()).collect();
        let model = load_now::<ModelData>(models.join(file)).unwrap().data;
        let Bounds { min, max } = model.bounds;
        assert_eq!(model.triangle_count(), figures[0] as u64, "{file}");
        assert!(
            min.abs_diff_eq(Vec3::from_slice(&figures[1..]), 1e-3)
                && max.abs_diff_eq(Vec3::from_slice(&figures[4..]), 1e-3),
            "{file}"
        );
    }
}

#[test]
fn sparse_data_escaped_uris_and_missing_normals_and_tangents_all_load() {
    let folder = tempfile::tempdir().unwrap();
    let loaded = load_now::<ModelData>(triangle(folder.path(), |_| ())).unwrap();
    let part = &loaded.data.parts[0];
    assert_eq!(
        (loaded.warnings.len(), loaded.data.bounds.max, part.mesh.normals[0]),
        (0, Vec3::new(1.0, 2.0, 0.0), Vec3::Z)
    );
    assert_eq!(
        (part.mesh.tangents.len(), part.material.normal_texture.as_ref().unwrap().transform.scale),
        (3, Vec2::new(2.0, 3.0))
    );
    assert!(load_now::<ModelData>(folder.path().join("MODEL.glTF")).is_ok());
}

#[test]
fn bad_models_are_refused_with_their_cause() {
    type Damage = fn(&mut Value);
    let cases: [(&str, Damage); 9] = [
        ("it requires the extension ACME_mesh_packing", |file| {
            file["extensionsRequired"] = json!(["ACME_mesh_packing"])
        }),
        ("primitives[0]: index 9 is out of range for 3 vertices", |file| {
            file["meshes"][0]["primitives"][0]["indices"] = 2.into()
        }),
        ("nodes[0] lies in or under a cycle", |file| {
            file["nodes"] = json!([{"children": [1]}, {"children": [0]}])
        }),
        ("accessors[0]: its count of 4000000000 is past the limit of 100000000", |file| {
            file["accessors"][0]["count"] = 4_000_000_000_u32.into()
        }),
        (
            "buffers[0]: \"https://example.invalid/a.bin\" is not a path, and nothing is fetched from a network",
            |file| file["buffers"][0]["uri"] = "https://example.invalid/a.bin".into(),
        ),
        ("the limit of 4 GiB once decoded", |file| {
            let packed = json!({"buffer": 0, "byteLength": 4, "byteStride": 64, "count": 99_000_000, "mode": "ATTRIBUTES"});
            file["bufferViews"][2]["extensions"] = json!({"EXT_meshopt_compression": packed})
        }),
        ("its 4 compressed bytes cannot hold 99000000 elements", |file| {
            let packed = json!({"buffer": 0, "byteLength": 4, "byteStride": 8, "count": 99_000_000, "mode": "ATTRIBUTES"});
            file["bufferViews"][2]["extensions"] = json!({"EXT_meshopt_compression": packed})
        }),
        ("it has no view, and its count of 99000000 is past the limit", |file| {
            file["accessors"][0]["count"] = 99_000_000.into()
        }),
        ("the limit of 1000000 primitives", |file| {
            let primitive = json!({"attributes": {"POSITION": 0}});
            file["meshes"][0]["primitives"] = vec![primitive; 1001].into();
            file["nodes"] = vec![json!({"mesh": 0}); 1000].into()
        }),
    ];
    for (cause, damage) in cases {
        let folder = tempfile::tempdir().unwrap();
        let problem = load_now::<ModelData>(triangle(folder.path(), damage)).err().unwrap();
        assert!(problem.message.contains(cause) && problem.file.is_some(), "{problem}");
    }
}

#[test]
fn a_missing_texture_is_a_warning_and_a_missing_model_a_placeholder() {
    let folder = tempfile::tempdir().unwrap();
    let file = triangle(folder.path(), |file| file["images"][0]["uri"] = "gone.png".into());
    assert!(load_now::<ModelData>(&file).unwrap().warnings[0].message.contains("gone.png"));
    let mut engine = builder().build();
    engine.load_text(&scene_of(&[("a", r#""Model": (path: "gone.glb")"#)])).unwrap();
    engine.wait_for_assets();
    assert!(engine.world().query::<&Geometry>().next().unwrap().is_placeholder());
}

#[test]
fn the_last_good_model_stays_while_its_file_is_half_written() {
    let (folder, mut assets) = (tempfile::tempdir().unwrap(), Assets::new());
    let file = triangle(folder.path(), |_| ());
    let handle = assets.load::<ModelData>(&file);
    assets.wait();
    fs::write(&file, "{\"asset\":").unwrap();
    eventually(|| {
        assets.poll();
        assert_eq!(handle.state(), LoadState::Ready);
        !handle.diagnostics().is_empty()
    });
    fs::create_dir(folder.path().join("new")).unwrap();
    fs::rename(
        triangle(&folder.path().join("new"), |file| file["nodes"][0]["scale"] = json!([5, 5, 5])),
        &file,
    )
    .unwrap();
    eventually(|| {
        assets.poll();
        handle.get().unwrap().bounds.max.y == 10.0
    });
    drop(handle);
    assets.set_memory_limit(0);
    assets.poll();
    assert_eq!(assets.memory_used(), 0);
}

#[test]
fn an_export_reads_back_alike_and_says_what_it_left_out() {
    let (folder, mut engine) = (tempfile::tempdir().unwrap(), builder().build());
    engine.load_text(YARD).unwrap();
    let model = triangle(folder.path(), |_| ());
    engine.document_mut().edit("", |edit| edit.spawn_file(&model, Some(id("top")))).unwrap();
    engine.wait_for_assets();
    let exported =
        khora_engine::export::glb(engine.document(), engine.world(), engine.projection()).unwrap();
    assert!(exported.notes[0].message.contains("Loot"));
    fs::write(folder.path().join("out.glb"), exported.bytes).unwrap();
    let read = load_now::<ModelData>(folder.path().join("out.glb")).unwrap().data;
    let triangles: u64 =
        engine.world().query::<&Geometry>().map(|it| it.model().unwrap().triangle_count()).sum();
    assert_eq!(
        (
            read.triangle_count(),
            read.lights.len(),
            read.textures().count(),
            read.meshes().count() <= 4
        ),
        (triangles, 1, 1, true)
    );
    assert!(
        read.bounds.max.abs_diff_eq(Vec3::new(10.0, 5.55, 10.0), 1e-3)
            && read.nodes.iter().any(|node| node.name == "Boîte")
    );
}
