//! Runs AGDF, a slice of time in each frame.

use std::time::{Duration, Instant};

use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer, Progress, ResourceBudget};
use crate::data::World;

/// Steps taken between looks at the clock.
const STEPS: usize = 64;
/// Each moved row is more work for those who follow the world, so borrowing has a limit.
const MOST_BORROWED: Duration = Duration::from_millis(2);

/// Regroups entities for so long a frame.
pub(crate) struct EcsLane {
    pub name: &'static str,
    pub slice_ms: f32,
    pub utility: f32,
}

impl Lane for EcsLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Ecs
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        if ctx.get::<World>().is_ok_and(|world| world.is_regrouping()) {
            self.slice_ms
        } else {
            0.0
        }
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let (mut budget, mut world) = (*ctx.get::<ResourceBudget>()?, ctx.get_mut::<World>()?);
        budget.slack = budget.slack.min(MOST_BORROWED);
        let deadline = budget.deadline(Duration::from_secs_f32(self.slice_ms / 1000.0));
        world.regroup(STEPS);
        while world.is_regrouping() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            world.regroup(STEPS);
        }
        Ok(Progress::Backlog)
    }
}
