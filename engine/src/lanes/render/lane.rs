//! The render agent's strategies.

use glam::UVec2;

use super::targets::Targets;
use super::{RenderView, Renderer};
use crate::core::within;
use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer};
use crate::infra::gpu::Gpu;
use crate::lanes::drawing::{Instances, Lights};

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AntiAliasing {
    /// They are not.
    None,
    /// By blurring along them in the finished picture.
    Filter,
    /// By four samples a pixel.
    Multisample,
}

/// How finely the picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderSettings {
    /// The share of the view's width and height that is shaded. The rest is a sharp upscale.
    pub scale: f32,
    /// The pixels by which a coarser mesh may stray.
    pub mesh_error: f32,
    /// Whether normal and occlusion maps are read, and shadows filtered.
    pub detailed_shading: bool,
    /// Whether bright things spill over their edges.
    pub bloom: bool,
    /// Samples a pixel for ambient occlusion; 0 for none.
    pub occlusion_samples: u32,
    /// How edges are smoothed.
    pub anti_aliasing: AntiAliasing,
    /// Whether instances out of view, and lights out of reach, are skipped. It changes no pixel.
    pub culling: bool,
}

impl RenderSettings {
    /// A third of the resolution, with plain shading.
    pub const MINIMAL: Self =
        Self { scale: 0.35, mesh_error: 3.0, detailed_shading: false, ..Self::LOW };
    /// Half the resolution.
    pub const LOW: Self = Self { scale: 0.55, mesh_error: 2.0, bloom: false, ..Self::MEDIUM };
    /// Three quarters of the resolution, with bloom.
    pub const MEDIUM: Self = Self {
        scale: 0.75,
        mesh_error: 1.5,
        occlusion_samples: 0,
        anti_aliasing: AntiAliasing::None,
        ..Self::HIGH
    };
    /// Full resolution, with ambient occlusion and filtered edges.
    pub const HIGH: Self = Self {
        mesh_error: 1.0,
        occlusion_samples: 6,
        anti_aliasing: AntiAliasing::Filter,
        ..Self::ULTRA
    };
    /// Everything, multisampled.
    pub const ULTRA: Self = Self {
        scale: 1.0,
        mesh_error: 0.25,
        detailed_shading: true,
        bloom: true,
        occlusion_samples: 12,
        anti_aliasing: AntiAliasing::Multisample,
        culling: true,
    };

    pub(super) fn shaded_size(&self, view: UVec2) -> UVec2 {
        (view.as_vec2() * within(self.scale, 0.05, 2.0)).round().as_uvec2().max(UVec2::ONE)
    }

    pub(super) fn samples(&self) -> u32 {
        if self.anti_aliasing == AntiAliasing::Multisample { 4 } else { 1 }
    }

    /// Occlusion and overlays read depth, which they cannot do from several samples.
    pub(super) fn has_early_depth(&self, view: &RenderView) -> bool {
        self.occlusion_samples > 0
            || self.samples() > 1 && (view.grid.is_some() || !view.lines.is_empty())
    }
}

/// Draws the picture at one quality.
pub struct RenderLane {
    name: &'static str,
    settings: RenderSettings,
    utility: f32,
}

impl RenderLane {
    /// The built-in ones are worth from 0 to 40.
    pub fn new(name: &'static str, settings: RenderSettings, utility: f32) -> Self {
        Self { name, settings, utility }
    }

    fn cost(&self, ctx: &LaneContext<'_>) -> Result<Cost, LaneError> {
        let (gpu, instances, lights) =
            (ctx.get::<Gpu>()?, ctx.get::<Instances>()?, ctx.get::<Lights>()?);
        let (size, settings) = (ctx.get::<RenderView>()?.size, &self.settings);
        let [shown, shaded] =
            [size, settings.shaded_size(size)].map(|size| size.as_vec2().element_product());
        // In units of one plain pass over a pixel.
        let lighting = if settings.detailed_shading { 9.0 } else { 6.5 }
            + 1.5 * (lights.lamps.len() as f32).sqrt();
        let edges = match settings.anti_aliasing {
            AntiAliasing::None => 0.0,
            AntiAliasing::Filter => 2.0,
            AntiAliasing::Multisample => lighting + 6.0,
        };
        let effects = f32::from(settings.bloom) + 0.25 * settings.occlusion_samples as f32;
        let pixels = shaded * (lighting + edges + effects + 2.0) + shown;
        let passes = 1.0 + f32::from(settings.occlusion_samples > 0);
        let triangles =
            instances.batches.triangles as f32 * passes / (1.0 + 0.1 * settings.mesh_error);
        let (a_frame, a_pixel, a_triangle) =
            if gpu.is_software() { (5.0, 1.3e-5, 5e-4) } else { (0.05, 1e-7, 2e-7) };
        Ok(Cost {
            // The same for every strategy, since resolution does not relieve the CPU.
            cpu_ms: 0.5,
            gpu_ms: a_frame + pixels * a_pixel + triangles * a_triangle,
            vram_bytes: Targets::bytes(settings, size) + u64::from(instances.slots()) * 100,
        })
    }
}

impl Lane for RenderLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Render
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        self.cost(ctx).map_or(0.0, |cost| cost.cpu_ms + cost.gpu_ms)
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(self.cost(ctx).unwrap_or_default(), self.utility)
    }

    fn on_initialize(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        ctx.get_mut::<Renderer>()?.keep_warm(self.settings);
        Ok(())
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        ctx.get_mut::<Renderer>()?.draw(&self.settings, ctx)
    }
}
