//! What the control room's panels show: the engine's history, the moment chosen in it, and the
//! log. It knows nothing of egui.

mod action;
mod columns;
mod estimates;
mod files;
mod imposed;
mod lane_stats;
mod log;
mod moment;
mod profiles;
mod ramp;
mod recording;
mod surveyor;
mod world_log;

use std::path::PathBuf;

use khora_engine::core::Diagnostic;
use khora_engine::sdk::{Engine, EngineBuilder};

pub(crate) use action::{DebugAction, Look};
pub(crate) use columns::{Column, Measure, column_width};
pub(crate) use imposed::{forced_states, imposed};
pub(crate) use lane_stats::{LANE_WINDOW, LaneStats, lane_stats};
pub use log::Log;
pub(crate) use log::LogLine;
pub(crate) use moment::Moment;
pub(crate) use profiles::{Profile, check_profile_file, find_profile, profiles, read_profile};
pub(crate) use recording::{HORIZON_S, Recording, Round};
pub(crate) use surveyor::{Baseline, MeasureAction, Scope, Surveyor};

use crate::trace::{Origin, TraceWriter};

#[derive(Default)]
pub(crate) struct ControlRoom {
    live: Recording,
    opened: Option<Box<files::OpenedTrace>>,
    /// Changes when the panels turn from one recording to another.
    source: u64,
    /// The live engine, renewed slowly enough to read.
    latest: Option<Moment>,
    chosen: Option<Moment>,
    world: world_log::WorldLog,
    log: Log,
    pub surveyor: Surveyor,
    estimates: estimates::Estimates,
    profiles: Vec<Profile>,
    ramp: Option<ramp::HeatRamp>,
    writer: Option<TraceWriter>,
    /// The latest recording to a file, which is what exports cover.
    recorded: Option<files::Recorded>,
    jobs: Vec<files::Job>,
    news: Vec<Result<String, Diagnostic>>,
}

impl ControlRoom {
    /// `profiles_folder` holds the user's own device profiles, and `builder` makes engines to measure on.
    pub(crate) fn new(log: Log, profiles_folder: Option<PathBuf>, builder: EngineBuilder) -> Self {
        let mut room = Self { log, surveyor: Surveyor::new(builder), ..Self::default() };
        for profile in profiles(profiles_folder.as_deref()) {
            match profile {
                Ok(profile) => room.add_profile(profile),
                Err(problem) => room.news.push(Err(problem)),
            }
        }
        room
    }

    /// Takes in what the engine has done since the last call.
    pub(crate) fn observe(&mut self, engine: &mut Engine) {
        let now = engine.time().now;
        if let Some(writer) = &mut self.writer
            && let Err(problem) = writer.begin(|| Origin::of(engine))
        {
            self.writer = None;
            self.news.push(Err(problem));
        }
        engine.governor_mut().drain_records(|record| {
            if let Some(writer) = &mut self.writer
                && let Err(problem) = writer.write(record)
            {
                self.writer = None;
                self.news.push(Err(problem));
            }
            self.live.push(record.clone());
        });
        self.live.trim();
        self.renew_latest();
        self.world.sample(engine.world(), now.as_secs_f64());
        self.log.set_time(now.as_secs_f64());
        self.collect_jobs(files::Job::is_finished);
        if let Some(ramp) = &mut self.ramp {
            let state = ramp.state(now);
            if engine.governor().controls().forced.thermal != state {
                engine.governor_mut().controls_mut().forced.thermal = state;
            }
            self.ramp.take_if(|_| state.is_none());
        }
    }

    /// Completes the files that are being written, before the editor ends.
    pub(crate) fn close(&mut self, engine: &mut Engine) {
        engine.flush();
        self.observe(engine);
        self.collect_jobs(|_| true);
        self.writer = None;
    }

    /// What has succeeded or failed since the last call, to be shown to the user.
    pub(crate) fn take_news(&mut self) -> Vec<Result<String, Diagnostic>> {
        std::mem::take(&mut self.news)
    }

    /// The opened trace, or else the live history.
    pub(crate) fn recording(&self) -> &Recording {
        self.opened.as_ref().map_or(&self.live, |opened| &opened.recording)
    }

    /// Tells one recording from another, for whatever a panel derives from it.
    pub(crate) fn source(&self) -> u64 {
        self.source
    }

    /// Whether the live engine has missed more than a stray frame lately.
    pub(crate) fn is_missing_frames(&self) -> bool {
        self.live.frames_back_from(f64::MAX).take(20).filter(|frame| frame.missed).count() > 2
    }

    pub(crate) fn log(&self) -> &Log {
        &self.log
    }

    pub(crate) fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    pub(crate) fn is_ramping(&self) -> bool {
        self.ramp.is_some()
    }

    /// Offers `profile`, in place of one with the same name.
    fn add_profile(&mut self, profile: Profile) {
        self.profiles.retain(|known| known.device.name != profile.device.name);
        self.profiles.push(profile);
    }
}
