//! Gamepads on Windows and macOS.

use gilrs::{Axis, Button as Own, EventType, Gilrs};

use super::PadEvent;
use crate::sdk::{Button, Stick};

pub(super) struct Pads(Option<Gilrs>);

impl Default for Pads {
    fn default() -> Self {
        match Gilrs::new() {
            Ok(gilrs) => Self(Some(gilrs)),
            Err(error) => {
                tracing::warn!("Gamepads cannot be used: {error}");
                Self(None)
            }
        }
    }
}

impl Pads {
    pub fn poll(&mut self, tell: &mut dyn FnMut(PadEvent)) {
        while let Some(event) = self.0.as_mut().and_then(Gilrs::next_event) {
            if let Some(event) = translated(event.event) {
                tell(event);
            }
        }
    }
}

fn translated(event: EventType) -> Option<PadEvent> {
    Some(match event {
        EventType::ButtonPressed(button, _) => PadEvent::Button(button_of(button)?, true),
        EventType::ButtonReleased(button, _) => PadEvent::Button(button_of(button)?, false),
        EventType::AxisChanged(Axis::LeftStickX, amount, _) => {
            PadEvent::Lean(Stick::Left, 0, amount)
        }
        EventType::AxisChanged(Axis::LeftStickY, amount, _) => {
            PadEvent::Lean(Stick::Left, 1, amount)
        }
        EventType::AxisChanged(Axis::RightStickX, amount, _) => {
            PadEvent::Lean(Stick::Right, 0, amount)
        }
        EventType::AxisChanged(Axis::RightStickY, amount, _) => {
            PadEvent::Lean(Stick::Right, 1, amount)
        }
        EventType::Disconnected => PadEvent::Unplugged,
        _ => return None,
    })
}

fn button_of(button: Own) -> Option<Button> {
    Some(match button {
        Own::South => Button::PadA,
        Own::East => Button::PadB,
        Own::West => Button::PadX,
        Own::North => Button::PadY,
        Own::LeftTrigger => Button::PadLeftBumper,
        Own::RightTrigger => Button::PadRightBumper,
        Own::LeftTrigger2 => Button::PadLeftTrigger,
        Own::RightTrigger2 => Button::PadRightTrigger,
        Own::Select => Button::PadSelect,
        Own::Start => Button::PadStart,
        Own::LeftThumb => Button::PadLeftStick,
        Own::RightThumb => Button::PadRightStick,
        Own::DPadUp => Button::PadUp,
        Own::DPadDown => Button::PadDown,
        Own::DPadLeft => Button::PadLeft,
        Own::DPadRight => Button::PadRight,
        _ => return None,
    })
}
