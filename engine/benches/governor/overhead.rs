//! What telemetry and GORNA cost the frame thread.

use std::time::{Duration, Instant};

use khora_engine::sdk::Engine;

const FRAME: Duration = Duration::from_micros(16_667);

/// The mean share of a 60 Hz frame. With no scene and no GPU, little else is left in a frame.
pub fn frame_thread_percent() -> f64 {
    let mut engine = Engine::builder().build();
    let frames = (0..180).map(|_| {
        std::thread::sleep(FRAME);
        let start = Instant::now();
        engine.frame(None);
        engine.governor_mut().drain_records(|_| ());
        start.elapsed()
    });
    let times: Vec<_> = frames.collect();
    let steady = &times[60..];
    100.0 * steady.iter().sum::<Duration>().div_duration_f64(FRAME) / steady.len() as f64
}
