//! What a panel reads, and where it puts what the user asked for.

use std::cell::RefCell;

use khora_engine::scene::{Edit, EditError, EntityId};
use khora_engine::sdk::Engine;

use crate::actions::{Action, AppAction, Commands};
use crate::control_room::ControlRoom;
use crate::session::{CustomEdit, EditAction, SelectMode, Session};
use crate::theme::Theme;

/// The editor's state, lent to a panel, a tool or a command. They read it and ask for changes, which
/// are made once every panel has drawn.
pub struct EditorContext<'a> {
    pub(crate) session: &'a Session,
    pub(crate) room: &'a ControlRoom,
    pub(crate) theme: &'a Theme,
    pub(crate) commands: &'a Commands,
    pub(crate) queue: &'a RefCell<Vec<Action>>,
}

impl EditorContext<'_> {
    /// Asks for an action, which is applied once every panel has drawn.
    pub(crate) fn push(&self, action: impl Into<Action>) {
        self.queue.borrow_mut().push(action.into());
    }

    /// The engine, with the world that is shown. `resources().context().get_mut()` changes a resource.
    pub fn engine(&self) -> &Engine {
        &self.session.engine
    }

    /// The selected entities, the one chosen last at the end.
    pub fn selection(&self) -> &[EntityId] {
        self.session.selection.ids()
    }

    /// Asks for these to be the selection.
    pub fn select(&self, ids: &[EntityId]) {
        self.push(Action::Select(ids.into(), SelectMode::Replace));
    }

    /// Asks for an edit, as an undo step named `label`. All that one call or one gesture asks for is
    /// one step. If `change` fails, or the scene is playing, nothing changes and the user is told why.
    pub fn edit(
        &self,
        label: &str,
        change: impl Fn(&mut Edit<'_>) -> Result<(), EditError> + 'static,
    ) {
        self.push(EditAction::Custom(CustomEdit::new(label, change)));
    }

    /// Tells the user why something was not done.
    pub fn warn(&self, cause: impl Into<String>) {
        self.push(AppAction::Warn(cause.into()));
    }

    /// The theme's colour for what is chosen or active.
    pub fn accent(&self) -> egui::Color32 {
        self.theme.accent
    }
}
