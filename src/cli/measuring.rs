//! What `survey`, `compare` and `calibrate` share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::UVec2;
use indicatif::{ProgressBar, ProgressStyle};
use khora_engine::control::DeviceProfile;
use khora_engine::core::Diagnostic;
use khora_engine::infra::gpu::Gpu;
use khora_engine::scene::Document;
use khora_engine::sdk::EngineBuilder;

use super::flags::number;
use super::{Failure, Pin, Size, field, open, print_diagnostics};
use crate::control_room::{Profile, find_profile};
use crate::session::Folders;
use crate::survey::{Conditions, Extent, Rig, Step, Task, USUAL_SIZE, calibrate, own_scores};

/// How often the progress bar is brought up to date.
const SLICE: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Measure from this camera alone
    #[arg(long, value_name = "ID")]
    camera: Option<String>,
    /// In pixels [default: the profile's, or 1280x720]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Make an agent keep a strategy, in place of its best
    #[arg(long = "pin", value_name = "AGENT=STRATEGY")]
    pins: Vec<Pin>,
    /// Give another device's times: a profile's name, such as handheld, or its file
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub profile: Option<PathBuf>,
    /// The rate to hold [default: the profile's, the scene's, or 60]
    #[arg(long, value_name = "F", value_parser = |text: &str| number(text, 0.1, 100_000.0))]
    target_fps: Option<f32>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Flags {
    /// Whether any is given that only scenes can be measured under.
    pub fn are_for_scenes(&self) -> bool {
        let Self { camera, size, pins, profile, target_fps, json: _ } = self;
        camera.is_some()
            || size.is_some()
            || !pins.is_empty()
            || profile.is_some()
            || target_fps.is_some()
    }

    /// Loads each file into an engine of its own. Files and flags are read before the GPU is opened,
    /// so that their faults are told on any machine.
    pub fn rigs<const N: usize>(
        &self,
        builder: EngineBuilder,
        files: [&Path; N],
    ) -> Result<([Rig; N], Extent), Failure> {
        let registry = builder.registry();
        let documents = files.iter().map(|file| Document::open(file, &registry));
        let documents = documents.collect::<Result<Vec<_>, _>>()?;
        let profile = self.profile.as_deref().map(named_profile).transpose()?;
        let extent = match (&self.camera, documents.first()) {
            (Some(typed), Some(first)) => Extent::Camera(
                field::entity(first, typed)
                    .map_err(|it| Diagnostic::error(it).in_file(files[0]))?,
            ),
            _ => Extent::Level,
        };
        open::pin(&mut open::without_gpu(builder.sibling()), &self.pins)?;

        let gpu = Gpu::headless().map_err(Failure::message)?;
        let device = profile.map(|it| device_here(&it, &gpu)).transpose()?;
        let conditions = Conditions {
            size: picture_size(self.size, device.as_ref()),
            pins: self.pins.iter().map(|pin| (pin.agent, pin.strategy)).collect(),
            target_fps: self.target_fps,
            device,
        };
        let (builder, mut rigs) = (builder.gpu(gpu), Vec::new());
        for document in documents {
            let (builder, conditions) = (builder.sibling(), conditions.clone());
            let mut rig = finish(Task::new(async move |progress| {
                Rig::load(builder, document, conditions, &progress).await
            }))?;
            print_diagnostics(&open::warnings(&mut rig.engine));
            rigs.push(rig);
        }
        let rigs = rigs.try_into().map_err(|_| Failure::message("a scene was not loaded"))?;
        Ok((rigs, extent))
    }
}

pub(super) fn named_profile(wanted: &Path) -> Result<Profile, Diagnostic> {
    find_profile(wanted, Folders::of_user().in_config("profiles").as_deref())
}

/// The profile against this machine, which is calibrated first if the profile needs that.
pub(super) fn device_here(profile: &Profile, gpu: &Gpu) -> Result<DeviceProfile, Diagnostic> {
    if let Some(device) = profile.against(own_scores(gpu)) {
        return Ok(device);
    }
    let gpu = gpu.clone();
    let own = finish(Task::new(async move |progress| calibrate(gpu, &progress).await))?;
    profile.against(Some(own)).ok_or_else(|| Diagnostic::error("this machine has no scores"))
}

pub(super) fn picture_size(asked: Option<Size>, device: Option<&DeviceProfile>) -> UVec2 {
    let of_device = device.and_then(|it| it.size).map(UVec2::from);
    asked.map(Size::pixels).or(of_device).unwrap_or(USUAL_SIZE)
}

/// Runs a task to its end, under a progress bar.
pub(super) fn finish<T>(mut task: Task<T>) -> Result<T, Diagnostic> {
    let style = ProgressStyle::with_template("{msg:<32} {wide_bar} {pos}/{len}");
    let bar =
        ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    loop {
        if let Some(result) = task.advance(SLICE) {
            bar.finish_and_clear();
            return result;
        }
        let Step { doing, done, total } = task.step();
        bar.set_message(doing);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

/// Refuses to write over the profile's own file.
pub(super) fn check_apart_from_profile(
    output: &Path,
    profile: Option<&Path>,
) -> Result<(), Diagnostic> {
    if profile.is_some_and(|it| khora_engine::infra::files::is_same_file(it, output)) {
        let cause = "it is not written over, as it is the profile; choose another name";
        return Err(Diagnostic::error(cause).in_file(output));
    }
    Ok(())
}
