//! Draws the picture.

use crate::core::{Agent, AgentId, Dispatcher, LaneContext, LaneError, Progress, Resources};
use crate::infra::gpu::{GpuTimer, MemoryUse};
use crate::lanes::drawing::{Instances, Lights};
use crate::lanes::render::{ColorTarget, RenderLane, RenderSettings, Renderer};

pub(super) struct RenderAgent {
    lanes: Dispatcher,
}

impl RenderAgent {
    /// The utilities follow the measured image error; see `docs/rendering.md`.
    pub fn new() -> Self {
        let lanes = [
            RenderLane::new("minimal", RenderSettings::MINIMAL, 0.0),
            RenderLane::new("low", RenderSettings::LOW, 17.0),
            RenderLane::new("medium", RenderSettings::MEDIUM, 25.0),
            RenderLane::new("high", RenderSettings::HIGH, 33.0),
            RenderLane::new("ultra", RenderSettings::ULTRA, 40.0),
        ];
        Self { lanes: Dispatcher::new(AgentId::RENDER, lanes.into_iter().collect()) }
    }
}

impl Agent for RenderAgent {
    super::works_in!(Present);

    fn install(&mut self, resources: &mut Resources) {
        resources.insert(GpuTimer::default());
        resources.insert(Instances::default());
        resources.insert(Lights::default());
        resources.insert(Renderer::default());
        resources.insert(ColorTarget::default());
    }

    fn vram_bytes(&self, ctx: &LaneContext<'_>) -> u64 {
        super::vram_for(MemoryUse::Render, ctx)
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        super::draw(&mut self.lanes, ctx)
    }
}
