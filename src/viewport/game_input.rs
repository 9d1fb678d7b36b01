//! Passes the keyboard and the mouse to a scene that is playing.

use egui::{Event, InputState, Key, PointerButton};
use glam::Vec2;
use khora_engine::sdk::{Button, Input};

/// Points of egui's scrolling in one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;

/// What the viewport has heard for the game since the engine last took it.
#[derive(Default)]
pub(super) struct GameInput {
    /// Whether each button went down or came up, in order.
    buttons: Vec<(Button, bool)>,
    look: Vec2,
    scroll: f32,
    listening: bool,
}

impl GameInput {
    pub(super) fn is_listening(&self) -> bool {
        self.listening
    }

    pub(super) fn stop_listening(&mut self) {
        self.listening = false;
    }

    /// Dragging looks round, since the editor cannot give its pointer away.
    pub(super) fn listen(&mut self, input: &InputState, hovered: bool, dragged: bool) {
        self.listening = true;
        self.buttons.extend(input.events.iter().filter_map(|event| match *event {
            Event::Key { key, physical_key, pressed, modifiers, .. } => {
                let is_shortcut = pressed && modifiers.command;
                Some((button_of(physical_key.unwrap_or(key)).filter(|_| !is_shortcut)?, pressed))
            }
            Event::PointerButton { button, pressed, .. } if hovered || !pressed => match button {
                PointerButton::Primary => Some((Button::MouseLeft, pressed)),
                PointerButton::Middle => Some((Button::MouseMiddle, pressed)),
                PointerButton::Secondary => Some((Button::MouseRight, pressed)),
                _ => None,
            },
            _ => None,
        }));
        let held = input.modifiers;
        let modifiers = [Button::Shift, Button::Control, Button::Alt];
        self.buttons.extend(modifiers.into_iter().zip([held.shift, held.ctrl, held.alt]));
        if dragged {
            self.look += Vec2::new(input.pointer.delta().x, input.pointer.delta().y);
        }
        if hovered {
            self.scroll += input.smooth_scroll_delta().y / POINTS_PER_NOTCH;
        }
    }

    pub(super) fn feed(&mut self, game: &mut Input) {
        for (button, down) in self.buttons.drain(..) {
            if down { game.press(button) } else { game.release(button) }
        }
        game.add_look(std::mem::take(&mut self.look));
        game.add_scroll(std::mem::take(&mut self.scroll));
        if !self.listening {
            game.release_all();
        }
    }
}

fn button_of(key: Key) -> Option<Button> {
    match key {
        Key::ArrowUp => Some(Button::ArrowUp),
        Key::ArrowDown => Some(Button::ArrowDown),
        Key::ArrowLeft => Some(Button::ArrowLeft),
        Key::ArrowRight => Some(Button::ArrowRight),
        // Letters and the keys between the words have the same names in both, and digits lack a `Num`.
        _ => Button::from_name(key.name())
            .or_else(|| Button::from_name(&format!("Num{}", key.name()))),
    }
}
