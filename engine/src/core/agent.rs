//! An agent: the owner of one subsystem's lanes.

use std::time::Duration;

use super::{Dispatcher, LaneContext, LaneError, Progress, Resources};

/// When in a frame an agent works. Within a stage, agents run in the order they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Before game systems: the document is projected and assets come in.
    Prepare,
    /// After game systems: physics and the like move things.
    Simulate,
    /// After transforms have propagated: sound and picture.
    Present,
    /// Last, with the time that is left.
    Upkeep,
}

/// A subsystem that offers strategies, and runs the one that it is granted.
pub trait Agent {
    /// The agent's name and lanes.
    fn dispatcher(&self) -> &Dispatcher;

    /// The agent's name and lanes, for running.
    fn dispatcher_mut(&mut self) -> &mut Dispatcher;

    /// When in a frame the agent works.
    fn stage(&self) -> Stage {
        Stage::Simulate
    }

    /// Whether its work can wait. Such an agent is lent the time that others leave unused, as its
    /// budget's `slack`.
    fn is_deferrable(&self) -> bool {
        false
    }

    /// Adds the state that its lanes share with each other or with other agents. It is called
    /// once, before any lane is initialised.
    fn install(&mut self, _resources: &mut Resources) {}

    /// The time that it has spent on other threads since the last call, which counts as its own.
    fn take_background_time(&mut self, _ctx: &LaneContext<'_>) -> Duration {
        Duration::ZERO
    }

    /// Video memory that the agent holds now, in bytes.
    fn vram_bytes(&self, _ctx: &LaneContext<'_>) -> u64 {
        0
    }

    /// Does one frame's work. By default that is to run the granted lane.
    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        self.dispatcher_mut().run(ctx)
    }
}
/// A dispatcher alone is an agent: one that runs its granted lane while the scene plays.
impl Agent for Dispatcher {
    fn dispatcher(&self) -> &Dispatcher {
        self
    }

    fn dispatcher_mut(&mut self) -> &mut Dispatcher {
        self
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        if !ctx.get::<super::FrameTime>()?.is_simulating() {
            return Ok(Progress::Idle);
        }
        self.run(ctx)
    }
}
