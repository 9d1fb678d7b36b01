//! Whether B is faster or slower than A, once the noise is taken into account.

mod scenes;
mod traces;

pub(crate) use scenes::compare_scenes;
pub(crate) use traces::compare_traces;

use super::places::Place;
use super::times::Times;
use crate::trace::figures::{counted, ms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Faster,
    Same,
    Slower,
}

impl Verdict {
    fn of(change_ms: f32, noise_ms: f32) -> Self {
        match change_ms {
            change if change > noise_ms => Self::Slower,
            change if change < -noise_ms => Self::Faster,
            _ => Self::Same,
        }
    }

    pub fn label(self) -> &'static str {
        ["faster", "same", "slower"][self as usize]
    }
}

/// One place in both scenes, or one stretch of both traces.
#[derive(Debug)]
pub(crate) struct Pair {
    pub label: String,
    pub place: Option<Place>,
    pub a: Times,
    pub b: Times,
    pub verdict: Verdict,
}

impl Pair {
    /// B's frame less A's.
    pub fn change_ms(&self) -> f32 {
        self.b.frame_ms - self.a.frame_ms
    }

    pub fn change_percent(&self) -> f32 {
        100.0 * self.change_ms() / self.a.frame_ms.max(1e-6)
    }
}

#[derive(Debug)]
pub(crate) struct Comparison {
    pub names: [String; 2],
    /// There is at least one.
    pub pairs: Vec<Pair>,
    /// The mean change that could be chance.
    pub noise_ms: f32,
    /// What else differs, or makes the two hard to compare.
    pub notes: Vec<String>,
}

impl Comparison {
    pub fn mean(&self, of: fn(&Pair) -> f32) -> f32 {
        self.pairs.iter().map(of).sum::<f32>() / self.pairs.len() as f32
    }

    pub fn change_ms(&self) -> f32 {
        self.mean(Pair::change_ms)
    }

    pub fn change_percent(&self) -> f32 {
        100.0 * self.change_ms() / self.mean(|it| it.a.frame_ms).max(1e-6)
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.change_ms(), self.noise_ms)
    }

    /// The verdict, with the mean frame of each.
    pub fn headline(&self) -> String {
        let (a, b) = (self.mean(|it| it.a.frame_ms), self.mean(|it| it.b.frame_ms));
        let (change, noise) = (self.change_percent().abs(), ms(self.noise_ms));
        let verdict = match self.verdict() {
            Verdict::Faster => format!("Faster by {change:.0}%"),
            Verdict::Slower => format!("Slower by {change:.0}%"),
            Verdict::Same => "The same".to_owned(),
        };
        format!(
            "{verdict}: the mean frame goes from {} to {}, with {noise} of noise.",
            ms(a),
            ms(b)
        )
    }

    /// How the single places fare, which a mean over a large level can hide.
    pub fn spread(&self) -> String {
        let count = |verdict| self.pairs.iter().filter(|it| it.verdict == verdict).count();
        let worst = |of: fn(&Pair) -> f32| ms(self.pairs.iter().map(of).fold(0.0, f32::max));
        let noun = if self.pairs[0].place.is_some() { "place" } else { "part" };
        format!(
            "Of {}, {} faster and {} slower. The worst was {}, and the worst now is {}.",
            counted(self.pairs.len() as u64, noun),
            count(Verdict::Faster),
            count(Verdict::Slower),
            worst(|it| it.a.frame_ms),
            worst(|it| it.b.frame_ms),
        )
    }

    /// The greatest change first.
    pub fn by_change(&self) -> Vec<&Pair> {
        let mut pairs: Vec<_> = self.pairs.iter().collect();
        pairs.sort_by(|a, b| b.change_ms().abs().total_cmp(&a.change_ms().abs()));
        pairs
    }
}
