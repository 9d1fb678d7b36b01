//! Draws shadow maps.

use crate::core::{Agent, AgentId, Dispatcher, LaneContext, Lifetime};
use crate::game::Setup;
use crate::infra::gpu::{Gpu, MemoryUse};
use crate::lanes::drawing::ShadowAtlas;
use crate::lanes::shadow::{Doubt, KeptTiles, ShadowLane, ShadowMapper, ShadowSettings};

/// The utilities follow the measured image error; see `docs/rendering.md`.
pub(super) fn plugin(setup: &mut Setup) {
    let lanes = [
        ShadowLane::new("low", ShadowSettings::LOW, 0.0),
        ShadowLane::new("medium", ShadowSettings::MEDIUM, 11.0),
        ShadowLane::new("high", ShadowSettings::HIGH, 16.0),
        ShadowLane::new("ultra", ShadowSettings::ULTRA, 17.0),
    ];
    setup.resource(ShadowMapper::default());
    setup
        .resource_for(Lifetime::View, ShadowAtlas::default)
        .resource_for(Lifetime::View, KeptTiles::default)
        .resource_for(Lifetime::View, Doubt::default);
    let lanes = Dispatcher::new(AgentId::SHADOW, lanes.into_iter().collect());
    setup.agent(ShadowAgent { lanes });
}

struct ShadowAgent {
    lanes: Dispatcher,
}

impl Agent for ShadowAgent {
    super::works_in!(Present);

    fn draws(&self) -> bool {
        true
    }

    fn vram_bytes(&self, ctx: &LaneContext<'_>) -> u64 {
        ctx.get::<Gpu>().map_or(0, |gpu| gpu.vram_bytes_for(MemoryUse::Shadow))
    }
}
