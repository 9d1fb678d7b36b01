//! One frame, as measured.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ByAgent;
use crate::control::{Fault, Forced};
use crate::core::{
    AgentId, BatteryState, Cost, ExecutionPhase, LaneKind, PassName, StrategyId, ThermalState,
};

/// Where the target rate came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TargetSource {
    /// The user chose it.
    Chosen,
    /// The scene's `Budget` holds it.
    Scene,
    /// The previewed device aims for it.
    Device,
    /// Auto, on a GPU.
    #[default]
    Display,
    /// Auto, on a software adapter.
    Software,
}

impl TargetSource {
    /// Why the rate is what it is, as a clause.
    pub const fn explanation(self) -> &'static str {
        match self {
            Self::Chosen => "you chose this rate",
            Self::Scene => "the scene's Budget asks for this rate",
            Self::Device => "the previewed device aims for this rate",
            Self::Display => "this is the display's rate",
            Self::Software => {
                "on a software adapter, this is the highest of 30, 15, 10 and 5 that the middle \
                 strategies hold, and at least 10 during a drag"
            }
        }
    }
}

/// The DCC's view of the situation, and the budget that follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Outlook {
    /// The phase in force.
    pub phase: ExecutionPhase,
    /// The thermal state in force, or `None` when it is unavailable.
    pub thermal: Option<ThermalState>,
    /// The battery state in force, or `None` when it is unavailable.
    pub battery: Option<BatteryState>,
    /// The frame rate aimed for.
    pub target_fps: f32,
    /// Where that rate came from.
    pub target_source: TargetSource,
    /// The global budget multiplier, as it glides.
    pub multiplier: f32,
    /// The CPU time that is shared out: the target less unowned time and essential work, times the
    /// multiplier.
    pub budget_ms: f32,
    /// The agents' GPU time, likewise. On a software adapter it is the same budget, not a second.
    pub gpu_budget_ms: f32,
    /// The cap on video memory, if there is one.
    pub vram_cap_bytes: Option<u64>,
    /// The adapter is software, so CPU and GPU time add up.
    pub software: bool,
    /// Some plan fits the budget.
    pub fits: bool,
    /// Emergency Stop holds the agents down, or is letting them back up.
    pub emergency: bool,
}

impl Default for Outlook {
    fn default() -> Self {
        Self {
            phase: ExecutionPhase::default(),
            thermal: None,
            battery: None,
            target_fps: 60.0,
            target_source: TargetSource::default(),
            multiplier: 1.0,
            budget_ms: 1000.0 / 60.0,
            gpu_budget_ms: 1000.0 / 60.0,
            vram_cap_bytes: None,
            software: false,
            fits: true,
            emergency: false,
        }
    }
}

impl Outlook {
    /// The busy time past which a frame is missed.
    pub fn target_ms(&self) -> f32 {
        1000.0 / self.target_fps
    }

    /// How long a frame with these times keeps the machine busy.
    pub fn busy_ms(&self, cpu_ms: f32, gpu_ms: f32) -> f32 {
        if self.software { cpu_ms + gpu_ms } else { cpu_ms.max(gpu_ms) }
    }
}

/// One agent's part of a frame, which is also that of the lane it ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentFrame {
    /// The strategy in force.
    pub strategy: StrategyId,
    /// The kind of that strategy's lane.
    pub kind: Option<LaneKind>,
    /// What that strategy is worth, at its scale in this frame.
    pub utility: f32,
    /// The share of the full resolution that it worked at, if the strategy has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub scale: Option<f32>,
    /// The agent's CPU time, its lane's and its essential work's included.
    pub cpu_ms: f32,
    /// The CPU time of the work that it cannot trade, which is outside the budget.
    #[doc(hidden)]
    pub essential_ms: f32,
    /// The CPU time of the lane alone.
    pub lane_ms: f32,
    /// GPU time, or `None` when it drew and the time is unavailable.
    pub gpu_ms: Option<f32>,
    /// Video memory held.
    pub vram_bytes: u64,
    /// Draw calls recorded.
    pub draw_calls: u32,
    /// What the lane itself expected.
    pub estimate: Cost,
    /// What the DCC expected, before it saw this frame.
    pub predicted: Cost,
    /// Its contract, slack and essential work included; `None` when it had no limits. A
    /// `vram_bytes` of 0 is no cap.
    pub contract: Option<Cost>,
    /// How well it has kept its contract lately, from 0 to 1.
    pub health: f32,
    /// It had nothing to do.
    pub idle: bool,
    /// It has work and has stopped completing it.
    pub stalled: bool,
    /// Its strategy is pinned.
    pub pinned: bool,
    /// Its lane returned an error or panicked in this frame.
    pub failed: bool,
    /// Misbehaviour imposed on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// What is wrong with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Arc<str>>,
}

/// One part of an agent's work on the GPU, in all of a frame's views.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PassRecord {
    /// Whose it is.
    pub agent: AgentId,
    /// What its lane called it.
    pub name: PassName,
    /// In milliseconds.
    #[serde(default)]
    pub gpu_ms: f32,
}

/// One frame's costs, against the budget that it had. Under a preview every time is that device's:
/// what was measured here, over its speed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FrameRecord {
    /// The frame's number.
    pub frame: u64,
    /// The engine's clock, in seconds.
    pub time_s: f64,
    /// The situation and the budget.
    #[serde(flatten)]
    pub outlook: Outlook,
    /// All CPU time, unowned included.
    pub cpu_ms: f32,
    /// All GPU time, unowned included, or `None` when some of it is unavailable.
    pub gpu_ms: Option<f32>,
    /// Video memory that the agents hold.
    pub vram_bytes: u64,
    /// CPU time that is no agent's.
    pub unowned_cpu_ms: f32,
    /// GPU time that is no agent's.
    pub unowned_gpu_ms: f32,
    /// Its busy time exceeded the target frame time.
    pub missed: bool,
    /// It is the one frame at top quality before the editor sleeps, and so no overrun.
    pub still: bool,
    /// What was forced.
    #[serde(skip_serializing_if = "Forced::is_empty")]
    pub forced: Forced,
    /// Each agent's part.
    pub agents: ByAgent<AgentFrame>,
    /// The parts of their GPU time, where the adapter has timestamps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub passes: Vec<PassRecord>,
}

impl FrameRecord {
    /// Turns its times into those of a device with these speeds.
    pub(crate) fn slow_down(&mut self, [cpu_speed, gpu_speed]: [f32; 2]) {
        self.cpu_ms /= cpu_speed;
        self.unowned_cpu_ms /= cpu_speed;
        self.gpu_ms = self.gpu_ms.map(|ms| ms / gpu_speed);
        self.unowned_gpu_ms /= gpu_speed;
        for pass in &mut self.passes {
            pass.gpu_ms /= gpu_speed;
        }
        for part in self.agents.values_mut() {
            for ms in [&mut part.cpu_ms, &mut part.essential_ms, &mut part.lane_ms] {
                *ms /= cpu_speed;
            }
            part.gpu_ms = part.gpu_ms.map(|ms| ms / gpu_speed);
            for cost in
                [&mut part.estimate, &mut part.predicted].into_iter().chain(&mut part.contract)
            {
                cost.cpu_ms /= cpu_speed;
                cost.gpu_ms /= gpu_speed;
            }
        }
    }

    /// The CPU time of all the agents' work that cannot be traded.
    pub(crate) fn essential_ms(&self) -> f32 {
        self.agents.values().map(|part| part.essential_ms).sum()
    }

    /// The larger of CPU and GPU time, or their sum on a software adapter.
    pub fn busy_ms(&self) -> f32 {
        self.outlook.busy_ms(self.cpu_ms, self.gpu_ms.unwrap_or(0.0))
    }
}
