//! An agent: wind, which sways only the more significant things when time is short.

use khora_engine::core::{FrameTime, Stage};
use khora_engine::sdk::Significance;
use khora_engine::sdk::prelude::*;

/// Leans to and fro while the scene plays.
#[derive(Clone, Component)]
pub struct Sway {
    /// How far it leans.
    #[field(min = 0.0, max = 45.0, unit = "°")]
    pub angle: f32,
}

impl Default for Sway {
    fn default() -> Self {
        Self { angle: 12.0 }
    }
}

pub struct Wind(Dispatcher);

impl Default for Wind {
    fn default() -> Self {
        let lanes = [Gusts::new("nearby", 0.1, 0.0), Gusts::new("everywhere", 0.0, 3.0)];
        Self(Dispatcher::new(AgentId::new("wind"), lanes.into_iter().collect()))
    }
}

impl Agent for Wind {
    fn dispatcher(&self) -> &Dispatcher {
        &self.0
    }

    fn dispatcher_mut(&mut self) -> &mut Dispatcher {
        &mut self.0
    }

    fn stage(&self) -> Stage {
        Stage::Animate
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        // Unlike the default, a dispatcher's own `update` runs its lane only while the scene plays.
        self.0.update(ctx)
    }
}

struct Gusts {
    name: &'static str,
    least_significance: f32,
    utility: f32,
    /// Kept, so that a frame allocates nothing.
    swayed: Vec<(Entity, f32)>,
}

impl Gusts {
    fn new(name: &'static str, least_significance: f32, utility: f32) -> Self {
        Self { name, least_significance, utility, swayed: Vec::new() }
    }
}

impl Lane for Gusts {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Custom
    }

    /// Only its proportions need be right: the DCC learns the scale.
    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        const ENTITY_MS: f32 = 1e-4;
        let count = ctx.get::<World>().map_or(0, |world| world.query::<&Sway>().count());
        count as f32 * ENTITY_MS * if self.least_significance > 0.0 { 0.5 } else { 1.0 }
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (mut world, significance) = (ctx.get_mut::<World>()?, ctx.get::<Significance>()?);
        let seconds = ctx.get::<FrameTime>()?.elapsed.as_secs_f32();
        for (entity, sway) in world.query::<(Entity, &Sway)>() {
            if self.least_significance == 0.0
                || significance.of(&world, entity) >= self.least_significance
            {
                self.swayed.push((entity, sway.angle));
            }
        }
        for (entity, angle) in self.swayed.drain(..) {
            if let Some(transform) = world.get_mut::<Transform>(entity) {
                transform.rotation.z = angle * (2.0 * seconds + transform.translation.x).sin();
            }
        }
        Ok(())
    }
}
