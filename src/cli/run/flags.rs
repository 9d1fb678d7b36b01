//! The flags of `khora run`, which a packed game takes too.

use std::path::PathBuf;

use khora_engine::core::Diagnostic;
use khora_engine::sdk::Engine;

use super::outputs::Outputs;
use crate::cli::flags::{number, percent};
use crate::cli::force::Force;
use crate::cli::measuring::{device_here, named_profile};
use crate::cli::{Outcome, Pin, Size};
use crate::control_room::Profile;
use crate::survey::USUAL_FPS;

#[derive(clap::Args)]
pub(in crate::cli) struct Flags {
    /// Open no window, and advance the clock by a fixed step
    #[arg(long)]
    pub(super) headless: bool,
    /// With no window, still run as in one: by the wall clock, and with the DCC on its own thread
    #[arg(long, requires = "headless")]
    pub(super) real_time: bool,
    /// Move the simulation by 1/F s a frame at any rate, so that every run has the same frames
    #[arg(long, value_name = "F", value_parser = |text: &str| number(text, 0.1, 100_000.0))]
    pub(super) step_fps: Option<f32>,
    /// Stop after this many frames [headless default: 600, or to the end of --input and 120 more]
    #[arg(long, value_name = "N")]
    pub(super) frames: Option<u64>,
    /// In pixels [default: the profile's, or 1280x720]
    #[arg(long, value_name = "WxH")]
    pub(super) size: Option<Size>,
    /// The rate to aim for [headless default: the scene's Budget, or 60]
    #[arg(long, value_name = "F", value_parser = |text: &str| number(text, 0.1, 100_000.0))]
    pub(super) target_fps: Option<f32>,
    /// Make an agent keep a strategy
    #[arg(long = "pin", value_name = "AGENT=STRATEGY")]
    pub(super) pins: Vec<Pin>,
    /// Negotiate as another device would: a profile's name, such as handheld, or its file
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub(super) profile: Option<PathBuf>,
    /// From a frame on, force thermal, battery or phase to a state, cpu_load or gpu_load to
    /// milliseconds, or overrun or stall to an agent; auto lifts each
    #[arg(long = "force", value_name = "FRAME:KEY=VALUE")]
    forces: Vec<Force>,
    /// Replay keys, mouse and gamepad from a file with lines such as `30 press D`
    #[arg(long, value_name = "FILE")]
    pub(super) input: Option<PathBuf>,
    #[command(flatten)]
    pub(super) outputs: Outputs,
    /// Exit with 1 if more than this share of the frames is missed
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub(super) max_missed: Option<f32>,
    /// Print the report as JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Flags {
    /// Input is recorded by frames, so these must simulate the same time by any clock and on any profile.
    pub(super) fn even_fps(&self) -> Option<f32> {
        let is_by_frames = self.input.is_some() || self.outputs.record.is_some();
        is_by_frames.then(|| self.target_fps.unwrap_or(USUAL_FPS))
    }

    pub(super) fn force_at(&self, frame: u64, engine: &mut Engine) {
        for force in self.forces.iter().filter(|force| force.frame == frame) {
            force.apply(engine.governor_mut().controls_mut());
        }
    }

    pub(super) fn read_profile(&self) -> Result<Option<Profile>, Diagnostic> {
        self.profile.as_deref().map(named_profile).transpose()
    }

    /// Sets all that holds from the first frame, but for pins.
    pub(super) fn impose(&self, engine: &mut Engine, profile: Option<&Profile>) -> Outcome {
        for force in &self.forces {
            force.check(engine.governor_mut())?;
        }
        let device = profile.zip(engine.gpu()).map(|(profile, gpu)| device_here(profile, gpu));
        let mut device = device.transpose()?;
        if let Some(device) = &mut device {
            device.target_fps = self.target_fps.or(device.target_fps);
        }
        engine.governor_mut().controls_mut().forced.device = device;
        Ok(())
    }
}
