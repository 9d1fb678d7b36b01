//! Draws the gizmo over the picture, so that it stays sharp at any render strategy.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2};

use super::GizmoKind;
use super::drag::{Change, Drag};
use super::handles::{Figure, Handle, Handles, REACH};
use crate::theme::Theme;
use crate::viewport::screen::Screen;
use crate::viewport::sketch::note;

const LINE_WIDTH: f32 = 2.5;

fn color_of(handle: Handle, theme: &Theme) -> Color32 {
    match handle {
        Handle::Axis(axis) | Handle::Plane(axis) => theme.axis(axis as usize),
        Handle::Free => theme.viewport.gizmo,
    }
}

/// `lit` is the handle under the pointer, or the one that is held.
pub(in crate::viewport) fn paint_handles(
    painter: &Painter,
    theme: &Theme,
    kind: GizmoKind,
    handles: &Handles,
    lit: Option<Handle>,
) {
    // A dark edge keeps the handles visible against a surface of their own colour.
    let edge = Stroke::new(LINE_WIDTH + 2.0, theme.viewport.overlay.gamma_multiply(0.5));
    for (handle, figure) in &handles.0 {
        let is_lit = lit == Some(*handle);
        let color = if is_lit { theme.viewport.highlight } else { color_of(*handle, theme) };
        let stroke = Stroke::new(if is_lit { LINE_WIDTH + 1.0 } else { LINE_WIDTH }, color);
        match figure {
            Figure::Shaft(ends) => {
                painter.line_segment(*ends, edge);
                painter.line_segment(*ends, stroke);
                painter.add(tip(kind, *ends, color));
            }
            Figure::Square(corners) => {
                let fill = color.gamma_multiply(if is_lit { 0.75 } else { 0.45 });
                painter.add(Shape::convex_polygon(corners.to_vec(), fill, (1.0, color)));
            }
            Figure::Arc(points) => {
                painter.line(points.clone(), edge);
                painter.line(points.clone(), stroke);
            }
            Figure::Disc(centre, radius) => {
                painter.circle(*centre, *radius - 1.0, color.gamma_multiply(0.3), (1.5, color));
            }
        }
    }
}

fn tip(kind: GizmoKind, [from, to]: [Pos2; 2], color: Color32) -> Shape {
    if kind == GizmoKind::Scale {
        return Shape::rect_filled(Rect::from_center_size(to, Vec2::splat(11.0)), 1.5, color);
    }
    let along = (to - from).normalized();
    let (base, half_width) = (to - along * 9.0, along.rot90() * 6.0);
    let corners = vec![to + along * 7.0, base - half_width, base + half_width];
    Shape::convex_polygon(corners, color, Stroke::NONE)
}

/// The guide line of a drag, and its value beside the pointer.
pub(in crate::viewport) fn paint_drag(
    painter: &Painter,
    theme: &Theme,
    screen: &Screen,
    (drag, change): (&Drag, Change),
    pointer: Pos2,
) {
    let Some(centre) = screen.project(drag.pivot.origin) else { return };
    let guide = Stroke::new(1.0, color_of(drag.handle, theme));
    if drag.kind == GizmoKind::Rotate {
        painter.line(vec![drag.grabbed_at, centre, pointer], guide);
    } else if let Handle::Axis(axis) = drag.handle {
        let step = drag.pivot.direction(axis) * REACH * screen.metres_per_point(drag.pivot.origin);
        if let Some(ahead) = screen.project(drag.pivot.origin + step) {
            let far = (ahead - centre).normalized() * 2.0 * screen.rect.size().length();
            painter.line_segment([centre - far, centre + far], guide);
        }
    }

    note(painter, theme, pointer, drag.describe(change));
}
