//! The axis widget in the corner: click a ball to look from that side, or drag to orbit.

use egui::{Align2, FontId, Rect, Sense, Ui, Vec2, vec2};
use glam::Vec3;

use super::camera::OrbitCamera;
use super::navigate::RADIANS_PER_POINT;
use crate::actions::{Side, ViewAction};
use crate::session::Axis;
use crate::widgets::EditorContext;

const ARM: f32 = 26.0;
const BALL: f32 = 8.0;
const MARGIN: f32 = 8.0;

/// The side that one looks from at the positive and the negative end of each axis.
const SIDES: [[Side; 2]; 3] =
    [[Side::Right, Side::Left], [Side::Top, Side::Bottom], [Side::Front, Side::Back]];

struct Ball {
    axis: Axis,
    /// 0 at the positive end and 1 at the negative.
    end: usize,
    /// In the camera's space.
    direction: Vec3,
}

pub(super) fn show(ui: &Ui, cx: &EditorContext, viewport: Rect, camera: &mut OrbitCamera) {
    let radius = ARM + BALL + 2.0;
    let centre = viewport.right_top() + vec2(-1.0, 1.0) * (radius + MARGIN);
    let area = Rect::from_center_size(centre, Vec2::splat(2.0 * radius));
    let response = ui
        .interact(area, ui.scope_id().with("compass"), Sense::CLICK | Sense::DRAG)
        .accessible_name("View axes");
    if response.dragged() {
        let moved = response.drag_delta();
        camera.orbit(glam::Vec2::new(moved.x, moved.y) * 2.0 * RADIANS_PER_POINT);
    }

    let to_camera = camera.rotation().inverse();
    let ball = |axis: Axis, end| Ball {
        axis,
        end,
        direction: to_camera * axis.unit() * if end == 0 { 1.0 } else { -1.0 },
    };
    let mut balls: Vec<_> = Axis::ALL.iter().flat_map(|&a| [ball(a, 0), ball(a, 1)]).collect();
    balls.sort_by(|a, b| a.direction.z.total_cmp(&b.direction.z));
    let place = |ball: &Ball| centre + vec2(ball.direction.x, -ball.direction.y) * ARM;
    let hovered = response
        .hover_pos()
        .and_then(|at| balls.iter().rposition(|ball| place(ball).distance(at) <= BALL + 2.0));

    let (painter, colors) = (ui.painter(), &cx.theme.viewport);
    let presence = if response.hovered() || response.dragged() { 0.9 } else { 0.35 };
    painter.circle_filled(centre, radius, colors.overlay.gamma_multiply(presence));
    for (index, ball) in balls.iter().enumerate() {
        let (at, own) = (place(ball), cx.theme.axis(ball.axis as usize));
        let color = if hovered == Some(index) { colors.highlight } else { own };
        if ball.end == 0 {
            painter.line_segment([centre, at], (2.0, own));
            painter.circle_filled(at, BALL, color);
            let (font, ink) = (FontId::proportional(11.0), colors.overlay.to_opaque());
            painter.text(at, Align2::CENTER_CENTER, ball.axis.letter(), font, ink);
        } else {
            painter.circle(at, BALL - 2.0, color.gamma_multiply(0.3), (1.0, color));
        }
    }

    if let Some(ball) = hovered.map(|index| &balls[index]) {
        // The ball that already faces the eye hides its opposite, so it leads there.
        let faces_the_eye = ball.direction.z > 0.999;
        let side = SIDES[ball.axis as usize][ball.end ^ usize::from(faces_the_eye)];
        if response.on_hover_text(format!("{} view", side.label())).clicked() {
            cx.push(ViewAction::ViewFrom(side));
        }
    }
}
