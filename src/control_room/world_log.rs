//! The world's layout over time, sampled only while a panel shows it.

use std::cell::Cell;
use std::collections::VecDeque;

use khora_engine::data::{World, WorldStats};

use super::{ControlRoom, HORIZON_S};

const INTERVAL_S: f64 = 1.0;

#[derive(Default)]
pub(super) struct WorldLog {
    samples: VecDeque<(f64, WorldStats)>,
    is_wanted: Cell<bool>,
}

impl WorldLog {
    pub fn sample(&mut self, world: &World, time_s: f64) {
        if self.is_wanted.take()
            && self.samples.back().is_none_or(|(last, _)| time_s >= last + INTERVAL_S)
        {
            self.samples.pop_front_if(|(first, _)| *first < time_s - HORIZON_S);
            self.samples.push_back((time_s, world.stats()));
        }
    }
}

impl ControlRoom {
    /// The sample nearest before the moment, with its time. A trace holds none.
    pub(crate) fn world_stats(&self) -> Option<&(f64, WorldStats)> {
        self.world.is_wanted.set(true);
        let until = self.chosen.as_ref().map_or(f64::MAX, |moment| moment.frame.time_s);
        let before = self.world.samples.partition_point(|(time_s, _)| *time_s <= until);
        self.world.samples.get(before.saturating_sub(1)).filter(|_| self.opened.is_none())
    }
}
