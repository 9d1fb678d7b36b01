//! All that goes into the DCC, and all that comes out.

use super::{Controls, RoundRecord};
use crate::core::{
    AgentStatus, BatteryState, ExecutionPhase, NegotiationRequest, NegotiationResponse,
    ResourceBudget, ThermalState,
};
use crate::telemetry::TelemetryEvent;

/// The machine and what it is doing, before anything is forced.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Situation {
    /// The real phase.
    pub phase: ExecutionPhase,
    /// `None` when there is no usable sensor.
    pub thermal: Option<ThermalState>,
    /// `None` when there is no usable sensor.
    pub battery: Option<BatteryState>,
    /// The adapter is software, so CPU and GPU time add up.
    pub software: bool,
    /// The user is dragging something, so a quick answer matters more than quality.
    pub dragging: bool,
    /// The display's rate, if it is known.
    pub display_fps: Option<f32>,
    /// The rate that the scene's `Budget` asks for.
    pub scene_fps: Option<f32>,
    /// The video memory that the device has room for, if that is known.
    #[doc(hidden)]
    pub vram_bytes: Option<u64>,
}

/// A message to the DCC.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a box would allocate on the frame thread")]
pub enum DccInput {
    /// A measurement.
    Telemetry(TelemetryEvent),
    /// An agent's offers, asked for or not.
    Offers(NegotiationResponse),
    /// Every agent has answered the latest request.
    Answered,
    /// An agent's health or stall has changed.
    Status(AgentStatus),
    /// The machine's state has changed.
    Situation(Situation),
    /// The user's settings have changed.
    Controls(Box<Controls>),
    /// Somebody asks for a round.
    ForceRound,
    /// Somebody asks for an Emergency Stop.
    EmergencyStop,
    /// The next round is a boot round. What has been learnt stays.
    Boot,
}

/// A whole round's result, which is applied all at once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// Each agent's contract.
    pub budgets: Vec<ResourceBudget>,
    /// How it came about.
    pub record: RoundRecord,
}

/// A message from the DCC.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DccOutput {
    /// A round has begun: each agent sends its offers, and then [`DccInput::Answered`] follows.
    Request(NegotiationRequest),
    /// A round has ended.
    Plan(Box<Plan>),
}
