//! Gamepads on Linux, by the kernel's own names for their parts.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::time::Duration;

use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode as Key};

use super::PadEvent;
use crate::sdk::{Button, Stick};

const SEARCH_INTERVAL: Duration = Duration::from_secs(2);
/// Its pads' driver names the two upper buttons by their letters, and all others by their places.
const SONY: u16 = 0x054c;
const NINTENDO: u16 = 0x057e;

struct Pad {
    device: Device,
    /// The least and the most of each axis.
    ranges: Vec<(Axis, [i32; 2])>,
}

pub(super) struct Pads {
    open: Vec<Pad>,
    found: Receiver<Pad>,
    /// The search goes on while this lasts.
    _wanted: Arc<()>,
}

impl Default for Pads {
    /// Opening a device can take tens of milliseconds, so a thread looks for them.
    fn default() -> Self {
        let ((sender, found), wanted) = (mpsc::channel(), Arc::new(()));
        let watched = Arc::downgrade(&wanted);
        if let Err(error) = std::thread::Builder::new()
            .name("khora-gamepads".into())
            .spawn(move || search(&watched, &sender))
        {
            tracing::warn!("Gamepads cannot be used: {error}");
        }
        Self { open: Vec::new(), found, _wanted: wanted }
    }
}

fn search(wanted: &Weak<()>, found: &mpsc::Sender<Pad>) {
    let mut tried = HashSet::<PathBuf>::new();
    while wanted.strong_count() > 0 {
        tried.retain(|path| path.exists());
        let entries = std::fs::read_dir("/dev/input").into_iter().flatten().flatten();
        for path in entries
            .filter(|it| it.file_name().as_encoded_bytes().starts_with(b"event"))
            .map(|it| it.path())
        {
            // One that is refused is tried again, since its permissions come a moment after it does.
            let Some(device) = (!tried.contains(&path)).then(|| Device::open(&path).ok()).flatten()
            else {
                continue;
            };
            tried.insert(path);
            if Pad::new(device).is_some_and(|pad| found.send(pad).is_err()) {
                return;
            }
        }
        std::thread::sleep(SEARCH_INTERVAL);
    }
}

impl Pad {
    fn new(device: Device) -> Option<Self> {
        device.supported_keys().filter(|keys| keys.contains(Key::BTN_SOUTH))?;
        device.set_nonblocking(true).ok()?;
        let ranges = device
            .get_absinfo()
            .ok()?
            .map(|(axis, it)| (axis, [it.minimum(), it.maximum()]))
            .collect();
        Some(Self { device, ranges })
    }

    /// Says whether it is still there.
    fn poll(&mut self, tell: &mut dyn FnMut(PadEvent)) -> bool {
        let is_by_place = [SONY, NINTENDO].contains(&self.device.input_id().vendor());
        let events = match self.device.fetch_events() {
            Ok(events) => events,
            Err(error) => return error.kind() == std::io::ErrorKind::WouldBlock,
        };
        for event in events {
            match event.destructure() {
                EventSummary::Key(_, key, value)
                    if let Some(button) = button_of(key, is_by_place) =>
                {
                    tell(PadEvent::Button(button, value != 0));
                }
                EventSummary::AbsoluteAxis(_, axis, value)
                    if let Some((_, range)) = self.ranges.iter().find(|it| it.0 == axis) =>
                {
                    tell_of_axis(axis, value, *range, tell);
                }
                _ => {}
            }
        }
        true
    }
}

impl Pads {
    pub fn poll(&mut self, tell: &mut dyn FnMut(PadEvent)) {
        self.open.extend(self.found.try_iter());
        let before = self.open.len();
        self.open.retain_mut(|pad| pad.poll(tell));
        if self.open.len() < before {
            tell(PadEvent::Unplugged);
        }
    }
}

/// The kernel has one code for "north" and "X", though an Xbox pad's X is in the west.
fn button_of(key: Key, is_by_place: bool) -> Option<Button> {
    Some(match key {
        Key::BTN_SOUTH => Button::PadA,
        Key::BTN_EAST => Button::PadB,
        Key::BTN_NORTH | Key::BTN_WEST if (key == Key::BTN_NORTH) == is_by_place => Button::PadY,
        Key::BTN_NORTH | Key::BTN_WEST => Button::PadX,
        Key::BTN_TL => Button::PadLeftBumper,
        Key::BTN_TR => Button::PadRightBumper,
        Key::BTN_TL2 => Button::PadLeftTrigger,
        Key::BTN_TR2 => Button::PadRightTrigger,
        Key::BTN_SELECT => Button::PadSelect,
        Key::BTN_START => Button::PadStart,
        Key::BTN_THUMBL => Button::PadLeftStick,
        Key::BTN_THUMBR => Button::PadRightStick,
        Key::BTN_DPAD_UP => Button::PadUp,
        Key::BTN_DPAD_DOWN => Button::PadDown,
        Key::BTN_DPAD_LEFT => Button::PadLeft,
        Key::BTN_DPAD_RIGHT => Button::PadRight,
        _ => return None,
    })
}

fn tell_of_axis(axis: Axis, value: i32, [least, most]: [i32; 2], tell: &mut dyn FnMut(PadEvent)) {
    let amount = 2.0 * (value as f32 - least as f32) / (most as f32 - least as f32).max(1.0) - 1.0;
    let mut cross = |below, above| {
        tell(PadEvent::Button(below, amount < -0.5));
        tell(PadEvent::Button(above, amount > 0.5));
    };
    match axis {
        Axis::ABS_HAT0X => cross(Button::PadLeft, Button::PadRight),
        Axis::ABS_HAT0Y => cross(Button::PadUp, Button::PadDown),
        Axis::ABS_X => tell(PadEvent::Lean(Stick::Left, 0, amount)),
        Axis::ABS_Y => tell(PadEvent::Lean(Stick::Left, 1, -amount)),
        Axis::ABS_RX => tell(PadEvent::Lean(Stick::Right, 0, amount)),
        Axis::ABS_RY => tell(PadEvent::Lean(Stick::Right, 1, -amount)),
        Axis::ABS_Z | Axis::ABS_BRAKE => {
            tell(PadEvent::Button(Button::PadLeftTrigger, amount > 0.1))
        }
        Axis::ABS_RZ | Axis::ABS_GAS => {
            tell(PadEvent::Button(Button::PadRightTrigger, amount > 0.1))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(axis: Axis, value: i32, range: [i32; 2]) -> Vec<PadEvent> {
        let mut events = Vec::new();
        tell_of_axis(axis, value, range, &mut |event| events.push(event));
        events
    }

    #[test]
    fn axes_of_any_range_come_to_the_same_leans_and_buttons() {
        assert_eq!(told(Axis::ABS_Y, 0, [0, 255]), [PadEvent::Lean(Stick::Left, 1, 1.0)]);
        assert_eq!(
            told(Axis::ABS_RX, 32767, [-32768, 32767]),
            [PadEvent::Lean(Stick::Right, 0, 1.0)]
        );
        assert_eq!(
            told(Axis::ABS_Z, 0, [0, 1023]),
            [PadEvent::Button(Button::PadLeftTrigger, false)]
        );
        let up = [PadEvent::Button(Button::PadUp, true), PadEvent::Button(Button::PadDown, false)];
        assert_eq!(told(Axis::ABS_HAT0Y, -1, [-1, 1]), up);
    }

    #[test]
    fn the_left_face_button_is_x_on_either_kind_of_pad() {
        assert_eq!(button_of(Key::BTN_WEST, true), Some(Button::PadX));
        assert_eq!(button_of(Key::BTN_NORTH, false), Some(Button::PadX));
    }
}
