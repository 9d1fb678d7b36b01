//! What a material may have beyond metal and roughness: glass, a clear coat and sheen.

use glam::{Vec3, Vec4};

use super::{ColorSpace, TextureSlot};

/// A texture that varies one of a material's [`Layers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayerMap {
    Transmission,
    Thickness,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    SheenColor,
    SheenRoughness,
}

impl LayerMap {
    pub const ALL: [Self; 8] = [
        Self::Transmission,
        Self::Thickness,
        Self::Specular,
        Self::SpecularColor,
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::SheenColor,
        Self::SheenRoughness,
    ];

    /// The glTF extension that has it, and its name there.
    pub fn in_gltf(self) -> (&'static str, &'static str) {
        match self {
            Self::Transmission => ("KHR_materials_transmission", "transmissionTexture"),
            Self::Thickness => ("KHR_materials_volume", "thicknessTexture"),
            Self::Specular => ("KHR_materials_specular", "specularTexture"),
            Self::SpecularColor => ("KHR_materials_specular", "specularColorTexture"),
            Self::Clearcoat => ("KHR_materials_clearcoat", "clearcoatTexture"),
            Self::ClearcoatRoughness => ("KHR_materials_clearcoat", "clearcoatRoughnessTexture"),
            Self::SheenColor => ("KHR_materials_sheen", "sheenColorTexture"),
            Self::SheenRoughness => ("KHR_materials_sheen", "sheenRoughnessTexture"),
        }
    }

    pub fn color_space(self) -> ColorSpace {
        match self {
            Self::SpecularColor | Self::SheenColor => ColorSpace::Srgb,
            _ => ColorSpace::Linear,
        }
    }
}

/// In the terms of glTF's extensions, and with their defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LayerFactors {
    pub transmission: f32,
    /// In the mesh's units. At 0 the surface is a thin wall, which bends no light.
    pub thickness: f32,
    /// What white light has turned into after `attenuation_distance` metres inside.
    pub attenuation_color: Vec3,
    pub attenuation_distance: f32,
    pub ior: f32,
    pub specular: f32,
    pub specular_color: Vec3,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
}

impl Default for LayerFactors {
    fn default() -> Self {
        Self {
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layers {
    /// As the file has them, for an export.
    pub factors: LayerFactors,
    pub maps: Vec<(LayerMap, TextureSlot)>,
    /// The strengths of transmission, clear coat, sheen and specular, one in each channel.
    pub packed: Option<TextureSlot>,
    /// What shading multiplies those by. A map that is not packed counts with its mean.
    pub shaded: LayerFactors,
}

impl Layers {
    /// None if they would change nothing.
    pub fn new(factors: LayerFactors, maps: Vec<(LayerMap, TextureSlot)>) -> Option<Box<Self>> {
        use LayerMap::*;
        if factors == LayerFactors::default() && maps.is_empty() {
            return None;
        }
        let map = |wanted| maps.iter().find(|(kind, _)| *kind == wanted).map(|(_, slot)| slot);
        let strengths = [Transmission, Clearcoat, SheenColor, Specular].map(map);
        let first = strengths.into_iter().flatten().next();
        let lies_alike = |slot: &&TextureSlot| {
            first.is_some_and(|it| (it.uv_set, it.transform) == (slot.uv_set, slot.transform))
        };
        let strengths = strengths.map(|slot| slot.filter(lies_alike));
        let packed = TextureSlot::baked(strengths, ColorSpace::Linear, |[a, b, c, d]| {
            Vec4::new(a.x, b.x, c.truncate().max_element(), d.w)
        });

        let mean = |kind| map(kind).map_or(Vec4::ONE, |slot| slot.texture.mean());
        let unpacked = |kind, at: usize| strengths[at].map_or(mean(kind), |_| Vec4::ONE);
        let sheen = mean(SheenColor).truncate();
        let sheen_hue = strengths[2].map_or(sheen, |_| sheen / sheen.max_element().max(1e-4));
        let shaded = LayerFactors {
            transmission: factors.transmission * unpacked(Transmission, 0).x,
            thickness: factors.thickness * mean(Thickness).y,
            specular: factors.specular * unpacked(Specular, 3).w,
            specular_color: factors.specular_color * mean(SpecularColor).truncate(),
            clearcoat: factors.clearcoat * unpacked(Clearcoat, 1).x,
            clearcoat_roughness: factors.clearcoat_roughness * mean(ClearcoatRoughness).y,
            sheen_color: factors.sheen_color * sheen_hue,
            sheen_roughness: factors.sheen_roughness * mean(SheenRoughness).w,
            ..factors
        };
        Some(Box::new(Self { factors, maps, packed, shaded }))
    }
}
