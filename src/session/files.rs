//! Opening, saving, recovering, and following the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use khora_engine::core::Diagnostic;
use khora_engine::infra::watch::Watcher;
use khora_engine::scene::{Document, Journal, MergeError, Recovery, Revision, SaveError, Side};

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

pub(super) struct Files {
    watcher: Watcher,
    /// The scene and its prefabs, and when that list was made.
    watched: BTreeSet<PathBuf>,
    listed: (Revision, Option<PathBuf>),
    has_news: bool,
    question: Option<Question>,
    /// What follows a save that is waiting for a path or an answer.
    after_save: Option<FileAction>,
    /// Those still to be offered, the newest last.
    recoveries: Vec<Recovery>,
    offered: Option<Recovery>,
    /// What an untitled scene goes by.
    untitled: String,
}

impl Files {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let mut watcher = Watcher::new();
        watcher.set_waker(wake);
        let (watched, listed, recoveries) = Default::default();
        Self {
            watcher,
            watched,
            listed,
            has_news: false,
            question: None,
            after_save: None,
            recoveries,
            offered: None,
            untitled: String::new(),
        }
    }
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
        match Journal::open(&folder) {
            Ok(journal) => self.engine.resources_mut().insert(journal),
            Err(error) => self.report(
                Diagnostic::warning(format!(
                    "unsaved work cannot be kept here for recovery: {error}"
                ))
                .in_file(folder),
            ),
        }
        self.offer_recovery();
    }

    /// Brings the journal up to date now, as the editor is about to end against the user's will.
    pub fn write_journal(&mut self) {
        self.engine.document_mut().commit_gesture();
        let resources = self.engine.resources().context();
        resources
            .get_mut::<Journal>()
            .into_iter()
            .for_each(|mut it| it.follow(self.engine.document()));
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
        let replaces = matches!(
            action,
            FileAction::New | FileAction::Open(_) | FileAction::OpenSample(_) | FileAction::Quit
        );
        match action {
            _ if replaces && self.document().is_dirty() => {
                self.files.question = Some(Question::unsaved(&self.scene_name(), action))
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
                    notes.into_iter().for_each(|note| self.report(note));
                }
                Err(problem) => self.report(problem),
            },
            FileAction::Screenshot(path) => match super::save_picture(&self.engine, &path) {
                Ok(()) => self.inform(format!("Saved {}", file_name(&path))),
                Err(problem) => self.report(problem),
            },
            FileAction::Quit => {
                self.engine
                    .resources_mut()
                    .get_mut::<Journal>()
                    .into_iter()
                    .for_each(Journal::close);
                self.events.push(Event::Quit);
            }
            FileAction::Answer(number) => self.answer(number),
        }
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
        document.path().inspect(|path| self.preferences.remember(path));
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
                self.engine.document().path().inspect(|path| self.preferences.remember(path));
                self.inform(format!("Saved {}", self.scene_name()));
                self.report_notices();
                self.files.after_save.take().into_iter().for_each(|action| self.apply_file(action));
            }
            Err(SaveError::Untitled) => self.events.push(Event::NeedsPath),
            Err(SaveError::ChangedOutside(_)) => self.merge(None, true),
            Err(error) => self.files.question = Some(Question::not_saved(error.to_string())),
        }
    }

    fn merge(&mut self, prefer: Option<Side>, then_save: bool) {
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
                problems.into_iter().take(1).for_each(|mut problem| {
                    problem.message += "; the open scene stays as it was";
                    self.report(problem);
                })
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
                self.files.has_news = true;
            }
            Err(problems) => {
                self.files.question =
                    Some(Question::refused("The recovered scene").with_details(problems))
            }
        }
    }

    /// Takes in what has happened on disk, unless the user is in the middle of something.
    pub fn follow_disk(&mut self) {
        let is_playing = self.is_playing();
        let (document, files) = (self.engine.document(), &mut self.files);
        if (files.listed.0, files.listed.1.as_deref()) != (document.revision(), document.path()) {
            files.listed = (document.revision(), document.path().map(Path::to_owned));
            let wanted: BTreeSet<_> =
                document.prefab_files().chain(document.path()).map(Path::to_owned).collect();
            files.watched.difference(&wanted).for_each(|file| files.watcher.unwatch_file(file));
            wanted.difference(&files.watched).for_each(|file| files.watcher.watch_file(file));
            files.watched = wanted;
        }
        if is_playing || files.question.is_some() || document.gesture().is_some() {
            return;
        }
        let changed = files.watcher.changed();
        let (is_scene, is_prefab) = (
            changed.iter().any(|it| Some(&**it) == document.path()),
            changed.iter().any(|it| Some(&**it) != document.path()),
        );
        if (std::mem::take(&mut files.has_news) || is_scene) && document.has_changed_outside() {
            self.merge(None, false);
        }
        if is_prefab {
            self.engine
                .document_mut()
                .reload_prefabs()
                .into_iter()
                .for_each(|problem| self.report(problem));
        }
        self.selection.prune(self.engine.document());
    }
}
