//! What the round brushes share.

use egui::{Color32, Key};
use glam::Vec3;

use super::{Claim, ToolContext};
use crate::session::round_to;
use crate::viewport::sketch::circle;

pub(super) const RADII: (f32, f32) = (0.1, 500.0);
/// One pass of a fast stroke lays no more dabs than this.
const MOST_DABS: f32 = 64.0;

/// `[` and `]` change a radius.
pub(super) fn resize(radius: &mut f32, key: Key) -> Claim {
    let factor = match key {
        Key::OpenBracket => 0.8,
        Key::CloseBracket => 1.25,
        _ => return Claim::Passed,
    };
    *radius = round_to(*radius * factor, 0.01).clamp(RADII.0, RADII.1);
    Claim::Taken
}

/// Points `spacing` apart on the way to `to`, which `last` follows. A stroke so comes out the same
/// however slow the frames are.
pub(super) fn dabs(last: &mut Vec3, to: Vec3, spacing: f32) -> Vec<Vec3> {
    let (from, length) = (*last, last.with_y(0.0).distance(to.with_y(0.0)));
    let spacing = spacing.max(length / MOST_DABS);
    let along = |dab: u32| from.lerp(to, dab as f32 * spacing / length);
    let all: Vec<_> = (1..=(length / spacing) as u32).map(along).collect();
    *last = all.last().copied().unwrap_or(from);
    all
}

/// The brush's rim, laid on the ground by `drape`.
pub(super) fn show_rim(
    on: &ToolContext<'_>,
    (middle, radius): (Vec3, f32),
    color: Color32,
    drape: impl Fn(Vec3) -> Vec3,
) {
    let rim: Vec<_> =
        circle(middle, Vec3::X * radius, Vec3::Z * radius).map(|[at, _]| drape(at)).collect();
    on.wire(rim.iter().zip(rim.iter().cycle().skip(1)).map(|(a, b)| [*a, *b]), color);
    on.dot(middle, 2.5, color);
}
