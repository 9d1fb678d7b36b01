//! The command line: one file a subcommand, and the editor when there is none.

mod calibrate;
mod check;
mod compare;
mod export;
mod failure;
mod field;
mod flags;
mod force;
mod measuring;
mod open;
mod pack;
mod real_time;
mod render;
mod run;
mod survey;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use khora_engine::infra::gpu::Gpu;
use khora_engine::pack::PackedGame;
use khora_engine::script::PRINTED;
use khora_engine::sdk::Plugin;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{FilterExt, filter_fn};
use tracing_subscriber::prelude::*;

use crate::app::Editor;
use crate::control_room::Log;
use failure::{Failure, print_diagnostics};
use flags::{Pin, Size};
#[cfg(test)]
pub(crate) use run::Replay;

type Outcome = Result<(), Failure>;

/// A 3D scene editor whose engine negotiates its frame budget and explains each decision.
#[derive(Parser)]
#[command(name = "khora", version, args_conflicts_with_subcommands = true)]
struct Cli {
    /// The scene (.ron) or model (.gltf, .glb, .fbx, .obj) to open in the editor
    file: Option<PathBuf>,
    /// Record every frame and negotiation round as JSON Lines
    #[arg(long, value_name = "OUT.jsonl")]
    trace: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Load and validate files, with no GPU or display
    Check(check::Arguments),
    /// Print one field of a scene as RON
    Get(field::Address),
    /// Change one field of a scene, and nothing else in its file
    Set(field::Assignment),
    /// Draw one frame to a PNG, with no display
    Render(render::Arguments),
    /// Write a scene as one self-contained .glb
    Export(export::Arguments),
    /// Play a scene with no editor
    Run(run::Arguments),
    /// Write a game as one program, with all that it uses
    Pack(pack::Arguments),
    /// Measure a level from many places, and say what costs at the worst
    Survey(survey::Arguments),
    /// Say whether a scene or a trace is faster or slower than another
    Compare(compare::Arguments),
    /// Measure this machine, for a device profile that can be used on any other
    Calibrate(calibrate::Arguments),
    /// Print the licence notices of what Khora is built from
    Licences,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Does what the process's arguments ask, with a game's `plugins` added to the engine.
pub fn main(plugins: Vec<Box<dyn Plugin>>) -> ExitCode {
    let editor = Editor::new();
    Editor { engine: editor.engine.plugins(plugins), ..editor }.main()
}

impl Editor {
    /// Does what the process's arguments ask: opens the window, or runs a subcommand. A program that
    /// holds a packed game plays that.
    pub fn main(self) -> ExitCode {
        let log = start_logging();
        keep_opengl_panics_quiet();
        let outcome = match PackedGame::open() {
            Err(problem) => Err(problem.into()),
            Ok(Some(game)) => pack::play(&game, self.engine),
            Ok(None) => match Cli::parse() {
                Cli { command: Some(command), .. } => command.run(self),
                Cli { file, trace, .. } => {
                    crate::app::run(self, file, trace, log).map_err(Failure::from)
                }
            },
        };
        outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }
}

impl Command {
    fn run(self, Editor { engine, parts }: Editor) -> Outcome {
        match self {
            Self::Check(arguments) => check::run(&arguments, engine, &parts.all_commands()),
            Self::Get(address) => field::get(&address, &engine),
            Self::Set(assignment) => field::set(&assignment, &engine),
            Self::Render(arguments) => render::run(&arguments, engine),
            Self::Export(arguments) => export::run(&arguments, engine),
            Self::Run(arguments) => run::run(&arguments, engine),
            Self::Pack(arguments) => pack::run(&arguments, &engine),
            Self::Licences => Ok(std::io::stdout().write_all(run::LICENCES.as_bytes())?),
            Self::Survey(arguments) => survey::run(&arguments, engine),
            Self::Compare(arguments) => compare::run(&arguments, engine),
            Self::Calibrate(arguments) => calibrate::run(&arguments),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    // Generating straight into a closed pipe would panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "khora", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// wgpu panics where a broken EGL fails to start, which is caught and told as the driver's failure.
fn keep_opengl_panics_quiet() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_egls = panic.location().is_some_and(|at| at.file().ends_with("gles/egl.rs"));
        if !is_egls || Gpu::has_been_opened() {
            usual(panic);
        }
    }));
}

/// What scripts print goes to standard error, with warnings or whatever `RUST_LOG` asks for. The Console gets more.
fn start_logging() -> Log {
    let filter = |usual: &str| EnvFilter::try_from_default_env().unwrap_or_else(|_| usual.into());
    let is_printed = || filter_fn(|metadata| metadata.target() == PRINTED);
    let stderr = || {
        tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_ansi(std::io::stderr().is_terminal())
            .log_internal_errors(false)
            .with_target(false)
            .without_time()
    };
    let log = Log::new();
    let console = log.layer().with_filter(filter("info,khora=debug,wgpu=off,naga=off,egui=off,eframe=off,winit=off,symphonia=off,zbus=off,rfd=off,arboard=off,calloop=off,sctk=off,tracing=off"));
    // A program that has its own subscriber keeps it.
    tracing_subscriber::registry()
        .with(
            stderr()
                .with_filter(filter("off,khora=warn").and(is_printed().not()))
                .and_then(stderr().with_level(false).with_filter(is_printed())),
        )
        .with(console)
        .try_init()
        .ok();
    log
}
