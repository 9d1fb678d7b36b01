//! What game code leaves for its next frame, and for the engine.

use std::path::PathBuf;

use super::events::{Events, Signal, Used};
use super::spawns::Spawns;
use crate::core::LaneError;
use crate::data::Entity;
use crate::scene::Document;

/// What game code has asked for, to be done after the frame.
pub(crate) enum Request {
    Load(PathBuf),
    Restart,
    Quit,
}

/// A played scene has one, which is in the context of its frames.
#[derive(Default)]
pub(crate) struct GameState {
    pub warnings: Vec<(Entity, String)>,
    /// The scene that the game has loaded in place of the engine's own.
    pub loaded: Option<Document>,
    pub request: Option<Request>,
    pub failure: Option<LaneError>,
    pub(super) has_started: bool,
    pub(super) events: Events,
    /// These are delivered while the game is paused too.
    pub(super) signals_and_uses: Events,
    pub(super) spawns: Spawns,
    pub(super) player: Option<Entity>,
    /// What game code has asked for.
    pub(super) asked: PauseAndCursor,
    /// What the interface that is shown calls for.
    pub(super) shown: PauseAndCursor,
    pub(super) wants_settings: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PauseAndCursor {
    pub pauses: bool,
    pub frees_cursor: bool,
}

impl GameState {
    /// Sends an event, which every system sees in the next frame.
    pub fn send<E: std::any::Any>(&mut self, event: E) {
        self.events.send(event);
    }

    pub fn signals(&self) -> &[Signal] {
        self.signals_and_uses.read()
    }

    pub fn uses(&self) -> &[Used] {
        self.signals_and_uses.read()
    }

    /// Whether the game has paused itself.
    pub fn is_paused(&self) -> bool {
        self.asked.pauses || self.shown.pauses
    }

    pub fn frees_cursor(&self) -> bool {
        self.is_paused() || self.asked.frees_cursor || self.shown.frees_cursor
    }
}
