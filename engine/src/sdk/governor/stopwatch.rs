//! Measuring the frame thread's time.

use std::time::{Duration, Instant};

use crate::infra::gpu::Gpu;

/// Tells the time that this thread works from the time that it waits for a GPU.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch {
    started: Instant,
    waited_before: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { started: Instant::now(), waited_before: Gpu::time_waited() }
    }

    pub fn elapsed_ms(self) -> f32 {
        to_ms(self.started.elapsed())
    }

    pub fn started(self) -> Instant {
        self.started
    }

    /// The time worked, after which it starts again. It reads the clock once.
    pub fn lap_ms(&mut self) -> f32 {
        let last = std::mem::replace(self, Self::start());
        let waited = self.waited_before - last.waited_before;
        to_ms((self.started - last.started).saturating_sub(waited))
    }

    pub fn worked_ms(mut self) -> f32 {
        self.lap_ms()
    }
}

pub(super) fn to_ms(duration: Duration) -> f32 {
    duration.as_secs_f32() * 1000.0
}

/// Keeps the CPU really busy.
pub(super) fn burn(ms: f32) {
    const LONGEST_MS: f32 = 2000.0;
    let stopwatch = Stopwatch::start();
    while stopwatch.elapsed_ms() < ms.min(LONGEST_MS) {
        std::hint::spin_loop();
    }
}
