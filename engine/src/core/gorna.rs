//! The messages of the GORNA protocol.

use super::{AgentId, StrategyId};

/// What the GPU's timestamps measured for one agent in one frame. It arrives a few frames late.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuReport {
    /// The frame that was measured.
    pub frame: u64,
    /// Whose passes these were.
    pub agent_id: AgentId,
    /// The strategy that made them.
    pub strategy_id: StrategyId,
    /// Busy time in milliseconds, or `None` where the device gives no timestamps.
    pub gpu_ms: Option<f32>,
    /// Draw calls recorded.
    pub draw_calls: u32,
}
