//! What the Paint tool shows of its next stroke.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use khora_engine::assets::Bounds;
use khora_engine::lanes::render::Ray;
use khora_engine::scene::EntityId;

use super::grid::{Figure, Grid, Lies};
use super::{PaintTool, piece_under};
use crate::session::{MOST_IN_A_STROKE, round_to};
use crate::viewport::sketch::box_edges;
use crate::viewport::tools::ToolContext;

/// Cells of the grid that are drawn on each side of the pointer.
const SHOWN_CELLS: i32 = 4;
/// Of the things that a stroke will erase.
const MOST_MARKED: usize = 200;
/// A piece that is more metres than this above what is below it is said to be in the air.
const LEAST_DROP: f32 = 0.5;

impl PaintTool {
    pub(super) fn preview(&self, on: &ToolContext<'_>) {
        let place = self.pointed_place(on).filter(|_| on.is_hovered || self.stroke.is_some());
        let (Some(fit), Some(place)) = (&self.fit, place) else { return };
        self.show_grid(on, &fit.grid, place);
        let hovered = [fit.grid.nearest(place, None)];
        let (slots, erases) = match &self.stroke {
            Some(stroke) => (&stroke.slots[..], stroke.erases),
            None => (&hovered[..], self.erases != on.modifiers.shift),
        };
        let mark = |ids: &[EntityId], color| {
            for id in ids {
                on.wire(box_edges(on.editor.session.bounds_of(*id), Affine3A::IDENTITY), color);
            }
        };
        if slots.len() > MOST_IN_A_STROKE {
            on.note(format!("More than the limit of {MOST_IN_A_STROKE}"));
        } else if on.modifiers.command && self.stroke.is_none() {
            mark(piece_under(on).as_slice(), on.editor.theme.viewport.highlight);
        } else if erases {
            mark(
                &self.doomed(on, &slots[..slots.len().min(MOST_MARKED)]),
                on.editor.theme.status.error,
            );
        } else {
            on.ghosts(self.poses(slots));
            if slots.len() > 1 {
                let extent =
                    Bounds::around(slots.iter().map(|it| Vec3::from((it.at.as_vec2(), 0.0))))
                        .size()
                        / 2.0;
                let cells = extent + if fit.grid.lies == Lies::InCells { 1.0 } else { 0.0 };
                on.note(match self.figure {
                    Figure::Rectangle | Figure::Outline if extent.xy().min_element() > 0.0 => {
                        format!("{} × {}: {} pieces", cells.x, cells.y, slots.len())
                    }
                    _ => format!("{} pieces", slots.len()),
                });
            } else {
                self.show_drop(on, fit.grid.point_at(hovered[0].at.as_vec2() / 2.0, self.height));
            }
        }
    }

    /// From above, a piece in the air looks as if it stood on the ground behind it.
    fn show_drop(&self, on: &ToolContext<'_>, foot: Vec3) {
        let down = Ray { origin: foot + Vec3::Y * LEAST_DROP, direction: Vec3::NEG_Y };
        let ground = on.editor.session.first_hit(down, |_| true).map_or(0.0, |hit| hit.point.y);
        if foot.y - ground > LEAST_DROP {
            on.lines(
                std::iter::once([foot, foot.with_y(ground)]),
                on.editor.theme.viewport.highlight,
            );
            on.note(format!("{} m in the air", round_to(foot.y - ground, 0.1)));
        }
    }

    fn show_grid(&self, on: &ToolContext<'_>, grid: &Grid, around: Vec2) {
        let (middle, color) = (around.round(), on.editor.accent());
        let point = |x: i32, z: i32| {
            grid.point_at(middle + Vec2::new(x as f32, z as f32), self.height + 0.06)
        };
        let span = || -SHOWN_CELLS..=SHOWN_CELLS;
        on.lines(
            span().map(|at| [point(at, -SHOWN_CELLS), point(at, SHOWN_CELLS)]),
            color.gamma_multiply(0.7),
        );
        on.lines(
            span().map(|at| [point(-SHOWN_CELLS, at), point(SHOWN_CELLS, at)]),
            color.gamma_multiply(0.7),
        );
    }
}
