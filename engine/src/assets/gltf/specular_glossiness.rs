//! `KHR_materials_pbrSpecularGlossiness`, as the metal and roughness that look most like it.

use glam::{Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;

use super::Result;
use super::textures::Textures;
use crate::assets::{ColorSpace, MaterialData, Role, TextureSlot};

/// What anything but metal reflects, seen head on.
const DIELECTRIC: f32 = 0.04;

pub(super) fn apply(
    material: &mut MaterialData,
    extensions: &Value,
    textures: &Textures<'_, '_>,
) -> Result<()> {
    let Some(own) = extensions.get("KHR_materials_pbrSpecularGlossiness") else { return Ok(()) };
    let diffuse = Vec4::deserialize(&own["diffuseFactor"]).unwrap_or(Vec4::ONE).saturate();
    let specular = Vec3::deserialize(&own["specularFactor"]).unwrap_or(Vec3::ONE);
    let specular =
        specular.extend(own["glossinessFactor"].as_f64().unwrap_or(1.0) as f32).saturate();
    let diffuse_map = textures.slot(&own["diffuseTexture"], Role::BaseColor)?;
    let role = Role::Factor(ColorSpace::Srgb);
    let specular_map = textures.slot(&own["specularGlossinessTexture"], role)?;

    let converted = |[a, b]: [Vec4; 2]| convert(diffuse * a, specular * b);
    let (mut color, mut finish) = converted([Vec4::ONE; 2]);
    let maps = [diffuse_map.as_ref(), specular_map.as_ref()];
    // With no metal anywhere, the diffuse map is the base colour as it is.
    let has_metal = specular.truncate().max_element() > DIELECTRIC;
    material.metallic_roughness_texture = None;
    if has_metal || specular_map.is_some() {
        material.metallic_roughness_texture =
            TextureSlot::baked(maps, ColorSpace::Linear, |texels| converted(texels).1);
    }
    if material.metallic_roughness_texture.is_some() {
        finish = Vec4::ONE;
    }
    material.base_color_texture = match has_metal {
        true => TextureSlot::baked(maps, ColorSpace::Srgb, |texels| converted(texels).0),
        false => diffuse_map,
    };
    if has_metal && material.base_color_texture.is_some() {
        color = Vec4::ONE;
    }
    (material.base_color, material.roughness, material.metallic) = (color, finish.y, finish.z);
    Ok(())
}

/// The base colour, and roughness and metalness in green and blue. Glossiness is in `specular.w`.
fn convert(diffuse: Vec4, specular: Vec4) -> (Vec4, Vec4) {
    // Metalness m and colour c give a diffuse of c(1 - m) and a specular of 0.04(1 - m) + cm. Without
    // c, that is a quadratic in m. What is reflected is not there to be scattered.
    let shine = specular.truncate().max_element();
    let scattered = diffuse.truncate() * (1.0 - shine) / (1.0 - DIELECTRIC);
    let b = scattered.max_element() + shine - 2.0 * DIELECTRIC;
    let root = (b * b + 4.0 * DIELECTRIC * (shine - DIELECTRIC)).max(0.0).sqrt();
    let metallic = if shine > DIELECTRIC { (root - b) / (2.0 * DIELECTRIC) } else { 0.0 };
    let metallic = metallic.clamp(0.0, 1.0);
    let reflected = (specular.truncate() - DIELECTRIC * (1.0 - metallic)).max(Vec3::ZERO);
    let color = if metallic > 0.0 { scattered + reflected } else { diffuse.truncate() };
    (color.extend(diffuse.w).saturate(), Vec4::new(1.0, 1.0 - specular.w, metallic, 1.0))
}
