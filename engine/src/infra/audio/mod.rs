//! Sound output: the system's device, or a null sink that keeps the same time.

#[cfg(target_os = "linux")]
#[path = "alsa.rs"]
mod backend;
#[cfg(not(target_os = "linux"))]
#[path = "cpal.rs"]
mod backend;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

/// The frames that are asked for at a time: about 5 ms.
pub(crate) const BLOCK: usize = 256;

/// A left and a right sample.
pub type StereoFrame = [f32; 2];

/// The form of the stream that sound is mixed into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AudioStreamInfo {
    /// Stereo frames a second.
    pub sample_rate: u32,
}

impl Default for AudioStreamInfo {
    fn default() -> Self {
        Self { sample_rate: 48_000 }
    }
}

/// What an output plays. It is called on the device's thread, so it must not lock or allocate.
pub(crate) trait Source: Send + 'static {
    /// Overwrites `out`, which is at most a [`BLOCK`] long.
    fn fill(&mut self, out: &mut [StereoFrame], stream: AudioStreamInfo);
}

/// A stream on its own thread. Dropping it fades the sound out and frees the device.
pub(crate) struct Output(Arc<Status>);

struct Status {
    closing: AtomicBool,
}

impl Output {
    /// Returns at once, since a sound server can take seconds to answer. `device` is an ALSA name,
    /// and means nothing on other systems.
    pub(crate) fn open(device: Option<String>, source: impl Source) -> Self {
        let status = Arc::new(Status { closing: false.into() });
        let feed = Feed { source: Box::new(source), status: Arc::clone(&status), ended: false };
        let play = move || {
            if let Err((cause, feed)) = backend::play(device.as_deref(), feed) {
                report_silence(&cause);
                if let Some(feed) = feed {
                    play_to_nothing(feed);
                }
            }
        };
        if let Err(error) = std::thread::Builder::new().name("khora-audio".into()).spawn(play) {
            report_silence(&error.to_string());
        }
        Self(status)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.0.closing.store(true, Ordering::Relaxed);
    }
}

/// Why a device does not play, and the feed if it can be had back.
type Refusal = (String, Option<Feed>);

/// The device's end of an [`Output`].
struct Feed {
    source: Box<dyn Source>,
    status: Arc<Status>,
    ended: bool,
}

impl Feed {
    /// Fills at most a [`BLOCK`], and says whether it holds any of the stream.
    fn fill(&mut self, out: &mut [StereoFrame], stream: AudioStreamInfo) -> bool {
        if self.ended {
            out.fill([0.0; 2]);
            return false;
        }

        self.source.fill(out, stream);
        self.ended = self.status.closing.load(Ordering::Relaxed);
        if self.ended {
            let length = out.len() as f32;
            for (left, frame) in out.iter_mut().rev().enumerate() {
                *frame = frame.map(|sample| sample * left as f32 / length);
            }
        }
        true
    }
}

/// Holds a sink that never blocks to the wall clock.
struct Pacer {
    due: Instant,
    block: Duration,
}

impl Pacer {
    fn new(stream: AudioStreamInfo, speed: f64) -> Self {
        let block = Duration::from_secs_f64(BLOCK as f64 / f64::from(stream.sample_rate) / speed);
        Self { due: Instant::now(), block }
    }

    /// Counts one block, and sleeps for as long as the stream is more than `lead` ahead.
    fn wait(&mut self, lead: Duration) {
        self.due += self.block;
        std::thread::sleep(self.due.saturating_duration_since(Instant::now() + lead));
    }
}

fn play_to_nothing(mut feed: Feed) {
    let stream = AudioStreamInfo::default();
    let (mut pacer, mut block) = (Pacer::new(stream, 1.0), [[0.0; 2]; BLOCK]);
    while feed.fill(&mut block, stream) {
        pacer.wait(Duration::ZERO);
    }
}

fn report_silence(cause: &str) {
    static SAID: Once = Once::new();
    SAID.call_once(|| tracing::warn!("No audio device ({cause}); sound is mixed but not heard"));
}
