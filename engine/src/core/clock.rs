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
        }
    }

    /// Whether the simulation moves in this frame.
    pub fn is_simulating(self) -> bool {
        !self.delta.is_zero()
    }
}
