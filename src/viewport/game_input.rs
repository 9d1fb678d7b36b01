//! Passes the keyboard, the mouse and gamepads to a scene that is playing.

use egui::{Event, InputState, Key, PointerButton, Rect, Ui};
use glam::Vec2;
use khora_engine::components::{OnScreen, Script};
use khora_engine::data::{Component, World};
use khora_engine::player::Gamepads;
use khora_engine::plugins::{Character, FollowCamera, Trigger, Walker};
use khora_engine::sdk::{Button, Input};

/// Points of egui's scrolling in one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;

fn has_any<T: Component>(world: &World) -> bool {
    world.query::<&T>().next().is_some()
}

pub(super) fn has_a_player(world: &World) -> bool {
    Walker::eyes(world).is_some() || has_any::<Character>(world)
}

/// Whether the scene is played through its own camera, and not only watched.
pub(super) fn is_a_game(world: &World) -> bool {
    let signs = [
        has_a_player,
        has_any::<FollowCamera>,
        has_any::<Script>,
        has_any::<Trigger>,
        has_any::<OnScreen>,
    ];
    signs.iter().any(|shows| shows(world))
}

/// What the viewport has heard for the game since the engine last took it.
#[derive(Default)]
pub(super) struct GameInput {
    /// Whether each button went down or came up, in order.
    buttons: Vec<(Button, bool)>,
    look: Vec2,
    scroll: f32,
    pointer: Option<Vec2>,
    /// They are first looked for at the first Play.
    gamepads: Option<Gamepads>,
    listening: bool,
}

impl GameInput {
    pub(super) fn is_listening(&self) -> bool {
        self.listening
    }

    pub(super) fn stop_listening(&mut self) {
        self.listening = false;
    }

    /// `picture` is given while the pointer is over it. Dragging `looks` round, since the editor cannot
    /// give its pointer away.
    pub(super) fn listen(&mut self, ui: &Ui, picture: Option<Rect>, looks: bool) {
        self.listening = true;
        let share = |(picture, at): (Rect, egui::Pos2)| (at - picture.min) / picture.size();
        self.pointer =
            picture.zip(ui.ctx().pointer_latest_pos()).map(share).map(|it| Vec2::new(it.x, it.y));
        ui.input(|input| self.hear(input, picture.is_some(), looks));
        // Tab and the arrows would otherwise take the keyboard to the editor's own buttons.
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }

    fn hear(&mut self, input: &InputState, hovered: bool, dragged: bool) {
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
        game.point_at(self.pointer.filter(|_| self.listening));
        if self.listening || self.gamepads.is_some() {
            self.gamepads.get_or_insert_default().feed(self.listening.then_some(&mut *game));
        }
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
