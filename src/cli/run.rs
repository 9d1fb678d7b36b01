//! `khora run`.

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use khora_engine::control::{Forced, Target};
use khora_engine::core::{BatteryState, Diagnostic, ExecutionPhase, ThermalState, UnknownState};
use khora_engine::infra::files::{FileLock, is_same_file};
use khora_engine::player::{Flow, Player, played_view};
use khora_engine::scene::Document;
use khora_engine::sdk::{Engine, EngineBuilder, PlayState};

use super::{Failure, Outcome, Pin, Size, open, print_diagnostics};
use crate::trace::{Summary, TraceWriter};

const HEADLESS_FRAMES: u64 = 600;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.ron) or model (.gltf, .glb)
    scene: PathBuf,
    /// Open no window, and advance the clock by a fixed step
    #[arg(long)]
    headless: bool,
    /// Stop after this many frames [headless default: 600]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    size: Size,
    /// The rate to aim for [headless default: the scene's Budget, or 60]
    #[arg(long, value_name = "F", value_parser = |text: &str| number(text, 0.1, 100_000.0))]
    target_fps: Option<f32>,
    /// Make an agent keep a strategy
    #[arg(long = "pin", value_name = "AGENT=STRATEGY")]
    pins: Vec<Pin>,
    /// From a frame on, force thermal, battery or phase to a state, or to auto
    #[arg(long = "force", value_name = "FRAME:KEY=VALUE")]
    forces: Vec<Force>,
    /// Record every frame and negotiation round as JSON Lines
    #[arg(long, value_name = "OUT.jsonl")]
    trace: Option<PathBuf>,
    /// Write the scene as simulated
    #[arg(long, value_name = "OUT.ron")]
    save_state: Option<PathBuf>,
    /// Exit with 1 if more than this share of the frames is missed
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| number(text.trim_end_matches('%'), 0.0, 100.0))]
    max_missed: Option<f32>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

fn number(text: &str, least: f32, most: f32) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|it| (least..=most).contains(it))
        .ok_or(format!("expected a number from {least} to {most}"))
}

#[derive(Clone, Copy)]
struct Force {
    frame: u64,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Thermal(Option<ThermalState>),
    Battery(Option<BatteryState>),
    Phase(Option<ExecutionPhase>),
}

impl FromStr for Force {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        fn or_auto<T: FromStr<Err = UnknownState>>(value: &str) -> Result<Option<T>, String> {
            (!value.eq_ignore_ascii_case("auto"))
                .then(|| value.parse())
                .transpose()
                .map_err(|error| format!("{error}, or auto"))
        }
        let parts = text
            .split_once(':')
            .and_then(|(frame, rest)| Some((frame.parse().ok()?, rest.split_once('=')?)));
        let (frame, (key, value)) =
            parts.ok_or("expected FRAME:KEY=VALUE, such as 60:thermal=throttling")?;
        let state = match key {
            "thermal" => State::Thermal(or_auto(value)?),
            "battery" => State::Battery(or_auto(value)?),
            "phase" => State::Phase(or_auto(value)?),
            _ => return Err(format!("`{key}` is not one of thermal, battery, phase")),
        };
        Ok(Self { frame, state })
    }
}

impl Arguments {
    fn force_at(&self, frame: u64, forced: &mut Forced) {
        for force in self.forces.iter().filter(|force| force.frame == frame) {
            match force.state {
                State::Thermal(state) => forced.thermal = state,
                State::Battery(state) => forced.battery = state,
                State::Phase(phase) => forced.phase = phase,
            }
        }
    }

    /// Opens the trace, once it is clear that no output will take the place of an input.
    fn open_outputs(&self, engine: &mut Engine) -> Result<Option<TraceWriter>, Diagnostic> {
        if let Some(path) = &self.save_state {
            check_state_file(engine, path)?;
        }
        let Some(path) = &self.trace else { return Ok(None) };
        crate::trace::check_name(path)?;
        engine.check_output(path)?;
        TraceWriter::create(path).map(Some)
    }
}

/// Of all that a run reads, its state may replace only the scene that it is the state of.
fn check_state_file(engine: &mut Engine, path: &Path) -> Result<(), Diagnostic> {
    let scene = engine.played_scene();
    if !scene.path().is_some_and(|own| is_same_file(own, path)) {
        return engine.check_output(path);
    }
    if scene.has_changed_outside() {
        let cause = "it is not written over, as it has changed since the run began";
        return Err(Diagnostic::error(cause).in_file(path));
    }
    Ok(())
}

fn save_state(engine: &mut Engine, path: &Path) -> Outcome {
    let _turn = FileLock::wait(path);
    check_state_file(engine, path)?;
    engine.save_state(path).map_err(Failure::message)?;
    for notice in engine.document_mut().take_notices() {
        print_diagnostics(&[notice.in_file(path)]);
    }
    Ok(())
}

struct Observer {
    summary: Summary,
    trace: Option<TraceWriter>,
    failure: Option<Diagnostic>,
}

impl Observer {
    fn observe(&mut self, engine: &mut Engine) {
        engine.governor_mut().drain_records(|record| {
            self.summary.add(record);
            if let Some(trace) = &mut self.trace
                && let Err(problem) = trace.write(record)
            {
                (self.trace, self.failure) = (None, Some(problem));
            }
        });
    }
}

pub(super) fn run(arguments: &Arguments, engine: EngineBuilder) -> Outcome {
    if let Some((trace, state)) = arguments.trace.as_ref().zip(arguments.save_state.as_ref())
        && (trace == state || is_same_file(trace, state))
    {
        return Err(Failure::usage("--trace and --save-state need a file each"));
    }
    let mut observer = Observer { summary: Summary::default(), trace: None, failure: None };
    let play = if arguments.headless { play_headless } else { play_in_window };
    let mut engine = play(arguments, engine, &mut observer)?;
    engine.flush();
    observer.observe(&mut engine);
    let Observer { summary, trace, failure } = observer;
    failure.map_or(Ok(()), Err).and_then(|()| trace.map_or(Ok(()), |mut trace| trace.finish()))?;
    if let Some(path) = &arguments.save_state {
        save_state(&mut engine, path)?;
    }

    let report = if arguments.json {
        serde_json::to_string(&summary).map_err(Failure::message)?
    } else {
        summary.to_string()
    };
    let printed = writeln!(std::io::stdout(), "{}", report.trim_end());
    if let Some(most) = arguments.max_missed.filter(|most| summary.missed_percent() as f32 > *most)
    {
        let (missed, frames, percent) =
            (summary.missed(), summary.frames(), summary.missed_percent());
        return Err(Failure::message(format!(
            "{missed} of {frames} frames were missed: {percent:.2}%, which is over {most}%"
        )));
    }
    Ok(printed?)
}

fn play_headless(
    arguments: &Arguments,
    engine: EngineBuilder,
    observer: &mut Observer,
) -> Result<Engine, Failure> {
    let fps = arguments.target_fps.unwrap_or(open::USUAL_FPS);
    let mut engine = open::headless(engine, &arguments.scene, fps, &arguments.pins)?;
    observer.trace = arguments.open_outputs(&mut engine)?;
    if arguments.target_fps.is_none()
        && engine.world().query::<&khora_engine::components::Budget>().any(|it| it.target_fps > 0.0)
    {
        engine.governor_mut().controls_mut().target = Target::Auto;
    }
    engine.play();
    // With no camera the view is framed once, or it would follow whatever falls.
    let framed = engine.camera_view(arguments.size.pixels());
    engine.boot(Some(&framed));
    let frames = arguments.frames.unwrap_or(HEADLESS_FRAMES);
    let progress = indicatif::ProgressBar::new(frames);
    for frame in 0..frames {
        arguments.force_at(frame, &mut engine.governor_mut().controls_mut().forced);
        let view = played_view(&engine, framed.size);
        engine.frame(Some(view.as_ref().unwrap_or(&framed)));
        observer.observe(&mut engine);
        progress.inc(1);
        engine.gpu().map_or(Ok(()), |gpu| gpu.check()).map_err(Failure::message)?;
        if engine.play_state() == PlayState::Stopped {
            break;
        }
    }
    progress.finish_and_clear();
    engine.check_game()?;
    Ok(engine)
}

fn play_in_window(
    arguments: &Arguments,
    engine: EngineBuilder,
    observer: &mut Observer,
) -> Result<Engine, Failure> {
    let document = Document::open(&arguments.scene, &engine.registry())?;
    let observer = RefCell::new(observer);
    let name = arguments.scene.file_name().unwrap_or_default().to_string_lossy();
    let after_frame = |engine: &mut Engine| {
        observer.borrow_mut().observe(engine);
        let next = engine.time().frame + 1;
        arguments.force_at(next, &mut engine.governor_mut().controls_mut().forced);
        if arguments.frames.is_some_and(|frames| next >= frames) {
            Flow::Close
        } else {
            Flow::Continue
        }
    };
    let mut wrong_pin = None;
    let start = |engine: &mut Engine| {
        wrong_pin = open::pin(engine, &arguments.pins).err();
        wrong_pin.as_ref().map_or(Ok(()), |_| Err(Diagnostic::error("a pin is wrong")))?;
        let controls = engine.governor_mut().controls_mut();
        controls.target = arguments.target_fps.map_or(Target::Auto, Target::Fps);
        arguments.force_at(0, &mut controls.forced);
        print_diagnostics(&open::load(engine, document));
        observer.borrow_mut().trace = arguments.open_outputs(engine)?;
        Ok(())
    };
    let played = Player::new(format!("{name} - Khora"))
        .size(arguments.size.pixels())
        .after_frame(after_frame)
        .run(engine, start);
    played.map_err(|problem| wrong_pin.unwrap_or_else(|| problem.into()))
}
