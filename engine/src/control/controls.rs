//! What people may ask of the DCC.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::core::{AgentId, BatteryState, ExecutionPhase, StrategyId, ThermalState};

/// The frame rate to aim for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// The scene's own rate if it has one; else the display's on a GPU, and on a software adapter
    /// the highest of 30, 15, 10 and 5 that the middle strategies hold.
    #[default]
    Auto,
    /// So many frames a second.
    Fps(f32),
}

/// Another machine, described against this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DeviceProfile {
    /// What people call it.
    pub name: Arc<str>,
    /// At 0.5 its CPU takes twice as long as this machine's.
    pub cpu_speed: f32,
    /// At 0.5 its GPU takes twice as long as this machine's.
    pub gpu_speed: f32,
    /// Its video memory in megabytes, if that is a limit.
    pub vram_mb: Option<u32>,
    /// The rate that it aims for, if not the one in force here.
    pub target_fps: Option<f32>,
    /// The width and height of its picture, which is for the host to draw at.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub size: Option<[u32; 2]>,
}

impl Default for DeviceProfile {
    fn default() -> Self {
        Self {
            name: "".into(),
            cpu_speed: 1.0,
            gpu_speed: 1.0,
            vram_mb: None,
            target_fps: None,
            size: None,
        }
    }
}

/// States imposed in place of the real ones. The default imposes none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Forced {
    /// In place of the temperature sensors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thermal: Option<ThermalState>,
    /// In place of the battery sensor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub battery: Option<BatteryState>,
    /// In place of the real phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<ExecutionPhase>,
    /// A cap on video memory, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vram_cap_bytes: Option<u64>,
    /// Milliseconds of real, unowned CPU work added to each frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_load_ms: Option<f32>,
    /// Milliseconds of real, unowned GPU work added to each frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_load_ms: Option<f32>,
    /// A machine to negotiate as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<DeviceProfile>,
    /// The agents' time budget, to preview a point of the quality curve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget_ms: Option<f32>,
}

impl Forced {
    /// The previewed device's CPU and GPU speeds, against this machine's.
    pub(crate) fn speeds(&self) -> [f32; 2] {
        let speeds = self.device.as_ref().map_or([1.0; 2], |it| [it.cpu_speed, it.gpu_speed]);
        speeds.map(|speed| if speed.is_nan() { 1.0 } else { speed.clamp(1e-3, 1e3) })
    }

    /// Whether nothing is forced.
    pub fn is_empty(&self) -> bool {
        matches!(
            self,
            Self {
                thermal: None,
                battery: None,
                phase: None,
                vram_cap_bytes: None,
                cpu_load_ms: None,
                gpu_load_ms: None,
                device: None,
                budget_ms: None,
            }
        )
    }
}

/// Misbehaviour imposed on an agent, to see how the rest cope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fault {
    /// It returns without doing its work.
    Stall,
    /// It really runs far past its contract.
    Overrun,
}

/// What has been asked for one agent. The default asks nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentRule {
    /// The strategy that it keeps whatever happens, unless that lane fails.
    pub pin: Option<StrategyId>,
    /// The lowest strategy that the budget may push it to.
    pub floor: Option<StrategyId>,
    /// A factor on its utility, on top of the phase's.
    pub weight: Option<f32>,
    /// Misbehaviour imposed on it.
    pub fault: Option<Fault>,
}

/// The work that is added to the scene's own, for telling whether that has changed.
#[derive(Default, PartialEq)]
pub(crate) struct ForcedWork {
    loads: [Option<u32>; 2],
    overruns: SmallVec<[AgentId; 4]>,
}

/// All that the user has set. A scene's `Budget` fills in what this leaves open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Controls {
    /// The frame rate to aim for.
    pub target: Target,
    /// Whether frames run while nothing moves.
    pub live: bool,
    /// States imposed in place of the real ones.
    pub forced: Forced,
    /// Pins, floors, weights and faults.
    pub agents: BTreeMap<AgentId, AgentRule>,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            target: Target::Auto,
            live: true,
            forced: Forced::default(),
            agents: BTreeMap::new(),
        }
    }
}

impl Controls {
    /// What has been asked for `agent`.
    pub fn rule(&self, agent: AgentId) -> AgentRule {
        self.agents.get(&agent).copied().unwrap_or_default()
    }

    /// What has been asked for `agent`, for changing.
    pub fn rule_mut(&mut self, agent: AgentId) -> &mut AgentRule {
        self.agents.entry(agent).or_default()
    }

    /// Whether a state is forced or a fault imposed.
    pub fn forces_anything(&self) -> bool {
        !self.forced.is_empty() || self.agents.values().any(|rule| rule.fault.is_some())
    }

    pub(crate) fn forced_work(&self) -> ForcedWork {
        let overruns = self.agents.iter().filter(|(_, rule)| rule.fault == Some(Fault::Overrun));
        let loads =
            [self.forced.cpu_load_ms, self.forced.gpu_load_ms].map(|it| it.map(f32::to_bits));
        ForcedWork { loads, overruns: overruns.map(|(agent, _)| *agent).collect() }
    }

    /// Lifts every forced state, fault, pin, floor and weight. The target and Live stay.
    pub fn clear(&mut self) {
        self.forced = Forced::default();
        self.agents.clear();
    }
}
