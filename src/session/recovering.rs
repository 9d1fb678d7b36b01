//! Keeping unsaved edits when the editor ends, and offering them to the next run.

use std::path::Path;

use khora_engine::scene::{Journal, Recovery};

use super::tabs::UNTITLED;
use super::{Question, Session};

impl Session {
    pub(super) fn find_recoveries(&mut self) {
        let Some(folder) = &self.preferences.folders.recovery else { return };
        self.files.recoveries = Recovery::find(folder).into_iter().rev().collect();
        self.offer_recovery();
    }

    /// Brings the journal up to date now, as the editor is about to end against the user's will.
    pub fn write_journal(&mut self) {
        self.engine.document_mut().commit_gesture();
        self.update_journal();
        if let Err(problem) = self.save_code() {
            tracing::error!("{problem}");
        }
    }

    pub(super) fn offer_recovery(&mut self) {
        if self.files.question.is_none() {
            self.files.offered = self.files.recoveries.pop();
            self.files.question = self.files.offered.as_ref().map(Question::recovery);
        }
    }

    pub(super) fn recover(&mut self, recovery: Recovery) {
        let document = match recovery.restore(self.engine.registry()) {
            Ok(document) => document,
            Err(problems) => {
                let question = Question::refused("The recovered scene").with_details(problems);
                return self.ask(question);
            }
        };
        if let Some(key) = document.path().and_then(|path| self.tab_of(path)) {
            self.show_tab(key);
        }
        let is_same_file = self.tab_of(document.path().unwrap_or(Path::new(""))).is_some();
        match is_same_file && !self.document().is_dirty() {
            true => self.replace_front(document, UNTITLED),
            false => {
                if let Err(problem) = self.add_tab(document, UNTITLED) {
                    return self.report(problem);
                }
            }
        }
        let resources = self.engine.resources().context();
        if let Ok(mut journal) = resources.get_mut::<Journal>()
            && journal.take_over(recovery, self.engine.document()).is_err()
        {
            tracing::warn!("The recovered edits could not be moved, and will be offered again");
        }
        self.disk.recheck_all();
    }
}
