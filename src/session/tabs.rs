//! Several open scenes. The engine has the one in front, and the others wait here with their
//! histories and journals.

use std::path::Path;

use khora_engine::core::Diagnostic;
use khora_engine::infra::files::is_same_file;
use khora_engine::scene::{Document, Journal};

use super::views::SceneView;
use super::{Event, SelectMode, Session};
use crate::samples::FIRST_SAMPLE;

pub(super) const UNTITLED: &str = "Untitled";

/// Tells a tab from all others that there have been.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TabKey(u64);

/// What goes with a scene, in front or not.
#[derive(Default)]
pub(super) struct About {
    pub key: TabKey,
    /// What it goes by while it has no file.
    pub untitled: String,
    /// The user has agreed to quit without saving it.
    pub is_given_up: bool,
}

struct Parked {
    about: About,
    document: Document,
    journal: Option<Journal>,
    view: SceneView,
}

#[derive(Default)]
pub(super) struct Tabs {
    pub front: About,
    /// The front one's place among them all.
    place: usize,
    parked: Vec<Parked>,
    ever_opened: u64,
}

/// One tab, as its button shows it.
pub(crate) struct TabInfo<'a> {
    pub key: TabKey,
    pub name: String,
    pub document: &'a Document,
}

impl About {
    fn info<'a>(&self, document: &'a Document) -> TabInfo<'a> {
        let name = document.path().map_or_else(|| self.untitled.clone(), super::file_name);
        TabInfo { key: self.key, name, document }
    }
}

impl Session {
    pub fn front_key(&self) -> TabKey {
        self.tabs.front.key
    }

    pub fn front_tab(&self) -> TabInfo<'_> {
        self.tabs.front.info(self.document())
    }

    /// Whether the scene in front is the first sample, as it came.
    pub fn is_welcoming(&self) -> bool {
        let document = self.document();
        self.tabs.front.untitled == FIRST_SAMPLE.title
            && document.path().is_none()
            && !document.is_dirty()
            && !self.is_playing()
    }

    /// Whether that sample moves. With Live off, the editor is to rest.
    pub fn is_showing_off(&self) -> bool {
        self.is_welcoming() && self.engine.governor().controls().live
    }

    /// From left to right.
    pub fn tabs(&self) -> Vec<TabInfo<'_>> {
        let mut all: Vec<_> =
            self.tabs.parked.iter().map(|it| it.about.info(&it.document)).collect();
        all.insert(self.tabs.place, self.front_tab());
        all
    }

    /// The front scene's folder, or while it has none, another open one's.
    pub fn work_folder(&self) -> Option<&Path> {
        let others = self.tabs.parked.iter().rev().map(|it| &it.document);
        [self.document()].into_iter().chain(others).find_map(Document::folder)
    }

    /// For the next start. RON cannot hold a path that is not Unicode.
    pub fn note_open_scenes(&mut self) {
        let tabs = self.tabs();
        let files = tabs.iter().filter_map(|it| it.document.path()?.to_str()).map(Into::into);
        self.preferences.state.open = files.collect();
    }

    pub(super) fn tab_of(&self, file: &Path) -> Option<TabKey> {
        let is_it = |own: &Path| own == file || is_same_file(own, file);
        self.tabs().iter().find(|it| it.document.path().is_some_and(is_it)).map(|it| it.key)
    }

    pub(super) fn all_documents(&mut self) -> Vec<&mut Document> {
        let parked = self.tabs.parked.iter_mut().map(|it| &mut it.document);
        parked.chain([self.engine.document_mut()]).collect()
    }

    pub(super) fn all_journals(&mut self) -> impl Iterator<Item = &mut Journal> {
        let parked = self.tabs.parked.iter_mut().filter_map(|it| it.journal.as_mut());
        parked.chain(self.engine.resources_mut().get_mut())
    }

    /// For when something other than an edit has changed the scenes behind.
    pub(super) fn update_parked_journals(&mut self) {
        for Parked { document, journal, .. } in &mut self.tabs.parked {
            document.look_for_file();
            if let Some(journal) = journal {
                journal.follow(document);
            }
        }
    }

    /// One that would lose work if the editor ended now, the front one first.
    pub(super) fn tab_to_ask_about(&mut self) -> Option<TabKey> {
        self.update_parked_journals();
        let parked = self.tabs.parked.iter().map(|it| (&it.about, &it.document));
        let mut all = [(&self.tabs.front, self.document())].into_iter().chain(parked);
        all.find(|(about, document)| document.is_dirty() && !about.is_given_up).map(|it| it.0.key)
    }

    pub(super) fn take_back_quitting(&mut self) {
        for about in
            self.tabs.parked.iter_mut().map(|it| &mut it.about).chain([&mut self.tabs.front])
        {
            about.is_given_up = false;
        }
    }

    /// Opens a tab at the right end. A scene that has neither a file nor changes gives way to it.
    pub(super) fn add_tab(&mut self, document: Document, untitled: &str) -> Result<(), Diagnostic> {
        if self.document().path().is_none() && !self.document().is_dirty() {
            self.replace_front(document, untitled);
            return Ok(());
        }
        let journal = self.new_journal()?;
        let new = Parked { journal, ..self.parked(document, &self.told_apart(untitled)) };
        let old = self.bring_to_front(new);
        self.tabs.parked.insert(self.tabs.place, old);
        self.tabs.place = self.tabs.parked.len();
        Ok(())
    }

    /// Numbers a second new scene, so that a question about it says which is meant.
    fn told_apart(&self, name: &str) -> String {
        let is_free = |name: &String| self.tabs().iter().all(|tab| tab.name != *name);
        match name.to_owned() {
            name if name != UNTITLED || is_free(&name) => name,
            name => (2..).map(|number| format!("{name} {number}")).find(is_free).unwrap_or(name),
        }
    }

    /// The new scene takes over the tab's journal.
    pub(super) fn replace_front(&mut self, document: Document, untitled: &str) {
        let new = self.parked(document, untitled);
        self.bring_to_front(new);
    }

    pub(super) fn show_tab(&mut self, key: TabKey) {
        let Some(at) = self.tabs.parked.iter().position(|it| it.about.key == key) else { return };
        let new = self.tabs.parked.remove(at);
        let (old, place) = (self.bring_to_front(new), self.tabs.place);
        let is_to_the_left = at < place;
        self.tabs.parked.insert(place - usize::from(is_to_the_left), old);
        self.tabs.place = at + usize::from(!is_to_the_left);
        self.disk.recheck_all();
    }

    /// Drops the front scene for the one to its left, or else its right. Says whether there was one.
    pub(super) fn close_front(&mut self) -> bool {
        if self.tabs.parked.is_empty() {
            return false;
        }
        self.tabs.place = self.tabs.place.saturating_sub(1);
        let next = self.tabs.parked.remove(self.tabs.place);
        if let Some(mut journal) = self.bring_to_front(next).journal {
            journal.close();
        }
        self.disk.recheck_all();
        true
    }

    /// Drops a scene that is behind, unless it has unsaved work. Says whether it did.
    pub(super) fn close_if_clean(&mut self, key: TabKey) -> bool {
        self.update_parked_journals();
        let is_it = |it: &Parked| it.about.key == key && !it.document.is_dirty();
        let Some(at) = self.tabs.parked.iter().position(is_it) else { return false };
        if let Some(mut journal) = self.tabs.parked.remove(at).journal {
            journal.close();
        }
        self.tabs.place -= usize::from(at < self.tabs.place);
        true
    }

    fn parked(&mut self, document: Document, untitled: &str) -> Parked {
        self.tabs.ever_opened += 1;
        let untitled = untitled.split('.').next().unwrap_or(untitled).to_owned();
        let about = About { key: TabKey(self.tabs.ever_opened), untitled, is_given_up: false };
        Parked { about, view: self.recall_view(&document), document, journal: None }
    }

    /// Returns the one that was there.
    fn bring_to_front(&mut self, mut tab: Parked) -> Parked {
        self.end_gesture();
        self.keep_view();
        if let Some(path) = tab.document.path() {
            self.preferences.remember(path);
        }
        let (resources, document) = (self.engine.resources().context(), self.engine.document());
        if let Some((mut front, other)) =
            resources.get_mut::<Journal>().ok().zip(tab.journal.as_mut())
        {
            front.follow(document);
            std::mem::swap(&mut *front, other);
        }

        tab.document = self.engine.swap_document(tab.document);
        std::mem::swap(&mut self.tabs.front, &mut tab.about);
        std::mem::swap(&mut self.view, &mut tab.view);
        self.view.selection.retain(|id| self.engine.document().contains(*id));
        self.selection.select(&self.view.selection, SelectMode::Replace);
        self.events.push(Event::Opened);
        tab
    }
}
