//! Many meshes and textures in few buffers and arrays.

use glam::UVec2;
use image::RgbaImage;
use khora_engine::sdk::prelude::*;
use serde_json::json;

use super::{ABOVE, SIDE, block, card, engine, loaded, shoot, step};
use crate::support::*;

fn color_of(number: usize) -> [u8; 4] {
    [(number * 37 % 256) as u8, (number * 91 % 256) as u8, (number * 4) as u8, 255]
}

/// Squares of 1 m in rows of eight, each a mesh, a material and a texture of its own.
pub(super) fn cards(folder: &std::path::Path, count: usize, side: u32) -> Vec<String> {
    let one = |at: usize| {
        let model =
            card(folder, &RgbaImage::from_pixel(side, side, color_of(at).into()), json!({}));
        block(Vec3::new((at % 8) as f32 - 4.0, 0.0, (at / 8) as f32 - 4.0), Vec3::ONE, &model)
    };
    (0..count).map(one).chain([ABOVE.1.into()]).collect()
}

fn shows(picture: &RgbaImage, number: usize) -> bool {
    let [x, y] = [number % 8, number / 8].map(|at| (2 * at as u32 + 1) * SIDE / 16);
    picture[(x, y)].0.iter().zip(color_of(number)).all(|(a, b)| a.abs_diff(b) <= 4)
}

/// Draw calls, and the assets' bytes.
fn cost(engine: &mut Engine) -> (u32, u64) {
    let agents = step(engine, &engine.camera_view(UVec2::splat(SIDE))).1.agents;
    (
        agents.get(AgentId::RENDER).unwrap().draw_calls,
        agents.get(AgentId::ASSET).unwrap().vram_bytes,
    )
}

#[test]
fn sixty_textured_models_take_the_calls_of_one_and_under_a_third_of_their_bytes() {
    let folder = tempfile::tempdir().unwrap();
    // The second is no whole number of blocks wide.
    for side in [128, 150] {
        let [one, many] = [1, 60].map(|count| {
            let mut engine = engine();
            let picture = loaded(&mut engine, &cards(folder.path(), count, side));
            assert!((0..count).all(|number| shows(&picture, number)));
            cost(&mut engine)
        });
        let uncompressed = 60 * u64::from(side * side) * 4 * 4 / 3;
        assert!(one.0 == many.0 && many.1 < uncompressed / 3, "{one:?} {many:?}");
    }
}

#[test]
fn models_that_come_and_go_one_by_one_keep_their_looks_and_give_their_memory_back() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    engine.assets_mut().set_memory_limit(0);
    let all = cards(folder.path(), 24, 64);
    let path = |number: usize| {
        all[number].split("path: ").nth(1).unwrap().trim_end_matches(')').to_owned()
    };
    let empty: Vec<_> = all
        .iter()
        .enumerate()
        .map(|(at, it)| if at < 24 { it.replace(&path(at), "\"\"") } else { it.clone() })
        .collect();
    loaded(&mut engine, &empty);
    for number in 0..24 {
        set(engine.document_mut(), &number.to_string(), "Model.path", &path(number));
        engine.wait_for_assets();
        let picture = shoot(&mut engine);
        assert!((0..=number).all(|it| shows(&picture, it)), "with {number}");
    }
    let (calls, bytes) = cost(&mut engine);
    for number in (0..24).filter(|number| number % 4 != 1) {
        set(engine.document_mut(), &number.to_string(), "Model.path", "\"\"");
    }
    let later = (0..130).map(|_| cost(&mut engine)).last().unwrap();
    assert!(later.0 == calls && later.1 < bytes / 3, "{later:?} of {bytes}");
    let picture = shoot(&mut engine);
    assert!((0..24).all(|number| shows(&picture, number) == (number % 4 == 1)));
}

#[test]
fn a_palette_and_pixel_art_keep_every_texel() {
    let (mut engine, folder, mut random) =
        (engine(), tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    for (side, sampler) in [(32, json!({})), (48, json!({"magFilter": 9728}))] {
        let image = RgbaImage::from_fn(side, side, |_, _| {
            [random.u8(..), random.u8(..), random.u8(..), 255].into()
        });
        let model = card(folder.path(), &image, json!({}));
        let file = model.split('"').nth(3).unwrap();
        let mut gltf: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        (gltf["samplers"], gltf["textures"][0]["sampler"]) = (json!([sampler]), 0.into());
        std::fs::write(file, gltf.to_string()).unwrap();
        let size = Vec3::splat(8.0 * side as f32 / SIDE as f32);
        let picture =
            loaded(&mut engine, &[ABOVE.1.into(), block(Vec3::new(-4.0, 0.0, -4.0), size, &model)]);
        let shown = image::imageops::crop_imm(&picture, 0, 0, side, side).to_image();
        assert_eq!(super::differing(&shown, &image, 3), 0, "{side}");
    }
}
