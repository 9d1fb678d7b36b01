//! What game code leaves for its next frame, and for the engine.

use std::path::PathBuf;

use super::events::Events;
use crate::core::LaneError;
use crate::data::Entity;

/// What game code has asked for, to be done after the frame.
pub(crate) enum Request {
    Load(PathBuf),
    Quit,
}

/// A played scene has one, which is in the context of its frames.
#[derive(Default)]
pub(crate) struct GameState {
    pub warnings: Vec<(Entity, String)>,
    pub request: Option<Request>,
    pub failure: Option<LaneError>,
    pub(super) has_started: bool,
    pub(super) events: Events,
}

impl GameState {
    /// Sends an event, which every system sees in the next frame.
    pub fn send<E: std::any::Any>(&mut self, event: E) {
        self.events.send(event);
    }
}
