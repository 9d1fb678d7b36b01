//! The way in for this project's own tests and benchmarks. It is no public API.

use std::path::Path;

use egui::{Context, Pos2};
use glam::Vec3;

use khora_engine::core::Diagnostic;
use khora_engine::scene::{Document, EntityId};
use khora_engine::sdk::{Engine, EngineBuilder};

pub use super::App;
use super::{Editor, Start};
use crate::actions::Action;
use crate::session::{EditAction, Folders, SelectMode};

/// `setup` with the device that the editor asks for.
pub fn device(setup: eframe::egui_wgpu::WgpuSetup) -> eframe::egui_wgpu::WgpuSetup {
    super::launch::with_our_device(setup)
}

/// The engine that the program starts with.
pub fn engine() -> EngineBuilder {
    Editor::new().engine
}

/// The real editor, which keeps its own files in `home`.
pub fn app(
    creation: &eframe::CreationContext<'_>,
    engine: EngineBuilder,
    document: Option<Document>,
    home: &Path,
) -> Result<App, Diagnostic> {
    extended_app(creation, Editor { engine, ..Editor::new() }, document, home)
}

/// `editor`, with its engine changed.
pub fn with_engine(editor: Editor, change: impl FnOnce(EngineBuilder) -> EngineBuilder) -> Editor {
    Editor { engine: change(editor.engine), ..editor }
}

/// The same as [`app`], with what a program has added.
pub fn extended_app(
    creation: &eframe::CreationContext<'_>,
    editor: Editor,
    document: Option<Document>,
    home: &Path,
) -> Result<App, Diagnostic> {
    let folders =
        Folders { config: Some(home.join("config")), recovery: Some(home.join("recovery")) };
    let device =
        super::launch::device_of(creation).map_err(|it| Diagnostic::error(it.to_string()))?;
    let start = Start { editor, document, folders, log: Default::default(), is_on_desktop: false };
    Ok(App::new(creation, device, start))
}

/// Whether some input has yet to be given to the editor.
pub fn has_waiting_input(ctx: &Context) -> bool {
    super::input::is_behind(ctx)
}

impl App {
    /// The engine.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.session.engine
    }

    /// The scene.
    pub fn document(&self) -> &Document {
        self.session.document()
    }

    /// The window's title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The selection.
    pub fn selected(&self) -> &[EntityId] {
        self.session.selection.ids()
    }

    /// Where a point of the world appears.
    pub fn point_of(&self, point: Vec3) -> Option<Pos2> {
        self.dock.viewport.point_of(point)
    }

    /// Where the gizmo's handle for an axis can be held.
    pub fn grip(&self, axis: usize) -> Option<Pos2> {
        self.dock.viewport.grip(axis)
    }

    /// The id of each command that is enabled now.
    pub fn commands(&self) -> Vec<String> {
        self.commands
            .iter()
            .filter(|it| it.is_enabled(&self.session))
            .map(|it| it.id.to_string())
            .collect()
    }

    /// Asks for a command by its id.
    pub fn run_command(&mut self, id: &str) {
        self.queue
            .get_mut()
            .extend(self.commands.iter().filter(|it| it.id == id).map(|it| it.action.clone()));
    }

    /// Asks for what clicks on these rows would.
    pub fn select(&mut self, ids: &[EntityId]) {
        self.queue.get_mut().push(Action::Select(ids.into(), SelectMode::Replace));
    }

    /// Asks for what dropping the selected rows on another would.
    pub fn reparent_selection(&mut self, parent: Option<EntityId>, before: Option<EntityId>) {
        self.queue.get_mut().push(
            EditAction::Reparent { ids: self.session.selection.ids().clone(), parent, before }
                .into(),
        );
    }

    /// Opens a trace in the panels, and waits for it.
    pub fn open_trace(&mut self, path: &Path, ctx: &Context) {
        self.apply(crate::control_room::DebugAction::OpenTrace(path.into()).into(), ctx);
        self.room.close(&mut self.session.engine);
    }
}
