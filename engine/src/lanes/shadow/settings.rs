//! What the shadow agent's strategies differ in.

use glam::UVec2;

use crate::components::LightKind;
use crate::lanes::drawing::{Lights, MOST_TILES};
use crate::view::RenderView;

/// In pixels, along its longer side.
const SMALL_VIEW: u32 = 480;

/// How finely shadows are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShadowSettings {
    /// Maps for the sun, from 1 to 4.
    pub cascades: u32,
    /// The texels along the side of each.
    pub cascade_side: u32,
    /// Maps for other lights: a spot takes one, and a point light six.
    pub lamp_tiles: u32,
    /// The texels along the side of each.
    pub lamp_side: u32,
    /// Whether edges are filtered over several texels.
    pub soft: bool,
}

impl ShadowSettings {
    /// One coarse map for the sun, and none for other lights.
    pub const LOW: Self =
        Self { cascades: 1, cascade_side: 512, lamp_tiles: 0, lamp_side: 128, soft: false };
    /// Two cascades, and one point light or six spots.
    pub const MEDIUM: Self =
        Self { cascades: 2, cascade_side: 768, lamp_tiles: 6, lamp_side: 256, soft: true };
    /// Three cascades, and three point lights.
    pub const HIGH: Self =
        Self { cascades: 3, cascade_side: 1024, lamp_tiles: 18, lamp_side: 256, soft: true };
    /// Four fine cascades, and six point lights.
    pub const ULTRA: Self =
        Self { cascades: 4, cascade_side: 1536, lamp_tiles: 36, lamp_side: 512, soft: true };

    pub(super) fn usable(mut self) -> Self {
        self.cascades = self.cascades.clamp(1, 4);
        self.cascade_side = self.cascade_side.clamp(16, 4095);
        self.lamp_side = self.lamp_side.clamp(16, self.cascade_side);
        self.lamp_tiles = self.lamp_tiles.min(MOST_TILES as u32 - self.cascades);
        self
    }

    /// A small view cannot show the finest texels, so its maps have half the side.
    pub(super) fn for_view(mut self, view: &RenderView) -> Self {
        if view.size.max_element() <= SMALL_VIEW {
            (self.cascade_side, self.lamp_side) = (self.cascade_side / 2, self.lamp_side / 2);
        }
        self
    }

    pub(super) fn lamps_a_row(&self) -> u32 {
        self.cascades * self.cascade_side / self.lamp_side
    }

    /// The cascades lie in one row, with the lamps' tiles in rows below.
    pub(super) fn atlas_size(&self, lamp_tiles: u32) -> UVec2 {
        let rows = lamp_tiles.div_ceil(self.lamps_a_row());
        let size = UVec2::new(
            self.cascades * self.cascade_side,
            self.cascade_side + rows * self.lamp_side,
        );
        // Mesa's software adapter compiles a shader anew when a texture's side becomes a power of two.
        size.map(|side| side + u32::from(side.is_power_of_two()))
    }

    /// How many of the lamps' tiles these lights could fill.
    pub(super) fn lamp_tiles_for(&self, lights: &Lights) -> u32 {
        let casting =
            lights.lamps.iter().filter(|lamp| lamp.casts_shadows).take(self.lamp_tiles as usize);
        casting
            .map(|lamp| if lamp.kind == LightKind::Point { 6 } else { 1 })
            .sum::<u32>()
            .min(self.lamp_tiles)
    }
}
