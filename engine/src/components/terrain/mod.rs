//! Ground that is sculpted and painted.

mod paint;
mod resolve;

pub(crate) use resolve::TerrainResolver;

use crate::data::Component;
use crate::reflect::{AssetPath, Color, Reflect};

/// One of the four things that a terrain is painted with.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct TerrainLayer {
    /// Its colour, while it has no material.
    pub color: Color,
    /// A .material.ron file, of which the colour, colour map, tiling and roughness count.
    #[field(asset = Material)]
    pub material: AssetPath,
}

/// A square of ground with hills, centred on its entity. The Terrain tool shapes and paints it.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
#[non_exhaustive]
pub struct Terrain {
    /// The .terrain file with its heights and paint. With none it is flat.
    #[field(asset = Terrain)]
    pub path: AssetPath,
    /// The length of a side.
    #[field(min = 1.0, max = 100_000.0, unit = "m", step = 0.5)]
    pub size: f32,
    /// Along a side, as a multiple of 64, until it has a file.
    #[field(min = 64, max = 2048, step = 4)]
    pub cells: u32,
    /// What covers it at first.
    pub first: TerrainLayer,
    /// Another thing to paint it with.
    pub second: TerrainLayer,
    /// Another thing to paint it with.
    pub third: TerrainLayer,
    /// Another thing to paint it with.
    pub fourth: TerrainLayer,
}

impl Default for Terrain {
    fn default() -> Self {
        let layer = |r, g, b| TerrainLayer { color: Color::new(r, g, b), ..Default::default() };
        Self {
            path: AssetPath::default(),
            size: 128.0,
            cells: 256,
            first: layer(0.42, 0.56, 0.29),
            second: layer(0.52, 0.4, 0.28),
            third: layer(0.55, 0.55, 0.56),
            fourth: layer(0.85, 0.78, 0.6),
        }
    }
}

impl Terrain {
    /// All four, in order.
    #[doc(hidden)]
    pub fn layers(&self) -> [&TerrainLayer; 4] {
        [&self.first, &self.second, &self.third, &self.fourth]
    }

    /// The size that is used, whatever was written.
    pub(crate) fn usable_size(&self) -> f32 {
        crate::core::within(self.size, 1.0, 1e5)
    }
}
