//! What happened and why, for panels and traces.

mod balance;
mod by_agent;
mod frame;
mod round;

use serde::{Deserialize, Serialize};

pub use balance::{Balance, Shortage};
pub use by_agent::ByAgent;
pub use frame::{AgentFrame, FrameRecord, Outlook, PassRecord, TargetSource};
pub use round::{Bar, Grant, NextBetter, OfferRecord, RoundRecord, Steps, Trigger};

/// One line of a trace, after its header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Record {
    /// A frame, once its GPU time is known.
    Frame(Box<FrameRecord>),
    /// A round, just before the first frame that ran on its plan.
    Round(Box<RoundRecord>),
}
