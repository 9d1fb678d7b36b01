//! One script's entities, and the calls that each of them is due.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use mlua::RegistryKey;
use rustc_hash::FxBuildHasher;

use crate::components::Script;
use crate::data::Entity;
use crate::script::prefetch::Footprint;

/// A script that matters this much is updated in every frame. Each halving doubles its period.
const AMPLE_SIGNIFICANCE: f32 = 0.1;
/// Periods are the powers of two below this one.
pub(super) const PERIODS: usize = 4;
/// How far one frame moves what a script usually takes.
const LEARNING_RATE: f32 = 0.1;

/// The methods that a script may have, but for `update`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Start,
    Touch,
    Leave,
    Use,
    Signal,
    ClipEnded,
}

impl Event {
    pub const ALL: [Self; 6] =
        [Self::Start, Self::Touch, Self::Leave, Self::Use, Self::Signal, Self::ClipEnded];

    pub fn method(self) -> &'static str {
        ["start", "touch", "leave", "use", "signal", "clip_ended"][self as usize]
    }
}

/// In which frames an entity's `update` is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tempo {
    EveryFrame,
    PausedToo,
    /// As its significance and the strategy have it.
    Flexible,
}

pub(super) struct Instance {
    /// There is none until its script has loaded.
    pub table: Option<RegistryKey>,
    pub footprint: Footprint,
    pub tempo: Tempo,
    pub has_started: bool,
    pub is_stopped: bool,
    /// The power of two of the period that its significance asks for.
    pub idleness: u8,
    /// The simulated time at its last update.
    pub updated_at: f64,
    /// Its component, as the table last followed it. Boxed, since an update does not read it.
    pub script: Box<Script>,
}

impl Instance {
    pub fn new(script: Script, updated_at: f64) -> Self {
        let (tempo, script) = (Tempo::EveryFrame, Box::new(script));
        Self {
            table: None,
            footprint: Footprint::default(),
            tempo,
            has_started: false,
            is_stopped: false,
            idleness: 0,
            updated_at,
            script,
        }
    }

    pub fn is_running(&self) -> bool {
        self.has_started && !self.is_stopped
    }

    pub fn follow_significance(&mut self, significance: f32) {
        self.idleness =
            ((AMPLE_SIGNIFICANCE / significance).log2().ceil() as u8).min(PERIODS as u8 - 1);
    }
}

#[derive(Default)]
pub(super) struct Group {
    pub file: PathBuf,
    pub instances: IndexMap<Entity, Instance, FxBuildHasher>,
    pub is_loaded: bool,
    pub update: Option<RegistryKey>,
    pub events: Vec<Event>,
    /// How many of its errors have been logged since it was loaded.
    pub errors: usize,
    pub has_flexible: bool,
    /// How many of its flexible entities ask for each period.
    pub flexible: [u32; PERIODS],
    /// What one of their updates usually takes.
    pub flexible_call_ms: f32,
    /// In this frame.
    pub spent: Duration,
    pub usual_ms: f32,
}

impl Group {
    pub fn end_frame(&mut self) {
        learn(&mut self.usual_ms, std::mem::take(&mut self.spent).as_secs_f32() * 1000.0);
    }

    /// What its flexible entities take in a frame, if none waits longer than `longest` frames.
    pub fn flexible_ms(&self, longest: u8) -> f32 {
        let calls = (0..)
            .zip(self.flexible)
            .map(|(idleness, count)| count as f32 / f32::from(longest.min(1 << idleness)));
        calls.sum::<f32>() * self.flexible_call_ms
    }
}

pub(super) fn learn(usual: &mut f32, latest: f32) {
    *usual += if *usual == 0.0 { latest } else { LEARNING_RATE * (latest - *usual) };
}
