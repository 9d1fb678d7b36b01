//! The keyboard and the mouse, as a game sees them.

use glam::Vec2;

macro_rules! buttons {
    ($($key:ident)*) => {
        /// A mouse button, or a key named by its place on a US keyboard, so that WASD has the same
        /// shape in every layout.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Button {
            $(#[doc = concat!("`", stringify!($key), "`")] $key,)*
        }

        impl Button {
            /// The button with this variant name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($key) => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
}

buttons! {
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
    Num0 Num1 Num2 Num3 Num4 Num5 Num6 Num7 Num8 Num9
    ArrowUp ArrowDown ArrowLeft ArrowRight Space Enter Tab Backspace Escape Shift Control Alt
    MouseLeft MouseMiddle MouseRight
}

impl Button {
    fn bit(self) -> u128 {
        1 << self as u8
    }
}

/// What is held now, and what has happened since the last simulated frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    held: u128,
    pressed: u128,
    look: Vec2,
    scroll: f32,
}

impl Input {
    /// Whether `button` is down. A tap that began and ended between two frames counts for one.
    pub fn held(&self, button: Button) -> bool {
        (self.held | self.pressed) & button.bit() != 0
    }

    /// Whether `button` went down since the last frame.
    pub fn pressed(&self, button: Button) -> bool {
        self.pressed & button.bit() != 0
    }

    /// WASD or the arrow keys: x to the right and y forwards, of length 1 or 0.
    pub fn walk(&self) -> Vec2 {
        let either = |letter, arrow| f32::from(self.held(letter) || self.held(arrow));
        let x = either(Button::D, Button::ArrowRight) - either(Button::A, Button::ArrowLeft);
        let y = either(Button::W, Button::ArrowUp) - either(Button::S, Button::ArrowDown);
        Vec2::new(x, y).normalize_or_zero()
    }

    /// How far the captured mouse moved since the last frame: x to the right and y downwards.
    pub fn look(&self) -> Vec2 {
        self.look
    }

    /// Wheel notches since the last frame, positive away from the user.
    pub fn scroll(&self) -> f32 {
        self.scroll
    }

    /// Tells the game that `button` went down. A key's auto-repeat is no new press.
    pub fn press(&mut self, button: Button) {
        self.pressed |= button.bit() & !self.held;
        self.held |= button.bit();
    }

    /// Tells the game that `button` came up.
    pub fn release(&mut self, button: Button) {
        self.held &= !button.bit();
    }

    /// Lets go of everything, for when the window loses the focus and will hear no releases.
    pub fn release_all(&mut self) {
        self.held = 0;
    }

    /// Tells the game that the captured mouse moved.
    pub fn add_look(&mut self, motion: Vec2) {
        self.look += motion;
    }

    /// Tells the game that the wheel turned.
    pub fn add_scroll(&mut self, notches: f32) {
        self.scroll += notches;
    }

    pub(crate) fn end_frame(&mut self) {
        *self = Self { held: self.held, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_lasts_one_frame_however_the_key_repeats() {
        let mut input = Input::default();
        input.press(Button::MouseRight);
        assert!(input.pressed(Button::MouseRight));
        input.end_frame();
        input.press(Button::MouseRight);
        assert!(input.held(Button::MouseRight) && !input.pressed(Button::MouseRight));
    }

    #[test]
    fn a_tap_between_two_slow_frames_is_not_lost() {
        let mut input = Input::default();
        input.press(Button::W);
        input.release(Button::W);
        assert_eq!(input.walk(), Vec2::Y);
        input.end_frame();
        assert_eq!(input.walk(), Vec2::ZERO);
    }
}
