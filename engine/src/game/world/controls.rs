//! Input actions, pausing and the cursor.

use glam::Vec2;

use super::GameWorld;
use crate::game::ActionState;

impl GameWorld<'_> {
    /// An input action such as `jump`, or else the button of that name. The error says what is
    /// wrong with a name that is neither.
    pub fn try_action(&self, name: &str) -> Result<ActionState, String> {
        if name == "pause" {
            self.playthrough.heeds_pause.set(true);
        }
        self.playthrough.bindings.state(self.input, name)
    }

    /// The same, where an unknown name is never pressed.
    pub fn action(&self, name: &str) -> ActionState {
        self.try_action(name).unwrap_or_default()
    }

    /// One action's strength less another's, from -1 to 1.
    pub fn axis(&self, negative: &str, positive: &str) -> f32 {
        self.action(positive).strength - self.action(negative).strength
    }

    /// The four actions that move: x to the right and y forwards, no longer than 1.
    pub fn movement(&self) -> Vec2 {
        Vec2::new(self.axis("left", "right"), self.axis("back", "forward")).clamp_length_max(1.0)
    }

    /// Whether the game stands still in this frame, so that only its menus' logic runs.
    pub fn is_paused(&self) -> bool {
        !self.time.is_simulating()
    }

    /// Pauses from the next frame on, or lets go. A `ScreenMenu` that is shown pauses too.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.game.asked.pauses = is_paused;
    }

    /// Keeps the cursor free while the game goes on. It is so anyway while a button is shown.
    pub fn set_cursor_free(&mut self, is_free: bool) {
        self.game.asked.frees_cursor = is_free;
    }

    /// Opens the player's settings, which pause the game.
    pub fn open_settings(&mut self) {
        self.game.wants_settings = true;
    }
}
