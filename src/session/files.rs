//! What the File menu does, and the questions that it asks first.

use std::path::{Path, PathBuf};

use khora_engine::assets::{Handle, LoadState, ModelData};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::AssetKind;

use khora_engine::scene::{Document, GameFile, Recovery};

use super::question::Answer;
use super::tabs::UNTITLED;
use super::{Event, GameAction, Move, Question, Session, TabKey, file_name};
use crate::samples::{FIRST_SAMPLE, NEW_SCENE, Sample};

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
    ShowTab(TabKey),
    /// By so many places, going round at the ends.
    StepTab(isize),
    /// This tab, or else the front one.
    Close(Option<TabKey>),
    Move(Move),
    Game(GameAction),
    Quit,
    /// The open question's answer with this number.
    Answer(usize),
}

#[derive(Default)]
pub(super) struct Files {
    /// A model that is to be opened.
    opening: Option<(PathBuf, Handle<ModelData>)>,
    pub(super) question: Option<Question>,
    /// What follows a save that is waiting for a path or an answer.
    pub(super) after_save: Option<FileAction>,
    /// Those still to be offered, the newest last.
    pub(super) recoveries: Vec<Recovery>,
    pub(super) offered: Option<Recovery>,
    has_warned_of_code: bool,
}

/// Whether it opens in the Code panel.
pub(crate) fn is_code(file: &Path) -> bool {
    AssetKind::of(file) == Some(AssetKind::Script)
        || file.ends_with(GameFile::NAME) && !GameFile::is_a_scene(file)
}

impl Session {
    /// Opens the first scene, starts the journal, and offers what an earlier run left behind. With
    /// none given, those that were open return, or else the first sample opens.
    pub fn start(&mut self, first: Option<Document>) {
        let state = &self.preferences.state;
        let front = state.recent.first().cloned().filter(|_| first.is_none());
        let mut files = if front.is_some() { state.open.clone() } else { Vec::new() };
        files.extend(front.clone().filter(|it| !files.contains(it)));
        let reopened = Vec::from_iter(files.iter().filter_map(|file| self.reopen(file)));
        let mut documents = first.into_iter().chain(reopened);
        match documents.next() {
            Some(document) => self.adopt(document, UNTITLED),
            None => self.force(FileAction::OpenSample(FIRST_SAMPLE)),
        }
        self.start_journal();
        for document in documents {
            self.adopt(document, UNTITLED);
        }
        if let Some(key) = front.and_then(|file| self.tab_of(&file)) {
            self.show_tab(key);
        }
        self.find_recoveries();
    }

    fn reopen(&mut self, file: &Path) -> Option<Document> {
        let problems = match file.exists().then(|| Document::open(file, self.engine.registry()))? {
            Ok(document) => return Some(document),
            Err(problems) => problems,
        };
        self.report(problems.into_iter().next()?);
        None
    }

    pub fn scene_name(&self) -> String {
        self.front_tab().name
    }

    pub fn question(&self) -> Option<&Question> {
        self.files.question.as_ref()
    }

    pub(super) fn ask(&mut self, question: Question) {
        self.files.question = Some(question);
    }

    pub fn apply_file(&mut self, action: FileAction) {
        if let Err(problem) = self.save_code() {
            self.report(problem);
            // What could not be saved stays in the panel until Quit is chosen again.
            if action == FileAction::Quit
                && !std::mem::replace(&mut self.files.has_warned_of_code, true)
            {
                return;
            }
        }
        self.engine.document_mut().commit_gesture();
        // The watch may not have told of it yet, and leaving would lose the only copy.
        self.look_for_scene();
        let leaving = match action {
            FileAction::Quit => self.tab_to_ask_about(),
            FileAction::Close(Some(key)) if self.close_if_clean(key) => return,
            FileAction::Close(key) => key.or(Some(self.tabs.front.key)),
            _ => None,
        };
        if let Some(key) = leaving {
            self.show_tab(key);
        }
        match action {
            _ if leaving.is_some() && self.document().is_dirty() => {
                let is_missing = self.document().is_file_missing();
                let ask = if is_missing { Question::deleted } else { Question::unsaved };
                self.files.question = Some(ask(&self.scene_name(), action));
            }
            FileAction::Move(planned) => match self.plan_move(planned) {
                Ok(question) => self.files.question = Some(question),
                Err(error) => self.report(Diagnostic::warning(error.to_string())),
            },
            FileAction::Reload if self.document().is_dirty() => {
                self.files.question = Some(Question::reload(&self.scene_name()))
            }
            _ => self.force(action),
        }
    }

    fn force(&mut self, action: FileAction) {
        let registry = self.engine.registry().clone();
        match action {
            FileAction::New => self.open(UNTITLED, Document::from_text(NEW_SCENE, &registry)),
            FileAction::OpenSample(sample) => {
                self.open(sample.title, Document::from_text(sample.text, &registry))
            }
            FileAction::Open(path) if AssetKind::of(&path) == Some(AssetKind::Model) => {
                let model = self.engine.assets_mut().load(&path);
                self.files.opening = Some((path, model));
            }
            FileAction::Open(path) if is_code(&path) => {
                self.apply_game(GameAction::Open(path, None))
            }
            FileAction::Open(path) if let Some(key) = self.tab_of(&path) => self.show_tab(key),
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
            FileAction::Export(path) => self.export(&path),
            FileAction::Screenshot(path) => match super::save_picture(&mut self.engine, &path) {
                Ok(()) => self.inform(format!("Saved {}", file_name(&path))),
                Err(problem) => self.report(problem),
            },
            FileAction::ShowTab(key) => self.show_tab(key),
            FileAction::StepTab(places) => {
                let keys: Vec<_> = self.tabs().iter().map(|it| it.key).collect();
                let now = keys.iter().position(|it| *it == self.tabs.front.key).unwrap_or(0);
                self.show_tab(
                    keys[(now as isize + places).rem_euclid(keys.len() as isize) as usize],
                );
            }
            FileAction::Close(_) => {
                if !self.close_front()
                    && let Ok(new) = Document::from_text(NEW_SCENE, &registry)
                {
                    self.replace_front(new, UNTITLED);
                }
            }
            FileAction::Move(planned) => self.move_file(planned),
            FileAction::Game(action) => self.apply_game(action),
            FileAction::Quit => self.quit(),
            FileAction::Answer(number) => self.answer(number),
        }
    }

    fn export(&mut self, path: &Path) {
        // What is concealed would be left out.
        self.end_isolation();
        match super::export_glb(&mut self.engine, path) {
            Ok(notes) => {
                self.inform(format!("Exported {}", file_name(path)));
                for note in notes {
                    self.report(note);
                }
            }
            Err(problem) => self.report(problem),
        }
    }

    /// The front scene is saved or given up. No other is dropped until each has been asked about.
    fn quit(&mut self) {
        self.tabs.front.is_given_up = true;
        if self.tab_to_ask_about().is_some() {
            return self.apply_file(FileAction::Quit);
        }
        self.keep_view();
        for journal in self.all_journals() {
            journal.close();
        }
        self.events.push(Event::Quit);
    }

    /// Opens a model once it has been read, which is done in the background.
    pub(super) fn follow_opening(&mut self) {
        if self.files.opening.is_some() {
            self.engine.assets_mut().poll();
        }
        let read = self.files.opening.take_if(|(_, model)| model.state() != LoadState::Loading);
        let Some((path, model)) = read else { return };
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
        self.files.opening = None;
        match self.add_tab(document, untitled) {
            Ok(()) => self.mention_warnings(),
            Err(problem) => self.report(problem),
        }
    }

    pub(super) fn mention_warnings(&mut self) {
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
            _ => self.forget_pending_save(),
        }
        self.offer_recovery();
    }
}
