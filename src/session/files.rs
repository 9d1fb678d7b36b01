//! Opening, saving and recovering.

use std::path::{Path, PathBuf};

use khora_engine::assets::{Handle, LoadState, ModelData};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::AssetKind;
use khora_engine::scene::Revision;
use khora_engine::scene::{Document, Journal, MergeError, Recovery, SaveError, Side};

use super::question::Answer;
use super::{Event, Question, SelectMode, Session};
use crate::samples::{NEW_SCENE, Sample};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FileAction {
    New,
    Open(PathBuf),
    OpenSample(&'static Sample),
    Reload,
    Save,
    SaveAs(PathBuf),
    Export(PathBuf),
    Screenshot(PathBuf),
    Quit,
    /// The open question's answer with this number.
    Answer(usize),
}

#[derive(Default)]
pub(super) struct Files {
    /// A model that is to be opened, and the scene's revision when that was agreed to.
    opening: Option<(PathBuf, Handle<ModelData>, Revision)>,
    question: Option<Question>,
    /// What follows a save that is waiting for a path or an answer.
    after_save: Option<FileAction>,
    /// Those still to be offered, the newest last.
    recoveries: Vec<Recovery>,
    offered: Option<Recovery>,
    /// What an untitled scene goes by.
    untitled: String,
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl Session {
    /// Opens the first scene, starts the journal, and offers what an earlier run left behind.
    pub fn start(&mut self, first: Result<Document, &'static Sample>) {
        match first {
            Ok(document) => self.adopt(document, "Untitled"),
            Err(sample) => self.force(FileAction::OpenSample(sample)),
        }
        let Some(folder) = self.preferences.folders.recovery.clone() else { return };
        self.files.recoveries = Recovery::find(&folder).into_iter().rev().collect();
        self.start_journal(&folder);
        self.offer_recovery();
    }

    /// Brings the journal up to date now, as the editor is about to end against the user's will.
    pub fn write_journal(&mut self) {
        self.engine.document_mut().commit_gesture();
        self.update_journal();
    }

    pub fn scene_name(&self) -> String {
        self.document().path().map_or_else(|| self.files.untitled.clone(), file_name)
    }

    pub fn question(&self) -> Option<&Question> {
        self.files.question.as_ref()
    }

    /// The user has dismissed Save As.
    pub fn forget_pending_save(&mut self) {
        self.files.after_save = None;
    }

    pub fn apply_file(&mut self, action: FileAction) {
        self.engine.document_mut().commit_gesture();
        // The watch may not have told of it yet, and leaving would lose the only copy.
        self.look_for_scene();
        let replaces = matches!(
            action,
            FileAction::New | FileAction::Open(_) | FileAction::OpenSample(_) | FileAction::Quit
        );
        match action {
            _ if replaces && self.document().is_dirty() => {
                let is_missing = self.document().is_file_missing();
                let ask = if is_missing { Question::deleted } else { Question::unsaved };
                self.files.question = Some(ask(&self.scene_name(), action));
            }
            FileAction::Reload if self.document().is_dirty() => {
                self.files.question = Some(Question::reload(&self.scene_name()))
            }
            _ => self.force(action),
        }
    }

    fn force(&mut self, action: FileAction) {
        let registry = self.engine.registry().clone();
        match action {
            FileAction::New => self.open("Untitled", Document::from_text(NEW_SCENE, &registry)),
            FileAction::OpenSample(sample) => {
                self.open(sample.title, Document::from_text(sample.text, &registry))
            }
            FileAction::Open(path) if AssetKind::of(&path) == Some(AssetKind::Model) => {
                let model = self.engine.assets_mut().load(&path);
                self.files.opening = Some((path, model, self.document().revision()));
            }
            FileAction::Open(path) => {
                self.open(&file_name(&path), Document::open(&path, &registry))
            }
            FileAction::Reload => {
                match self.document().path().map(|path| Document::open(path, &registry)) {
                    Some(Ok(document)) => {
                        self.engine.set_document(document);
                        self.inform(format!("Reloaded {}", self.scene_name()));
                        self.mention_warnings();
                    }
                    Some(Err(problems)) => {
                        self.files.question =
                            Some(Question::refused(&self.scene_name()).with_details(problems))
                    }
                    None => {}
                }
            }
            FileAction::Save => self.save(None),
            FileAction::SaveAs(path) => self.save(Some(&path)),
            FileAction::Export(path) => match super::export_glb(&mut self.engine, &path) {
                Ok(notes) => {
                    self.inform(format!("Exported {}", file_name(&path)));
                    for note in notes {
                        self.report(note);
                    }
                }
                Err(problem) => self.report(problem),
            },
            FileAction::Screenshot(path) => match super::save_picture(&mut self.engine, &path) {
                Ok(()) => self.inform(format!("Saved {}", file_name(&path))),
                Err(problem) => self.report(problem),
            },
            FileAction::Quit => {
                if let Some(journal) = self.engine.resources_mut().get_mut::<Journal>() {
                    journal.close();
                }
                self.events.push(Event::Quit);
            }
            FileAction::Answer(number) => self.answer(number),
        }
    }

    /// Opens a model once it has been read, which is done in the background.
    pub(super) fn follow_opening(&mut self) {
        if self.files.opening.is_some() {
            self.engine.assets_mut().poll();
        }
        let read = self.files.opening.take_if(|(_, model, _)| model.state() != LoadState::Loading);
        let Some((path, model, asked_at)) = read else { return };
        if asked_at != self.document().revision() {
            return self.apply_file(FileAction::Open(path));
        }
        let opened = model.get().map(|_| Document::holding(&path, self.engine.registry()));
        self.open(&file_name(&path), opened.unwrap_or_else(|| Err(model.diagnostics())));
    }

    fn open(&mut self, name: &str, opened: Result<Document, Vec<Diagnostic>>) {
        match opened {
            Ok(document) => self.adopt(document, name),
            Err(problems) => {
                self.files.question = Some(Question::refused(name).with_details(problems))
            }
        }
    }

    fn adopt(&mut self, document: Document, untitled: &str) {
        if let Some(path) = document.path() {
            self.preferences.remember(path);
        }
        self.files.opening = None;
        self.files.untitled = untitled.split('.').next().unwrap_or(untitled).to_owned();
        self.engine.set_document(document);
        self.selection.select(&[], SelectMode::Replace);
        self.events.push(Event::Opened);
        self.mention_warnings();
    }

    fn mention_warnings(&mut self) {
        match self.document().warnings() {
            [] => {}
            [only] => self.report(only.clone()),
            all => self.report(Diagnostic::warning(format!(
                "{} has {} warnings; the Console lists them",
                self.scene_name(),
                all.len()
            ))),
        }
    }

    fn save(&mut self, path: Option<&Path>) {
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
            Err(error) => self.files.question = Some(Question::not_saved(error.to_string())),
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
                self.files.question = Some(Question::clash(&name, then_save).with_details(clashes))
            }
            Err(MergeError::Incompatible(cause)) => {
                self.files.question =
                    Some(Question::incompatible(&name, file).with_details([cause]))
            }
            Err(MergeError::Unreadable(problems)) if then_save => {
                self.files.question =
                    Some(Question::broken_outside(&name, file).with_details(problems));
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

    fn answer(&mut self, number: usize) {
        let Some((_, answer)) =
            self.files.question.take().and_then(|it| it.answers.into_iter().nth(number))
        else {
            return;
        };
        match (answer, self.files.offered.take()) {
            (Answer::Save(then), _) => {
                self.files.after_save = then;
                self.save(None);
            }
            (Answer::SaveAs, _) => self.events.push(Event::NeedsPath),
            (Answer::Force(action), _) => self.force(action),
            (Answer::Merge { prefer, then_save }, _) => self.merge(Some(prefer), then_save),
            (Answer::Recover, Some(recovery)) => self.recover(recovery),
            (Answer::DiscardRecovery, Some(recovery)) => recovery.discard(),
            _ => self.files.after_save = None,
        }
        self.offer_recovery();
    }

    fn offer_recovery(&mut self) {
        if self.files.question.is_none() {
            self.files.offered = self.files.recoveries.pop();
            self.files.question = self.files.offered.as_ref().map(Question::recovery);
        }
    }

    fn recover(&mut self, recovery: Recovery) {
        // One scene is open at a time, so any others wait for the next start.
        self.files.recoveries.clear();
        match recovery.restore(self.engine.registry()) {
            Ok(document) => {
                if self
                    .engine
                    .resources_mut()
                    .get_mut::<Journal>()
                    .is_some_and(|journal| journal.take_over(recovery, &document).is_err())
                {
                    tracing::warn!(
                        "The recovered edits could not be moved, and will be offered again"
                    );
                }
                self.adopt(document, "Untitled");
                self.disk.recheck_scene();
            }
            Err(problems) => {
                self.files.question =
                    Some(Question::refused("The recovered scene").with_details(problems))
            }
        }
    }
}
