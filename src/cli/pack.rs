//! `khora pack`, and the command line of what it writes.

use std::io::Write;
use std::path::PathBuf;

use clap::Parser;
use khora_engine::pack::PackedGame;
use khora_engine::scene::GameFile;
use khora_engine::sdk::EngineBuilder;

use super::run::{self, Flags, Program, notices};
use super::{Outcome, print_diagnostics};
use crate::session::pack_game;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The game's first scene
    scene: PathBuf,
    /// Where to write the game
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Another system's khora, to pack for that system
    #[arg(long = "with", value_name = "KHORA")]
    program: Option<PathBuf>,
}

pub(super) fn run(
    Arguments { scene, output, program }: &Arguments,
    engine: &EngineBuilder,
) -> Outcome {
    let (summary, warnings) = pack_game(scene, &engine.registry(), program.as_deref(), output)?;
    print_diagnostics(&warnings);
    Ok(writeln!(std::io::stdout(), "{summary}")?)
}

/// A game made with Khora.
#[derive(Parser)]
#[command(name = "game", version)]
struct GameCli {
    /// Print the licence notices, and end
    #[arg(long)]
    licences: bool,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn play(game: &PackedGame, engine: EngineBuilder) -> Outcome {
    let cli = GameCli::parse();
    if cli.licences {
        return Ok(write!(
            std::io::stdout(),
            "{}",
            notices(&GameFile::around(game.scene.parent())?)
        )?);
    }
    run::play(&game.scene, &cli.flags, Program::PackedGame, engine)
}
