//! A lane of our own for the built-in physics agent: when time is short, bodies only drift.

use khora_engine::core::{Diagnostic, FrameTime};
use khora_engine::sdk::prelude::*;

struct Drift;

impl Lane for Drift {
    fn strategy_name(&self) -> &'static str {
        "drift"
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Physics
    }

    fn estimate_cost(&self, _: &LaneContext<'_>) -> f32 {
        0.001
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        // Below the built-in lanes, whose lowest is worth 0.
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), -5.0)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let seconds = ctx.get::<FrameTime>()?.delta.as_secs_f32();
        let mut world = ctx.get_mut::<World>()?;
        let bodies = world.query_mut::<(&mut Transform, &RigidBody)>();
        bodies.for_each(|(transform, body)| transform.translation += body.velocity * seconds);
        Ok(())
    }
}

fn main() -> Result<(), Diagnostic> {
    let plugin = |setup: &mut Setup| _ = setup.lane(AgentId::PHYSICS, Drift);
    let mut engine = Engine::builder().plugin(plugin).pace(Pace::Stepped { fps: 60.0 }).build();
    engine.load_text(
        r#"Scene(entities: {"puck": (components: {"RigidBody": (velocity: (1, 0, 0))})})"#,
    )?;
    engine.play();
    // In the background every agent is held at its lowest strategy, which is now ours.
    engine.governor_mut().controls_mut().forced.phase =
        Some(khora_engine::core::ExecutionPhase::Background);
    (0..60).for_each(|_| engine.frame(None));
    for puck in engine.world().query::<&Transform>() {
        println!("The puck has drifted to {:.2}.", puck.translation);
        assert!(puck.translation.abs_diff_eq(Vec3::X, 1e-3));
    }
    Ok(())
}
