//! The DCC, which sees agents only as messages.

mod arbitrator;
mod controls;
mod curve;
mod dcc;
mod emergency;
mod explain;
mod filter;
mod heuristics;
mod knapsack;
mod message;
mod model;
mod record;
mod roster;
mod rules;

pub use curve::CurvePoint;
pub use dcc::Dcc;
pub use message::{DccInput, DccOutput, Plan, Situation};

pub use controls::{AgentRule, Controls, DeviceProfile, Fault, Forced, Target};
pub use record::{
    AgentFrame, Bar, ByAgent, FrameRecord, Grant, NextBetter, OfferRecord, Outlook, Record,
    RoundRecord, Shortage, Steps, TargetSource, Trigger,
};
