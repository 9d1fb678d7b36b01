//! WAV, Ogg Vorbis, FLAC and MP3 in.

mod long;
mod reader;

use std::io::Cursor;
use std::sync::Arc;

pub(crate) use long::{LongSound, LongSoundReader};
use reader::Reader;

use super::import::{Asset, Import, Importer};

use super::SoundData;
use super::source::{Opened, unreadable};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

/// 1 GiB of samples: 46 minutes of stereo at 48 kHz.
const MAX_SAMPLES: usize = 1 << 28;
/// 4 MiB of samples: 11 seconds of stereo at 48 kHz. A longer sound is played from its file.
const MOST_SAMPLES_HELD: usize = 1 << 20;

/// A sound to play.
#[derive(Clone)]
pub(crate) enum Sound {
    Whole(Arc<SoundData>),
    Long(Arc<LongSound>),
}

impl Sound {
    pub fn sample_rate(&self) -> u32 {
        self.held().sample_rate
    }

    pub fn frames(&self) -> u64 {
        match self {
            Self::Whole(data) => data.frames() as u64,
            Self::Long(long) => long.frames,
        }
    }

    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.sample_rate())
    }

    /// Whether both come from one reading of a file.
    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.held(), other.held())
    }

    /// As much of it as is in memory.
    pub(super) fn held(&self) -> &SoundData {
        match self {
            Self::Whole(data) => data,
            Self::Long(long) => &long.head,
        }
    }
}

impl Asset for Sound {
    const KIND: AssetKind = AssetKind::Sound;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        self.held().weigh(count);
    }
}

pub(super) struct WholeSounds;

impl Importer for WholeSounds {
    type Asset = SoundData;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Sound.extensions()
    }

    fn import(&self, import: &Import) -> Result<SoundData, Diagnostic> {
        decode_whole(&import.bytes()?, import).map_err(Diagnostic::error)
    }
}

pub(super) struct StreamedSounds;

impl Importer for StreamedSounds {
    type Asset = Sound;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Sound.extensions()
    }

    fn import(&self, import: &Import) -> Result<Sound, Diagnostic> {
        load(&import.open()?, import).map_err(Diagnostic::error)
    }
}

/// All of a sound, however long.
fn decode_whole(bytes: &[u8], import: &Import) -> Result<SoundData, String> {
    let mut reader = Reader::open(Box::new(Cursor::new(bytes)))?;
    let mut samples = Vec::new();
    if !reader.read_at_most(MAX_SAMPLES, &mut samples)? {
        return Err("the sound takes more than the limit of 1 GiB once decoded".into());
    }
    warn_of_damage(&reader, import);
    reader.sound_of(samples)
}

/// All of a short sound, or what it takes to stream a long one.
fn load(file: &Opened, import: &Import) -> Result<Sound, String> {
    let stamp = file.stamp().map_err(unreadable)?;
    let mut reader = Reader::over(file)?;
    let mut samples = Vec::new();
    let sound = if reader.read_at_most(MOST_SAMPLES_HELD, &mut samples)? {
        Sound::Whole(Arc::new(reader.sound_of(samples)?))
    } else {
        Sound::Long(Arc::new(LongSound::survey(&mut reader, samples, import.path(), stamp)?))
    };
    warn_of_damage(&reader, import);
    Ok(sound)
}

fn warn_of_damage(reader: &Reader<'_>, import: &Import) {
    if let Some(cause) = &reader.damage {
        import.warn_of_gap(format!("part of the sound is lost: {cause}"));
    }
}
