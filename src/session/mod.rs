//! The open scene, the selection and the user's preferences. It knows nothing of egui.

mod addition;
pub(crate) mod config;
mod disk;
mod edit;
mod edit_action;
mod files;
mod game;
mod game_pieces;
mod level;
mod material;
mod models;
mod moves;
mod output;
mod preferences;
mod question;
mod recovering;
mod saving;
mod selection;
mod space;
mod tabs;
mod views;

use std::cell::RefCell;
use std::path::Path;

use khora_engine::components::DrawnIndex;
use khora_engine::core::{Diagnostic, Severity};
use khora_engine::data::{Component, Entity};
use khora_engine::scene::{Document, EntityId};
use khora_engine::sdk::{Engine, PlayState};

pub(crate) use addition::Addition;
pub(crate) use edit_action::{CustomEdit, EditAction, FieldAddress};
pub(crate) use files::{FileAction, is_code};
pub(crate) use game::{CodeFile, GameAction, pack_game};
pub(crate) use game_pieces::{GAME_PIECES, GamePiece};
pub(crate) use level::{
    Arrangement, Axis, Edge, Ghost, LevelAction, MOST_IN_A_STROKE, is_piece, place_in_group,
    too_many,
};
pub(crate) use material::is_paint;
pub(crate) use moves::Move;
pub(crate) use output::{check_output_name, export_glb, save_picture, write_output};
pub(crate) use preferences::{
    Folders, Preferences, SnapSteps, Switches, read_settings, read_state, write_creating_folder,
};
pub(crate) use question::Question;
pub(crate) use selection::{Ids, SelectMode, Selection};
pub(crate) use space::{Hit, bounds_of, round_to};
pub(crate) use tabs::TabKey;
pub(crate) use views::{CameraSpot, read_views};

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Without any of its endings.
pub(crate) fn short_name(file: &Path) -> String {
    let name = file_name(file);
    name.split('.').find(|part| !part.is_empty()).unwrap_or(&name).to_owned()
}

/// What the session needs of the window.
#[derive(Debug, PartialEq)]
pub(crate) enum Event {
    /// Something to tell the user; `None` is good news.
    Notice(Option<Severity>, String),
    /// Another scene is in front.
    Opened,
    /// Show Save As.
    NeedsPath,
    /// Bring the Code panel to the front.
    ShowCode,
    Copied(String),
    Quit,
}

pub(crate) struct Session {
    pub engine: Engine,
    pub selection: Selection,
    pub preferences: Preferences,
    /// The front scene's. The window keeps its camera and rows up to date.
    pub view: views::SceneView,
    tabs: tabs::Tabs,
    level: level::Level,
    moves: moves::Moves,
    index: RefCell<DrawnIndex>,
    files: files::Files,
    disk: disk::Disk,
    game: game::Game,
    events: Vec<Event>,
    /// What is being dragged into the viewport, or drawn there.
    placing: Option<EntityId>,
    /// A model that has been added, and whose size has not been looked at.
    just_added: Option<EntityId>,
    draft: Option<material::Draft>,
}

impl Session {
    /// `wake` is called, on any thread, when there is something new to show.
    pub fn new(
        mut engine: Engine,
        folders: Folders,
        wake: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Self {
        engine.assets_mut().set_waker(wake.clone());
        let (preferences, problems) = Preferences::load(folders);
        let controls = engine.governor_mut().controls_mut();
        (controls.target, controls.live) = (preferences.state.target, preferences.state.live);
        let mut session = Self {
            engine,
            selection: Selection::default(),
            preferences,
            files: files::Files::default(),
            view: Default::default(),
            tabs: Default::default(),
            level: Default::default(),
            moves: Default::default(),
            index: Default::default(),
            game: game::Game::new(wake.clone()),
            disk: disk::Disk::new(wake),
            events: Vec::new(),
            placing: None,
            just_added: None,
            draft: None,
        };
        for problem in problems {
            session.report(problem);
        }
        session
    }

    pub fn document(&self) -> &Document {
        self.engine.document()
    }

    pub fn is_playing(&self) -> bool {
        self.engine.play_state() != PlayState::Stopped
    }

    pub fn entity(&self, id: EntityId) -> Option<Entity> {
        self.engine.projection().entity(id)
    }

    /// The entity's `T` as the world has it now.
    pub fn live<T: Component>(&self, id: EntityId) -> Option<&T> {
        self.engine.world().get(self.entity(id)?)
    }

    /// Whether it or one of its ancestors is locked.
    pub fn is_locked(&self, entity: Entity) -> bool {
        let world = self.engine.world();
        world.lineage(entity).any(|it| {
            world.get::<khora_engine::components::Visibility>(it).is_some_and(|it| it.locked)
        })
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        let text = text.into();
        tracing::info!("{text}");
        self.events.push(Event::Notice(None, text));
    }

    pub fn report(&mut self, problem: impl Into<Diagnostic>) {
        let problem = problem.into();
        let text = if problem.file.is_some() { problem.to_string() } else { problem.message };
        match problem.severity {
            Severity::Warning => tracing::warn!("{text}"),
            Severity::Error => tracing::error!("{text}"),
        }
        self.events.push(Event::Notice(Some(problem.severity), text));
    }

    /// Passes on what the latest edits could not keep.
    pub fn report_notices(&mut self) {
        for notice in self.engine.document_mut().take_notices() {
            self.report(notice);
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
