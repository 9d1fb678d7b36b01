//! Whether anybody can see the window.

use std::time::{Duration, Instant};

use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

/// A compositor that has asked for no picture for this long is not showing the window.
const LONGEST_ANSWER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sight {
    Seen,
    /// The compositor has yet to ask for the next picture, and has until then.
    Awaited(Instant),
    Hidden,
}

/// X11 and macOS say when a window is covered, and Windows when it is minimised. Wayland only stops
/// asking for pictures, and a driver that is given one all the same waits until the window is back.
pub(super) struct Lookout {
    pub is_covered: bool,
    is_on_wayland: bool,
    unanswered_since: Option<Instant>,
}

impl Lookout {
    pub fn new(window: &Window) -> Self {
        let display = window.display_handle().map(|handle| handle.as_raw());
        let is_on_wayland = matches!(display, Ok(RawDisplayHandle::Wayland(_)));
        Self { is_covered: false, is_on_wayland, unanswered_since: None }
    }

    pub fn sight(&self, window: &Window) -> Sight {
        match self.unanswered_since.map(|since| since + LONGEST_ANSWER) {
            Some(until) if Instant::now() < until => Sight::Awaited(until),
            Some(_) => Sight::Hidden,
            None if self.is_covered || window.inner_size().height == 0 => Sight::Hidden,
            None => Sight::Seen,
        }
    }

    pub fn presented(&mut self, window: &Window) {
        if self.is_on_wayland {
            window.request_redraw();
            self.unanswered_since = Some(Instant::now());
        }
    }

    pub fn asked_for_picture(&mut self) {
        self.unanswered_since = None;
    }
}
