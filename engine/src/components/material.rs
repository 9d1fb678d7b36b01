//! The look of a mesh or a model.

use crate::data::Component;
use crate::reflect::Color;

/// How the entity's mesh or model looks. On a model it keeps the textures: it tints the colours,
/// adds to the glow, and replaces the roughness and metalness.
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
