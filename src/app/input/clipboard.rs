//! Keeps pastes true. The window reads the clipboard when Ctrl+V arrives, not when its turn comes.

use std::collections::VecDeque;

use egui::{Event, Key};

#[derive(Default)]
pub(super) struct Pastes {
    /// Whether V was seen to go down, as a key or as a paste, and is still there.
    is_v_down: bool,
    /// The Paste command has asked the window for the clipboard.
    is_expected: bool,
}

/// Whether `event` puts V down or lets it go, if either.
fn moves_v(event: &Event) -> Option<bool> {
    match event {
        Event::Key { key: Key::V, pressed, .. } => Some(*pressed),
        Event::Paste(_) | Event::PasteImage(_) => Some(true),
        _ => None,
    }
}

impl Pastes {
    pub fn note(&mut self, event: &Event) {
        self.is_v_down = moves_v(event).unwrap_or(self.is_v_down);
    }

    /// `text` has just been copied, so it is what every waiting paste holds.
    pub fn refresh(&self, waiting: &mut VecDeque<Event>, text: &str) {
        let mut is_v_down = self.is_v_down;
        for event in std::mem::take(waiting) {
            let moved = moves_v(&event);
            // With nothing on the clipboard, all that arrives of Ctrl+V is the release.
            if moved == Some(false) && !is_v_down {
                waiting.push_back(Event::Paste(text.to_owned()));
            }
            is_v_down = moved.unwrap_or(is_v_down);
            waiting.push_back(match event {
                Event::Paste(_) | Event::PasteImage(_) => Event::Paste(text.to_owned()),
                other => other,
            });
        }
    }

    pub fn expect_one(&mut self) {
        self.is_expected = true;
    }

    /// The window's answer is the first event of the next frame, and goes before those that wait.
    pub fn put_requested_first(&mut self, arrived: &mut Vec<Event>, waiting: &mut VecDeque<Event>) {
        if std::mem::take(&mut self.is_expected) && matches!(arrived.first(), Some(Event::Paste(_)))
        {
            waiting.push_front(arrived.remove(0));
        }
    }
}
