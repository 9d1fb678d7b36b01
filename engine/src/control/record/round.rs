//! One round of negotiation, with the figures that decided it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Balance, ByAgent, Outlook, Shortage};
use crate::control::Forced;
use crate::core::{Cost, StrategyId};

/// What started a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Trigger {
    /// The agents have no budgets yet.
    #[default]
    Boot,
    /// The plan no longer fits.
    Overload,
    /// The plan fits now, and by the trend soon will not.
    Forecast,
    /// A better plan fits.
    Headroom,
    /// Costs have moved far from those that the contracts were drawn on.
    Review,
    /// The thermal state changed.
    Thermal,
    /// The battery state changed.
    Battery,
    /// The phase changed.
    Phase,
    /// The target rate changed.
    Target,
    /// A pin, weight, cap or the like changed, or somebody asked for a round.
    Forced,
    /// An agent's strategies changed.
    Offers,
    /// An agent stalled or a lane failed, or one of them came back.
    Fault,
    /// Emergency Stop.
    Emergency,
    /// A step back up from Emergency Stop.
    Recovery,
    /// The GPU seems to have lowered its clock for lack of work, so it is given more.
    Probe,
}

impl Trigger {
    /// Every trigger.
    pub const ALL: &[Self] = &[
        Self::Boot,
        Self::Overload,
        Self::Forecast,
        Self::Headroom,
        Self::Review,
        Self::Thermal,
        Self::Battery,
        Self::Phase,
        Self::Target,
        Self::Forced,
        Self::Offers,
        Self::Fault,
        Self::Emergency,
        Self::Recovery,
        Self::Probe,
    ];

    /// The name as people see it.
    pub const fn label(self) -> &'static str {
        match self {
            Self::Boot => "Boot",
            Self::Overload => "Overload",
            Self::Forecast => "Forecast",
            Self::Headroom => "Headroom",
            Self::Review => "Review",
            Self::Thermal => "Thermal",
            Self::Battery => "Battery",
            Self::Phase => "Phase",
            Self::Target => "Target",
            Self::Forced => "Forced",
            Self::Offers => "Offers",
            Self::Fault => "Fault",
            Self::Emergency => "Emergency Stop",
            Self::Recovery => "Recovery",
            Self::Probe => "Probe",
        }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}

/// A rule that keeps a strategy out of a round, whatever it costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Bar {
    /// Another strategy is pinned.
    Pin,
    /// It is below the agent's floor.
    Floor,
    /// The device is too hot for it.
    Heat,
    /// The Background phase allows only the lowest.
    Background,
    /// Emergency Stop has not let the agent back up this far.
    Emergency,
    /// Its lane is failing.
    Failing,
    /// The agent is stalled, so a change would not reach it.
    Stalled,
    /// Alone it needs more video memory than the cap.
    Vram,
    /// It, or one below it, was taken back as soon as it was last granted, and waits to be tried again.
    Backoff,
}

impl Bar {
    /// Why the strategy is out, as a clause.
    pub const fn explanation(self) -> &'static str {
        match self {
            Self::Pin => "another strategy is pinned",
            Self::Floor => "it is below the floor",
            Self::Heat => "the device is too hot",
            Self::Background => "the window is in the background",
            Self::Emergency => "Emergency Stop is in force",
            Self::Failing => "its lane is failing",
            Self::Stalled => "the agent is stalled",
            Self::Vram => "it needs more VRAM than the cap",
            Self::Backoff => "it is too soon after an upgrade that failed",
        }
    }
}

/// One offer, as the arbitrator saw it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OfferRecord {
    /// The strategy offered.
    pub strategy: StrategyId,
    /// What it is worth, before the agent's weight.
    pub utility: f32,
    /// What the agent said that it would cost.
    pub declared: Cost,
    /// What the DCC expects it to cost; under a device profile, on that device.
    pub predicted: Cost,
    /// What is set aside for it: the prediction, with a margin for noise and surges.
    pub reserved: Cost,
    /// One standard deviation of that prediction, as a share of it.
    pub uncertainty: f32,
    /// It has run and been measured. If not, the prediction is inferred from those that have.
    pub measured: bool,
    /// The rule that kept it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barred: Option<Bar>,
}

/// The strategy one step above a grant, and what stands in its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NextBetter {
    /// The strategy.
    pub strategy: StrategyId,
    /// How much more budget it needs, with the other grants as they are.
    pub needs: Option<Shortage>,
    /// The rule that keeps it out.
    pub barred: Option<Bar>,
}

/// What one agent was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Grant {
    /// The strategy granted.
    pub strategy: StrategyId,
    /// The one before it; `None` in the agent's first round.
    pub previous: Option<StrategyId>,
    /// The share of the full resolution that it starts at, if the strategy has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub scale: Option<f32>,
    /// The factor on its utility: the phase's times the user's.
    pub weight: f32,
    /// What the DCC expects it to cost.
    pub predicted: Cost,
    /// Its limits. A `vram_bytes` of 0 is no cap.
    pub contract: Cost,
    /// The next better strategy, unless this is the top one.
    pub next: Option<NextBetter>,
    /// One sentence on why it got this, and what would bring the next better one.
    pub reason: String,
}

impl Grant {
    /// Whether the agent changes strategy.
    pub fn is_switch(&self) -> bool {
        self.previous.is_some_and(|previous| previous != self.strategy)
    }
}

/// A round's way through the protocol, a sentence for each phase.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Steps {
    /// A: what had been measured.
    pub awareness: String,
    /// B: what the DCC made of it.
    pub analysis: String,
    /// C: what was offered.
    pub negotiation: String,
    /// D: what the search found.
    pub arbitration: String,
    /// E: what changed.
    pub application: String,
}

/// One round of negotiation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RoundRecord {
    /// The round's number; the boot round is 0.
    pub round: u64,
    /// The first frame that ran on its plan.
    pub frame: u64,
    /// The engine's clock, in seconds.
    pub time_s: f64,
    /// What started it.
    pub trigger: Trigger,
    /// The situation and the budget.
    #[serde(flatten)]
    pub outlook: Outlook,
    /// What was forced.
    #[serde(skip_serializing_if = "Forced::is_empty")]
    pub forced: Forced,
    /// The time expected outside the budget: unowned time, and the agents' essential work.
    pub unowned: Cost,
    /// What the plan before it lacked, if it no longer fitted.
    pub shortage: Option<Shortage>,
    /// The sum that decided it. The first release's traces have none.
    #[doc(hidden)]
    pub balance: Option<Balance>,
    /// The search ran to its end, so no plan is better.
    pub exact: bool,
    /// Its way through phases A to E.
    pub steps: Steps,
    /// Each agent's offers, from the lowest quality to the highest.
    pub offers: ByAgent<Vec<OfferRecord>>,
    /// What each agent was given.
    pub grants: ByAgent<Grant>,
    /// Why. The first sentence has the cause and the balance.
    pub reason: String,
}
