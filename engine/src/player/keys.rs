//! From winit's keys to the game's.

use winit::event::{ElementState, MouseButton};
use winit::keyboard::KeyCode;

use crate::sdk::{Button, Input};

pub(super) fn of_key(code: KeyCode) -> Option<Button> {
    match code {
        KeyCode::ShiftLeft | KeyCode::ShiftRight => Some(Button::Shift),
        KeyCode::ControlLeft | KeyCode::ControlRight => Some(Button::Control),
        KeyCode::AltLeft | KeyCode::AltRight => Some(Button::Alt),
        // The codes' names are those of the UI Events standard: KeyW, Digit1, ArrowUp, Space.
        _ => Button::from_name(&format!("{code:?}").replace("Key", "").replace("Digit", "Num")),
    }
}

pub(super) fn of_mouse(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::MouseLeft),
        MouseButton::Middle => Some(Button::MouseMiddle),
        MouseButton::Right => Some(Button::MouseRight),
        _ => None,
    }
}

pub(super) fn apply(button: Option<Button>, state: ElementState, input: &mut Input) {
    match (button, state) {
        (Some(button), ElementState::Pressed) => input.press(button),
        (Some(button), ElementState::Released) => input.release(button),
        (None, _) => {}
    }
}
