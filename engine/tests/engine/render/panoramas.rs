//! Skies from `.hdr` files.

use std::path::Path;

use image::{Rgb, Rgb32FImage};
use khora_engine::assets::{HdrImage, load_now};
use khora_engine::sdk::prelude::*;

use super::{ABOVE, FLOOR, SIDE, engine, light_at, picture, shoot};
use crate::support::*;

/// An `Environment` of a panorama whose light is a function of its column and row.
fn sky(file: &Path, width: u32, height: u32, light: impl Fn(u32, u32) -> [f32; 3]) -> String {
    Rgb32FImage::from_fn(width, height, |x, y| Rgb(light(x, y))).save(file).unwrap();
    format!(r#""Environment": (panorama: {file:?}, bloom: 0)"#)
}

fn loaded(engine: &mut Engine, entities: &[(&str, &str)]) -> image::RgbaImage {
    picture(engine, entities);
    assert_eq!(engine.wait_for_assets(), []);
    shoot(engine)
}

#[test]
fn a_panorama_is_seen_the_right_way_round_and_turns() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let [red, green, blue] = Vec3::AXES.map(|axis| (axis * 0.5).to_array());
    let sky = sky(&folder.path().join("sky.hdr"), 128, 64, |x, y| match (x, y) {
        (_, 32..) => blue,
        (..64, _) => red,
        _ => green,
    });
    let channels = |picture: image::RgbaImage| {
        [(1, 1), (3, 1), (1, 3)].map(|(x, y)| {
            let pixel = picture[(x * SIDE / 4, y * SIDE / 4)];
            (0..3).find(|channel| pixel[*channel] > 150)
        })
    };
    let ahead = loaded(&mut engine, &[("eye", r#""Camera": ()"#), ("sky", &sky)]);
    assert_eq!(channels(ahead), [0, 1, 2].map(Some));
    set(engine.document_mut(), "sky", "Environment.rotation", "180");
    assert_eq!(channels(shoot(&mut engine)), [1, 0, 2].map(Some));
}

#[test]
fn a_floor_takes_the_light_of_the_sky_above_it_however_fine_its_detail() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let even = sky(&folder.path().join("even.hdr"), 32, 16, |_, y| [f32::from(y < 8) / 2.0; 3]);
    // Finer than the GPU's copy, with all of its light in every other row.
    let stripes = |_, y| [f32::from(y < 64 && y % 2 == 1); 3];
    let striped = sky(&folder.path().join("striped.hdr"), 64, 128, stripes);
    for sky in [even, striped] {
        let light = light_at(&loaded(&mut engine, &[ABOVE, FLOOR, ("sky", &sky)]), 0.0, 0.0);
        assert!((light - 0.5).abs() < 0.04, "{light}");
    }
}

#[test]
fn a_bad_panorama_is_refused_with_its_cause_and_the_colours_stand_in() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let header = |size: &str| format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n");
    let file = folder.path().join("sky.hdr");
    for (bytes, cause) in [
        ("GIF89a".to_owned(), "this is no PNG, JPEG"),
        (header("-Y 4 +X 16385"), "the limit of 16384 pixels a side"),
        (header("-Y 16384 +X 16384"), "the limit of 2 GiB once decoded"),
        (header("-Y 4 +X 8"), "the image is damaged"),
    ] {
        std::fs::write(&file, bytes).unwrap();
        let refusal = load_now::<HdrImage>(&file).unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    let plain = picture(&mut engine, &[ABOVE, FLOOR, ("sky", r#""Environment": ()"#)]);
    picture(
        &mut engine,
        &[ABOVE, FLOOR, ("sky", &format!(r#""Environment": (panorama: {file:?})"#))],
    );
    assert_eq!(engine.wait_for_assets().len(), 1);
    assert!(shoot(&mut engine) == plain);
}
