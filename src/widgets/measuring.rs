//! What the panels that measure have in common.

use egui::{Color32, Mesh, ProgressBar, Rect, Response, RichText, Sense, Ui, UiBuilder, vec2};
use khora_engine::lanes::render::ViewMode;

use super::{EditorContext, Icon, icon_text, primary_button};
use crate::control_room::MeasureAction;
use crate::survey::Step;

/// A bar with Cancel, if something is being measured.
pub(crate) fn progress(ui: &mut Ui, cx: &EditorContext<'_>) {
    let Some(Step { doing, done, total }) = cx.room.surveyor.under_way() else { return };
    let bar = ProgressBar::new(done as f32 / total.max(1) as f32).desired_width(250.0);
    ui.add(bar.desired_height(18.0).corner_radius(4).text(match total {
        ..=1 => format!("{doing}…"),
        _ => format!("{doing}: {done} of {total}"),
    }));
    if ui.button("Cancel").clicked() {
        cx.push(MeasureAction::Cancel);
    }
}

/// The button that starts a measurement, or in its place the progress of any.
pub(crate) fn measure_button(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (icon, label): (Icon, &str),
    action: MeasureAction,
) {
    if cx.room.surveyor.under_way().is_some() {
        progress(ui, cx);
    } else if primary_button(ui, cx.theme, &icon_text(icon, label)).accessible_name(label).clicked()
    {
        cx.push(action);
    }
}

pub(crate) fn stale_note(ui: &mut Ui, cx: &EditorContext<'_>) {
    ui.label(RichText::new("The scene has changed since.").color(cx.theme.status.warning));
}

/// A row as wide as the panel, which is one button whatever it holds.
pub(crate) fn row_button(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (name, is_chosen): (&str, bool),
    contents: impl FnOnce(&mut Ui),
) -> Response {
    let ground = ui.painter().add(egui::Shape::Noop);
    let row = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
        egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 3)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().interact_size.y = 16.0;
            contents(ui);
        });
    });
    let response = row.response;
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, name));
    let fill = match (is_chosen, response.hovered() || response.has_focus()) {
        (true, _) => cx.theme.selection,
        (_, true) => cx.theme.surface.hover,
        _ => Color32::TRANSPARENT,
    };
    ui.painter().set(ground, egui::Shape::rect_filled(response.rect, 4, fill));
    response
}

pub(crate) fn rgb([r, g, b]: [u8; 3]) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// The colours from cold to hot, across `rect`.
pub(crate) fn heat_strip(rect: Rect) -> Mesh {
    let mut mesh = Mesh::default();
    for stop in 0..=4_u32 {
        let heat = stop as f32 / 4.0;
        for down in [0.0, 1.0] {
            mesh.colored_vertex(
                rect.lerp_inside(vec2(heat, down)),
                rgb(ViewMode::heat_color(heat)),
            );
        }
        if let Some(first) = (2 * stop).checked_sub(2) {
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
    }
    mesh
}
