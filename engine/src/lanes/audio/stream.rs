//! A long sound's way to the mixer: a thread decodes it into a ring, a little ahead.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use rtrb::{Consumer, Producer, RingBuffer};

use super::resample::{Samples, TAPS};
use crate::assets::{LongSound, LongSoundReader};
use crate::infra::audio::BLOCK;

/// 1.4 seconds at 48 kHz.
const RING_FRAMES: usize = 1 << 16;
/// The most of a stream's frames that one mixed frame may advance by: half the ring in a block.
pub(super) const LONGEST_STEP: f64 = (RING_FRAMES / 2 / BLOCK) as f64;
/// How long a decoder rests when its ring is full. The highest pitch takes 85 ms to empty one.
const REST: Duration = Duration::from_millis(20);
const WAITING_INTERVAL: Duration = Duration::from_micros(200);

/// The mixer's end. Frames count on past the sound's end, where it has begun again.
pub(super) struct Stream {
    ring: Consumer<f32>,
    channels: usize,
    frames: i64,
    /// The frame at the front of the ring.
    first: i64,
    decoder: Option<Thread>,
}

impl Stream {
    /// Starts decoding from a little before `frame`. Dropping the stream ends that.
    pub fn open(sound: &Arc<LongSound>, frame: u64) -> Self {
        let (first, channels) =
            (frame.saturating_sub(TAPS as u64), usize::from(sound.head.channels));
        let (mut feed, ring) = RingBuffer::new(RING_FRAMES * channels);
        let head =
            usize::try_from(first).ok().and_then(|at| sound.head.samples.get(at * channels..));
        let (pushed, _) = feed.push_partial_slice(head.unwrap_or_default());
        let (next, own) = (first + (pushed.len() / channels) as u64, Arc::clone(sound));
        let decode = move || {
            if let Err(cause) = decode(&own, next, &mut feed) {
                own.report_interruption(&cause);
            }
        };
        let decoder = match thread::Builder::new().name("khora-stream".into()).spawn(decode) {
            Ok(decoder) => Some(decoder.thread().clone()),
            Err(error) => {
                sound.report_interruption(&format!("no thread can decode it: {error}"));
                None
            }
        };
        Self { ring, channels, frames: sound.frames as i64, first: first as i64, decoder }
    }

    /// Lets go of what lies before `from`, and says whether all from there to `to` has come.
    pub fn holds(&mut self, from: f64, to: f64) -> bool {
        let behind = usize::try_from(from as i64 - TAPS as i64 - self.first).unwrap_or(0);
        let dropped = behind.min(self.ring.slots() / self.channels);
        if let Ok(chunk) = self.ring.read_chunk(dropped * self.channels) {
            chunk.commit_all();
            self.first += dropped as i64;
        }
        self.first + (self.ring.slots() / self.channels) as i64 > to as i64 + TAPS as i64
    }

    /// Blocks until it [`holds`](Self::holds) those frames, or never will.
    pub fn wait_for(&mut self, from: f64, to: f64) {
        while !self.holds(from, to) && !self.ring.is_abandoned() {
            if let Some(decoder) = &self.decoder {
                decoder.unpark();
            }
            thread::sleep(WAITING_INTERVAL);
        }
    }

    pub fn with_samples(&mut self, looping: bool, read: impl FnOnce(&Samples<'_>)) {
        let Self { channels, frames, first, .. } = *self;
        let Ok(chunk) = self.ring.read_chunk(self.ring.slots()) else { return };
        read(&Samples::part(chunk.as_slices().into(), channels, first, frames, looping));
    }

    /// Counts from the start of the sound again, after it has gone round so many times.
    pub fn go_round(&mut self, laps: i64) {
        self.first -= laps * self.frames;
    }
}

fn decode(sound: &LongSound, frame: u64, feed: &mut Producer<f32>) -> Result<(), String> {
    let mut tape = LongSoundReader::open(sound, frame)?;
    while !feed.is_abandoned() {
        let mut rest = feed.push_partial_slice(tape.advance()?).1;
        while !rest.is_empty() && !feed.is_abandoned() {
            thread::park_timeout(REST);
            rest = feed.push_partial_slice(rest).1;
        }
    }
    Ok(())
}
