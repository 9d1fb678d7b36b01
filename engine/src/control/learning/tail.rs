//! How far whole frames have run past what was expected when their plan was chosen.
//!
//! Most lie under a bell curve. The rest are surprises, and are kept as they were.

use std::collections::VecDeque;

use super::model::LEAST_NOISE;
use crate::control::allowance::{ByChannel, Line, scaled};

/// A frame this many deviations late is kept.
pub(super) const SURPRISE: f64 = 2.9;
/// A frame's weight falls to a third in so many seconds, or frames if that is sooner.
const MEMORY: (f64, f64) = (30.0, 3000.0);
const MOST_SURPRISES: usize = 128;
/// Past this factor a time is an interruption, which no strategy shortens.
pub(super) const MOST_FACTOR: f64 = 6.0;

/// A lane that mostly rests has had GPU work. How much has little to do with what it declares.
#[derive(Clone, Copy)]
pub(super) struct Waking {
    pub channel: usize,
    pub level: usize,
    pub gpu_ms: f64,
}

#[derive(Clone)]
pub(super) struct Surprise {
    /// The logarithm of measured over expected, for the whole frame.
    pub error: f64,
    /// Measured, over what was expected of a typical frame.
    pub factors: ByChannel,
    pub interruption_ms: f64,
    pub wakings: Vec<Waking>,
    /// The logarithms of the loads that were believed then.
    pub loads: ByChannel,
    /// Neighbours have the same number.
    pub spell: u64,
    pub weight: f64,
    pub frames_ago: f64,
    pub seconds_ago: f64,
}

#[derive(Clone)]
pub(super) struct Tail {
    /// Of the logarithm of the frames that were late, but no surprise.
    variance: f64,
    late_frames: f64,
    pub surprises: VecDeque<Surprise>,
    /// The weight of all frames.
    pub frames: f64,
    spell: u64,
}

impl Default for Tail {
    fn default() -> Self {
        Self {
            variance: 0.06 * 0.06,
            late_frames: 5.0,
            surprises: VecDeque::new(),
            frames: 0.0,
            spell: 0,
        }
    }
}

/// One frame's times, beside those expected under the `loads` that were believed.
pub(super) struct Frame<'a> {
    pub measured: &'a ByChannel,
    pub expected: &'a ByChannel,
    pub loads: &'a ByChannel,
    pub duties: &'a ByChannel,
    pub wakings: &'a [Waking],
}

impl Tail {
    pub fn age(&mut self, seconds: f64) {
        let kept = (-(seconds / MEMORY.0).max(1.0 / MEMORY.1)).exp();
        self.frames *= kept;
        for surprise in &mut self.surprises {
            surprise.weight *= kept;
            surprise.frames_ago += 1.0;
            surprise.seconds_ago += seconds;
        }
        self.surprises.retain(|it| it.weight > 0.05);
    }

    pub fn learn(&mut self, line: Line, frame: &Frame<'_>) {
        let Frame { measured, expected, loads, duties, wakings } = frame;
        let wakings = if line == Line::Cpu { Vec::new() } else { wakings.to_vec() };
        let total = |times: &ByChannel| times.iter().map(|it| line.of(*it)).sum::<f64>().max(1e-3);
        let error = (total(measured) / total(&scaled(expected, duties))).ln();
        self.frames += 1.0;
        // Under a low strategy a lane's waking hardly shows, yet it tells what a higher one would cost.
        if error <= SURPRISE * self.deviation() && wakings.is_empty() {
            self.spell += 1;
            if error > 0.0 {
                self.late_frames = (self.late_frames + 1.0).min(200.0);
                self.variance += (error * error - self.variance) / self.late_frames;
            }
            return;
        }
        let (mut factors, mut interruption_ms) = (vec![[1.0; 2]; measured.len()], 0.0);
        for ((factors, measured), expected) in factors.iter_mut().zip(*measured).zip(*expected) {
            for at in line.resources() {
                factors[at] = (measured[at] / expected[at].max(1e-6)).min(MOST_FACTOR);
                interruption_ms += (measured[at] - factors[at] * expected[at]).max(0.0);
            }
        }
        if self.surprises.len() >= MOST_SURPRISES {
            let matter = |at: &usize| self.surprises[*at].weight * self.surprises[*at].error;
            let least = (0..MOST_SURPRISES).min_by(|a, b| matter(a).total_cmp(&matter(b)));
            self.fold_away(least.unwrap_or(0));
        }
        let (loads, spell) = (loads.to_vec(), self.spell);
        self.surprises.push_back(Surprise {
            error,
            factors,
            interruption_ms,
            wakings,
            loads,
            spell,
            weight: 1.0,
            frames_ago: 0.0,
            seconds_ago: 0.0,
        });
    }

    /// Makes room, and leaves the surprise's weight and freshness to the one that is nearest in size.
    fn fold_away(&mut self, at: usize) {
        let Some(gone) = self.surprises.remove(at) else { return };
        let gap = |it: &Surprise| (it.error - gone.error).abs();
        if let Some(nearest) = self.surprises.iter_mut().min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            nearest.weight += gone.weight;
            nearest.frames_ago = nearest.frames_ago.min(gone.frames_ago);
            nearest.seconds_ago = nearest.seconds_ago.min(gone.seconds_ago);
        }
    }

    /// Forgets what a clock that rises and falls may have caused: noise, and surprises that lasted.
    pub fn forget_the_clock(&mut self) {
        let plain = self.surprises.iter().filter(|it| it.wakings.is_empty());
        let spells: Vec<_> = plain.map(|it| it.spell).collect();
        self.surprises.retain(|it| {
            !it.wakings.is_empty() || spells.iter().filter(|spell| **spell == it.spell).count() == 1
        });
        let fresh = Self::default();
        (self.variance, self.late_frames) = (self.variance.min(fresh.variance), fresh.late_frames);
    }

    /// The model follows a rising load no closer than its least noise, however steady the frames are.
    pub fn deviation(&self) -> f64 {
        self.variance.sqrt().max(LEAST_NOISE)
    }
}
