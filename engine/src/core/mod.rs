//! The vocabulary that every other module shares: lanes, agents and GORNA's messages.

mod agent;
pub(crate) mod clock;
mod context;
mod cost;
mod diagnostic;
mod dispatcher;
mod gorna;
mod lane;
mod names;
mod panics;
mod registry;
pub(crate) mod released;
mod resources;
mod scaling;
mod stage;
mod states;

pub use agent::Agent;
pub use clock::FrameTime;
pub(crate) use clock::{FrameKind, Pace};
pub use context::{LaneContext, Lent, Loan, Ref, Slot};
pub(crate) use cost::within;
pub use cost::{Cost, Offer};
pub use diagnostic::{Diagnostic, Position, Severity, likely_word};
pub use dispatcher::Dispatcher;
pub use gorna::*;
pub use lane::{Lane, LaneError, LaneKind, Progress};
#[doc(hidden)]
pub use names::PassName;
pub(crate) use names::intern;
pub use names::{AgentId, StrategyId};
#[doc(hidden)]
pub use panics::contain;
pub(crate) use panics::panic_text;
pub use registry::LaneRegistry;
pub use resources::{Lifetime, Resources};
pub(crate) use scaling::{Cut, FADING_COST, Scaling, offer_under};
pub use stage::Stage;
pub use states::{BatteryState, ExecutionPhase, ResourceKind, ThermalState, UnknownState};
