//! Reading a sound between its samples.

use std::f32::consts::PI;
use std::sync::LazyLock;

use crate::assets::SoundData;
use crate::infra::audio::StereoFrame;

const TAPS: usize = 12;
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

    /// The sound at `position`, in frames. Beyond its ends it repeats or is silent.
    #[inline]
    pub(super) fn read(self, sound: &SoundData, position: f64, looping: bool) -> StereoFrame {
        let whole = position as isize;
        let t = (position - whole as f64) as f32;
        match self {
            Self::Linear => weigh(sound, whole, &[1.0 - t, t], looping),
            Self::Cubic => {
                let weights = [
                    t * (t * (2.0 - t) - 1.0) / 2.0,
                    (t * t * (3.0 * t - 5.0) + 2.0) / 2.0,
                    t * (t * (4.0 - 3.0 * t) + 1.0) / 2.0,
                    t * t * (t - 1.0) / 2.0,
                ];
                weigh(sound, whole - 1, &weights, looping)
            }
            Self::Sinc => {
                let weights = &SINC[((t * PHASES as f32 + 0.5) as usize).min(PHASES)];
                weigh(sound, whole - (TAPS / 2 - 1) as isize, weights, looping)
            }
        }
    }
}

/// The weighted sum of the frames from `first` on.
#[inline]
fn weigh<const N: usize>(
    sound: &SoundData,
    first: isize,
    weights: &[f32; N],
    looping: bool,
) -> StereoFrame {
    let (samples, channels) = (sound.samples.as_slice(), usize::from(sound.channels));
    let inside = usize::try_from(first).ok().and_then(|at| samples.get(at * channels..));
    let (mut left, mut right) = (0.0, 0.0);
    if let Some(window) = inside.and_then(|rest| rest.get(..N * channels)) {
        if channels == 1 {
            return [window.iter().zip(weights).map(|(sample, weight)| sample * weight).sum(); 2];
        }
        for ([l, r], weight) in window.as_chunks().0.iter().zip(weights) {
            (left, right) = (left + l * weight, right + r * weight);
        }
        return [left, right];
    }
    let frames = sound.frames() as isize;
    for (at, weight) in (first..).zip(weights) {
        let at = if looping { at.rem_euclid(frames.max(1)) } else { at };
        if (0..frames).contains(&at) {
            left += samples[at as usize * channels] * weight;
            right += samples[at as usize * channels + channels - 1] * weight;
        }
    }
    [left, right]
}
