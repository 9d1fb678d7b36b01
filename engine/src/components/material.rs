//! The look of a mesh or a model.

use glam::Vec3;

use crate::data::Component;
use crate::reflect::Color;

/// How the entity's mesh or model looks. On a model or a prefab's instance it keeps the textures:
/// it tints the colours, adds to the glow, and replaces the roughness and metalness.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
pub struct Material {
    /// The surface's colour, or a model's tint.
    pub color: Color,
    /// From mirror-smooth to matt.
    #[field(min = 0.0, max = 1.0)]
    pub roughness: f32,
    /// 1 for bare metal, 0 for anything else.
    #[field(min = 0.0, max = 1.0)]
    pub metallic: f32,
    /// The colour that it glows with. It lights nothing else.
    pub emissive: Color,
    /// Multiplies the glow. Above 1 it blooms.
    #[field(min = 0.0, step = 0.1)]
    pub emissive_strength: f32,
    /// Below 1, what lies behind shows through.
    #[field(min = 0.0, max = 1.0)]
    pub opacity: f32,
    /// Shows the colour exactly, whatever the light.
    pub unlit: bool,
    /// Draws the back of each face too.
    pub double_sided: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Color::WHITE,
            roughness: 0.5,
            metallic: 0.0,
            emissive: Color::new(0.0, 0.0, 0.0),
            emissive_strength: 1.0,
            opacity: 1.0,
            unlit: false,
            double_sided: false,
        }
    }
}

impl Material {
    /// In linear light.
    pub(crate) fn glow(&self) -> Vec3 {
        self.emissive.to_linear() * self.emissive_strength.max(0.0)
    }

    /// This one, as `tint` would change a model that had it.
    pub(crate) fn tinted(&self, tint: &Self) -> Self {
        let glow = (self.glow() + tint.glow()).min(Vec3::MAX);
        let emissive_strength = glow.max_element().max(1.0);
        Self {
            color: Color::from_linear(self.color.to_linear() * tint.color.to_linear()),
            roughness: tint.roughness,
            metallic: tint.metallic,
            emissive: Color::from_linear(glow / emissive_strength),
            emissive_strength,
            opacity: self.opacity.clamp(0.0, 1.0) * tint.opacity.clamp(0.0, 1.0),
            unlit: self.unlit || tint.unlit,
            double_sided: self.double_sided || tint.double_sided,
        }
    }
}
