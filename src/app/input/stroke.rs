//! Which events need a pass to themselves.

use egui::{Event, Key};

/// What an event may bring about, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It means the same wherever the focus is: a move, a release, a modifier.
    Passive,
    /// It goes to whatever has the focus, which takes any number in order and keeps the focus.
    Plain,
    /// It may change what the events after it mean.
    Stroke,
}

/// Who gets the keys.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Listener {
    #[default]
    Shortcuts,
    Field,
    /// Flying, a gizmo or the game.
    Viewport,
}

impl Listener {
    pub fn role_of(self, event: &Event) -> Role {
        match event {
            Event::Key { key, .. } if is_modifier(*key) => Role::Passive,
            Event::Key { key, pressed: true, modifiers, .. } => {
                if self.keeps(*key) && !modifiers.command { Role::Plain } else { Role::Stroke }
            }
            Event::Text(_) | Event::Ime(_) => Role::Plain,
            Event::Copy
            | Event::Cut
            | Event::Paste(_)
            | Event::PasteImage(_)
            | Event::MiddleClickPaste { .. }
            | Event::PointerButton { .. }
            | Event::WindowFocused(_)
            | Event::AccessKitActionRequest(_) => Role::Stroke,
            _ => Role::Passive,
        }
    }

    /// Whether the key is for this listener alone.
    fn keeps(self, key: Key) -> bool {
        match key {
            Key::Tab | Key::Enter | Key::Escape => false,
            // They walk the list under a search field.
            Key::ArrowUp | Key::ArrowDown => self == Self::Viewport,
            _ => self != Self::Shortcuts && !(Key::F1..=Key::F35).contains(&key),
        }
    }
}

fn is_modifier(key: Key) -> bool {
    (Key::ShiftLeft..=Key::SuperRight).contains(&key)
}

/// The key that went down, or that repeats, to cause this event.
pub(super) fn pressed_key(event: &Event) -> Option<Key> {
    match event {
        Event::Key { key, pressed: true, .. } if !is_modifier(*key) => Some(*key),
        Event::Paste(_) => Some(Key::Paste),
        Event::Copy => Some(Key::Copy),
        Event::Cut => Some(Key::Cut),
        _ => None,
    }
}

/// Whether `next` is the rest of the stroke that `last` is part of: its text, or a release.
pub(super) fn continues_stroke(last: &Event, next: &Event) -> bool {
    match (last, next) {
        (Event::Key { key, pressed: true, .. }, Event::Text(_)) => {
            !matches!(key, Key::Tab | Key::Enter | Key::Escape)
        }
        _ => matches!(next, Event::Key { pressed: false, .. }),
    }
}

/// Whether `next` is a button of a pointer that has moved in `events`.
pub(super) fn follows_a_move(events: &[Event], next: &Event) -> bool {
    matches!(next, Event::PointerButton { .. })
        && events.iter().any(|event| matches!(event, Event::PointerMoved(_)))
}
