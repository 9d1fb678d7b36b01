//! The material extensions for glass, specular, clear coat and sheen.

use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

use super::Result;
use super::textures::Textures;
use crate::assets::Role;
use crate::assets::layers::{LayerFactors, LayerMap, Layers};

pub(super) fn read(extensions: &Value, textures: &Textures<'_, '_>) -> Result<Option<Box<Layers>>> {
    let field =
        |extension: &str, name: &str| &extensions[format!("KHR_materials_{extension}")][name];
    let number = |extension, name, usual: f32, most| {
        field(extension, name).as_f64().map_or(usual, |it| (it as f32).clamp(0.0, most))
    };
    let color = |extension, name, usual, most| {
        Vec3::deserialize(field(extension, name))
            .map_or(usual, |it| it.clamp(Vec3::ZERO, Vec3::splat(most)))
    };
    let usual = LayerFactors::default();
    let factors = LayerFactors {
        transmission: number("transmission", "transmissionFactor", usual.transmission, 1.0),
        thickness: number("volume", "thicknessFactor", usual.thickness, 1e9),
        attenuation_color: color("volume", "attenuationColor", usual.attenuation_color, 1.0),
        attenuation_distance: number(
            "volume",
            "attenuationDistance",
            usual.attenuation_distance,
            1e30,
        ),
        ior: number("ior", "ior", usual.ior, 1e3),
        specular: number("specular", "specularFactor", usual.specular, 1.0),
        specular_color: color("specular", "specularColorFactor", usual.specular_color, 1e3),
        clearcoat: number("clearcoat", "clearcoatFactor", usual.clearcoat, 1.0),
        clearcoat_roughness: number("clearcoat", "clearcoatRoughnessFactor", 0.0, 1.0),
        sheen_color: color("sheen", "sheenColorFactor", usual.sheen_color, 1.0),
        sheen_roughness: number("sheen", "sheenRoughnessFactor", usual.sheen_roughness, 1.0),
    };
    let mut maps = Vec::new();
    for map in LayerMap::ALL {
        let (extension, name) = map.in_gltf();
        let slot = textures.slot(&extensions[extension][name], Role::Factor(map.color_space()))?;
        maps.extend(slot.map(|slot| (map, slot)));
    }
    Ok(Layers::new(factors, maps))
}
