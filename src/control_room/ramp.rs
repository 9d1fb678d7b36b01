//! A device that heats up and cools down again.

use std::time::Duration;

use khora_engine::core::ThermalState::{self, Cool, Critical, Throttling, Warm};

const STATES: [ThermalState; 7] = [Cool, Warm, Throttling, Critical, Throttling, Warm, Cool];
/// Long enough for the multiplier to glide and the agents to settle.
const STEP: Duration = Duration::from_secs(4);

#[derive(Debug, Default)]
pub(super) struct HeatRamp {
    /// Set by the first frame, since the clock stands still while the editor sleeps.
    start: Option<Duration>,
}

impl HeatRamp {
    /// The state to force at `now` on the engine's clock, or `None` once the ramp is over.
    pub(super) fn state(&mut self, now: Duration) -> Option<ThermalState> {
        let elapsed = now.saturating_sub(*self.start.get_or_insert(now));
        STATES.get(elapsed.div_duration_f64(STEP) as usize).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ramp_goes_up_and_down_and_ends() {
        let mut ramp = HeatRamp::default();
        let mut seen: Vec<_> = (100..140).map(|s| ramp.state(Duration::from_secs(s))).collect();
        seen.dedup();
        assert_eq!(seen, STATES.map(Some).into_iter().chain([None]).collect::<Vec<_>>());
    }
}
