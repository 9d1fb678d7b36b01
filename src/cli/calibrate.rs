//! `khora calibrate`.

use std::io::Write;
use std::path::PathBuf;

use khora_engine::infra::gpu::Gpu;

use super::measuring::finish;
use super::{Failure, Outcome, Size};
use crate::control_room::{Profile, check_profile_file};
use crate::survey::{Task, calibrate};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to write the profile, in place of standard output
    #[arg(short, long, value_name = "PROFILE.ron")]
    output: Option<PathBuf>,
    /// What to call this device [default: its adapter's name]
    #[arg(long)]
    name: Option<String>,
    /// The resolution that games run at on it
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
}

pub(super) fn run(Arguments { output, name, size }: &Arguments) -> Outcome {
    output.as_deref().map_or(Ok(()), check_profile_file)?;
    let gpu = Gpu::headless().map_err(Failure::message)?;
    let own = gpu.clone();
    let scores = finish(Task::new(async move |progress| calibrate(own, &progress).await))?;
    let profile = Profile::of_this_machine(&gpu, scores, name.as_deref(), size.map(Size::pixels));
    match output {
        Some(output) => Ok(profile.save(output)?),
        None => Ok(write!(std::io::stdout(), "{}", profile.text())?),
    }
}
