//! The default output of Windows and macOS.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{AudioStreamInfo, BLOCK, Feed, Refusal};

/// Long enough for the device to play out the fade that ends a stream.
const CLOSING_TIME: Duration = Duration::from_millis(100);

/// Plays until the feed ends.
pub(super) fn play(_device: Option<&str>, feed: Feed) -> Result<(), Refusal> {
    let status = Arc::clone(&feed.status);
    // The callback gets the feed only once it runs, so a refusal leaves it for the null sink.
    let (mut hand_over, handed) = rtrb::RingBuffer::new(1);
    let stream = match start(handed) {
        Ok(stream) => stream,
        Err(cause) => return Err((cause, Some(feed))),
    };
    hand_over.push(feed).ok();
    while !status.closing.load(Ordering::Relaxed) {
        std::thread::sleep(CLOSING_TIME);
    }
    std::thread::sleep(CLOSING_TIME);
    drop(stream);
    Ok(())
}

fn start(mut handed: rtrb::Consumer<Feed>) -> Result<cpal::Stream, String> {
    let device = cpal::default_host().default_output_device().ok_or("the system lists none")?;
    let config: cpal::StreamConfig =
        device.default_output_config().map_err(|error| error.to_string())?.into();
    let info = AudioStreamInfo { sample_rate: config.sample_rate.max(1) };
    let channels = usize::from(config.channels).max(1);
    let (mut feed, mut block) = (None, [[0.0; 2]; BLOCK]);
    let fill = move |data: &mut [f32], _: &cpal::OutputCallbackInfo| {
        data.fill(0.0);
        feed = feed.take().or_else(|| handed.pop().ok());
        let Some(feed) = &mut feed else { return };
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
    let report = |error: cpal::Error| match error.kind() {
        cpal::ErrorKind::DeviceNotAvailable | cpal::ErrorKind::StreamInvalidated => {
            super::report_silence(&error.to_string());
        }
        _ => tracing::debug!("Audio output: {error}"),
    };
    let stream = device.build_output_stream(config, fill, report, None);
    let stream = stream.map_err(|error| error.to_string())?;
    stream.play().map_err(|error| error.to_string())?;
    Ok(stream)
}
