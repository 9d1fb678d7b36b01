//! Shadow maps: cascades for the sun, and tiles for point and spot lights, in one atlas.

mod fit;
mod mapper;

use glam::UVec2;

pub(crate) use mapper::ShadowMapper;

use super::drawing::{DRAW_MS, Instances, Lights, MOST_TILES};
use crate::components::LightKind;
use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer, Progress};
use crate::infra::gpu::Gpu;
use crate::view::RenderView;

/// In pixels, along its longer side.
const SMALL_VIEW: u32 = 480;

/// CPU time for a frame in which any map is drawn, and for each such map.
const FRAME_MS: f32 = 0.1;
const MAP_MS: f32 = 0.03;
/// The share of the lamps' maps that a usual frame draws anew.
const LAMP_MAPS_REDRAWN: f32 = 0.25;
/// The share of the scene that a lamp's map holds, beside one of the sun's.
const LAMP_MAP_SHARE: f32 = 0.5;

/// GPU time, in milliseconds.
struct GpuPrices {
    texel: f32,
    triangle: f32,
}

const ON_HARDWARE: GpuPrices = GpuPrices { texel: 3e-8, triangle: 2e-7 };
const IN_SOFTWARE: GpuPrices = GpuPrices { texel: 3e-6, triangle: 1.2e-4 };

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

    fn usable(mut self) -> Self {
        self.cascades = self.cascades.clamp(1, 4);
        self.cascade_side = self.cascade_side.clamp(16, 4095);
        self.lamp_side = self.lamp_side.clamp(16, self.cascade_side);
        self.lamp_tiles = self.lamp_tiles.min(MOST_TILES as u32 - self.cascades);
        self
    }

    /// A small view cannot show the finest texels, so its maps have half the side.
    fn for_view(mut self, view: &RenderView) -> Self {
        if view.size.max_element() <= SMALL_VIEW {
            (self.cascade_side, self.lamp_side) = (self.cascade_side / 2, self.lamp_side / 2);
        }
        self
    }

    fn lamps_a_row(&self) -> u32 {
        self.cascades * self.cascade_side / self.lamp_side
    }

    /// The cascades lie in one row, with the lamps' tiles in rows below.
    fn atlas_size(&self, lamp_tiles: u32) -> UVec2 {
        let rows = lamp_tiles.div_ceil(self.lamps_a_row());
        let size = UVec2::new(
            self.cascades * self.cascade_side,
            self.cascade_side + rows * self.lamp_side,
        );
        // Mesa's software adapter compiles a shader anew when a texture's side becomes a power of two.
        size.map(|side| side + u32::from(side.is_power_of_two()))
    }

    /// How many of the lamps' tiles these lights could fill.
    fn lamp_tiles_for(&self, lights: &Lights) -> u32 {
        let casting =
            lights.lamps.iter().filter(|lamp| lamp.casts_shadows).take(self.lamp_tiles as usize);
        casting
            .map(|lamp| if lamp.kind == LightKind::Point { 6 } else { 1 })
            .sum::<u32>()
            .min(self.lamp_tiles)
    }
}

/// Draws shadow maps at one quality. Maps in which nothing has moved are kept.
pub struct ShadowLane {
    name: &'static str,
    settings: ShadowSettings,
    utility: f32,
}

impl ShadowLane {
    /// The built-in ones are worth from 0 to 17.
    pub fn new(name: &'static str, settings: ShadowSettings, utility: f32) -> Self {
        Self { name, settings: settings.usable(), utility }
    }

    /// A frame in which the sun's maps are drawn anew, and some of the others.
    fn cost(&self, ctx: &LaneContext<'_>) -> Result<Cost, LaneError> {
        let (gpu, instances, lights) =
            (ctx.get::<Gpu>()?, ctx.get::<Instances>()?, ctx.get::<Lights>()?);
        let settings = self.settings.for_view(&*ctx.get::<RenderView>()?);
        let ShadowSettings { cascades, cascade_side, lamp_side, .. } = settings;
        let suns = if lights.suns.first().is_some_and(|sun| sun.casts_shadows) {
            cascades as f32
        } else {
            0.0
        };
        let lamp_tiles = settings.lamp_tiles_for(&lights);
        let lamps = lamp_tiles as f32 * LAMP_MAPS_REDRAWN;
        let texels = suns * cascade_side.pow(2) as f32 + lamps * lamp_side.pow(2) as f32;
        let triangles = instances.batches.triangles as f32 * (suns + lamps * LAMP_MAP_SHARE);
        let prices = if gpu.is_software() { IN_SOFTWARE } else { ON_HARDWARE };
        Ok(Cost {
            cpu_ms: FRAME_MS
                + (suns + lamps) * (MAP_MS + DRAW_MS * instances.batches.solid_draws() as f32),
            gpu_ms: texels * prices.texel + triangles * prices.triangle,
            vram_bytes: u64::from(settings.atlas_size(lamp_tiles).element_product()) * 4,
        })
    }
}

impl Lane for ShadowLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Shadow
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        self.cost(ctx).map_or(0.0, |cost| cost.cpu_ms + cost.gpu_ms)
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(self.cost(ctx).unwrap_or_default(), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let settings = self.settings.for_view(&*ctx.get::<RenderView>()?);
        ctx.get_mut::<ShadowMapper>()?.draw(&settings, ctx)
    }
}
