//! A lane: one way of doing one kind of work.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::{Cost, LaneContext, Offer};

/// The kind of work that a lane does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LaneKind {
    /// Draws the picture.
    Render,
    /// Draws shadow maps.
    Shadow,
    /// Steps the simulation.
    Physics,
    /// Mixes sound.
    Audio,
    /// Brings assets in and lets them go.
    Asset,
    /// Projects and journals the document.
    Scene,
    /// Maintains the world's layout.
    Ecs,
    /// A plugin's own work.
    Custom,
    /// Runs game code.
    Script,
    /// Poses models.
    Animation,
    /// Draws particles.
    Particles,
}

/// Why a lane could not do its work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LaneError {
    /// The context holds no value of this type.
    #[error("the lane's context holds no {0}")]
    Missing(&'static str),
    /// The value was lent as a `Ref`, and the lane asked to change it.
    #[error("{0} was lent for reading only")]
    ReadOnly(&'static str),
    /// An earlier borrow of the value is still held.
    #[error("{0} is already borrowed")]
    Borrowed(&'static str),
    /// The context's table is full; a child context has room for more.
    #[error("the lane's context has no room for {0}")]
    Full(&'static str),
    /// The work itself went wrong.
    #[error("{0}")]
    Failed(String),
}

/// What came of a lane's or an agent's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// There was little or nothing to do, so the frame says nothing about the strategy's cost.
    Idle,
    /// This frame's work is complete.
    Done,
    /// It worked at a backlog, which later frames may go on with, so its time was its own choice.
    Backlog,
    /// There was work and none of it was done.
    Stalled,
}

/// One strategy of one agent.
///
/// Its agent calls `on_initialize` once, `run` in each frame in which the strategy is in
/// force, and `on_shutdown` once. Lanes never call each other: they share only their context.
pub trait Lane: Any + Send + Sync {
    /// The name used in pins, traces and panels; unique within the agent.
    fn strategy_name(&self) -> &'static str;

    /// The kind of work.
    fn lane_kind(&self) -> LaneKind;

    /// A guess at one `execute`, in milliseconds. The DCC scales it by what it measures.
    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32;

    /// The lane's bid. By default the estimate is CPU time, and dearer work is worth more, with
    /// diminishing returns.
    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        let cpu_ms = self.estimate_cost(ctx);
        Offer::new(Cost::cpu(cpu_ms), 8.0 * cpu_ms.max(0.0).ln_1p())
    }

    /// Does whatever is too slow for a frame, so that switching to this lane never waits.
    fn on_initialize(&mut self, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        Ok(())
    }

    /// Does one frame's work. A lane that has a `run` of its own can make this `self.run(ctx).map(drop)`.
    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError>;

    /// Does one frame's work, and says what came of it. By default it is `execute`, and every frame
    /// counts as a usual one. The DCC learns costs only from those.
    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        self.execute(ctx).map(|()| Progress::Done)
    }

    /// Releases what dropping the lane would not.
    fn on_shutdown(&mut self, _ctx: &LaneContext<'_>) {}
}

impl dyn Lane {
    /// The lane as `Any`, for downcasting.
    pub fn as_any(&self) -> &dyn Any {
        self
    }

    /// The lane as mutable `Any`, for downcasting.
    pub fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}
