//! Steps rigid bodies.

use crate::core::{
    Agent, AgentId, Dispatcher, ExecutionPhase, FrameTime, LaneContext, LaneError, Lifetime,
    Progress, Stage,
};
use crate::data::World;
use crate::game::Setup;
use crate::lanes::physics::{Physics, PhysicsLane};

/// So large that no gain elsewhere is worth a step of this agent's.
const SERVED_FIRST: f32 = 100.0;

pub(super) fn plugin(setup: &mut Setup) {
    let lanes = [
        PhysicsLane::new("coarse", 30, 3, 0.0),
        PhysicsLane::new("standard", 60, 4, 11.0),
        PhysicsLane::new("precise", 120, 4, 17.0),
    ];
    setup.resource_for(Lifetime::Scene, Physics::default);
    let lanes = Dispatcher::new(AgentId::PHYSICS, lanes.into_iter().collect());
    setup.agent(PhysicsAgent { lanes });
}

struct PhysicsAgent {
    lanes: Dispatcher,
}

impl Agent for PhysicsAgent {
    super::works_in!(Simulate);

    /// Bodies move alike under every strategy.
    fn switch_visibility(&self) -> f32 {
        0.5
    }

    fn weight(&self, phase: ExecutionPhase) -> Option<f32> {
        (phase == ExecutionPhase::Simulation).then_some(SERVED_FIRST)
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let time = *ctx.get::<FrameTime>()?;
        match stage {
            Stage::Script if time.runs_logic() => {
                let (mut physics, world) = (ctx.get_mut::<Physics>()?, ctx.get::<World>()?);
                physics.begin(&world);
                if time.is_simulating() {
                    physics.touches.begin_frame(&world);
                }
            }
            // Game code has seen them by now, whichever lane runs next.
            Stage::Simulate if time.is_simulating() => ctx.get_mut::<Physics>()?.collisions.clear(),
            _ => {}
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
