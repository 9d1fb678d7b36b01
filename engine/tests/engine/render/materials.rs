//! Material files, and glTF's layers.

use std::fs;

use serde_json::json;

use super::*;

/// Which of red, green and blue is strongest at a place on the floor.
fn hue_at(picture: &RgbaImage, x: f32, z: f32) -> usize {
    let [x, y] = [x, z].map(|metres| ((metres / 8.0 + 0.5) * SIDE as f32) as u32);
    (0..3).max_by_key(|at| picture[(x, y)][*at]).unwrap()
}

/// Its left half is red, and its right half blue.
fn halves(folder: &Path, fields: &str) -> String {
    let color = |x, _| Rgba(if x < 8 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    RgbaImage::from_fn(16, 16, color).save(folder.join("halves.png")).unwrap();
    let file = folder.join("a.material.ron");
    fs::write(
        &file,
        format!(r#"Material(version: 1, color_map: "halves.png", unlit: true, {fields})"#),
    )
    .unwrap();
    format!(r#""MaterialFile": (path: {file:?}), "Mesh": (),"#)
}

#[test]
fn a_map_is_tiled_over_the_mesh_or_laid_on_the_world() {
    for (fields, shift, hues) in [
        ("", 0.0, [0, 0, 2, 2]),
        ("tiling: (2, 1)", 0.0, [0, 2, 0, 2]),
        ("offset: (0.5, 0)", 0.0, [2, 2, 0, 0]),
        ("mapping: World, tiling: (0.5, 0.5)", 0.0, [0, 2, 0, 2]),
        ("mapping: World, tiling: (0.5, 0.5)", 0.4, [0, 2, 0, 2]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let cube = block(Vec3::X * shift, Vec3::splat(4.0), &halves(folder.path(), fields));
        let picture = loaded(&mut engine(), &[ABOVE.1.into(), cube]);
        assert_eq!([-1.3, -0.7, 0.7, 1.3].map(|x| hue_at(&picture, x, 0.0)), hues, "{fields}");
    }
}

#[test]
fn all_that_use_a_file_follow_it_and_a_material_tints_one() {
    let (folder, mut engine) = (tempfile::tempdir().unwrap(), engine());
    let painted = halves(folder.path(), "");
    let tinted = format!(r#"{painted} "Material": (color: (0, 1, 1))"#);
    let cubes =
        [(-2.0, &painted), (2.0, &tinted)].map(|(z, it)| block(Vec3::Z * z, Vec3::splat(3.0), it));
    let picture = loaded(&mut engine, &[ABOVE.1.into(), cubes[0].clone(), cubes[1].clone()]);
    assert_eq!([24, 72].map(|y| picture[(40, y)][0] > 128), [true, false]);
    fs::write(folder.path().join("a.material.ron"), "Material(color: (0, 1, 0), unlit: true)")
        .unwrap();
    engine.assets_mut().load_again::<khora_engine::assets::MaterialData>(
        &folder.path().join("a.material.ron"),
        None,
    );
    assert_eq!(engine.wait_for_assets(), []);
    let picture = shoot(&mut engine);
    assert_eq!([-2.0, 2.0].map(|z| hue_at(&picture, -1.0, z)), [1, 1]);
}

/// A square above a red floor, in sunlight.
fn pane(
    engine: &mut Engine,
    sun_pitch: f32,
    base: [f32; 4],
    layers: serde_json::Value,
) -> Rgba<u8> {
    let folder = tempfile::tempdir().unwrap();
    let model = Shape::terrain(1, |_, _| 0.0).write(folder.path(), |file| {
        let plain = json!({"baseColorFactor": base, "metallicFactor": 0, "roughnessFactor": 0.6});
        file["materials"][0] = json!({"pbrMetallicRoughness": plain, "extensions": layers});
    });
    let pane = block(
        Vec3::new(-2.0, 1.0, -2.0),
        Vec3::splat(4.0),
        &format!(r#""Model": (path: {model:?})"#),
    );
    let floor = FLOOR.1.replace("roughness: 1", "color: (1, 0, 0)");
    let sun = format!(
        r#""Transform": (rotation: ({sun_pitch}, 0, 0)), "Light": (kind: Directional, intensity: 0.5)"#
    );
    loaded(engine, &[ABOVE.1.into(), DARK.1.into(), floor, sun, pane])[(48, 48)]
}

#[test]
fn glass_shows_what_is_behind_it_in_the_colour_of_its_volume() {
    let mut engine = engine();
    let mut layers = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
    let [solid, clear] =
        [json!({}), layers.clone()].map(|it| pane(&mut engine, -85.0, [1.0; 4], it));
    assert!(solid[1] > 150 && clear[0] > 150 && clear[1] < 80, "{solid:?} {clear:?}");
    layers["KHR_materials_volume"] =
        json!({"thicknessFactor": 0.25, "attenuationDistance": 1, "attenuationColor": [0.1, 1, 1]});
    let dim = pane(&mut engine, -85.0, [1.0; 4], layers);
    assert!(dim[0] < clear[0] - 50, "{dim:?} {clear:?}");
}

#[test]
fn each_layer_changes_the_highlight_in_its_own_way() {
    let mut engine = engine();
    let mut shine = |layers| pane(&mut engine, -85.0, [0.1, 0.1, 0.1, 1.0], layers);
    let plain = shine(json!({}));
    let coated = shine(
        json!({"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3}}),
    );
    let dull = shine(json!({"KHR_materials_specular": {"specularFactor": 0}}));
    let dense = shine(json!({"KHR_materials_ior": {"ior": 2.4}}));
    assert!(
        coated[1] > plain[1] + 20 && dense[1] > plain[1] + 10 && dull[1] + 5 < plain[1],
        "{plain:?} {coated:?} {dense:?} {dull:?}"
    );
    let sheen = json!({"KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.8}});
    let [plain, velvet] =
        [json!({}), sheen].map(|it| pane(&mut engine, -25.0, [0.1, 0.1, 0.1, 1.0], it));
    assert!(velvet[2] > plain[2] + 10 && velvet[0] <= plain[0], "{velvet:?} {plain:?}");
}

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn the_public_pictures_show_their_colours() {
    let mut engine = engine();
    for (name, hues) in [("glass", &[0][..]), ("specgloss-optional", &[0, 2])] {
        let file = corpus().join(format!("cases/pictures/{name}.glb"));
        let eye = r#""Transform": (translation: (0, 0, 5)), "Camera": ()"#;
        let picture = loaded(&mut engine, &[eye.into(), format!(r#""Model": (path: {file:?})"#)]);
        for hue in hues {
            let shows = |it: &&Rgba<u8>| (0..3).all(|at| at == *hue || it[at] < it[*hue] / 2);
            assert!(picture.pixels().filter(shows).count() > 30, "{name}");
        }
    }
}
