//! Rigid bodies, through rapier.

mod character;
mod collisions;
mod crossings;
mod crowd;
mod dispatcher;
mod joints;
mod layers;
mod loads;
mod outline;
mod ownership;
mod placement;
mod queries;
mod seams;
mod settle;
mod shape;
mod simulation;
mod solids;
mod sync;
mod touches;
mod tuning;
mod user_data;

pub use character::CharacterMove;
pub use collisions::{Collision, Contact};
pub use outline::ColliderOutlines;
pub use queries::RayHit;
pub use settle::settle;
pub(crate) use simulation::Physics;
pub use touches::Touch;

use crate::core::{Cost, FrameTime, Lane, LaneContext, LaneError, LaneKind, Offer, Progress};
use crate::data::World;

/// A step with nothing in it.
const STEP_MS: f32 = 0.02;
/// A body that is awake, in one step: by itself, and for each of the solver's iterations.
const MOVING_BODY_MS: f32 = 0.0012;
const ITERATION_MS: f32 = 0.0005;
/// Keeping any body in step with its entity, in one frame.
const SYNC_MS: f32 = 0.0003;

/// Steps the simulation at one rate and effort. Simulated time runs alike under all of them.
pub struct PhysicsLane {
    name: &'static str,
    steps_a_second: f32,
    solver_iterations: usize,
    utility: f32,
}

impl PhysicsLane {
    /// The built-in ones are worth from 0 to 17.
    pub fn new(
        name: &'static str,
        steps_a_second: u16,
        solver_iterations: u8,
        utility: f32,
    ) -> Self {
        let (steps_a_second, solver_iterations) =
            (steps_a_second.max(10).into(), solver_iterations.max(1).into());
        Self { name, steps_a_second, solver_iterations, utility }
    }
}

impl Lane for PhysicsLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Physics
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let Ok(physics) = ctx.get::<Physics>() else { return 0.0 };
        if !ctx.get::<FrameTime>().is_ok_and(|time| time.is_simulating()) {
            return 0.0;
        }
        let steps = (physics.usual_delta * self.steps_a_second).max(1.0);
        let moving_body_ms = MOVING_BODY_MS + ITERATION_MS * self.solver_iterations as f32;
        steps * (STEP_MS + moving_body_ms * physics.awake as f32)
            + SYNC_MS * physics.bodies.len() as f32
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let (mut physics, delta) = (ctx.get_mut::<Physics>()?, ctx.get::<FrameTime>()?.delta);
        let steps = physics.advance(
            &mut *ctx.get_mut::<World>()?,
            delta.as_secs_f64(),
            self.steps_a_second,
            self.solver_iterations,
        );
        Ok(if steps > 0 { Progress::Done } else { Progress::Idle })
    }
}
