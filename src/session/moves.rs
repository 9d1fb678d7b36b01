//! Renaming and moving files: the list that comes first, and undo.

use std::path::{Path, PathBuf};

use khora_engine::core::Diagnostic;
use khora_engine::scene::{EditError, FileMove};

use super::tabs::TabKey;
use super::{FileAction, Question, SelectMode, Session, file_name};

/// A move, with the files that may use what it moves.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Move {
    pub what: FileMove,
    pub known: Vec<PathBuf>,
}

/// Each with the tab and the place in its history at which Undo or Redo comes to it.
type Stack = Vec<(Move, (TabKey, usize))>;

/// A move belongs to no one scene, so it is undone from here.
#[derive(Default)]
pub(super) struct Moves {
    done: Stack,
    undone: Stack,
}

impl Session {
    fn moment(&self) -> (TabKey, usize) {
        (self.tabs.front.key, self.document().history_position())
    }

    fn is_next(&self, stack: &Stack) -> bool {
        stack.last().is_some_and(|(_, moment)| *moment == self.moment())
    }

    pub fn can_undo(&self) -> bool {
        self.document().history_position() > 0 || self.is_next(&self.moves.done)
    }

    pub fn can_redo(&self) -> bool {
        let document = self.document();
        document.history_position() < document.history().len() || self.is_next(&self.moves.undone)
    }

    pub(super) fn undo(&mut self) -> Result<(), EditError> {
        let is_move = self.is_next(&self.moves.done);
        match self.moves.done.pop_if(|_| is_move) {
            Some((done, moment)) => {
                self.run_move(&Move { what: done.what.reversed(), known: done.known.clone() })?;
                self.moves.undone.push((done, moment));
            }
            None => _ = self.engine.document_mut().undo(),
        }
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<(), EditError> {
        let is_move = self.is_next(&self.moves.undone);
        match self.moves.undone.pop_if(|_| is_move) {
            Some(undone) => {
                self.run_move(&undone.0)?;
                self.moves.done.push(undone);
            }
            None => _ = self.engine.document_mut().redo(),
        }
        Ok(())
    }

    /// A jump in the history leaves files where they are, and Undo comes to their moves from there.
    pub(super) fn go_to(&mut self, position: usize) {
        self.engine.document_mut().go_to(position);
        let (tab, now) = self.moment();
        for (_, (_, at)) in self.moves.done.iter_mut().filter(|(_, moment)| moment.0 == tab) {
            *at = now.min(*at);
        }
    }

    /// What to ask before it is run.
    pub(super) fn plan_move(&self, mut planned: Move) -> Result<Question, EditError> {
        planned.what.check()?;
        let tabs = self.tabs();
        let open = tabs.iter().flat_map(|it| it.document.prefab_files().chain(it.document.path()));
        planned.known.extend(open.map(Path::to_owned).chain(self.preferences.state.recent.clone()));
        planned.known.sort();
        planned.known.dedup();
        let (Move { what, known }, registry) = (&planned, self.engine.registry());
        let shown = |file: &Path| self.document().reference(file).to_string();
        let users: Vec<_> = what.users(known, registry).iter().map(|it| shown(it)).collect();
        let (ends, casualties) =
            ([what.from(), what.to()].map(shown), what.casualties(known, registry));
        Ok(Question::moving(ends, users, FileAction::Move(planned)).with_details(casualties))
    }

    pub(super) fn move_file(&mut self, planned: Move) {
        match self.run_move(&planned) {
            Ok(()) => {
                self.moves.done.push((planned, self.moment()));
                self.moves.undone.clear();
            }
            Err(error) => self.report(Diagnostic::warning(error.to_string())),
        }
    }

    fn run_move(&mut self, Move { what, known }: &Move) -> Result<(), EditError> {
        let (registry, mut files) = (self.engine.registry().clone(), known.clone());
        files.extend(self.tabs().iter().filter_map(|it| it.document.path()).map(Path::to_owned));
        what.run(&files, &registry, &mut self.all_documents())?;
        self.update_parked_journals();
        let state = &mut self.preferences.state;
        for file in
            state.recent.iter_mut().chain(&mut state.favourites).filter(|it| *it == what.from())
        {
            *file = what.to().to_owned();
        }
        if self.pieces().iter().any(|it| it.file == what.from()) {
            for file in [what.from(), what.to()] {
                self.choose_piece(file.to_owned(), SelectMode::Toggle)?;
            }
        }
        let to = self.document().reference(what.to());
        self.inform(format!("Moved {} to {to}", file_name(what.from())));
        Ok(())
    }
}
