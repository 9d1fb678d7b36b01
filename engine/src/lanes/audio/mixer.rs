//! The mixer, which runs in the device's callback. Orders come in and finished sounds go back
//! over bounded rings, so it never locks, allocates or frees.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer, RingBuffer};

use super::resample::{Resampling, SINC};
use crate::assets::SoundData;
use crate::infra::audio::{AudioStreamInfo, Source, StereoFrame};

/// Sounds that can be under way at once, heard or not.
pub(super) const SLOTS: usize = 2048;

/// How long a gain takes from silence to full. A jump would click.
const RAMP_SECONDS: f32 = 0.01;

/// Louder than this, the sum is bent so that it never clips.
const KNEE: f32 = 0.8;

/// How one voice should sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tuning {
    /// Left and right. At zero the voice is virtual: it keeps time and costs nothing.
    pub gains: [f32; 2],
    pub pitch: f32,
    pub looping: bool,
    /// Whether its channels are merged, because it comes from one place.
    pub is_point: bool,
}

pub(super) enum Order {
    Start(usize, Arc<SoundData>, Tuning),
    Tune(usize, Tuning),
    Stop(usize),
    Resample(Resampling),
    Hold(bool),
}

/// The frame's end of a mixer. A slot is free again once it has come back through `ended`.
pub(super) struct Remote {
    pub orders: Producer<Order>,
    pub ended: Consumer<(usize, Arc<SoundData>)>,
    busy_nanoseconds: Arc<AtomicU64>,
}

impl Remote {
    /// The time spent mixing since the last call.
    pub(super) fn take_busy_time(&self) -> Duration {
        Duration::from_nanos(self.busy_nanoseconds.swap(0, Ordering::Relaxed))
    }
}

pub(super) struct Mixer {
    orders: Consumer<Order>,
    ended: Producer<(usize, Arc<SoundData>)>,
    busy_nanoseconds: Arc<AtomicU64>,
    voices: Vec<Option<Voice>>,
    /// One past the highest slot in use.
    reach: usize,
    resampling: Resampling,
    is_held: bool,
}

struct Voice {
    sound: Arc<SoundData>,
    tuning: Tuning,
    /// In the sound's frames.
    position: f64,
    gains: [f32; 2],
    resampling: Resampling,
    is_stopping: bool,
}

impl Mixer {
    pub(super) fn new() -> (Self, Remote) {
        LazyLock::force(&SINC);
        let (to_mixer, orders) = RingBuffer::new(4 * SLOTS);
        let (ended, from_mixer) = RingBuffer::new(SLOTS);
        let busy_nanoseconds = Arc::<AtomicU64>::default();
        let mixer = Self {
            orders,
            ended,
            busy_nanoseconds: Arc::clone(&busy_nanoseconds),
            voices: std::iter::repeat_with(|| None).take(SLOTS).collect(),
            reach: 0,
            resampling: Resampling::default(),
            is_held: false,
        };
        (mixer, Remote { orders: to_mixer, ended: from_mixer, busy_nanoseconds })
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Start(slot, sound, tuning) => {
                // No ramp here, or every sound would lose its attack.
                let (gains, resampling) = (tuning.gains, self.resampling);
                self.voices[slot] = Some(Voice {
                    sound,
                    tuning,
                    position: 0.0,
                    gains,
                    resampling,
                    is_stopping: false,
                });
                self.reach = self.reach.max(slot + 1);
            }
            Order::Tune(slot, tuning) => {
                self.voices[slot].iter_mut().for_each(|it| it.tuning = tuning)
            }
            Order::Stop(slot) => self.voices[slot].iter_mut().for_each(|it| it.is_stopping = true),
            Order::Resample(resampling) => self.resampling = resampling,
            Order::Hold(is_held) => self.is_held = is_held,
        }
    }
}

impl Source for Mixer {
    fn fill(&mut self, out: &mut [StereoFrame], stream: AudioStreamInfo) {
        let began = Instant::now();
        while let Ok(order) = self.orders.pop() {
            self.obey(order);
        }
        out.fill([0.0; 2]);
        let mut reach = 0;
        for (slot, place) in self.voices[..self.reach].iter_mut().enumerate() {
            let Some(voice) = place else { continue };
            voice.add_to(out, stream, self.resampling, self.is_held);
            match place.take_if(|voice| voice.has_ended()) {
                // The ring has room for every slot, and a slot ends once before it is reused.
                Some(voice) => _ = self.ended.push((slot, voice.sound)),
                None => reach = slot + 1,
            }
        }
        self.reach = reach;
        for sample in out.as_flattened_mut().iter_mut().filter(|sample| sample.abs() > KNEE) {
            let over = (sample.abs() - KNEE) / (1.0 - KNEE);
            *sample = (KNEE + (1.0 - KNEE) * over.tanh()).copysign(*sample);
        }
        self.busy_nanoseconds.fetch_add(began.elapsed().as_nanos() as u64, Ordering::Relaxed);
    }
}

impl Voice {
    fn add_to(
        &mut self,
        out: &mut [StereoFrame],
        stream: AudioStreamInfo,
        resampling: Resampling,
        is_held: bool,
    ) {
        let Tuning { gains: wanted, pitch, looping, is_point } = self.tuning;
        let wanted = if is_held || self.is_stopping { [0.0; 2] } else { wanted };
        let (length, rate) = (out.len() as f32, stream.sample_rate as f32);
        let most = length / (RAMP_SECONDS * rate);
        let from = self.gains;
        let to = [0, 1].map(|side| wanted[side].clamp(from[side] - most, from[side] + most));
        let step = f64::from(pitch) * f64::from(self.sound.sample_rate) / f64::from(rate);
        let before = std::mem::replace(&mut self.resampling, resampling);

        if from != [0.0; 2] || to != [0.0; 2] {
            for (index, frame) in out.iter_mut().enumerate() {
                let (at, part) = (self.position + step * index as f64, index as f32 / length);
                let [mut left, mut right] = resampling.read(&self.sound, at, looping);
                if before != resampling {
                    let old = before.read(&self.sound, at, looping);
                    left = old[0] + (left - old[0]) * part;
                    right = old[1] + (right - old[1]) * part;
                }
                if is_point {
                    left = (left + right) / 2.0;
                    right = left;
                }
                frame[0] += left * (from[0] + (to[0] - from[0]) * part);
                frame[1] += right * (from[1] + (to[1] - from[1]) * part);
            }
        } else if is_held {
            return;
        }
        self.gains = to;
        self.position += step * out.len() as f64;
        if looping {
            self.position %= self.sound.frames().max(1) as f64;
        }
    }

    fn has_ended(&self) -> bool {
        self.position >= self.sound.frames() as f64 || self.is_stopping && self.gains == [0.0; 2]
    }
}
