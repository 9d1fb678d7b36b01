//! Telling a trackpad from a wheel, which only macOS does for us.

use egui::{Event, InputState, MouseWheelSource, MouseWheelUnit, Vec2};

/// The points of scrolling that one notch of a wheel stands for.
const POINTS_A_LINE: f32 = 40.0;

#[derive(Default)]
pub(super) struct Scrolling {
    /// Something has scrolled sideways by part of a notch, which no wheel does.
    has_seen_trackpad: bool,
    /// egui spreads one scroll over several frames, so the latest one's verdict stands.
    is_trackpad: bool,
}

impl Scrolling {
    /// Whether the latest scroll came from two fingers.
    pub fn is_trackpad(&mut self, input: &InputState) -> bool {
        for event in &input.events {
            if let Event::MouseWheel { unit, delta, source, .. } = *event {
                self.is_trackpad = self.judge(unit, delta, source);
            }
        }
        self.is_trackpad
    }

    /// Wayland reports fingers in points and wheels in lines. Windows and X11 report both in
    /// lines, and there a wheel moves in whole ones, or with a fine one along one axis.
    fn judge(&mut self, unit: MouseWheelUnit, delta: Vec2, source: MouseWheelSource) -> bool {
        match source {
            MouseWheelSource::Trackpad | MouseWheelSource::Momentum => true,
            MouseWheelSource::Wheel => false,
            _ if unit == MouseWheelUnit::Point => true,
            _ => {
                self.has_seen_trackpad |= delta.x.fract() != 0.0;
                self.has_seen_trackpad && delta != delta.round()
            }
        }
    }
}

pub(super) fn in_points(unit: MouseWheelUnit, delta: Vec2) -> glam::Vec2 {
    glam::Vec2::new(delta.x, delta.y)
        * if unit == MouseWheelUnit::Point { 1.0 } else { POINTS_A_LINE }
}

#[cfg(test)]
mod tests {
    use MouseWheelUnit::{Line, Point};

    use super::*;

    #[test]
    fn fingers_are_told_from_wheels_where_the_system_does_not_say() {
        let scrolls = [
            (Line, [0.0, 1.0], false),
            (Line, [0.0, 0.125], false),
            (Line, [-1.0, 0.0], false),
            (Point, [0.0, 7.0], true),
            (Line, [0.05, 0.2], true),
            (Line, [0.0, 0.3], true),
            (Line, [0.0, -2.0], false),
        ];
        let mut scrolling = Scrolling::default();
        for (unit, delta, is_trackpad) in scrolls {
            assert_eq!(
                scrolling.judge(unit, delta.into(), MouseWheelSource::Unknown),
                is_trackpad,
                "{delta:?}"
            );
        }
    }
}
