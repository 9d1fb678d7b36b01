//! Following the disk: changes to the scene and its prefabs, and a journal that cannot write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use khora_engine::core::{Diagnostic, Severity};
use khora_engine::infra::watch::Watcher;
use khora_engine::scene::{Document, Journal, Revision};

use super::{Event, Session};

pub(super) struct Disk {
    watcher: Watcher,
    wake: Arc<dyn Fn() + Send + Sync>,
    /// The scene, its prefabs, its open models and its edited terrains, and when that list was made.
    watched: BTreeSet<PathBuf>,
    listed: (Revision, Option<PathBuf>),
    /// What has changed and waits for the user to finish what they are doing.
    has_scene_changed: bool,
    have_prefabs_changed: bool,
    journal_problem: Option<Diagnostic>,
}

impl Disk {
    pub fn new(wake: impl Fn() + Clone + Send + Sync + 'static) -> Self {
        let mut watcher = Watcher::new();
        watcher.set_waker(wake.clone());
        Self {
            watcher,
            wake: Arc::new(wake),
            watched: BTreeSet::new(),
            listed: Default::default(),
            has_scene_changed: false,
            have_prefabs_changed: false,
            journal_problem: None,
        }
    }

    /// Has the scene and its prefabs compared with their files, though no change was reported.
    pub fn recheck_all(&mut self) {
        (self.has_scene_changed, self.have_prefabs_changed) = (true, true);
    }

    fn watch(&mut self, document: &Document) {
        if (self.listed.0, self.listed.1.as_deref()) == (document.revision(), document.path()) {
            return;
        }
        // A change between reading the scene and watching it would go unseen.
        self.has_scene_changed |= self.listed.1.as_deref() != document.path();
        self.listed = (document.revision(), document.path().map(Path::to_owned));
        let wanted: BTreeSet<_> = document
            .prefab_files()
            .chain(document.opened_files())
            .chain(document.terrain_files())
            .chain(document.path())
            .map(Path::to_owned)
            .collect();
        for file in self.watched.difference(&wanted) {
            self.watcher.unwatch_file(file);
        }
        for file in wanted.difference(&self.watched) {
            self.watcher.watch_file(file);
        }
        self.watched = wanted;
    }
}

impl Session {
    /// Takes in what has happened on disk. Changes wait while the user is in the middle of something.
    pub fn follow_disk(&mut self) {
        self.follow_journal();
        self.follow_opening();
        self.follow_game();
        self.show_draft();
        self.mention_odd_size();
        self.check_footing();
        self.disk.watch(self.engine.document());
        for file in self.disk.watcher.changed() {
            if self.document().terrain_files().chain(self.document().path()).any(|it| it == file) {
                self.disk.has_scene_changed = true;
                self.look_for_scene();
            } else {
                self.disk.have_prefabs_changed = true;
            }
        }
        if self.is_playing() || self.question().is_some() || self.document().gesture().is_some() {
            return;
        }
        if std::mem::take(&mut self.disk.has_scene_changed) && self.document().has_changed_outside()
        {
            self.merge(None, false);
        }
        if std::mem::take(&mut self.disk.have_prefabs_changed) {
            for problem in self.engine.document_mut().reload_prefabs() {
                self.report(problem);
            }
        }
        self.selection.prune(self.engine.document());
    }

    /// Why a crash now would lose the unsaved edits.
    pub fn journal_problem(&self) -> Option<&Diagnostic> {
        self.disk.journal_problem.as_ref()
    }

    /// Warns once when the scene's file has gone.
    pub(super) fn look_for_scene(&mut self) {
        let was_missing = self.document().is_file_missing();
        self.engine.document_mut().look_for_file();
        if self.document().is_file_missing() && !was_missing {
            let name = self.scene_name();
            let cause = format!("{name} has been deleted or moved; save to keep the scene");
            self.report(Diagnostic::warning(cause));
        }
        // With Live off there may be no frame to do this.
        self.update_journal();
    }

    /// None where the editor keeps no files of its own.
    pub(super) fn new_journal(&self) -> Result<Option<Journal>, Diagnostic> {
        let (wake, folder) =
            (Arc::clone(&self.disk.wake), self.preferences.folders.recovery.as_ref());
        folder.map(|folder| Journal::start(folder, move || wake())).transpose().map_err(|error| {
            Diagnostic::warning(format!("Unsaved edits cannot be kept for recovery: {error}"))
        })
    }

    pub(super) fn start_journal(&mut self) {
        match self.new_journal() {
            Ok(Some(journal)) => self.engine.resources_mut().insert(journal),
            Ok(None) => {}
            Err(problem) => {
                self.disk.journal_problem = Some(problem.clone());
                self.report(problem);
            }
        }
    }

    pub(super) fn update_journal(&mut self) {
        let resources = self.engine.resources().context();
        if let Ok(mut journal) = resources.get_mut::<Journal>() {
            journal.follow(self.engine.document());
        }
    }

    fn follow_journal(&mut self) {
        let Some(problem) = self.engine.resources().get::<Journal>().map(|it| it.problem()) else {
            return;
        };
        let known = std::mem::replace(&mut self.disk.journal_problem, problem.clone());
        match (known, problem) {
            // The journal has logged it.
            (None, Some(problem)) => {
                self.events.push(Event::Notice(Some(Severity::Warning), problem.message));
            }
            (Some(_), None) if self.document().is_dirty() => {
                self.inform("Unsaved edits are kept for recovery again");
            }
            _ => {}
        }
    }
}
