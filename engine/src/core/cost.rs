//! What a strategy costs and what it is worth.

use serde::{Deserialize, Serialize};

use super::Scaling;

/// One frame's use of the three resources that GORNA budgets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cost {
    /// Busy time on the CPU, in milliseconds.
    pub cpu_ms: f32,
    /// Busy time on the GPU, in milliseconds.
    pub gpu_ms: f32,
    /// Video memory held, in bytes.
    pub vram_bytes: u64,
}

impl Cost {
    /// Work that never touches the GPU.
    pub const fn cpu(cpu_ms: f32) -> Self {
        Self { cpu_ms, gpu_ms: 0.0, vram_bytes: 0 }
    }
}

/// A lane's bid: its expected cost, and how much its result is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Offer {
    /// A first guess, which the DCC corrects with measurements.
    pub cost: Cost,
    /// Points on a scale that all agents share. Each agent's lowest strategy is worth 0, and the
    /// renderer's best about 40.
    pub utility: f32,
    pub(crate) scaling: Option<Scaling>,
    /// The lane keeps its work from frame to frame, so most frames cost it far less.
    pub(crate) rests: bool,
}

impl Offer {
    /// A bid of `utility` points for `cost`.
    pub const fn new(cost: Cost, utility: f32) -> Self {
        Self { cost, utility, scaling: None, rests: false }
    }

    /// Says that the lane works at `scale` of a full resolution, and that `gpu_ms` of its cost follow
    /// the square of that. If the next lower strategy states a lower scale, the lane may be asked for
    /// any in between: see [`ResourceBudget::scale`](super::ResourceBudget::scale).
    #[must_use]
    pub fn with_scale(self, scale: f32, gpu_ms: f32) -> Self {
        let (scale, gpu_ms) = (within(scale, 0.01, 16.0), within(gpu_ms, 0.0, 1e6));
        Self { scaling: Some(Scaling { scale, gpu_ms }), ..self }
    }
}

/// Like `clamp`, but NaN becomes `least`, for values that game code or a timer may have spoilt.
pub(crate) fn within(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}
