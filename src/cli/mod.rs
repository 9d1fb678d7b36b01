//! The command line: one file a subcommand, and the editor when there is none.

mod failure;
mod flags;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use khora_engine::sdk::Plugin;
use tracing_subscriber::EnvFilter;

use failure::{Failure, print_diagnostics};
use flags::{Pin, Size};

type Outcome = Result<(), Failure>;
type Plugins = Vec<Box<dyn Plugin>>;

/// A 3D scene editor whose engine negotiates its frame budget and explains each decision.
#[derive(Parser)]
#[command(name = "khora", version, args_conflicts_with_subcommands = true)]
struct Cli {
    /// The scene (.ron) or model (.gltf, .glb) to open in the editor
    file: Option<PathBuf>,
    /// Record every frame and negotiation round as JSON Lines
    #[arg(long, value_name = "OUT.jsonl")]
    trace: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Does what the process's arguments ask, with a game's `plugins` added to every engine.
pub fn main(plugins: Vec<Box<dyn Plugin>>) -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        Some(command) => {
            log_to_stderr();
            command.run(plugins)
        }
        None => Err(Failure::usage("give a subcommand; see khora --help")),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

impl Command {
    fn run(self, plugins: Plugins) -> Outcome {
        match self {
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    // Generating straight into a closed pipe would panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "khora", &mut script);
    Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
}

fn log_to_stderr() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "off,khora=warn".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .log_internal_errors(false)
        .with_target(false)
        .without_time()
        .try_init()
        .ok();
}
