//! Draws shadow maps.

use crate::core::{Agent, AgentId, Dispatcher, LaneContext, LaneError, Progress, Resources};
use crate::infra::gpu::MemoryUse;
use crate::lanes::drawing::ShadowAtlas;
use crate::lanes::shadow::{ShadowLane, ShadowMapper, ShadowSettings};

pub(super) struct ShadowAgent {
    lanes: Dispatcher,
}

impl ShadowAgent {
    /// The utilities follow the measured image error; see `docs/rendering.md`.
    pub fn new() -> Self {
        let lanes = [
            ShadowLane::new("low", ShadowSettings::LOW, 0.0),
            ShadowLane::new("medium", ShadowSettings::MEDIUM, 11.0),
            ShadowLane::new("high", ShadowSettings::HIGH, 16.0),
            ShadowLane::new("ultra", ShadowSettings::ULTRA, 17.0),
        ];
        Self { lanes: Dispatcher::new(AgentId::SHADOW, lanes.into_iter().collect()) }
    }
}

impl Agent for ShadowAgent {
    super::works_in!(Present);

    fn install(&mut self, resources: &mut Resources) {
        resources.insert(ShadowMapper::default());
        resources.insert(ShadowAtlas::default());
    }

    fn vram_bytes(&self, ctx: &LaneContext<'_>) -> u64 {
        super::vram_for(MemoryUse::Shadow, ctx)
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        super::draw(&mut self.lanes, ctx)
    }
}
