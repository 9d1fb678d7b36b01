//! Saving, and merging with what has changed on disk.

use std::path::Path;

use khora_engine::scene::{MergeError, SaveError, Side};

use super::{Event, FileAction, Question, Session};

impl Session {
    /// The user has dismissed Save As.
    pub fn forget_pending_save(&mut self) {
        self.files.after_save = None;
        self.take_back_quitting();
    }

    pub(super) fn save_and_then(&mut self, action: FileAction) {
        self.files.after_save = Some(action);
        self.save(None);
    }

    pub(super) fn save(&mut self, path: Option<&Path>) {
        let document = self.engine.document_mut();
        match path.map(|path| document.save_as(path)).unwrap_or_else(|| document.save()) {
            Ok(()) => {
                if let Some(path) = self.engine.document().path() {
                    self.preferences.remember(path);
                }
                self.inform(format!("Saved {}", self.scene_name()));
                self.report_notices();
                if let Some(action) = self.files.after_save.take() {
                    self.apply_file(action);
                }
            }
            Err(SaveError::Untitled) => self.events.push(Event::NeedsPath),
            Err(SaveError::ChangedOutside(_)) => self.merge(None, true),
            Err(error) => self.ask(Question::not_saved(error.to_string())),
        }
    }

    pub(super) fn merge(&mut self, prefer: Option<Side>, then_save: bool) {
        self.look_for_scene();
        let (name, was_dirty) = (self.scene_name(), self.document().is_dirty());
        let file = self.document().path().map(Path::to_owned).unwrap_or_default();
        match self.engine.document_mut().merge_from_disk(prefer) {
            Ok(()) => {
                self.engine.sync();
                self.inform(if was_dirty {
                    format!("Merged the changes to {name} on disk")
                } else {
                    format!("Reloaded {name}, which changed on disk")
                });
                self.mention_warnings();
                if then_save {
                    self.save(None);
                }
            }
            Err(MergeError::Clashes(clashes)) => {
                self.ask(Question::clash(&name, then_save).with_details(clashes))
            }
            Err(MergeError::Incompatible(cause)) => {
                self.ask(Question::incompatible(&name, file).with_details([cause]))
            }
            Err(MergeError::Unreadable(problems)) if then_save => {
                self.ask(Question::broken_outside(&name, file).with_details(problems));
            }
            Err(MergeError::Unreadable(problems)) => {
                for mut problem in problems.into_iter().take(1) {
                    problem.message += "; the open scene stays as it was";
                    self.report(problem);
                }
            }
            Err(_) => {}
        }
    }
}
