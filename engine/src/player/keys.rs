//! From winit's keys to the game's.

use winit::event::{ElementState, MouseButton};
use winit::keyboard::KeyCode;

use crate::sdk::{Button, Input};

macro_rules! keys {
    ($($($code:ident)|+ => $button:ident),* $(,)?) => {
        pub(super) fn of_key(code: KeyCode) -> Option<Button> {
            match code {
                $($(KeyCode::$code)|+ => Some(Button::$button),)*
                _ => None,
            }
        }
    };
}

keys! {
    KeyA => A, KeyB => B, KeyC => C, KeyD => D, KeyE => E, KeyF => F, KeyG => G,
    KeyH => H, KeyI => I, KeyJ => J, KeyK => K, KeyL => L, KeyM => M, KeyN => N,
    KeyO => O, KeyP => P, KeyQ => Q, KeyR => R, KeyS => S, KeyT => T, KeyU => U,
    KeyV => V, KeyW => W, KeyX => X, KeyY => Y, KeyZ => Z,
    Digit0 => Num0, Digit1 => Num1, Digit2 => Num2, Digit3 => Num3, Digit4 => Num4,
    Digit5 => Num5, Digit6 => Num6, Digit7 => Num7, Digit8 => Num8, Digit9 => Num9,
    ArrowUp => ArrowUp, ArrowDown => ArrowDown, ArrowLeft => ArrowLeft, ArrowRight => ArrowRight,
    Space => Space, Enter => Enter, Tab => Tab, Backspace => Backspace, Escape => Escape,
    NumpadEnter => Enter, F1 => F1, F2 => F2, F3 => F3, F4 => F4, F5 => F5, F6 => F6, F7 => F7, F8 => F8,
    F9 => F9, F10 => F10, F11 => F11, F12 => F12,
    ShiftLeft | ShiftRight => Shift, ControlLeft | ControlRight => Control, AltLeft | AltRight => Alt,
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
