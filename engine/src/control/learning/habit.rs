//! How much of its typical work a lane has in most frames. Shadow maps, for one, are mostly kept.

use super::GPU;
use super::readings::Part;

/// Below this duty, a lane counts as one that rests.
pub(in crate::control) const RESTING: f64 = 0.9;

#[derive(Clone, Copy)]
pub(super) struct Habit {
    /// In the latest frame.
    pub level: Option<usize>,
    was_typical: bool,
    /// The share of a typical frame's CPU and GPU time that most frames take.
    pub duty: [f64; 2],
    /// How far a frame above the duty moves it.
    rise: f64,
}

impl Default for Habit {
    fn default() -> Self {
        Self { level: None, was_typical: true, duty: [1.0; 2], rise: 0.0 }
    }
}

impl Habit {
    /// Guesses that the lane mostly rests, though not for free, or its best strategy would always be
    /// tried first. The next few frames soon outweigh the guess.
    pub fn expect_rest(&mut self) {
        (self.was_typical, self.duty, self.rise) = (false, [0.25; 2], 1.0);
    }

    /// Whether a frame that `used` such a share of a typical one's GPU time is a resting lane's waking.
    pub fn is_waking(&self, used: f64) -> bool {
        self.duty[GPU] < RESTING && used > self.duty[GPU] + 0.1
    }

    /// `used` is the share of a typical frame's time that this one took. A duty falls slowly, and is
    /// soon whole again once typical frames come in a row.
    pub fn learn(&mut self, part: &Part<'_>, used: [f64; 2]) {
        if self.level.replace(part.rung.level) != Some(part.rung.level) {
            return;
        }
        let is_at_work =
            std::mem::replace(&mut self.was_typical, part.is_typical()) && part.is_typical();
        for at in (0..2).filter(|at| !part.is_deferrable && part.work(*at).declared_ms > 0.0) {
            let (toward, rate) = if is_at_work {
                (1.0, 0.75)
            } else {
                (used[at].min(1.0), if used[at] > self.duty[at] { self.rise.max(0.2) } else { 0.1 })
            };
            self.duty[at] += rate * (toward - self.duty[at]);
        }
        self.rise /= 1.0 + self.rise;
    }
}
