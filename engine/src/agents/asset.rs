//! Takes in loaded assets, uploads them, and lets unused ones go.

use std::time::Duration;

use crate::assets::Assets;
use crate::assets::gpu::GpuAssets;
use crate::core::{
    Agent, AgentId, Dispatcher, FrameTime, LaneContext, LaneError, Progress, Resources,
};
use crate::infra::gpu::MemoryUse;
use crate::lanes::asset::AssetLane;

const COLLECTING_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct AssetAgent {
    lanes: Dispatcher,
    collected_at: Duration,
}

impl AssetAgent {
    pub fn new() -> Self {
        let lanes = [
            AssetLane { name: "thrifty", slice_ms: 0.5, texture_side: 512, utility: 0.0 },
            AssetLane { name: "steady", slice_ms: 1.5, texture_side: 2048, utility: 4.0 },
            AssetLane { name: "eager", slice_ms: 4.0, texture_side: u32::MAX, utility: 6.0 },
        ];
        Self {
            lanes: Dispatcher::new(AgentId::ASSET, lanes.into_iter().collect()),
            collected_at: Duration::ZERO,
        }
    }
}

impl Agent for AssetAgent {
    super::works_in!(Prepare);

    fn is_deferrable(&self) -> bool {
        true
    }

    fn install(&mut self, resources: &mut Resources) {
        resources.insert(GpuAssets::default());
    }

    fn vram_bytes(&self, ctx: &LaneContext<'_>) -> u64 {
        super::vram_for(MemoryUse::Assets, ctx)
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        ctx.get_mut::<Assets>()?.poll();
        let now = ctx.get::<FrameTime>()?.now;
        if now.abs_diff(self.collected_at) >= COLLECTING_INTERVAL {
            self.collected_at = now;
            ctx.get_mut::<GpuAssets>()?.collect();
        }
        self.lanes.run(ctx)
    }
}
