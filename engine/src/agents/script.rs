//! Runs game systems. Only those that have opted in are traded.

use std::time::{Duration, Instant};

use crate::core::{
    Agent, AgentId, Cost, Dispatcher, FrameTime, Lane, LaneContext, LaneError, LaneKind,
    LaneRegistry, Lifetime, Offer, Progress, ResourceBudget, Resources, Stage,
};
use crate::game::{Setup, Systems};

pub(super) fn plugin(setup: &mut Setup) {
    setup.resource_for(Lifetime::Scene, Turns::default);
    setup.agent(ScriptAgent { lanes: Dispatcher::new(AgentId::SCRIPT, LaneRegistry::new()) });
}

struct ScriptAgent {
    lanes: Dispatcher,
}

impl Agent for ScriptAgent {
    super::works_in!(Script);

    /// Only now is it known whether any system has opted in. If none has, there is nothing to choose.
    fn install(&mut self, resources: &mut Resources) {
        let can_trade = resources.get::<Systems>().is_some_and(|it| !it.flexible.is_empty());
        let lane = |name, interval, utility| ScriptLane { name, interval, utility };
        let lanes = match can_trade {
            true => vec![lane("quarter", 4, 0.0), lane("half", 2, 4.0), lane("full", 1, 6.0)],
            false => vec![lane("full", 1, 0.0)],
        };
        self.lanes = Dispatcher::new(self.lanes.id(), lanes.into_iter().collect());
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if stage == Stage::Script && ctx.get::<FrameTime>()?.is_simulating() {
            ctx.get_mut::<Systems>()?.run_frame(ctx)?;
        }
        Ok(())
    }
}

/// The flexible systems take turns, which spreads them evenly over the frames.
#[derive(Default)]
struct Turns {
    next: usize,
    /// How many runs are due.
    owed: f32,
}

/// Runs each flexible system once in `interval` frames.
struct ScriptLane {
    name: &'static str,
    interval: u8,
    utility: f32,
}

impl Lane for ScriptLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Script
    }

    /// A frame in which any is due.
    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let (Ok(systems), Ok(time)) = (ctx.get::<Systems>(), ctx.get::<FrameTime>()) else {
            return 0.0;
        };
        let count = systems.flexible.len();
        if count == 0 || !time.is_simulating() {
            return 0.0;
        }
        let all_ms: f32 = systems.flexible.iter().map(|system| system.usual_ms).sum();
        all_ms * count.div_ceil(self.interval.into()) as f32 / count as f32
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        if !ctx.get::<FrameTime>()?.is_simulating() {
            return Ok(Progress::Idle);
        }
        let (mut systems, mut turns) = (ctx.get_mut::<Systems>()?, ctx.get_mut::<Turns>()?);
        let flexible = &mut systems.flexible;
        let count = flexible.len() as f32;
        turns.owed = (turns.owed + count / f32::from(self.interval)).min(count);
        if turns.owed < 1.0 {
            return Ok(Progress::Idle);
        }
        let deadline = ctx.get::<ResourceBudget>()?.deadline(Duration::MAX);
        loop {
            flexible[turns.next].run(ctx)?;
            *turns = Turns { next: (turns.next + 1) % flexible.len(), owed: turns.owed - 1.0 };
            if turns.owed < 1.0 {
                return Ok(Progress::Done);
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Progress::Backlog);
            }
        }
    }
}
