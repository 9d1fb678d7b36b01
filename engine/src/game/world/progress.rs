//! Counters, signals and saved games.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::GameWorld;
use crate::data::Entity;
use crate::game::events::{Signal, Used};
use crate::game::playthrough::LONGEST_NAME;
use crate::game::saves::Saves;
use crate::game::state::Request;

/// Of signals, and of uses. One whose answer is two more would otherwise fill memory.
const MOST_A_FRAME: usize = 10_000;

impl GameWorld<'_> {
    /// A counter, which is 0 until it is set. Counters last through all the scenes of a Play.
    pub fn counter(&self, name: &str) -> f64 {
        self.playthrough.counters.get(name)
    }

    /// Sets a counter. It refuses, and says so, past 10,000 names or 256 bytes in one.
    pub fn set_counter(&mut self, name: &str, value: f64) -> bool {
        self.playthrough.counters.set(name, value)
    }

    /// Sends a signal, which triggers and scripts get in the next frame, paused or not. It refuses,
    /// and says so, past 10,000 in a frame or 256 bytes in a name.
    pub fn signal(&mut self, name: &str) -> bool {
        let has_room = self.game.signals_and_uses.pending::<Signal>() < MOST_A_FRAME
            && name.len() <= LONGEST_NAME;
        if has_room {
            self.game.signals_and_uses.send(Signal { name: name.into() });
        }
        has_room
    }

    /// Those that were sent in the previous frame.
    pub fn signals(&self) -> &[Signal] {
        self.game.signals()
    }

    /// Uses an entity, as pressing its button does. That is seen in the next frame. It refuses, and
    /// says so, past 10,000 in a frame.
    pub fn use_entity(&mut self, entity: Entity, by: Option<Entity>) -> bool {
        let has_room = self.game.signals_and_uses.pending::<Used>() < MOST_A_FRAME;
        if has_room {
            self.game.signals_and_uses.send(Used { entity, by });
        }
        has_room
    }

    /// What was used in the previous frame, and the buttons that have been pressed since.
    pub fn uses(&self) -> &[Used] {
        self.game.uses()
    }

    /// The entity that the player controls: the first `Character` or `Walker`, unless it is set.
    pub fn player(&self) -> Option<Entity> {
        self.game.player.filter(|player| self.contains(*player))
    }

    /// Says which entity that is.
    pub fn set_player(&mut self, player: Entity) {
        self.game.player = Some(player);
    }

    /// Plays this scene from its beginning, with the counters that it began with.
    pub fn restart(&mut self) {
        self.game.request = Some(Request::Restart);
    }

    /// What the game has saved under `key`, if that is a `T`.
    pub fn saved<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.resource::<Saves>()?.get(key)?).ok()
    }

    /// Keeps `value` for later runs, or with `None` forgets the key. All that is saved may take 1 MiB.
    pub fn save(&mut self, key: &str, value: &impl Serialize) -> Result<(), String> {
        let value = serde_json::to_value(value).map_err(|error| error.to_string())?;
        self.resource::<Saves>().ok_or("the saved games are in use")?.set(key, value)
    }
}
