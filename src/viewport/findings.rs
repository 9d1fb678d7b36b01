//! What the viewport shows of measurements: the wipe's labels, legends, the survey, and a trace's notice.

use egui::{
    Align, Align2, FontId, Frame, Layout, Margin, Rect, RichText, Sense, Ui, UiBuilder, vec2,
};
use glam::Vec3;
use khora_engine::lanes::render::{OverlayLine, RenderView, ViewMode};

use super::difference::DIFFERENCE_GAIN;
use super::wipe::{Showing, plan_menu};
use crate::control_room::{DebugAction, Look};
use crate::session::FileAction;
use crate::trace::figures::ms;
use crate::widgets::{EditorContext, heat_strip};

/// From the eyes down to just above the floor, and the length of a place's arrow, in metres.
const ARROW_DROP: f32 = 1.6;
const ARROW_LENGTH: f32 = 0.9;
/// Above the line of hints.
const BOTTOM_GAP: f32 = 36.0;

/// Paints the survey on the floor, and gives the Cost view its colours.
pub(super) fn add_to(view: &mut RenderView, cx: &EditorContext<'_>) {
    if view.mode == ViewMode::Cost {
        view.heat = cx.room.estimates().map(|it| it.heat.clone()).unwrap_or_default();
        return;
    }
    let surveyor = &cx.room.surveyor;
    let Some((patches, survey)) = surveyor.paint.as_ref().zip(surveyor.survey.as_ref()) else {
        return;
    };
    if view.mode.is_heat() {
        return;
    }
    view.patches = patches.clone();
    for at in survey.found.worst_at_spots() {
        let place = &survey.found.places[at].place.view;
        let (foot, ahead) = (place.position - Vec3::Y * ARROW_DROP, place.forward() * ARROW_LENGTH);
        let (tip, side) = (foot + ahead, ahead.cross(Vec3::Y) * 0.3);
        for from in [foot, foot + 0.6 * ahead + side, foot + 0.6 * ahead - side] {
            let mut line = OverlayLine::new(from, tip, [255; 4]);
            line.width = 2.0;
            view.lines.push(line);
        }
    }
}

/// Widgets on a plate, at one of the view's corners or edges.
fn plate(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (area, layout): (Rect, Layout),
    contents: impl FnOnce(&mut Ui),
) {
    let colors = &cx.theme.viewport;
    let frame =
        Frame::new().fill(colors.overlay).corner_radius(5).inner_margin(Margin::symmetric(7, 3));
    frame.show(&mut ui.new_child(UiBuilder::new().max_rect(area).layout(layout)), |ui| {
        ui.visuals_mut().override_text_color = Some(colors.overlay_text);
        ui.spacing_mut().item_spacing = vec2(6.0, 2.0);
        contents(ui);
    });
}

pub(super) fn wipe_labels(ui: &mut Ui, cx: &EditorContext<'_>, rect: Rect, showing: Showing) {
    let area = rect.shrink(8.0);
    let left = match showing {
        Showing::Wipe => "Top quality".to_owned(),
        Showing::Difference => format!("Difference from top quality, ×{DIFFERENCE_GAIN}"),
    };
    plate(ui, cx, (area, Layout::left_to_right(Align::Max)), |ui| drop(ui.label(left)));
    let mut right =
        ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::right_to_left(Align::Max)));
    plan_menu(&mut right, cx);
}

/// What the colours mean.
pub(super) fn legend(ui: &Ui, cx: &EditorContext<'_>, rect: Rect, view: &RenderView) {
    let numbers = |all: &[&str]| all.iter().map(ToString::to_string).collect::<Vec<_>>();
    let (title, marks) = match (view.mode, &cx.room.surveyor.survey) {
        (ViewMode::Overdraw, _) => {
            ("Surfaces shaded in a pixel", numbers(&["1", "2", "4", "8", "16+"]))
        }
        (ViewMode::LightCount, _) => ("Lamps in range", numbers(&["0", "1", "2", "4", "8", "16+"])),
        (ViewMode::Cost, _) => {
            let dearest =
                cx.room.estimates().and_then(|it| it.entities.iter().find(|it| !it.is_light));
            (
                "Estimated cost from here",
                vec!["0".into(), ms(dearest.map_or(0.0, |it| it.saving.work_ms()))],
            )
        }
        (_, Some(survey)) if !view.patches.is_empty() => {
            let scale = survey.found.heat_scale();
            let is_stale = survey.is_stale(cx.engine());
            let title = if is_stale {
                "Surveyed before your changes"
            } else {
                "Click the floor to stand there"
            };
            (title, vec![ms(scale.cold_ms), ms(scale.hot_ms)])
        }
        _ => return,
    };
    let (painter, colors, font) =
        (ui.painter_at(rect), &cx.theme.viewport, FontId::proportional(12.0));
    let plate = Align2::RIGHT_BOTTOM
        .anchor_size(rect.right_bottom() - vec2(8.0, BOTTOM_GAP), vec2(184.0, 50.0));
    let inside = plate.shrink2(vec2(8.0, 4.0));
    painter.rect_filled(plate, 5, colors.overlay);
    painter.text(inside.left_top(), Align2::LEFT_TOP, title, font.clone(), colors.overlay_text);
    painter.add(heat_strip(Rect::from_center_size(inside.center(), vec2(inside.width(), 7.0))));
    for (at, mark) in marks.iter().enumerate() {
        let share = at as f32 / (marks.len() - 1) as f32;
        let text = painter.layout_no_wrap(mark.clone(), font.clone(), colors.overlay_text);
        let corner =
            inside.left_bottom() + vec2(share * (inside.width() - text.size().x), -text.size().y);
        painter.galley(corner, text, colors.overlay_text);
    }
}

/// A trace holds no pictures, so the view must not pass for its.
pub(super) fn trace_notice(ui: &mut Ui, cx: &EditorContext<'_>, rect: Rect) {
    let Some(origin) = cx.room.opened_origin() else { return };
    let is_own = origin.is_of(cx.session.document().path());
    let area = rect.shrink(8.0);
    if is_own {
        let note = "The trace's scene, live. A trace holds no pictures.";
        return plate(ui, cx, (area, Layout::left_to_right(Align::Min)), |ui| drop(ui.label(note)));
    }
    ui.painter_at(rect).rect_filled(rect, 0, cx.theme.surface.panel.gamma_multiply(0.93));
    ui.interact(rect, ui.scope_id().with("trace"), Sense::CLICK | Sense::DRAG);
    let mut ui =
        ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::top_down(Align::Center)));
    ui.add_space((area.height() / 2.0 - 60.0).max(0.0));
    ui.label(
        RichText::new(match origin.scene_name() {
            Some(scene) => format!("This trace began in {scene}, not in the open scene."),
            None => "This trace does not say which scene it is of.".to_owned(),
        })
        .strong(),
    );
    ui.weak(origin.to_string());
    if let Some(file) = origin.scene_file().filter(|it| it.is_file())
        && ui.button("Open its scene").clicked()
    {
        cx.push(FileAction::Open(file));
    }
    if ui.button("Close the trace").clicked() {
        cx.push(DebugAction::Look(Look::Live));
    }
}
