//! How high a character steps.

use crate::data::Component;

/// The highest step that a Walker, or any character, climbs without jumping.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[non_exhaustive]
pub struct StepHeight {
    /// From its feet to the top of the step.
    #[field(min = 0.0, max = 1.0, unit = "m", step = 0.01)]
    pub height: f32,
}

impl Default for StepHeight {
    fn default() -> Self {
        Self { height: 0.4 }
    }
}
