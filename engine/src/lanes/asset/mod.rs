//! Brings assets to the GPU, a little in each frame.

use std::time::{Duration, Instant};

use crate::assets::gpu::{GpuAssets, Meanwhile};
use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer, Progress, ResourceBudget};
use crate::infra::gpu::{Compiler, Gpu, Patience};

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
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let (Ok(gpu), mut resident) = (ctx.get::<Gpu>(), ctx.get_mut::<GpuAssets>()?) else {
            return Ok(Progress::Idle);
        };
        resident.set_max_texture_size(self.texture_side);
        let budget = ctx.get::<ResourceBudget>()?;
        // What has been asked for since the contract was drawn waits for the round that it causes.
        let needed = resident.vram_bytes_at(self.texture_side);
        resident.memory_limit = budget.memory_limit.filter(|limit| needed > *limit);
        if resident.pending() == 0 || resident.room() == 0 {
            return Ok(Progress::Idle);
        }
        let deadline = budget.deadline(Duration::from_secs_f32(self.slice_ms / 1000.0));
        let meanwhile = match ctx.get::<Compiler>()?.patience {
            Patience::ForEverything => Meanwhile::Wait,
            Patience::None | Patience::ForItsPicture => Meanwhile::ShowAStandIn,
        };
        // A cold cache must not change what a frame that waits gets done.
        let waited = Gpu::time_waited();
        let has_time = || {
            deadline
                .is_none_or(|deadline| Instant::now() < deadline + (Gpu::time_waited() - waited))
        };
        resident.upload_while(&gpu, meanwhile, has_time)?;
        // Uploads differ too much in size for one to say what the next will cost.
        Ok(Progress::Backlog)
    }
}
