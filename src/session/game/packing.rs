//! Packing a game, for the editor and the command line alike.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use khora_engine::core::Diagnostic;
use khora_engine::pack::Contents;
use khora_engine::reflect::ComponentRegistry;

use super::GameAction;
use crate::session::{FileAction, Question, Session, check_output_name, file_name};
use crate::trace::figures::{bytes, counted};

/// What was written in one line with any warnings, or why nothing was.
type Outcome = Result<(String, Vec<Diagnostic>), Vec<Diagnostic>>;

pub(super) struct Packing(mpsc::Receiver<Outcome>);

/// `program` is another system's `khora`.
pub(crate) fn pack_game(
    scene: &Path,
    registry: &Arc<ComponentRegistry>,
    program: Option<&Path>,
    output: &Path,
) -> Outcome {
    let contents = Contents::gather(scene, registry)?;
    let write = || {
        check_output_name(output)?;
        let own = || {
            std::env::current_exe()
                .map_err(|it| Diagnostic::error(format!("this program cannot be found: {it}")))
        };
        contents.write(&program.map_or_else(own, |program| Ok(program.to_owned()))?, output)
    };
    let packed = write().map_err(|problem| vec![problem])?;
    let (files, size, content) =
        (counted(packed.files as u64, "file"), bytes(packed.bytes), bytes(packed.content_bytes));
    Ok((
        format!(
            "Packed {}: {size}, of which {content} is the game itself, in {files}",
            packed.path.display()
        ),
        contents.warnings(),
    ))
}

impl Session {
    /// What is packed is what is on disk, so the scene is saved first.
    pub(super) fn begin_packing(
        &mut self,
        output: PathBuf,
        program: Option<PathBuf>,
    ) -> Result<(), Diagnostic> {
        self.save_code()?;
        if self.game.packing.is_some() {
            return Err(Diagnostic::warning("A game is being packed already"));
        }
        let Some(scene) =
            self.document().path().filter(|_| !self.document().is_dirty()).map(Path::to_owned)
        else {
            self.save_and_then(FileAction::Game(GameAction::Pack { output, program }));
            return Ok(());
        };
        let unsaved = self
            .tabs()
            .into_iter()
            .filter(|tab| tab.document.is_dirty())
            .filter_map(|tab| tab.document.path().map(file_name));
        for name in Vec::from_iter(unsaved) {
            self.report(Diagnostic::warning(format!(
                "{name} has changes that are not saved, and so are not packed"
            )));
        }
        let (registry, wake) = (Arc::clone(self.engine.registry()), Arc::clone(&self.game.wake));
        let (sender, outcome) = mpsc::channel();
        let work = move || {
            if sender.send(pack_game(&scene, &registry, program.as_deref(), &output)).is_ok() {
                wake();
            }
        };
        std::thread::Builder::new()
            .spawn(work)
            .map_err(|error| Diagnostic::error(error.to_string()))?;
        self.game.packing = Some(Packing(outcome));
        Ok(())
    }

    pub fn is_packing(&self) -> bool {
        self.game.packing.is_some()
    }

    pub(super) fn follow_packing(&mut self) {
        let outcome = match self.game.packing.as_ref().map(|packing| packing.0.try_recv()) {
            None | Some(Err(mpsc::TryRecvError::Empty)) => return,
            Some(outcome) => {
                outcome.unwrap_or_else(|_| Err(vec![Diagnostic::error("packing has failed")]))
            }
        };
        self.game.packing = None;
        match outcome {
            Ok((summary, warnings)) => {
                self.inform(summary);
                for warning in warnings {
                    self.report(warning);
                }
            }
            Err(problems) => self.ask(Question::not_packed().with_details(problems)),
        }
    }
}
