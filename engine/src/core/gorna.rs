//! The messages of the GORNA protocol.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{AgentId, Cost, StrategyId};

/// A word that names none of a state's values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{typed}` is not one of {known}")]
pub struct UnknownState {
    typed: String,
    known: String,
}

macro_rules! state {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$meta])* $variant,)*
        }

        impl $name {
            /// Every value, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name as people see it. Parsing takes it in any case.
            pub const fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.label())
            }
        }

        impl FromStr for $name {
            type Err = UnknownState;

            fn from_str(typed: &str) -> Result<Self, UnknownState> {
                let found = Self::ALL.iter().find(|it| it.label().eq_ignore_ascii_case(typed));
                found.copied().ok_or_else(|| UnknownState {
                    typed: typed.to_owned(),
                    known: [$($word),*].join(", ").to_lowercase(),
                })
            }
        }
    };
}

state! {
    /// What the engine is being used for. It weighs the agents and may cap the frame rate.
    ExecutionPhase {
        /// A scene is loading.
        Boot = "Boot",
        /// A game's menu, with the simulation paused.
        Menu = "Menu",
        /// The scene is being built.
        #[default]
        Editing = "Editing",
        /// The scene is playing.
        Simulation = "Simulation",
        /// Nobody is looking.
        Background = "Background",
    }
}

state! {
    /// How near the device is to its own temperature limits.
    ThermalState {
        /// Far from any limit.
        #[default]
        Cool = "Cool",
        /// Approaching the point at which it slows itself down.
        Warm = "Warm",
        /// At that point or past it.
        Throttling = "Throttling",
        /// Close to shutting down.
        Critical = "Critical",
    }
}

state! {
    /// Where the power comes from.
    BatteryState {
        /// Plugged in.
        #[default]
        Mains = "Mains",
        /// On a battery with charge to spare.
        High = "High",
        /// On a battery that is running down.
        Low = "Low",
        /// On a battery that is nearly empty.
        Critical = "Critical",
    }
}

state! {
    /// One of the three things that GORNA budgets.
    ResourceKind {
        /// Processor time. On a software adapter it includes the GPU's.
        #[default]
        Cpu = "CPU",
        /// Graphics time.
        Gpu = "GPU",
        /// Video memory.
        Vram = "VRAM",
    }
}

impl ExecutionPhase {
    /// The most frames a second that the phase allows.
    pub const fn frame_cap(self) -> Option<f32> {
        match self {
            Self::Menu => Some(30.0),
            Self::Background => Some(5.0),
            Self::Boot | Self::Editing | Self::Simulation => None,
        }
    }

    /// Whether simulated time stands still, even while playing.
    pub const fn pauses_simulation(self) -> bool {
        matches!(self, Self::Menu)
    }
}

impl ThermalState {
    /// The share of the budget that may be spent.
    pub const fn multiplier(self) -> f32 {
        match self {
            Self::Cool => 1.0,
            Self::Warm => 0.9,
            Self::Throttling => 0.6,
            Self::Critical => 0.4,
        }
    }
}

impl BatteryState {
    /// The share of the budget that may be spent.
    pub const fn multiplier(self) -> f32 {
        match self {
            Self::Mains | Self::High => 1.0,
            Self::Low => 0.8,
            Self::Critical => 0.5,
        }
    }
}

/// The DCC's call for offers, sent to every agent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NegotiationRequest {
    /// The round's number; the boot round is 0.
    pub round: u64,
    /// The phase in force.
    pub phase: ExecutionPhase,
    /// What all agents have between them.
    pub budget: Cost,
}

/// One quality level that an agent can work at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StrategyOption {
    /// Its name.
    pub strategy_id: StrategyId,
    /// What the agent expects it to cost; the DCC corrects this with measurements.
    pub cost: Cost,
    /// What its result is worth, on the scale that all agents share.
    pub utility: f32,
    /// Its lane has lately returned an error, so it is granted only if all of them have.
    pub failing: bool,
}

impl StrategyOption {
    /// A strategy in working order.
    pub const fn new(strategy_id: StrategyId, cost: Cost, utility: f32) -> Self {
        Self { strategy_id, cost, utility, failing: false }
    }
}

/// An agent's offers. It may also send them unasked, when they change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NegotiationResponse {
    /// Who offers.
    pub agent_id: AgentId,
    /// Inline, so that telling of a change in costs allocates nothing.
    strategies: SmallVec<[StrategyOption; 8]>,
    /// Its work can wait, so it stops at its limit and may use the time that others leave.
    pub deferrable: bool,
}

impl NegotiationResponse {
    /// The offers of an agent whose work is due in every frame.
    pub fn new(agent_id: AgentId, strategies: impl IntoIterator<Item = StrategyOption>) -> Self {
        Self { agent_id, strategies: strategies.into_iter().collect(), deferrable: false }
    }

    /// From the lowest quality to the highest.
    pub fn strategies(&self) -> &[StrategyOption] {
        &self.strategies
    }
}

/// An agent's contract. Its lanes find it in their context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceBudget {
    /// Whose contract it is.
    pub agent_id: AgentId,
    /// The strategy granted.
    pub strategy_id: StrategyId,
    /// CPU time in each frame.
    pub time_limit: Duration,
    /// GPU time in each frame.
    pub gpu_time_limit: Duration,
    /// Video memory in bytes, if there is a cap.
    pub memory_limit: Option<u64>,
    /// CPU time that the others leave unused in this frame, lent to deferrable agents only.
    pub slack: Duration,
}

impl ResourceBudget {
    /// A contract with no limits, such as an agent has before the boot round.
    pub const fn unlimited(agent_id: AgentId, strategy_id: StrategyId) -> Self {
        Self {
            agent_id,
            strategy_id,
            time_limit: Duration::MAX,
            gpu_time_limit: Duration::MAX,
            memory_limit: None,
            slack: Duration::ZERO,
        }
    }

    /// How long deferrable work may go on in this frame: its own time and what it is lent.
    pub const fn allowance(&self) -> Duration {
        self.time_limit.saturating_add(self.slack)
    }

    /// When work that begins now, and can stop anywhere, must stop: after `slice` or the time limit,
    /// whichever is less, and what is lent. A frame that is not budgeted has no deadline.
    pub fn deadline(&self, slice: Duration) -> Option<Instant> {
        Instant::now().checked_add(slice.min(self.time_limit).saturating_add(self.slack))
    }
}

/// How an agent is doing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentStatus {
    /// Who reports.
    pub agent_id: AgentId,
    /// The strategy in force.
    pub current_strategy: StrategyId,
    /// How well it kept its contract over recent frames, from 0 to 1.
    pub health_score: f32,
    /// It has work and has stopped completing it.
    pub is_stalled: bool,
    /// What is wrong; empty when nothing is.
    pub message: String,
}

impl AgentStatus {
    /// That of an agent with nothing wrong.
    pub const fn healthy(agent_id: AgentId, current_strategy: StrategyId) -> Self {
        Self {
            agent_id,
            current_strategy,
            health_score: 1.0,
            is_stalled: false,
            message: String::new(),
        }
    }
}

/// What the GPU's timestamps measured for one agent in one frame. It arrives a few frames late.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GpuReport {
    /// The frame that was measured.
    pub frame: u64,
    /// Whose passes these were. Under a name that no agent has, they count as unowned time.
    pub agent_id: AgentId,
    /// The strategy that made them.
    pub strategy_id: StrategyId,
    /// Busy time in milliseconds, or `None` where the device gives no timestamps.
    pub gpu_ms: Option<f32>,
    /// Draw calls recorded.
    pub draw_calls: u32,
}

impl GpuReport {
    /// One with no draw calls counted.
    pub const fn new(
        frame: u64,
        agent_id: AgentId,
        strategy_id: StrategyId,
        gpu_ms: Option<f32>,
    ) -> Self {
        Self { frame, agent_id, strategy_id, gpu_ms, draw_calls: 0 }
    }
}
