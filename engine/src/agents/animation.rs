//! Plays models' clips.

use crate::core::{
    Agent, AgentId, Dispatcher, FrameTime, LaneContext, LaneError, Lifetime, Progress, Stage,
};
use crate::data::World;
use crate::game::{GameState, Setup};
use crate::lanes::animation::{AnimationLane, Clocks, Pacing, Rigging};

/// The utilities follow the measured image error; see `docs/animation.md`.
pub(super) fn plugin(setup: &mut Setup) {
    let lane = |name, smooth_size, longest_period, least_motion, utility| AnimationLane {
        name,
        pacing: Pacing { smooth_size, longest_period, least_motion },
        utility,
        keys_made: 0,
    };
    let lanes = [
        lane("minimal", 1.0, 12, 0.01, 0.0),
        lane("low", 0.4, 6, 0.004, 8.6),
        lane("medium", 0.15, 3, 0.001, 9.9),
        lane("full", 0.0, 1, 0.0, 10.0),
    ];
    setup
        .resource_for(Lifetime::Scene, Rigging::default)
        .resource_for(Lifetime::Scene, Clocks::default);
    let lanes = Dispatcher::new(AgentId::ANIMATION, lanes.into_iter().collect());
    setup.agent(AnimationAgent { lanes });
}

struct AnimationAgent {
    lanes: Dispatcher,
}

impl Agent for AnimationAgent {
    super::works_in!(Animate);

    /// Nothing jumps, and what changes most is small on the screen.
    fn switch_visibility(&self) -> f32 {
        0.5
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if stage != Stage::Animate {
            return Ok(());
        }
        let (mut world, time) = (ctx.get_mut::<World>()?, *ctx.get::<FrameTime>()?);
        ctx.get_mut::<Rigging>()?.run(&mut world, time.is_simulating());
        if time.is_simulating() {
            let mut game = ctx.get_mut::<GameState>()?;
            ctx.get_mut::<Clocks>()?.advance(&mut world, time.delta, |ended| game.send(ended));
        }
        Ok(())
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        if !ctx.get::<FrameTime>()?.is_simulating() {
            return Ok(Progress::Idle);
        }
        self.lanes.run(ctx)
    }
}
