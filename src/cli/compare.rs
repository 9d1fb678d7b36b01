//! `khora compare`.

use std::io::Write;
use std::path::PathBuf;

use khora_engine::sdk::EngineBuilder;

use super::measuring::{Flags, finish};
use super::{Failure, Outcome};
use crate::survey::{
    Task, Verdict, compare_scenes, compare_traces, comparison_json, comparison_text,
};
use crate::trace::is_trace;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The scene or the trace (.jsonl) as it was
    a: PathBuf,
    /// As it is now
    b: PathBuf,
    #[command(flatten)]
    flags: Flags,
    /// Exit with 1 if B is slower beyond the noise, and by more than this
    #[arg(long, value_name = "PERCENT", value_parser = super::flags::percent)]
    max_slower: Option<f32>,
}

pub(super) fn run(
    Arguments { a, b, flags, max_slower }: &Arguments,
    engine: EngineBuilder,
) -> Outcome {
    let comparison = match (is_trace(a), is_trace(b)) {
        (true, true) if flags.are_for_scenes() => {
            return Err(Failure::usage(
                "traces are compared as they were recorded, so only --json and --max-slower apply",
            ));
        }
        (true, true) => compare_traces([a, b])?,
        (false, false) => {
            let (rigs, extent) = flags.rigs(engine, [a, b])?;
            let names = [a, b].map(|it| it.display().to_string());
            finish(Task::new(async move |progress| {
                compare_scenes(rigs.map(|it| it.reporting_to(&progress)), names, extent).await
            }))?
        }
        _ => return Err(Failure::usage("compare takes two scenes or two traces, not one of each")),
    };
    let text = match flags.json {
        true => comparison_json(&comparison).to_string(),
        false => comparison_text(&comparison).map_err(Failure::message)?,
    };
    let printed = writeln!(std::io::stdout(), "{}", text.trim_end());
    let change = comparison.change_percent();
    if let Some(most) =
        max_slower.filter(|it| comparison.verdict() == Verdict::Slower && change > *it)
    {
        return Err(Failure::message(format!("B is {change:.1}% slower, which is over {most}%")));
    }
    Ok(printed?)
}
