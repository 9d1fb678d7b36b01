//! The one material that blends a terrain's four.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec4};

use crate::assets::{ColorSpace, MaterialData, TextureData, TextureSlot, UvTransform};
use crate::reflect::Color;

const PLAIN_ROUGHNESS: f32 = 0.95;
/// The metres after which the mottling of a plain layer repeats.
const MOTTLE_SIZE: f32 = 11.0;

/// Without it, a slope of one colour shows neither its shape nor its size.
static MOTTLE: LazyLock<Arc<TextureData>> = LazyLock::new(|| {
    const SIDE: u32 = 128;
    let noise = |x: u32, y: u32, cell: u32| {
        let count = SIDE / cell;
        let at = |dx, dy| {
            let place = [(x / cell + dx) % count, (y / cell + dy) % count, cell];
            (xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&place)) & 255) as f32 / 255.0
        };
        let [u, v] = [x, y].map(|it| (it % cell) as f32 / cell as f32);
        (at(0, 0) * (1.0 - u) + at(1, 0) * u) * (1.0 - v)
            + (at(0, 1) * (1.0 - u) + at(1, 1) * u) * v
    };
    let image = image::RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let sum: f32 = [16, 4, 1].map(|cell| noise(x, y, cell)).iter().sum();
        let grey = (255.0 - 16.0 * sum) as u8;
        image::Rgba([grey, grey, grey, 255])
    });
    Arc::new(TextureData::new("mottle".into(), image, ColorSpace::Srgb))
});

/// Each layer is its file's material, or else its colour.
pub(super) fn blend(layers: &[(Color, Option<Arc<MaterialData>>); 4]) -> MaterialData {
    let tint = |(color, material): &(Color, Option<Arc<MaterialData>>)| -> Vec4 {
        match material {
            Some(material) => material.base_color.with_w(material.roughness),
            None => color.to_linear().extend(PLAIN_ROUGHNESS),
        }
    };
    let [a, b, c, d] = layers.each_ref().map(|(_, material)| {
        let own = material.as_ref().and_then(|it| it.base_color_texture.clone());
        let transform =
            UvTransform { scale: Vec2::splat(MOTTLE_SIZE.recip()), ..UvTransform::IDENTITY };
        own.or_else(|| Some(TextureSlot { transform, ..TextureSlot::plain(Arc::clone(&MOTTLE)) }))
    });
    MaterialData {
        name: "terrain".into(),
        roughness: 1.0,
        base_color_texture: a,
        metallic_roughness_texture: b,
        normal_texture: c,
        occlusion_texture: d,
        splat: Some(Box::new(layers.each_ref().map(tint))),
        ..MaterialData::default()
    }
}
