//! An agent: the owner of one subsystem's lanes.

use super::{Dispatcher, LaneContext, LaneError, Resources};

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

/// What came of an agent's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// There was nothing to do, so the frame says nothing about the strategy's cost.
    Idle,
    /// This frame's work is complete.
    Done,
    /// Some work was done and more is waiting, which later frames may do.
    Backlog,
    /// There was work and none of it was done.
    Stalled,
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

    /// Adds the state that its lanes share with each other or with other agents. It is called
    /// once, before any lane is initialised.
    fn install(&mut self, _resources: &mut Resources) {}

    /// A figure that the agent's cost grows with, such as a body count, so that the DCC can see a
    /// rise coming.
    fn load(&self, _ctx: &LaneContext<'_>) -> Option<f32> {
        None
    }

    /// Video memory that the agent holds now, in bytes.
    fn vram_bytes(&self, _ctx: &LaneContext<'_>) -> u64 {
        0
    }

    /// Does one frame's work. By default that is to run the granted lane.
    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        self.dispatcher_mut().dispatch(ctx).map(|()| Progress::Done)
    }
}
