//! The frame's way to a mixer, and its account of the mixer's slots.

use std::time::Duration;

use super::mixer::{Cue, Mixer, Order, Remote, SLOTS};
use super::{Resampling, Sink};
use crate::infra::audio::{AudioStreamInfo, BLOCK, Output, Source, StereoFrame};

/// A stepped frame mixes no more than this.
const LONGEST_FRAME: Duration = Duration::from_secs(10);

enum Backend {
    Playing { _output: Output },
    Stepped { mixer: Box<Mixer>, owed_frames: f64 },
}

pub(super) struct Link {
    remote: Remote,
    backend: Backend,
    free_slots: Vec<usize>,
    /// For each slot whose voice has ended and not yet been told, where it ended.
    ended: Vec<Option<Cue>>,
    told: Option<(Resampling, bool)>,
}

impl Link {
    pub fn open(sink: Sink) -> Self {
        let (mixer, remote) = Mixer::new(sink);
        let backend = match sink {
            Sink::Device => {
                let device = std::env::var("KHORA_AUDIO_DEVICE").ok();
                Backend::Playing { _output: Output::open(device, mixer) }
            }
            Sink::Memory => Backend::Stepped { mixer: Box::new(mixer), owed_frames: 0.0 },
        };
        let free_slots = (0..SLOTS).rev().collect();
        Self { remote, backend, free_slots, ended: vec![None; SLOTS], told: None }
    }

    /// The time that the device's thread has spent mixing since the last call.
    pub fn take_device_time(&self) -> Duration {
        match self.backend {
            Backend::Playing { .. } => self.remote.take_busy_time(),
            Backend::Stepped { .. } => Duration::ZERO,
        }
    }

    /// The present, as a [`Cue`] counts it.
    pub fn moment(&self) -> f64 {
        self.remote.moment()
    }

    /// Says whether there was room for the order.
    pub fn send(&mut self, order: Order) -> bool {
        self.remote.orders.push(order).is_ok()
    }

    pub fn set_conditions(&mut self, resampling: Resampling, is_held: bool) {
        if self.told != Some((resampling, is_held))
            && self.send(Order::Resample(resampling))
            && self.send(Order::Hold(is_held))
        {
            self.told = Some((resampling, is_held));
        }
    }

    /// Sends the order that starts a voice in a free slot, if there is room for both.
    pub fn start(&mut self, order: impl FnOnce(usize) -> Order) -> Option<usize> {
        let slot = self.free_slots.last().copied().filter(|_| !self.remote.orders.is_full())?;
        if self.send(order(slot)) { self.free_slots.pop() } else { None }
    }

    /// Takes in the voices that have ended, for [`Self::reclaim`].
    pub fn collect(&mut self) {
        while let Ok(ended) = self.remote.ended.pop() {
            self.ended[ended.slot] = Some(ended.cue);
        }
    }

    /// Frees `slot` if its voice has ended, and says where that was.
    pub fn reclaim(&mut self, slot: usize) -> Option<Cue> {
        let cue = self.ended[slot].take()?;
        self.free_slots.push(slot);
        Some(cue)
    }

    /// With no device to do it, mixes a frame's length of sound.
    pub fn mix(&mut self, length: Duration, mixed: &mut Vec<StereoFrame>) {
        let Backend::Stepped { mixer, owed_frames } = &mut self.backend else { return };
        let stream = AudioStreamInfo::default();
        *owed_frames += length.min(LONGEST_FRAME).as_secs_f64() * f64::from(stream.sample_rate);
        mixed.resize(*owed_frames as usize, [0.0; 2]);
        *owed_frames = owed_frames.fract();
        for block in mixed.chunks_mut(BLOCK) {
            mixer.fill(block, stream);
        }
    }
}
