//! Decoded sound.

use super::Asset;
use crate::reflect::AssetKind;

/// A whole sound in memory, however long. One that is loaded ahead is played from here; otherwise
/// the engine streams a long sound from its file.
#[derive(Debug)]
#[non_exhaustive]
pub struct SoundData {
    /// Frames a second; never 0.
    pub sample_rate: u32,
    /// 1 or 2. A file with more is mixed down to 2.
    pub channels: u16,
    /// Finite, interleaved, and nominally from -1 to 1.
    pub samples: Vec<f32>,
}

impl SoundData {
    /// A sound of one channel.
    pub fn mono(sample_rate: u32, samples: Vec<f32>) -> Self {
        Self::new(sample_rate, 1, samples)
    }

    /// A sound of left and right samples in turn.
    pub fn stereo(sample_rate: u32, samples: Vec<f32>) -> Self {
        Self::new(sample_rate, 2, samples)
    }

    fn new(sample_rate: u32, channels: u16, mut samples: Vec<f32>) -> Self {
        samples.truncate(samples.len() - samples.len() % usize::from(channels));
        for sample in samples.iter_mut().filter(|sample| !sample.is_finite()) {
            *sample = 0.0;
        }
        Self { sample_rate: sample_rate.max(1), channels, samples }
    }

    /// The samples in each channel.
    pub fn frames(&self) -> usize {
        self.samples.len() / usize::from(self.channels.max(1))
    }
}

impl Asset for SoundData {
    const KIND: AssetKind = AssetKind::Sound;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(self.samples.as_ptr().addr(), size_of_val(self.samples.as_slice()));
    }
}
