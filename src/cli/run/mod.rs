//! `khora run`.

mod flags;
mod hosting;
mod input_file;
mod observer;
mod outputs;

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use khora_engine::control::Target;
use khora_engine::core::Diagnostic;
use khora_engine::player::{Flow, Player, played_view};
use khora_engine::scene::Document;
use khora_engine::sdk::{Engine, EngineBuilder, Pace, PlayState};

pub(super) use flags::Flags;
pub(super) use hosting::{LICENCES, Program, notices};
pub(crate) use input_file::Replay;

use self::hosting::Hosting;
use self::input_file::Recording;
use self::observer::Observer;
use super::measuring::{check_apart_from_profile, picture_size};
use super::real_time::RealTime;
use super::{Failure, Outcome, open, print_diagnostics};
use crate::survey::USUAL_FPS;
use crate::trace::Summary;

const HEADLESS_FRAMES: u64 = 600;
/// What a longer replay goes on for after its last event.
const AFTERMATH_FRAMES: u64 = 120;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.ron) or model (.gltf, .glb, .fbx, .obj)
    scene: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(arguments: &Arguments, engine: EngineBuilder) -> Outcome {
    play(&arguments.scene, &arguments.flags, Program::Khora, engine)
}

pub(super) fn play(
    scene: &Path,
    arguments: &Flags,
    program: Program,
    engine: EngineBuilder,
) -> Outcome {
    arguments.outputs.check_apart(arguments.input.as_deref())?;
    for (_, output) in arguments.outputs.paths() {
        check_apart_from_profile(output, arguments.profile.as_deref())?;
    }
    let engine = match arguments.step_fps.or(arguments.even_fps()) {
        Some(fps) => engine.simulation_step(Duration::from_secs_f64(1.0 / f64::from(fps))),
        None => engine,
    };
    let mut observer = Observer {
        summary: Summary::default(),
        trace: None,
        failure: None,
        replay: arguments.input.as_deref().map(Replay::open).transpose()?,
        recording: arguments.outputs.record.is_some().then(Recording::default),
        frames: 0,
    };
    let play = if arguments.headless { play_headless } else { play_in_window };
    let played = play((scene, program), arguments, engine, &mut observer);
    if let Some(recording) = observer.recording.as_ref().filter(|_| observer.frames > 0) {
        arguments.outputs.write_recording(&recording.text)?;
    }
    let mut engine = played?;
    engine.flush();
    observer.observe(&mut engine);
    let Observer { summary, trace, failure, .. } = observer;
    if let Some(problem) = failure {
        return Err(problem.into());
    }
    if let Some(mut trace) = trace {
        trace.finish()?;
    }
    arguments.outputs.write(&mut engine)?;

    let report = if arguments.json {
        serde_json::to_string(&summary).map_err(Failure::message)?
    } else {
        summary.to_string()
    };
    let is_for_a_player = program == Program::PackedGame
        && !(arguments.headless || arguments.json)
        && arguments.frames.is_none();
    let printed =
        if is_for_a_player { Ok(()) } else { writeln!(std::io::stdout(), "{}", report.trim_end()) };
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
    (scene, program): (&Path, Program),
    arguments: &Flags,
    engine: EngineBuilder,
    observer: &mut Observer,
) -> Result<Engine, Failure> {
    let profile = arguments.read_profile()?;
    let device = profile.as_ref().map(|it| &it.device);
    let fps = arguments.target_fps.or(device.and_then(|it| it.target_fps)).unwrap_or(USUAL_FPS);
    let pace = if arguments.real_time { Pace::RealTime } else { Pace::Stepped { fps } };
    let mut engine = open::headless(engine, scene, pace, &arguments.pins)?;
    engine.governor_mut().controls_mut().target = Target::Fps(fps);
    arguments.impose(&mut engine, profile.as_ref())?;
    observer.trace = arguments.outputs.open(&mut engine)?;
    let mut host = Hosting::of(scene, engine.document(), program).host;
    // A test neither depends on a player's saved games and settings, nor changes them.
    host.data_folder = None;
    engine.host(host);
    if arguments.target_fps.is_none()
        && engine.world().query::<&khora_engine::components::Budget>().any(|it| it.target_fps > 0.0)
    {
        engine.governor_mut().controls_mut().target = Target::Auto;
    }
    engine.play();
    // With no camera the view is framed once, or it would follow whatever falls.
    let mut framed = engine.camera_view(picture_size(arguments.size, device));
    framed.shows_interface = true;
    engine.boot(Some(&framed));
    let frames = arguments.frames.unwrap_or_else(|| {
        let replayed = observer.replay.as_ref().map_or(0, Replay::length);
        replayed.saturating_add(AFTERMATH_FRAMES).max(HEADLESS_FRAMES)
    });
    let progress = indicatif::ProgressBar::new(frames);
    let mut real_time = arguments.real_time.then(RealTime::default);
    let draw = |engine: &mut Engine| {
        let view = played_view(engine, framed.size);
        engine.frame(Some(view.as_ref().unwrap_or(&framed)));
    };
    for frame in 0..frames {
        arguments.force_at(frame, &mut engine);
        observer.begin_frame(&mut engine);
        match &mut real_time {
            Some(real_time) => real_time.run(&mut engine, draw),
            None => draw(&mut engine),
        }
        observer.observe(&mut engine);
        progress.inc(1);
        engine.gpu().map_or(Ok(()), |gpu| gpu.check()).map_err(Failure::message)?;
        if engine.play_state() == PlayState::Stopped || engine.script_failure().is_some() {
            break;
        }
    }
    progress.finish_and_clear();
    engine.check_game()?;
    match engine.script_failure() {
        // It has been logged, unless `RUST_LOG` says otherwise.
        Some(_) if std::env::var_os("RUST_LOG").is_none() => Err(Failure::Reported),
        Some(problem) => Err(problem.into()),
        None => Ok(engine),
    }
}

fn play_in_window(
    (scene, program): (&Path, Program),
    arguments: &Flags,
    engine: EngineBuilder,
    observer: &mut Observer,
) -> Result<Engine, Failure> {
    let document = Document::open(scene, &engine.registry())?;
    let observer = RefCell::new(observer);
    let Hosting { title, icon, mut host } = Hosting::of(scene, &document, program);
    if arguments.even_fps().is_some() {
        host.data_folder = None;
    }
    let after_frame = |engine: &mut Engine| {
        observer.borrow_mut().observe(engine);
        let next = engine.time().frame + 1;
        arguments.force_at(next, engine);
        if arguments.frames.is_some_and(|frames| next >= frames) {
            Flow::Close
        } else {
            Flow::Continue
        }
    };
    let (profile, mut wrong_flag) = (arguments.read_profile()?, None);
    let start = |engine: &mut Engine| {
        wrong_flag = open::pin(engine, &arguments.pins)
            .and_then(|()| arguments.impose(engine, profile.as_ref()))
            .err();
        if wrong_flag.is_some() {
            return Err(Diagnostic::error("a flag is wrong"));
        }
        let controls = engine.governor_mut().controls_mut();
        let even_fps = arguments.even_fps().map(|usual| arguments.step_fps.unwrap_or(usual));
        controls.target = arguments.target_fps.or(even_fps).map_or(Target::Auto, Target::Fps);
        engine.host(host);
        arguments.force_at(0, engine);
        print_diagnostics(&open::load(engine, document));
        observer.borrow_mut().trace = arguments.outputs.open(engine)?;
        Ok(())
    };
    let mut player = Player::new(title);
    if let Some(icon) = &icon {
        player = player.icon(icon);
    }
    let played = player
        .before_frame(|engine| observer.borrow_mut().begin_frame(engine))
        .size(picture_size(arguments.size, profile.as_ref().map(|it| &it.device)))
        .after_frame(after_frame)
        .run(engine, start);
    played.map_err(|problem| wrong_flag.unwrap_or_else(|| problem.into()))
}
