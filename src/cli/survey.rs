//! `khora survey`.

use std::io::Write;
use std::path::PathBuf;

use khora_engine::sdk::EngineBuilder;

use super::flags::number;
use super::measuring::{Flags, check_apart_from_profile, finish};
use super::{Failure, Outcome};
use crate::survey::{Fit, Pictures, Task, save_report, survey, survey_json, survey_text};
use crate::trace::figures::ms;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.ron) or model (.gltf, .glb, .fbx, .obj)
    scene: PathBuf,
    /// Write a report, as one file
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// Exit with 1 if more than this share of the places misses the target at any quality allowed
    #[arg(long, value_name = "PERCENT", value_parser = super::flags::percent)]
    max_missed: Option<f32>,
    /// Exit with 1 if a frame at the worst place takes longer than this
    #[arg(long, value_name = "MS", value_parser = |text: &str| number(text, 0.0, 1e6))]
    max_ms: Option<f32>,
}

pub(super) fn run(arguments: &Arguments, engine: EngineBuilder) -> Outcome {
    let Arguments { scene, output, flags, max_missed, max_ms } = arguments;
    let ([mut rig], extent) = flags.rigs(engine, [scene])?;
    if let Some(output) = output {
        check_apart_from_profile(output, flags.profile.as_deref())?;
        rig.engine.check_output(output)?;
        crate::session::check_output_name(output)?;
    }
    let pictures = if output.is_some() { Pictures::Taken } else { Pictures::None };
    let found = finish(Task::new(async move |progress| {
        survey(rig.reporting_to(&progress), extent, pictures).await
    }))?;
    let saved = output.as_ref().map_or(Ok(()), |output| save_report(&found, output));
    let text = match flags.json {
        true => survey_json(&found).to_string(),
        false => survey_text(&found).map_err(Failure::message)?,
    };
    let printed = writeln!(std::io::stdout(), "{}", text.trim_end());
    saved?;

    let (missed, places) = (found.count(Fit::Never), found.places.len());
    if let Some(most) = max_missed.filter(|most| 100.0 * missed as f32 > most * places as f32) {
        let cause = format!("{missed} of {places} places miss the target, which is over {most}%");
        return Err(Failure::message(cause));
    }
    let worst_ms = found.worst_place().times.frame_ms;
    if let Some(most) = max_ms.filter(|most| worst_ms > *most) {
        let cause = format!("the worst place takes {}, which is over {most} ms", ms(worst_ms));
        return Err(Failure::message(cause));
    }
    Ok(printed?)
}
