//! What frames cost, on its way from the lanes to the DCC.

mod event;
mod store;

pub use event::{FrameCost, LaneCost, Outcome, TelemetryEvent};
pub use store::{FrameSample, LaneSample, MetricStore};
