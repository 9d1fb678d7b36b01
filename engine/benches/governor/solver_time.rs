//! How long a whole round takes among 16 agents of 8 strategies each.

use std::time::{Duration, Instant};

use khora_engine::control::{Dcc, DccInput, DccOutput};
use khora_engine::core::{AgentId, Cost, NegotiationResponse, StrategyOption};
use khora_engine::telemetry::{FrameCost, TelemetryEvent};

use crate::negotiator::{LEVELS, settings};

pub fn median_ms() -> f64 {
    let mut random = fastrand::Rng::with_seed(16);
    let mut times: Vec<_> = (0..201).map(|_| time_one(&mut random)).collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// Each limit is about half of what the top strategies need, so that all three bind.
fn time_one(random: &mut fastrand::Rng) -> Duration {
    let offers = (0..16).map(|agent| {
        let (mut cost, mut utility) = (Cost::default(), 0.0);
        let options = LEVELS.map(|strategy| {
            cost.cpu_ms += 0.35 * random.f32();
            cost.gpu_ms += 0.35 * random.f32();
            cost.vram_bytes += random.u64(..120) << 20;
            utility += 5.0 * random.f32();
            StrategyOption::new(strategy, cost, utility)
        });
        DccInput::Offers(NegotiationResponse::new(
            AgentId::from_text(&format!("agent{agent}")),
            options,
        ))
    });
    let frame = DccInput::Telemetry(TelemetryEvent::Frame(FrameCost::new(0, 0.5, 0.5)));
    let mut dcc = Dcc::new();
    dcc.step(Duration::ZERO, settings(4000.0).into_iter().chain(offers).chain([frame]));
    let start = Instant::now();
    let output = dcc.step(Duration::ZERO, [DccInput::Answered]);
    assert!(matches!(output, Some(DccOutput::Plan(_))));
    start.elapsed()
}
