//! Khora's editor, with one of each thing that a program can add. Each is a file and a line.
//!
//! `cargo run --example extended -- docs/example/meadow.ron`

mod agent;
mod command;
mod importer;
mod panel;
mod pass;
mod tool;

use khora::Editor;
use khora_engine::sdk::Setup;

fn plugin(setup: &mut Setup) {
    setup.component::<agent::Sway>().agent(agent::Wind::default());
    setup.pass(pass::Vignette::default());
    setup.importer(importer::Stl);
}

/// The editor, which the tests drive too.
pub fn editor() -> Editor {
    Editor::new()
        .plugin(plugin)
        .tool(tool::Plant::default())
        .panel(panel::WindPanel)
        .command(command::select_swaying())
}

/// Opens the window, or runs a subcommand.
pub fn main() -> std::process::ExitCode {
    editor().main()
}
