//! Real and simulated time, from one frame to the next.

use std::time::{Duration, Instant};

use crate::core::{FrameTime, Pace};

/// After a longer pause than this, the simulation does not try to catch up.
const LONGEST_DELTA: Duration = Duration::from_millis(250);
const SINGLE_STEP: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// How far the simulation moves in a frame.
#[derive(Clone, Copy)]
pub(super) enum Motion {
    None,
    SingleStep,
    WithTheClock,
}

pub(super) struct Clock {
    pub time: FrameTime,
    /// Each frame's length, unless that is as long as it really took.
    step: Option<Duration>,
    /// The same, for the simulation.
    simulation_step: Option<Duration>,
    last_tick: Option<Instant>,
    has_ticked: bool,
}

impl Clock {
    pub fn new(pace: Pace, simulation_step: Option<Duration>) -> Self {
        let step = match pace {
            Pace::RealTime => None,
            Pace::Stepped { fps } => {
                Some(Duration::try_from_secs_f64(1.0 / f64::from(fps)).unwrap_or_default())
            }
        };
        let simulation_step = simulation_step.or(step);
        Self {
            time: FrameTime::default(),
            step,
            simulation_step,
            last_tick: None,
            has_ticked: false,
        }
    }

    /// Leaves the time since the last frame out of the next one.
    pub fn restart(&mut self) {
        self.last_tick = None;
    }

    pub fn tick(&mut self, motion: Motion) {
        let real =
            self.last_tick.replace(Instant::now()).map_or(SINGLE_STEP, |last| last.elapsed());
        let delta = match motion {
            Motion::None => Duration::ZERO,
            Motion::SingleStep => SINGLE_STEP,
            Motion::WithTheClock => self.simulation_step.unwrap_or(real.min(LONGEST_DELTA)),
        };
        let next = self.time.next(self.step.unwrap_or(real), delta);
        let is_first = !std::mem::replace(&mut self.has_ticked, true);
        self.time =
            if is_first { FrameTime { frame: 0, now: Duration::ZERO, ..next } } else { next };
    }

    /// Takes the latest tick's time away from the simulation, for a game that has paused itself.
    pub fn give_to_menus(&mut self) {
        self.time.menu_delta = std::mem::take(&mut self.time.delta);
        self.time.elapsed -= self.time.menu_delta;
    }

    /// Whether every run has the same frames.
    pub fn is_even(&self) -> bool {
        self.simulation_step.is_some()
    }

    /// The latest frame's clock, for work in which no time passes.
    pub fn standing_still(&self) -> FrameTime {
        FrameTime { delta: Duration::ZERO, menu_delta: Duration::ZERO, ..self.time }
    }
}
