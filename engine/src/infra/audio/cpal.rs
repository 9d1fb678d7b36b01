//! The default output of Windows and macOS.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{AudioStreamInfo, BLOCK, Feed, Refusal};

/// Long enough for the device to play out the fade that ends a stream.
const CLOSING_TIME: Duration = Duration::from_millis(100);

/// The feed while a stream has it. It comes back when the stream is dropped, or never starts.
struct Loan(Option<Feed>, Sender<Feed>);

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(feed) = self.0.take() {
            // If nobody waits for it, the output is closing.
            self.1.send(feed).ok();
        }
    }
}

/// Plays until the feed ends. When a device goes, as headphones do, the new default takes over.
pub(super) fn play(_device: Option<&str>, mut feed: Feed) -> Result<(), Refusal> {
    let status = Arc::clone(&feed.status);
    while !status.closing.load(Ordering::Relaxed) {
        let ((give_back, given_back), is_lost) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let stream = start(Loan(Some(feed), give_back), Arc::clone(&is_lost));
        let stream = stream.map_err(|cause| (cause, given_back.recv().ok()))?;
        while !status.closing.load(Ordering::Relaxed) && !is_lost.load(Ordering::Relaxed) {
            std::thread::sleep(CLOSING_TIME);
        }
        std::thread::sleep(CLOSING_TIME);
        drop(stream);
        feed = given_back.recv().map_err(|_| ("the device is gone".to_owned(), None))?;
    }
    Ok(())
}

fn start(mut loan: Loan, is_lost: Arc<AtomicBool>) -> Result<cpal::Stream, String> {
    let device = cpal::default_host().default_output_device().ok_or("the system lists none")?;
    let config: cpal::StreamConfig =
        device.default_output_config().map_err(|error| error.to_string())?.into();
    let info = AudioStreamInfo { sample_rate: config.sample_rate.max(1) };
    let channels = usize::from(config.channels).max(1);
    let mut block = [[0.0; 2]; BLOCK];
    let fill = move |data: &mut [f32], _: &cpal::OutputCallbackInfo| {
        data.fill(0.0);
        let Some(feed) = &mut loan.0 else { return };
        for piece in data.chunks_mut(BLOCK * channels) {
            let block = &mut block[..piece.len() / channels];
            feed.fill(block, info);
            for (out, [left, right]) in piece.chunks_exact_mut(channels).zip(block) {
                match out {
                    [only] => *only = (*left + *right) / 2.0,
                    _ => out[..2].copy_from_slice(&[*left, *right]),
                }
            }
        }
    };
    let report = move |error: cpal::Error| match error.kind() {
        cpal::ErrorKind::DeviceNotAvailable | cpal::ErrorKind::StreamInvalidated => {
            is_lost.store(true, Ordering::Relaxed);
        }
        _ => tracing::debug!("Audio output: {error}"),
    };
    let stream = device.build_output_stream(config, fill, report, None);
    let stream = stream.map_err(|error| error.to_string())?;
    stream.play().map_err(|error| error.to_string())?;
    Ok(stream)
}
