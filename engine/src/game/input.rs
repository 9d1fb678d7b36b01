//! The keyboard, the mouse and gamepads, as a game sees them.

use glam::Vec2;

use super::Button;

/// A stick must lean this far to count at all, and this far for its way to count as held.
const DEAD_ZONE: f32 = 0.15;
const LEANING: f32 = 0.5;

/// One of a gamepad's two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stick {
    /// The one that usually moves.
    Left,
    /// The one that usually looks.
    Right,
}

impl Stick {
    fn ways(self) -> [(Button, Vec2); 4] {
        use Button::*;
        let [up, down, left, right] = match self {
            Self::Left => [LeftStickUp, LeftStickDown, LeftStickLeft, LeftStickRight],
            Self::Right => [RightStickUp, RightStickDown, RightStickLeft, RightStickRight],
        };
        [(up, Vec2::Y), (down, Vec2::NEG_Y), (left, Vec2::NEG_X), (right, Vec2::X)]
    }
}

/// What is held now, and what has happened since the last simulated frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    held: u128,
    pressed: u128,
    released: u128,
    look: Vec2,
    scroll: f32,
    pointer: Option<Vec2>,
    sticks: [Vec2; 2],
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

    /// Whether `button` came up since the last frame.
    pub fn released(&self, button: Button) -> bool {
        self.released & button.bit() != 0
    }

    /// Whether `button` is down at this very moment.
    #[doc(hidden)]
    pub fn is_down(&self, button: Button) -> bool {
        self.held & button.bit() != 0
    }

    /// How far a stick leans a button's way, from 0 to 1. Any other button is at one end.
    pub fn strength(&self, button: Button) -> f32 {
        for stick in [Stick::Left, Stick::Right] {
            let lean = self.stick(stick);
            let way = stick.ways().into_iter().find(|(own, _)| *own == button);
            if let Some((_, way)) = way.filter(|_| lean != Vec2::ZERO) {
                let counted = ((lean.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
                return lean.normalize_or_zero().dot(way).max(0.0) * counted;
            }
        }
        self.held(button).into()
    }

    /// How a stick leans, as the gamepad tells it: x to the right and y forwards, from -1 to 1.
    pub fn stick(&self, stick: Stick) -> Vec2 {
        self.sticks[stick as usize]
    }

    /// Where the free cursor is, as shares of the picture from its top left corner.
    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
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
        self.released |= button.bit() & self.held;
        self.held &= !button.bit();
    }

    /// Lets go of everything, for when the window loses the focus and will hear no releases.
    pub fn release_all(&mut self) {
        self.released |= std::mem::take(&mut self.held);
        self.sticks = Default::default();
    }

    /// Tells the game how a stick leans, which presses and releases the buttons for its four ways.
    pub fn lean(&mut self, stick: Stick, lean: Vec2) {
        let lean = lean.map(|axis| if axis.is_finite() { axis.clamp(-1.0, 1.0) } else { 0.0 });
        self.sticks[stick as usize] = lean;
        for (button, way) in stick.ways() {
            if lean.dot(way) > LEANING { self.press(button) } else { self.release(button) }
        }
    }

    /// Tells the game where the free cursor is, if it is over the picture.
    pub fn point_at(&mut self, pointer: Option<Vec2>) {
        self.pointer = pointer.filter(|at| at.is_finite());
    }

    /// Tells the game that the captured mouse moved.
    pub fn add_look(&mut self, motion: Vec2) {
        self.look += motion;
    }

    /// Tells the game that the wheel turned.
    pub fn add_scroll(&mut self, notches: f32) {
        self.scroll += notches;
    }

    /// Forgets what has happened, and keeps what is held. The engine does so after each frame of play.
    #[doc(hidden)]
    pub fn end_frame(&mut self) {
        let Self { held, pointer, sticks, .. } = *self;
        *self = Self { held, pointer, sticks, ..Self::default() };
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
