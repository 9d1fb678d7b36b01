//! WAV, Ogg Vorbis, FLAC and MP3 in.

use std::io::Cursor;

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;

use super::SoundData;
use super::import::Import;

/// 1 GiB of samples: 46 minutes of stereo at 48 kHz.
const MAX_SAMPLES: usize = 1 << 28;

pub(super) fn decode(bytes: &[u8], import: &Import) -> Result<SoundData, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut file = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
        .map_err(|_| "this is not a whole WAV, Ogg Vorbis, FLAC or MP3 file")?;
    let track = file.default_track(TrackType::Audio).ok_or("the file holds no sound")?;
    let track_id = track.id;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(
            codec.ok_or("the file holds no sound")?,
            &AudioDecoderOptions::default(),
        )
        .map_err(|error| format!("its encoding cannot be played: {error}"))?;

    let mut sound = Gathered::default();
    let mut packet_samples = Vec::new();
    let mut damage = None;
    loop {
        let packet = match file.next_packet() {
            Ok(Some(packet)) if packet.track_id == track_id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            Err(error) => {
                damage = Some(error);
                break;
            }
        };
        match decoder.decode(&packet) {
            Ok(decoded) => {
                decoded.copy_to_vec_interleaved(&mut packet_samples);
                sound.add(
                    decoded.spec().rate(),
                    decoded.spec().channels().count(),
                    &packet_samples,
                )?;
            }
            Err(error) => damage = Some(error),
        }
    }
    if let Some(damage) = damage {
        let cause = match damage {
            Error::IoError(_) => "it is cut short".to_owned(),
            other => other.to_string(),
        };
        import.warn_of_gap(format!("part of the sound is lost: {cause}"));
    }
    sound.finish()
}

/// The samples so far, in the layout of the first packet.
#[derive(Default)]
struct Gathered {
    rate_and_channels: Option<(u32, usize)>,
    samples: Vec<f32>,
}

impl Gathered {
    fn add(&mut self, rate: u32, channels: usize, samples: &[f32]) -> Result<(), String> {
        if rate == 0 || channels == 0 {
            return Err("the sound has no sample rate or no channels".into());
        }
        if self.samples.len() + samples.len() > MAX_SAMPLES {
            return Err("the sound takes more than the limit of 1 GiB once decoded".into());
        }
        let (_, kept) = *self.rate_and_channels.get_or_insert((rate, channels.min(2)));
        if channels == kept {
            self.samples.extend(samples);
            return Ok(());
        }
        for frame in samples.chunks_exact(channels) {
            // The front pair comes first in every layout; the rest go to the middle.
            let rest = frame.iter().skip(2).sum::<f32>() / (channels.max(3) - 2) as f32;
            let front = [frame[0], frame[1.min(channels - 1)]];
            self.samples.extend(front.iter().take(kept).map(|side| side + 0.7 * rest));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<SoundData, String> {
        self.samples.shrink_to_fit();
        match self.rate_and_channels.filter(|_| !self.samples.is_empty()) {
            Some((rate, 1)) => Ok(SoundData::mono(rate, self.samples)),
            Some((rate, _)) => Ok(SoundData::stereo(rate, self.samples)),
            None => Err("the file holds no sound".into()),
        }
    }
}
