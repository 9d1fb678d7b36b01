//! Decoding a sound's file, a packet at a time.

use std::io::{Cursor, Seek};

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::units::Timestamp;

use crate::assets::SoundData;
use crate::assets::source::{Opened, unreadable};

const NO_SOUND: &str = "the file holds no sound";
/// Timestamps that jump by more frames than this have lost a packet. Some encoders are a little off.
const TIMESTAMP_SLACK: i64 = 1024;
/// How loud the channels past the front pair are in the mix down to two.
const SURROUND_GAIN: f32 = 0.7;

/// What the first packet with any sound settles for the whole file.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    sample_rate: u32,
    /// 1 or 2.
    channels: usize,
    /// The file's timestamp for the first frame.
    origin: i64,
}

pub(super) struct Reader<'a> {
    file: Box<dyn FormatReader + 'a>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    pub layout: Option<Layout>,
    /// The latest packet, with all of its channels.
    decoded: Vec<f32>,
    /// The timestamp at which it ended.
    end: Option<i64>,
    /// Why something has been left out, if it has.
    pub damage: Option<String>,
}

impl<'a> Reader<'a> {
    pub fn open(source: Box<dyn MediaSource + 'a>) -> Result<Self, String> {
        let stream = MediaSourceStream::new(source, Default::default());
        let file = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
            .map_err(|_| "this is not a whole WAV, Ogg Vorbis, FLAC or MP3 file")?;
        let track = file.default_track(TrackType::Audio).ok_or(NO_SOUND)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(NO_SOUND)?;
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())
            .map_err(|error| format!("its encoding cannot be played: {error}"))?;
        Ok(Self {
            track: track.id,
            file,
            decoder,
            layout: None,
            decoded: Vec::new(),
            end: None,
            damage: None,
        })
    }

    /// Reads `file` from its start. An earlier reader of it must not be used again.
    pub fn over(file: &Opened) -> Result<Self, String> {
        Self::open(match file {
            Opened::InMemory(bytes) => Box::new(Cursor::new(*bytes)),
            Opened::OnDisk(file) => {
                let mut file = file.try_clone().map_err(unreadable)?;
                file.rewind().map_err(unreadable)?;
                Box::new(file)
            }
        })
    }

    /// Adds the next packet's samples to `samples`. Returns the number of its first frame by the
    /// file's timestamps, or `None` at the end. A damaged packet is left out.
    pub fn read(&mut self, samples: &mut Vec<f32>) -> Result<Option<i64>, String> {
        loop {
            let packet = match self.file.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return Ok(None),
                Err(error) => {
                    self.damage = Some(cause_of(&error));
                    return Ok(None);
                }
            };
            let decoded = match self.decoder.decode(&packet) {
                Ok(decoded) if decoded.is_empty() => continue,
                Ok(decoded) => decoded,
                Err(error) => {
                    self.damage = Some(cause_of(&error));
                    continue;
                }
            };
            let (sample_rate, channels) =
                (decoded.spec().rate(), decoded.spec().channels().count());
            if sample_rate == 0 || channels == 0 {
                return Err("the sound has no sample rate or no channels".into());
            }
            let start = packet.pts.saturating_add(packet.trim_start).get();
            // Ogg and FLAC pass over what fails its checksum without a word.
            let before = self.end.replace(start.saturating_add(decoded.frames() as i64));
            if before.is_some_and(|end| start.saturating_sub(end) > TIMESTAMP_SLACK) {
                self.damage.get_or_insert("it is damaged in the middle".into());
            }
            let first = Layout { sample_rate, channels: channels.min(2), origin: start };
            let layout = self.layout.get_or_insert(first);
            decoded.copy_to_vec_interleaved(&mut self.decoded);
            mix_down(&self.decoded, channels, layout.channels, samples);
            return Ok(Some(start.saturating_sub(layout.origin)));
        }
    }

    /// Reads until there are more than `most` samples, and says whether the sound ended first.
    pub fn read_at_most(&mut self, most: usize, samples: &mut Vec<f32>) -> Result<bool, String> {
        while samples.len() <= most {
            if self.read(samples)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes to a packet at or before `frame`, and says whether the file allowed that.
    pub fn seek(&mut self, frame: u64) -> bool {
        let origin = self.layout.map_or(0, |layout| layout.origin);
        let ts = Timestamp::new(origin.saturating_add_unsigned(frame));
        self.decoder.reset();
        self.file.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track }).is_ok()
    }

    /// `samples`, which were read here, as a sound.
    pub fn sound_of(&self, mut samples: Vec<f32>) -> Result<SoundData, String> {
        samples.shrink_to_fit();
        match self.layout.ok_or(NO_SOUND)? {
            Layout { sample_rate, channels: 1, .. } => Ok(SoundData::mono(sample_rate, samples)),
            Layout { sample_rate, .. } => Ok(SoundData::stereo(sample_rate, samples)),
        }
    }
}

fn cause_of(damage: &Error) -> String {
    match damage {
        Error::IoError(_) => "it is cut short".to_owned(),
        other => other.to_string(),
    }
}

fn mix_down(samples: &[f32], channels: usize, kept: usize, mixed: &mut Vec<f32>) {
    if channels == kept {
        return mixed.extend_from_slice(samples);
    }
    for frame in samples.chunks_exact(channels) {
        // The front pair comes first in every layout; the rest go to the middle.
        let rest = frame.iter().skip(2).sum::<f32>() / (channels.max(3) - 2) as f32;
        let front = [frame[0], frame[1.min(channels - 1)]];
        mixed.extend(front.iter().take(kept).map(|side| side + SURROUND_GAIN * rest));
    }
}
