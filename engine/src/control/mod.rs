//! The DCC, which sees agents only as messages.

mod allowance;
mod arbitrator;
mod controls;
mod curve;
mod dcc;
mod emergency;
mod explain;
mod heuristics;
mod judge;
mod knapsack;
mod learning;
mod message;
mod misses;
mod patience;
mod prospects;
mod record;
mod roster;
mod rules;

pub use curve::CurvePoint;
pub use dcc::Dcc;
pub use message::{DccInput, DccOutput, Plan, Situation};

pub(crate) use controls::ForcedWork;
pub use controls::{AgentRule, Controls, DeviceProfile, Fault, Forced, Target};
pub use record::{
    AgentFrame, Bar, ByAgent, FrameRecord, Grant, NextBetter, OfferRecord, Outlook, Record,
    RoundRecord, Shortage, Steps, TargetSource, Trigger,
};
#[doc(hidden)]
pub use record::{Balance, PassRecord};
