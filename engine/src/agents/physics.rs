//! Steps rigid bodies.

use crate::core::{
    Agent, AgentId, Dispatcher, FrameTime, LaneContext, LaneError, Progress, Resources,
};
use crate::lanes::physics::{Physics, PhysicsLane};

pub(super) struct PhysicsAgent {
    lanes: Dispatcher,
}

impl PhysicsAgent {
    pub fn new() -> Self {
        let lanes = [
            PhysicsLane::new("coarse", 30, 3, 0.0),
            PhysicsLane::new("standard", 60, 4, 11.0),
            PhysicsLane::new("precise", 120, 4, 17.0),
        ];
        Self { lanes: Dispatcher::new(AgentId::PHYSICS, lanes.into_iter().collect()) }
    }
}

impl Agent for PhysicsAgent {
    super::works_in!(Simulate);

    fn install(&mut self, resources: &mut Resources) {
        resources.insert(Physics::default());
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        if !ctx.get::<FrameTime>()?.is_simulating() {
            return Ok(Progress::Idle);
        }
        self.lanes.run(ctx)
    }
}
