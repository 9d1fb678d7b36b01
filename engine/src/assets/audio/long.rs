//! A sound that stays in its file, and is decoded again as it plays.

use std::path::{Path, PathBuf};
use std::sync::Once;

use super::reader::{Layout, Reader};
use crate::assets::SoundData;
use crate::assets::source::{self, Opened, Stamp, unreadable};

/// So many frames are kept in memory, so that a sound starts without waiting for its file.
const HEAD_FRAMES: usize = 1 << 14;
/// After a seek, MP3 and Vorbis give their true samples only once a few packets have gone by.
const RUN_UP_FRAMES: u64 = 1 << 14;

pub(crate) struct LongSound {
    /// Its first moments.
    pub head: SoundData,
    pub frames: u64,
    path: PathBuf,
    stamp: Stamp,
    layout: Option<Layout>,
    /// Whether the file's timestamps count its frames, as they do unless a packet was lost.
    is_seekable: bool,
    interruption: Once,
}

impl LongSound {
    /// Reads on to the end of a file that began with `samples`, for its true length and its damage.
    pub(super) fn survey(
        reader: &mut Reader<'_>,
        mut samples: Vec<f32>,
        path: &Path,
        stamp: Stamp,
    ) -> Result<Self, String> {
        let mut head = reader.sound_of(samples[..2 * HEAD_FRAMES].to_vec())?;
        let channels = usize::from(head.channels);
        head.samples.truncate(channels * HEAD_FRAMES);
        let (mut frames, mut is_seekable) = (0, true);
        loop {
            frames += (samples.len() / channels) as u64;
            samples.clear();
            let Some(first) = reader.read(&mut samples)? else { break };
            is_seekable &= u64::try_from(first) == Ok(frames);
        }
        let (path, layout) = (path.to_owned(), reader.layout);
        Ok(Self { head, frames, path, stamp, layout, is_seekable, interruption: Once::new() })
    }

    /// Warns, once however many voices it has, that it cannot be played on.
    pub fn report_interruption(&self, cause: &str) {
        self.interruption.call_once(|| {
            let path = self.path.display();
            tracing::warn!("{path}: {cause}; the sound is silent until its file has loaded again");
        });
    }

    fn reader_over(&self, file: &Opened) -> Result<Reader<'static>, String> {
        self.check(file)?;
        let mut reader = Reader::over(file)?;
        reader.layout = self.layout;
        Ok(reader)
    }

    fn check(&self, file: &Opened) -> Result<(), String> {
        let is_same = file.stamp().map_err(unreadable)? == self.stamp;
        if is_same { Ok(()) } else { Err("it has changed".into()) }
    }
}

/// A long sound's samples from some frame on, going round without end.
pub(crate) struct LongSoundReader<'a> {
    sound: &'a LongSound,
    /// Kept open, so that a file that is replaced or deleted plays on.
    file: Opened,
    reader: Reader<'static>,
    /// The frame that is wanted next.
    wanted: u64,
    /// The frame that the reader gives next; `None` while timestamps lead up from a seek.
    reached: Option<i64>,
    samples: Vec<f32>,
}

impl<'a> LongSoundReader<'a> {
    pub fn open(sound: &'a LongSound, frame: u64) -> Result<Self, String> {
        let file = source::open(&sound.path).map_err(unreadable)?;
        let (reader, wanted) = (sound.reader_over(&file)?, frame % sound.frames);
        let mut tape = Self { sound, file, reader, wanted, reached: Some(0), samples: Vec::new() };
        if sound.is_seekable && wanted > RUN_UP_FRAMES {
            tape.reached = None;
            if !tape.reader.seek(wanted - RUN_UP_FRAMES) {
                tape.rewind()?;
            }
        }
        Ok(tape)
    }

    /// Decodes one packet. It gives nothing while that lies before the frame that is wanted.
    pub fn advance(&mut self) -> Result<&[f32], String> {
        if self.wanted == self.sound.frames {
            self.wanted = 0;
            self.rewind()?;
        }
        self.samples.clear();
        let stamped = self.reader.read(&mut self.samples);
        // Checked after reading, so that no byte of another sound is ever heard as noise.
        self.sound.check(&self.file)?;
        let stamped = stamped?.ok_or("it ends sooner than it did")?;
        let channels = usize::from(self.sound.head.channels);
        let (first, length) = (self.reached.unwrap_or(stamped), self.samples.len() / channels);
        if first > self.wanted as i64 {
            // The seek went too far.
            self.rewind()?;
            return Ok(&[]);
        }
        let place = |frame: u64| (frame as i64).saturating_sub(first).clamp(0, length as i64);
        let [from, to] = [self.wanted, self.sound.frames].map(|frame| place(frame) as usize);
        if self.reached.is_some() || to > from {
            self.reached = Some(first + length as i64);
        }
        self.wanted += (to - from) as u64;
        let samples = &mut self.samples[from * channels..to * channels];
        for sample in samples.iter_mut().filter(|sample| !sample.is_finite()) {
            *sample = 0.0;
        }
        Ok(samples)
    }

    fn rewind(&mut self) -> Result<(), String> {
        (self.reader, self.reached) = (self.sound.reader_over(&self.file)?, Some(0));
        Ok(())
    }
}
