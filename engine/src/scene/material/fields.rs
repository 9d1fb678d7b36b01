//! What a material's file holds.

use glam::Vec2;

use crate::data::Component;
use crate::reflect::{AssetPath, Color, Reflect};

pub(super) const VERSION: u32 = 1;

/// Where a material's maps lie on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub(super) enum Mapping {
    /// By the mesh's own coordinates.
    #[default]
    Mesh,
    /// By the world, once to a metre, however the mesh is placed or stretched.
    World,
}

/// A material that many entities share.
#[derive(Clone, Debug, PartialEq, Component)]
pub(super) struct Material {
    /// That of the file's format.
    pub version: u32,
    /// The surface's colour. It multiplies the colour map.
    pub color: Color,
    /// From mirror-smooth to matt. A roughness map takes its place.
    #[field(min = 0.0, max = 1.0)]
    pub roughness: f32,
    /// 1 for bare metal, 0 for anything else. A metallic map takes its place.
    #[field(min = 0.0, max = 1.0)]
    pub metallic: f32,
    /// The colour that it glows with. It multiplies the emissive map, unless it is black.
    pub emissive: Color,
    /// Multiplies the glow. Above 1 it blooms.
    #[field(min = 0.0, step = 0.1)]
    pub emissive_strength: f32,
    /// Below 1, what lies behind shows through. It multiplies the colour map's alpha.
    #[field(min = 0.0, max = 1.0)]
    pub opacity: f32,
    /// Above 0, the surface is cut away where its alpha is below this, and is otherwise solid.
    #[field(min = 0.0, max = 1.0)]
    pub cutoff: f32,
    /// Shows the colour exactly, whatever the light.
    pub unlit: bool,
    /// Draws the back of each face too.
    pub double_sided: bool,
    /// An image of its colours.
    #[field(asset = Texture)]
    pub color_map: AssetPath,
    /// An image of its bumps, with green pointing up.
    #[field(asset = Texture)]
    pub normal_map: AssetPath,
    /// How deep the bumps are.
    #[field(step = 0.05)]
    pub normal_strength: f32,
    /// A grey image, or one that has roughness in green.
    #[field(asset = Texture)]
    pub roughness_map: AssetPath,
    /// A grey image, or one that has metalness in blue.
    #[field(asset = Texture)]
    pub metallic_map: AssetPath,
    /// A grey image of how open it is to the sky, or one that has that in red.
    #[field(asset = Texture)]
    pub occlusion_map: AssetPath,
    /// An image of its glow.
    #[field(asset = Texture)]
    pub emissive_map: AssetPath,
    /// Where the maps lie.
    pub mapping: Mapping,
    /// How often the maps repeat, across and down.
    #[field(step = 0.05)]
    pub tiling: Vec2,
    /// Shifts the maps, by shares of their size.
    #[field(step = 0.01)]
    pub offset: Vec2,
}

impl Default for Material {
    fn default() -> Self {
        let usual = crate::components::Material::default();
        Self {
            version: VERSION,
            color: usual.color,
            roughness: usual.roughness,
            metallic: usual.metallic,
            emissive: usual.emissive,
            emissive_strength: usual.emissive_strength,
            opacity: usual.opacity,
            cutoff: 0.0,
            unlit: usual.unlit,
            double_sided: usual.double_sided,
            color_map: AssetPath::default(),
            normal_map: AssetPath::default(),
            normal_strength: 1.0,
            roughness_map: AssetPath::default(),
            metallic_map: AssetPath::default(),
            occlusion_map: AssetPath::default(),
            emissive_map: AssetPath::default(),
            mapping: Mapping::Mesh,
            tiling: Vec2::ONE,
            offset: Vec2::ZERO,
        }
    }
}
