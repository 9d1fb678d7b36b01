//! Draco, FBX, OBJ, KTX2 and glTF's extensions, whole and damaged.

use std::fs;
use std::path::{Path, PathBuf};

use khora_engine::assets::{HdrImage, ModelData, load_now};
use khora_engine::sdk::prelude::*;
use serde_json::json;

use super::puppet::{self, Puppet};
use super::{assert_near, bounds, showing};
use crate::assets::draco::twins;
use crate::support::*;

/// In centimetres with Z up: a triangle whose top corner follows a bone, which a clip lifts by 100.
const FBX: &str = include_str!("../../../../tests/fuzz/seeds/sail.fbx");

const OBJ: &str = "mtllib square.mtl\r\no lid\r\nv 0 0 0\r\nv 2 0 0\r\nv 2 3 0\r\nv 0 3 0\r\nvt 0 0\r\nusemtl paint\r\nf -4/1 -3/1 -2/1 -1/1\r\n";

fn written(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

/// Its left half is red, and its right half blue.
fn with_basis(folder: &Path, kind: &str) -> PathBuf {
    let image = format!("halves-{kind}.ktx2");
    fs::copy(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/images").join(&image),
        folder.join(&image),
    )
    .unwrap();
    puppet::write(&folder.join(format!("halves-{kind}.gltf")), |file| {
        file["extensionsRequired"] = json!(["KHR_texture_basisu"]);
        file["images"] = json!([{"uri": image}]);
        file["textures"] = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
        file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    })
}

#[test]
fn draco_gives_the_same_surface() {
    let folder = tempfile::tempdir().unwrap();
    let [plain, draco] =
        twins(folder.path(), 24).unwrap().map(|it| load_now::<ModelData>(it).unwrap().data);
    assert_eq!([plain.triangle_count(), draco.triangle_count()], [1152; 2]);
    let [plain, draco] = [&plain.parts[0].mesh, &draco.parts[0].mesh];
    for (at, position) in draco.positions.iter().enumerate() {
        let twin = plain.positions.iter().position(|it| it.abs_diff_eq(*position, 1e-3)).unwrap();
        assert!(draco.normals[at].abs_diff_eq(plain.normals[twin], 0.01));
        assert!(draco.uvs[0][at].abs_diff_eq(plain.uvs[0][twin], 1e-3));
    }
}

#[test]
fn an_fbx_stands_upright_in_metres_and_plays_its_take() {
    let folder = tempfile::tempdir().unwrap();
    let model = format!(r#""Model": (path: {:?}),"#, written(folder.path(), "sail.fbx", FBX));
    for (animator, height) in [("", 2.0), (r#""Animator": (clip: "Hoist", time: 0.5)"#, 2.5)] {
        let engine = showing(&scene_of(&[("it", &format!("{model}{animator}"))]));
        assert_near(bounds(&engine).max, [1.0, height, 0.5]);
    }
}

#[test]
fn an_obj_has_its_polygons_and_its_material_and_opens_without_that() {
    let folder = tempfile::tempdir().unwrap();
    let file = written(folder.path(), "square.obj", OBJ);
    assert!(load_now::<ModelData>(&file).unwrap().warnings[0].message.contains("square.mtl"));
    written(
        folder.path(),
        "square.mtl",
        "newmtl paint\rNs 250\r\nd 0.5\nmap_Kd C:\\art\\the paint.bmp\n",
    );
    image::RgbImage::new(2, 2).save(folder.path().join("the paint.bmp")).unwrap();
    let loaded = load_now::<ModelData>(&file).unwrap();
    assert_eq!((loaded.data.triangle_count(), &loaded.warnings[..]), (2, &[][..]));
    assert_near(loaded.data.bounds.max, [2.0, 3.0, 0.0]);
    let material = &loaded.data.parts[0].material;
    assert_eq!((material.roughness, material.base_color.w), (0.5, 0.5));
    assert!(material.base_color_texture.is_some());
}

#[test]
fn an_objs_faces_and_lines_may_lack_the_uvs_and_normals_that_others_have() {
    let folder = tempfile::tempdir().unwrap();
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 1 1\nvn 0 0 1\n\
                f 1/1/1 2/1/1 3/1/1\nf 1 3 4\nl 2 4\n";
    let model = load_now::<ModelData>(written(folder.path(), "a.obj", text)).unwrap().data;
    let mesh = &model.parts[0].mesh;
    let normal = |corner: usize| mesh.normals[mesh.indices[corner] as usize];
    assert_eq!((model.parts.len(), normal(0), normal(3)), (2, Vec3::Z, Vec3::X));
    let past = written(folder.path(), "b.obj", text.replace("f 1 3 4", "f 1 3 5"));
    assert!(load_now::<ModelData>(past).unwrap_err().message.contains("out of range"));
}

#[test]
fn an_obj_whose_materials_are_named_by_a_slash_alone_opens() {
    let folder = tempfile::tempdir().unwrap();
    let file = written(folder.path(), "a.obj", OBJ.replace("square.mtl", "/"));
    assert_eq!(load_now::<ModelData>(file).unwrap().data.triangle_count(), 2);
}

#[test]
fn both_kinds_of_basis_are_decoded() {
    let folder = tempfile::tempdir().unwrap();
    for kind in ["etc1s", "uastc"] {
        let model = load_now::<ModelData>(with_basis(folder.path(), kind)).unwrap().data;
        let pixels = &model.textures().next().unwrap().mips[0].rgba;
        let [left, right] = [0, 7].map(|x| &pixels[4 * x..][..4]);
        assert!(
            left[0] > 240 && left[2] < 15 && right[2] > 240 && right[0] < 15,
            "{left:?} {right:?}"
        );
    }
}

#[test]
fn a_small_basis_image_that_claims_a_huge_level_is_refused_without_taking_that_memory() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = fs::read("tests/images/halves-uastc.ktx2").unwrap();
    bytes[96..100].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    let refusal = load_now::<HdrImage>(written(folder.path(), "a.ktx2", bytes)).unwrap_err();
    assert!(refusal.message.contains("more data than its size"), "{refusal}");
}

#[test]
fn a_sky_can_be_exr_png_or_jpeg() {
    let folder = tempfile::tempdir().unwrap();
    let bright = image::Rgb32FImage::from_pixel(8, 4, [4.0; 3].into());
    let grey = image::RgbImage::from_pixel(8, 4, [188; 3].into());
    let files = ["a.exr", "a.png", "a.jpg"].map(|name| folder.path().join(name));
    bright.save(&files[0]).unwrap();
    files[1..].iter().for_each(|file| grey.save(file).unwrap());
    for (file, light) in files.iter().zip([4.0, 0.5, 0.5]) {
        let sky = load_now::<HdrImage>(file).unwrap().data;
        assert!((sky.pixels[0][0] - light).abs() < 0.02, "{file:?}");
    }
}

#[test]
fn a_required_extension_that_only_changes_the_look_is_a_warning() {
    let name = "KHR_materials_iridescence";
    let puppet = Puppet::changed(|file| {
        (file["extensionsRequired"], file["extensionsUsed"]) = (json!([name]), json!([name]));
    });
    assert!(load_now::<ModelData>(&puppet.file).unwrap().warnings[0].message.contains(name));
}

#[test]
fn instances_and_variants_are_read() {
    let puppet = Puppet::changed(|file| {
        file["nodes"] = json!([{"mesh": 1, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}]);
        (file["skins"], file["animations"]) = (json!([]), json!([]));
        file["materials"] = json!([{}, {"name": "rust"}]);
        file["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Old"}]}});
        file["meshes"][1]["primitives"][0]["extensions"] =
            json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    });
    let engine = showing(&puppet.scene(r#""ModelImport": (variant: "Old")"#, ""));
    assert_near(bounds(&engine).max, [2.0, 4.0, 0.0]);
    let model =
        engine.world().get::<Geometry>(super::entity(&engine, "p")).unwrap().model().unwrap();
    assert_eq!((model.triangle_count(), &*model.parts[2].material.name), (3, "rust"));
}

#[test]
fn damage_to_any_format_is_refused_by_name_or_leaves_a_finite_model() {
    let (puppet, mut random) = (Puppet::new(), fastrand::Rng::with_seed(11));
    let folder = puppet.folder.path();
    let [_, draco] = twins(folder, 4).unwrap();
    let (fbx, obj) = (written(folder, "sail.fbx", FBX), written(folder, "square.obj", OBJ));
    let mut cases =
        vec![(draco.with_extension("bin"), draco), (fbx.clone(), fbx), (obj.clone(), obj)];
    cases.extend(
        [puppet.file.clone(), puppet.file.with_extension("bin")]
            .map(|it| (it, puppet.file.clone())),
    );
    let images = ["etc1s", "uastc"].map(|kind| with_basis(folder, kind));
    cases.extend(images.map(|it| (it.with_extension("ktx2"), it)));
    let mut refusals = 0;
    for (damaged, opened) in cases {
        let whole = fs::read(&damaged).unwrap();
        for _ in 0..300 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                let byte = &mut bytes[random.usize(..whole.len())];
                *byte = if byte.is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
            }
            fs::write(&damaged, bytes).unwrap();
            match load_now::<ModelData>(&opened) {
                Ok(loaded) => {
                    assert!(
                        loaded.data.meshes().flat_map(|it| &it.positions).all(|at| at.is_finite())
                    );
                    assert!(loaded.warnings.iter().all(|it| !it.message.contains("panic")));
                }
                Err(refusal) => {
                    assert!(
                        refusal.file.is_some() && !refusal.message.contains("panic"),
                        "{refusal}"
                    );
                    refusals += 1;
                }
            }
        }
        fs::write(&damaged, whole).unwrap();
    }
    assert!(refusals > 300, "{refusals}");
}
