//! Reading a sound between its samples.

use std::f32::consts::PI;
use std::sync::LazyLock;

use crate::assets::SoundData;
use crate::infra::audio::StereoFrame;

pub(super) const TAPS: usize = 12;
const PHASES: usize = 1024;

/// How a sound is fitted to the stream's rate and to its pitch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resampling {
    /// A line through two samples, which dulls and roughens high notes.
    #[default]
    Linear,
    /// A Catmull-Rom curve through four.
    Cubic,
    /// A windowed sinc over twelve.
    Sinc,
}

/// For each fraction of a sample, the weights of its neighbours under a Blackman window.
pub(super) static SINC: LazyLock<Vec<[f32; TAPS]>> = LazyLock::new(|| {
    let weights = |phase: usize| {
        let taps: [f32; TAPS] = std::array::from_fn(|tap| {
            let x = PI * (tap as f32 - (TAPS / 2 - 1) as f32 - phase as f32 / PHASES as f32);
            let turn = x / (TAPS / 2) as f32;
            let window = 0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos();
            if x == 0.0 { 1.0 } else { window * x.sin() / x }
        });
        let sum: f32 = taps.iter().sum();
        taps.map(|weight| weight / sum)
    };
    (0..=PHASES).map(weights).collect()
});

impl Resampling {
    /// The samples that each output sample is made from.
    pub(super) fn taps(self) -> usize {
        match self {
            Self::Linear => 2,
            Self::Cubic => 4,
            Self::Sinc => TAPS,
        }
    }

    /// The sound at `position`, in frames.
    #[inline]
    pub(super) fn read(self, sound: &Samples<'_>, position: f64) -> StereoFrame {
        let whole = position as i64;
        let t = (position - whole as f64) as f32;
        match self {
            Self::Linear => sound.weigh(whole, &[1.0 - t, t]),
            Self::Cubic => {
                let weights = [
                    t * (t * (2.0 - t) - 1.0) / 2.0,
                    (t * t * (3.0 * t - 5.0) + 2.0) / 2.0,
                    t * (t * (4.0 - 3.0 * t) + 1.0) / 2.0,
                    t * t * (t - 1.0) / 2.0,
                ];
                sound.weigh(whole - 1, &weights)
            }
            Self::Sinc => {
                let weights = &SINC[((t * PHASES as f32 + 0.5) as usize).min(PHASES)];
                sound.weigh(whole - (TAPS / 2 - 1) as i64, weights)
            }
        }
    }
}

/// A sound, or as much of it as is at hand.
pub(super) struct Samples<'a> {
    /// Interleaved. The second goes on from the first, as a ring's halves do.
    runs: [&'a [f32]; 2],
    channels: usize,
    /// The frame that they begin with.
    first: i64,
    /// In the whole sound.
    frames: i64,
    beyond: Beyond,
}

/// What lies past a sound's ends.
#[derive(Clone, Copy, PartialEq)]
enum Beyond {
    Silence,
    /// The same samples again.
    Repeat,
    /// More samples, which repeat it.
    More,
}

impl<'a> Samples<'a> {
    pub fn whole(sound: &'a SoundData, looping: bool) -> Self {
        Self {
            runs: [&sound.samples, &[]],
            channels: sound.channels.into(),
            first: 0,
            frames: sound.frames() as i64,
            beyond: if looping { Beyond::Repeat } else { Beyond::Silence },
        }
    }

    /// Part of a sound of `frames`, from `first` on. Past the end it holds the beginning again.
    pub fn part(
        runs: [&'a [f32]; 2],
        channels: usize,
        first: i64,
        frames: i64,
        looping: bool,
    ) -> Self {
        let beyond = if looping { Beyond::More } else { Beyond::Silence };
        Self { runs, channels, first, frames, beyond }
    }

    /// The weighted sum of the frames from `first` on.
    #[inline]
    fn weigh<const N: usize>(&self, first: i64, weights: &[f32; N]) -> StereoFrame {
        let (mut left, mut right) = (0.0, 0.0);
        let is_inside = first + N as i64 <= self.frames || self.beyond == Beyond::More;
        if is_inside && let Some(window) = self.window(first, N) {
            if self.channels == 1 {
                return [window.iter().zip(weights).map(|(it, weight)| it * weight).sum(); 2];
            }
            for ([l, r], weight) in window.as_chunks().0.iter().zip(weights) {
                (left, right) = (left + l * weight, right + r * weight);
            }
            return [left, right];
        }
        for (at, weight) in (first..).zip(weights) {
            let at = match self.beyond {
                Beyond::Silence if at >= self.frames => break,
                Beyond::Repeat => at.rem_euclid(self.frames.max(1)),
                Beyond::Silence | Beyond::More => at,
            };
            if let Some(frame) = self.window(at, 1) {
                left += frame[0] * weight;
                right += frame[self.channels - 1] * weight;
            }
        }
        [left, right]
    }

    /// So many frames from `first` on, if one run holds them all.
    #[inline]
    fn window(&self, first: i64, frames: usize) -> Option<&[f32]> {
        let start = usize::try_from(first - self.first).ok()? * self.channels;
        let (run, start) = match start.checked_sub(self.runs[0].len()) {
            Some(past) => (self.runs[1], past),
            None => (self.runs[0], start),
        };
        run.get(start..start + frames * self.channels)
    }
}
