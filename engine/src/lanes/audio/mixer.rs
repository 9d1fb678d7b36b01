//! The mixer, which runs in the device's callback. Orders come in and finished sounds go back
//! over bounded rings, so it never locks, allocates or frees.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer, RingBuffer};

use super::Sink;
use super::resample::{Resampling, SINC, Samples};
use super::stream::{LONGEST_STEP, Stream};
use crate::assets::{Sound, SoundData};
use crate::infra::audio::{AudioStreamInfo, Source, StereoFrame};

/// Sounds that can be mixed at once, those that are fading out included.
pub(super) const SLOTS: usize = 2048;

/// How long a gain takes from silence to full. A jump would click.
const RAMP_SECONDS: f32 = 0.01;

/// Louder than this, the sum is bent so that it never clips.
const KNEE: f32 = 0.8;

/// How one voice should sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tuning {
    /// Left and right.
    pub gains: [f32; 2],
    pub pitch: f32,
    pub looping: bool,
    /// Whether its channels are merged, because it comes from one place.
    pub is_point: bool,
}

/// How far into its sound a voice was at some moment. It keeps time with this while it is not mixed.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub seconds: f64,
    /// By the mixer's clock, which counts the seconds mixed while not held.
    pub moment: f64,
}

impl Cue {
    pub fn at(self, moment: f64, pitch: f32) -> Self {
        let moment = moment.max(self.moment);
        Self { seconds: self.seconds + (moment - self.moment) * f64::from(pitch), moment }
    }
}

/// Where a voice's samples come from.
pub(super) struct Clip {
    sample_rate: f64,
    frames: f64,
    supply: Supply,
}

enum Supply {
    Memory(Arc<SoundData>),
    Stream(Stream),
}

impl Clip {
    /// One that can be played from `seconds` on.
    pub fn of(sound: &Sound, seconds: f64) -> Self {
        let sample_rate = f64::from(sound.sample_rate());
        let supply = match sound {
            Sound::Whole(data) => Supply::Memory(Arc::clone(data)),
            Sound::Long(long) => Supply::Stream(Stream::open(long, (seconds * sample_rate) as u64)),
        };
        Self { sample_rate, frames: sound.frames() as f64, supply }
    }
}

pub(super) enum Order {
    /// With no cue, from the sound's beginning.
    Start(usize, Clip, Tuning, Option<Cue>),
    Tune(usize, Tuning),
    Stop(usize),
    Resample(Resampling),
    Hold(bool),
}

/// A voice that has stopped or run out.
pub(super) struct Ended {
    pub slot: usize,
    pub cue: Cue,
    /// It goes back to be freed.
    _clip: Clip,
}

#[derive(Default)]
struct Gauges {
    busy_nanoseconds: AtomicU64,
    /// The bits of an `f64`.
    clock: AtomicU64,
}

/// The frame's end of a mixer. A slot is free again once it has come back through `ended`.
pub(super) struct Remote {
    pub orders: Producer<Order>,
    pub ended: Consumer<Ended>,
    gauges: Arc<Gauges>,
}

impl Remote {
    /// The time spent mixing since the last call.
    pub(super) fn take_busy_time(&self) -> Duration {
        Duration::from_nanos(self.gauges.busy_nanoseconds.swap(0, Ordering::Relaxed))
    }

    /// The present, as a [`Cue`] counts it.
    pub(super) fn moment(&self) -> f64 {
        f64::from_bits(self.gauges.clock.load(Ordering::Relaxed))
    }
}

pub(super) struct Mixer {
    orders: Consumer<Order>,
    ended: Producer<Ended>,
    gauges: Arc<Gauges>,
    voices: Vec<Option<Voice>>,
    /// One past the highest slot in use.
    reach: usize,
    conditions: Conditions,
    clock: f64,
}

/// What holds for every voice.
#[derive(Clone, Copy)]
struct Conditions {
    sink: Sink,
    resampling: Resampling,
    is_held: bool,
}

struct Voice {
    clip: Clip,
    tuning: Tuning,
    /// In the sound's frames.
    position: f64,
    gains: [f32; 2],
    resampling: Resampling,
    is_stopping: bool,
}

impl Mixer {
    pub(super) fn new(sink: Sink) -> (Self, Remote) {
        LazyLock::force(&SINC);
        let (to_mixer, orders) = RingBuffer::new(4 * SLOTS);
        let (ended, from_mixer) = RingBuffer::new(SLOTS);
        let gauges = Arc::<Gauges>::default();
        let mixer = Self {
            orders,
            ended,
            gauges: Arc::clone(&gauges),
            voices: std::iter::repeat_with(|| None).take(SLOTS).collect(),
            reach: 0,
            conditions: Conditions { sink, resampling: Resampling::default(), is_held: false },
            clock: 0.0,
        };
        (mixer, Remote { orders: to_mixer, ended: from_mixer, gauges })
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Start(slot, clip, tuning, cue) => {
                let seconds = cue.map_or(0.0, |cue| cue.at(self.clock, tuning.pitch).seconds);
                self.voices[slot] = Some(Voice {
                    position: seconds * clip.sample_rate,
                    clip,
                    tuning,
                    // No ramp at the beginning, or every sound would lose its attack.
                    gains: if cue.is_none() { tuning.gains } else { [0.0; 2] },
                    resampling: self.conditions.resampling,
                    is_stopping: false,
                });
                self.reach = self.reach.max(slot + 1);
            }
            Order::Tune(slot, tuning) => {
                for it in self.voices[slot].iter_mut() {
                    it.tuning = tuning;
                }
            }
            Order::Stop(slot) => {
                for it in self.voices[slot].iter_mut() {
                    it.is_stopping = true;
                }
            }
            Order::Resample(resampling) => self.conditions.resampling = resampling,
            Order::Hold(is_held) => self.conditions.is_held = is_held,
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
        if !self.conditions.is_held {
            self.clock += out.len() as f64 / f64::from(stream.sample_rate);
        }
        let mut reach = 0;
        for (slot, place) in self.voices[..self.reach].iter_mut().enumerate() {
            let Some(voice) = place else { continue };
            voice.add_to(out, stream, self.conditions);
            let Some(Voice { clip, position, .. }) = place.take_if(|it| it.has_ended()) else {
                reach = slot + 1;
                continue;
            };
            let cue = Cue { seconds: position / clip.sample_rate, moment: self.clock };
            // The ring has room for every slot, and a slot ends once before it is reused.
            _ = self.ended.push(Ended { slot, cue, _clip: clip });
        }
        self.reach = reach;
        for sample in out.as_flattened_mut().iter_mut().filter(|sample| sample.abs() > KNEE) {
            let over = (sample.abs() - KNEE) / (1.0 - KNEE);
            *sample = (KNEE + (1.0 - KNEE) * over.tanh()).copysign(*sample);
        }
        self.gauges.clock.store(self.clock.to_bits(), Ordering::Relaxed);
        let busy = began.elapsed().as_nanos() as u64;
        self.gauges.busy_nanoseconds.fetch_add(busy, Ordering::Relaxed);
    }
}

impl Voice {
    fn add_to(&mut self, out: &mut [StereoFrame], stream: AudioStreamInfo, conditions: Conditions) {
        let Conditions { sink, resampling, is_held } = conditions;
        let Tuning { gains: wanted, pitch, looping, is_point } = self.tuning;
        let wanted = if is_held || self.is_stopping { [0.0; 2] } else { wanted };
        let (length, rate) = (out.len() as f32, stream.sample_rate as f32);
        let most = length / (RAMP_SECONDS * rate);
        let (from, start) = (self.gains, self.position);
        let to = [0, 1].map(|side| wanted[side].clamp(from[side] - most, from[side] + most));
        let mut step = f64::from(pitch) * self.clip.sample_rate / f64::from(rate);
        if matches!(self.clip.supply, Supply::Stream(_)) {
            step = step.min(LONGEST_STEP);
        }
        let end = start + step * out.len() as f64;
        let before = std::mem::replace(&mut self.resampling, resampling);
        if is_held && from == [0.0; 2] {
            return;
        }

        let mut mix = |samples: &Samples<'_>| {
            for (index, frame) in out.iter_mut().enumerate() {
                let (at, part) = (start + step * index as f64, index as f32 / length);
                let [mut left, mut right] = resampling.read(samples, at);
                if before != resampling {
                    let old = before.read(samples, at);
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
        };
        let laps = if looping { (end / self.clip.frames.max(1.0)).floor() } else { 0.0 };
        (self.gains, self.position) = (to, end - laps * self.clip.frames);
        match &mut self.clip.supply {
            Supply::Memory(sound) => mix(&Samples::whole(sound, looping)),
            Supply::Stream(stream) => {
                // A mix that nobody hears has no deadline, and must be the same in every run.
                if sink == Sink::Memory {
                    stream.wait_for(start, end);
                }
                if stream.holds(start, end) {
                    stream.with_samples(looping, mix);
                } else {
                    // It keeps time, and fades in when its decoder has caught up.
                    self.gains = [0.0; 2];
                }
                stream.go_round(laps as i64);
            }
        }
    }

    fn has_ended(&self) -> bool {
        let has_run_out = !self.tuning.looping && self.position >= self.clip.frames;
        has_run_out || self.is_stopping && self.gains == [0.0; 2]
    }
}
