//! The selected part of a game's interface, which can be dragged over the picture.

use egui::{CursorIcon, Rect, Sense, StrokeKind, Ui, vec2};
use glam::Vec2;
use khora_engine::components::{OnScreen, ScreenMenu};
use khora_engine::reflect::{FieldPath, Value};

use crate::session::{EditAction, FieldAddress, Session};
use crate::widgets::EditorContext;

/// A text has no box of its own, so it is held by a square of this many points.
const GRIP: f32 = 18.0;

/// Whether the interface is being worked on. At other times it would hide the level.
pub(super) fn are_selected(session: &Session) -> bool {
    let is_one =
        |id| session.live::<OnScreen>(id).is_some() || session.live::<ScreenMenu>(id).is_some();
    session.selection.primary().is_some_and(is_one)
}

pub(super) fn show_grip(ui: &Ui, cx: &EditorContext<'_>, picture: Rect) {
    let session = cx.session;
    let Some(id) = session.selection.primary() else { return };
    let corners = session.entity(id).and_then(|entity| session.engine.place_on_screen(entity));
    let Some((placed, corners)) = session.live::<OnScreen>(id).zip(corners) else { return };
    let [min, max] = corners.map(|share| picture.lerp_inside(vec2(share.x, share.y)));
    let area = Rect::from_min_max(min, max);
    let area =
        Rect::from_center_size(area.center(), area.size().max(vec2(GRIP, GRIP))).intersect(picture);
    ui.painter_at(picture).rect_stroke(
        area,
        3,
        (1.5, cx.theme.viewport.outline),
        StrokeKind::Inside,
    );
    if area.contains_rect(picture.shrink(1.0)) {
        return;
    }
    let grip = ui
        .interact(area, ui.scope_id().with("screen part"), Sense::DRAG)
        .on_hover_cursor(CursorIcon::Move);
    let start = ui.data_mut(|data| {
        if grip.drag_started() {
            data.insert_temp(grip.id, placed.offset);
        }
        data.get_temp::<Vec2>(grip.id)
    });
    if let Some((start, way)) = start.zip(grip.total_drag_delta()).filter(|_| grip.dragged()) {
        let scale =
            OnScreen::points_in(glam::vec2(picture.width(), picture.height())).y / picture.height();
        let address = FieldAddress::new([id].into(), "OnScreen", FieldPath::field("offset"));
        cx.push(EditAction::Set(
            address,
            Value::Vec2((start + Vec2::new(way.x, way.y) * scale).round()),
        ));
    }
}
