//! Brings assets to the GPU, a little in each frame.

use std::time::{Duration, Instant};

use crate::assets::gpu::GpuAssets;
use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer, ResourceBudget};
use crate::infra::gpu::Gpu;

/// Uploads for so long a frame, with textures up to one size.
pub(crate) struct AssetLane {
    pub name: &'static str,
    pub slice_ms: f32,
    pub texture_side: u32,
    pub utility: f32,
}

impl Lane for AssetLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Asset
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let has_work = ctx.get::<GpuAssets>().is_ok_and(|resident| resident.pending() > 0);
        if has_work { self.slice_ms } else { 0.0 }
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        let vram_bytes = ctx
            .get_mut::<GpuAssets>()
            .map_or(0, |mut resident| resident.vram_bytes_at(self.texture_side));
        Offer::new(Cost { vram_bytes, ..Cost::cpu(self.estimate_cost(ctx)) }, self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (Ok(gpu), mut resident) = (ctx.get::<Gpu>(), ctx.get_mut::<GpuAssets>()?) else {
            return Ok(());
        };
        resident.set_max_texture_size(self.texture_side);
        let slice = Duration::from_secs_f32(self.slice_ms / 1000.0);
        Ok(resident.upload(
            &gpu,
            Instant::now().checked_add(slice.saturating_add(ctx.get::<ResourceBudget>()?.slack)),
        )?)
    }
}
