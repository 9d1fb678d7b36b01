//! Gamepads. Any number of them act as one.

#[cfg_attr(target_os = "linux", path = "evdev.rs")]
#[cfg_attr(not(target_os = "linux"), path = "gilrs.rs")]
mod system;

use crate::sdk::{Button, Input, Stick};

/// What a gamepad has done.
#[derive(Clone, Copy, Debug, PartialEq)]
enum PadEvent {
    Button(Button, bool),
    /// One of a stick's axes, 0 for x and 1 for y, with forwards positive.
    Lean(Stick, usize, f32),
    Unplugged,
}

/// Hears every gamepad, also those that are plugged in later, for as long as it is kept.
#[derive(Default)]
pub struct Gamepads(system::Pads);

impl Gamepads {
    /// Tells `input` what has happened since the last call. With none, that is forgotten.
    pub fn feed(&mut self, mut input: Option<&mut Input>) {
        self.0.poll(&mut |event| {
            let Some(input) = &mut input else { return };
            match event {
                PadEvent::Button(button, true) => input.press(button),
                PadEvent::Button(button, false) => input.release(button),
                PadEvent::Lean(stick, axis, amount) => {
                    let mut lean = input.stick(stick);
                    lean[axis] = amount;
                    input.lean(stick, lean);
                }
                PadEvent::Unplugged => input.release_all(),
            }
        });
    }
}
