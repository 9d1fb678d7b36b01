//! A scene's say in the negotiation.

use crate::data::Component;
use crate::reflect::Reflect;

/// What a scene asks for one agent.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct BudgetRule {
    /// The agent's name, such as shadow.
    pub agent: String,
    /// Multiplies what its quality is worth.
    #[field(min = 0.0, step = 0.05)]
    pub weight: f32,
    /// The lowest strategy that it may be pushed to; empty for any.
    pub floor: String,
    /// The strategy that it keeps whatever happens; empty for none.
    pub pin: String,
}

impl Default for BudgetRule {
    fn default() -> Self {
        Self { agent: "render".into(), weight: 1.0, floor: String::new(), pin: String::new() }
    }
}

/// The frame rate that the scene aims for, and what it would rather keep. A scene uses one.
#[derive(Clone, Debug, Default, PartialEq, Component)]
pub struct Budget {
    /// At 0 the rate is chosen automatically.
    #[field(min = 0.0, max = 1000.0, unit = "fps", step = 1.0)]
    pub target_fps: f32,
    /// Weights, floors and pins.
    pub rules: Vec<BudgetRule>,
}
