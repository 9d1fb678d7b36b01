//! The frame's clock.

use std::time::Duration;

/// Where this frame lies in time. Every lane finds it in its context.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameTime {
    /// Frames since the engine started, from 0.
    pub frame: u64,
    /// The engine's clock, which a headless run advances by a fixed step.
    pub now: Duration,
    /// How far the simulation moves in this frame: zero while editing or paused.
    pub delta: Duration,
    /// Simulated time since play began, this frame's `delta` included.
    pub elapsed: Duration,
    /// What `delta` would be, in a frame in which the game has paused itself and its menus run.
    pub(crate) menu_delta: Duration,
}

impl FrameTime {
    /// The clock of the frame that follows, `real` later, in which the simulation moves by `delta`.
    #[must_use]
    pub fn next(self, real: Duration, delta: Duration) -> Self {
        Self {
            frame: self.frame + 1,
            now: self.now.saturating_add(real),
            delta,
            elapsed: self.elapsed.saturating_add(delta),
            menu_delta: Duration::ZERO,
        }
    }

    /// Whether the simulation moves in this frame.
    pub fn is_simulating(self) -> bool {
        !self.delta.is_zero()
    }

    /// Whether any of the game's logic runs in this frame: all of it, or that of its menus.
    pub(crate) fn runs_logic(self) -> bool {
        !(self.delta + self.menu_delta).is_zero()
    }
}

/// What a frame is for. It is in every lane's context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FrameKind {
    /// It runs under the plan in force.
    #[default]
    Budgeted,
    /// A single picture at top quality, which nothing may be missing from. The DCC does not hear of it.
    Still,
    /// Nobody sees it. It measures each agent's strategy of this level for the boot round, so
    /// nothing cached should spare a lane its work.
    Trial(usize),
}

impl FrameKind {
    /// The last trial, which is of the plan that the boot round will grant.
    pub(crate) const REHEARSAL: Self = Self::Trial(usize::MAX);
}

/// How an engine's clock runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// With the wall clock. The DCC has its own thread, and sound goes to the output device.
    #[default]
    RealTime,
    /// By `1 / fps` a frame, however long the frame took. Each frame waits for the GPU and steps
    /// the DCC, and nothing is heard.
    Stepped {
        /// Frames a simulated second, which is also the rate that the DCC aims for.
        fps: f32,
    },
}
