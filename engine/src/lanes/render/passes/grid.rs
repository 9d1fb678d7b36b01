//! The editor's grid, as lines.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::view::{Grid, RenderView};

/// Lines on each side of the camera, at each spacing.
const LINES: i32 = 60;
const GREY: [u8; 3] = [128, 130, 136];

/// It matches `Line` in `post.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LineRow {
    pub from: Vec3,
    pub to: Vec3,
    pub color: [u8; 4],
    pub width: f32,
    pub fade: f32,
}

impl Grid {
    /// The metres between the finest lines that `view` shows.
    #[doc(hidden)]
    pub fn spacing(&self, view: &RenderView) -> f32 {
        self.finest_lines(view).0
    }

    /// How far the camera is from it, or how much it sees.
    fn scale(&self, view: &RenderView) -> f32 {
        match view.is_perspective() {
            true => view.position[self.normal.abs().max_position()].abs().max(0.05),
            false => view.half_extent_at(1.0).y,
        }
    }

    /// Their spacing, and their strength. They fade as the camera rises, just in time for the next
    /// to take their place.
    fn finest_lines(&self, view: &RenderView) -> (f32, f32) {
        let (unit, level) = match self.step.filter(|step| step.is_normal() && *step > 0.0) {
            Some(step) => (step, (self.scale(view) / step / 5.0).log10().max(0.0)),
            None => (1.0, (self.scale(view) / 2.0).log10()),
        };
        (unit * 10_f32.powf(level.floor()), 1.0 - (level - level.floor()))
    }
}

pub(super) fn add_lines(grid: &Grid, view: &RenderView, lines: &mut Vec<LineRow>) {
    let normal = grid.normal.abs().max_position();
    let mut foot = view.position;
    foot[normal] = 0.0;
    let (scale, (finest, fading)) = (grid.scale(view), grid.finest_lines(view));
    for (power, strength) in [(0.0, 0.3 * fading), (1.0, 0.3)] {
        let spacing = finest * 10_f32.powf(power);
        let reach = (spacing * LINES as f32).min(scale * 16.0);
        for (along, across) in
            [((normal + 1) % 3, (normal + 2) % 3), ((normal + 2) % 3, (normal + 1) % 3)]
        {
            let (middle, count) = ((foot[across] / spacing).round(), (reach / spacing) as i32);
            for number in (-count..=count).map(|offset| middle + offset as f32) {
                let is_axis = number == 0.0;
                if power == 0.0 && number % 10.0 == 0.0 {
                    continue;
                }
                let mut through = foot;
                through[across] = number * spacing;
                let half = Vec3::AXES[along] * if is_axis { scale * 16.0 } else { reach };
                let [r, g, b] = GREY;
                let color = if is_axis {
                    grid.axis_colors[along]
                } else {
                    [r, g, b, (strength * 400.0) as u8]
                };
                let fade = if is_axis { scale * 16.0 } else { reach };
                lines.push(LineRow {
                    from: through - half,
                    to: through + half,
                    color,
                    width: 1.0,
                    fade,
                });
            }
        }
    }
}
