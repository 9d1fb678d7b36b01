//! What a run writes besides its report.

use std::path::{Path, PathBuf};

use khora_engine::core::Diagnostic;
use khora_engine::infra::files::{FileLock, is_same_file};
use khora_engine::sdk::Engine;

use crate::cli::{Failure, Outcome, print_diagnostics};
use crate::session::{check_output_name, save_picture, write_output};
use crate::trace::TraceWriter;

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Record every frame and negotiation round as JSON Lines
    #[arg(long, value_name = "OUT.jsonl")]
    trace: Option<PathBuf>,
    /// Write the scene as simulated
    #[arg(long, value_name = "OUT.ron")]
    save_state: Option<PathBuf>,
    /// Write the last frame, with the game's interface
    #[arg(long, value_name = "OUT.png")]
    picture: Option<PathBuf>,
    /// Write the keys, mouse and gamepad, for --input
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

impl Outputs {
    pub fn paths(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let flags = ["--trace", "--save-state", "--picture", "--record"];
        let paths = [&self.trace, &self.save_state, &self.picture, &self.record];
        flags.into_iter().zip(paths).filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// `input` is a file that is being replayed.
    pub fn check_apart(&self, input: Option<&Path>) -> Outcome {
        let all: Vec<_> =
            input.map(|path| ("--input", path)).into_iter().chain(self.paths()).collect();
        for (place, (flag, path)) in all.iter().enumerate() {
            if let Some((other, _)) =
                all[..place].iter().find(|it| it.1 == *path || is_same_file(it.1, path))
            {
                return Err(Failure::usage(format!("{other} and {flag} need a file each")));
            }
        }
        Ok(())
    }

    /// Opens the trace, once it is clear that no output will take the place of an input.
    pub fn open(&self, engine: &mut Engine) -> Result<Option<TraceWriter>, Diagnostic> {
        if let Some(path) = &self.save_state {
            check_state_file(engine, path)?;
        }
        for path in self.picture.iter().chain(&self.record) {
            check_output_name(path).and_then(|()| engine.check_output(path))?;
        }
        let Some(path) = &self.trace else { return Ok(None) };
        crate::trace::check_name(path)?;
        engine.check_output(path)?;
        TraceWriter::create(path).map(Some)
    }

    /// It is written whatever has gone wrong, since it is what brings that about again.
    pub fn write_recording(&self, text: &str) -> Outcome {
        Ok(self.record.as_ref().map_or(Ok(()), |path| write_output(path, text.as_bytes()))?)
    }

    pub fn write(&self, engine: &mut Engine) -> Outcome {
        if let Some(path) = &self.picture {
            save_picture(engine, path)?;
        }
        let Some(path) = &self.save_state else { return Ok(()) };
        let _turn = FileLock::wait(path);
        check_state_file(engine, path)?;
        engine.save_state(path).map_err(Failure::message)?;
        for notice in engine.document_mut().take_notices() {
            print_diagnostics(&[notice.in_file(path)]);
        }
        Ok(())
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
