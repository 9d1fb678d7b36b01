//! Buttons.

use egui::{
    Align2, Button, FontId, Response, RichText, Role, Sense, Stroke, StrokeKind, Ui, Vec2,
    WidgetInfo,
};
use khora_engine::reflect::Color;

use super::{Icon, rgb};
use crate::theme::Theme;

const ICON_BUTTON_SIZE: Vec2 = egui::vec2(24.0, 22.0);

/// A flat button that shows only an icon; `name` is its tooltip and its accessible name.
pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    icon_toggle(ui, icon, name, false)
}

/// An [`icon_button`] that is lit while `on`.
pub(crate) fn icon_toggle(ui: &mut Ui, icon: Icon, name: &str, on: bool) -> Response {
    bare_icon_toggle(ui, icon, name, on).on_hover_text(name).on_disabled_hover_text(name)
}

pub(super) fn bare_icon_toggle(ui: &mut Ui, icon: Icon, name: &str, on: bool) -> Response {
    sensing_icon(ui, icon, name, on, Sense::click())
}

/// An [`icon_button`] that Tab passes over, on its way from field to field.
pub(crate) fn pointer_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    sensing_icon(ui, icon, name, false, Sense::CLICK).on_hover_text(name)
}

fn sensing_icon(ui: &mut Ui, icon: Icon, name: &str, on: bool, sense: Sense) -> Response {
    let (rect, response) = ui.allocate_exact_size(ICON_BUTTON_SIZE, sense);
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), on, name));
    if ui.is_rect_visible(rect) {
        let look = ui.style().interact_selectable(&response, on);
        if on || response.hovered() || response.has_focus() {
            let (fill, stroke) = (look.weak_bg_fill, look.bg_stroke);
            ui.painter().rect(rect, look.corner_radius, fill, stroke, StrokeKind::Inside);
        }
        let font = FontId::proportional(14.0);
        let glyph = icon.unicode();
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, glyph, font, look.text_color());
    }
    response
}

/// A patch of colour to click, edged while `on`. With no colour it is struck through.
pub(crate) fn swatch(
    ui: &mut Ui,
    theme: &Theme,
    size: Vec2,
    (name, color): (&str, Option<Color>),
    on: bool,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, on, name));
    let fill = color.map(|it| it.to_array().map(|channel| (channel * 255.0) as u8));
    let fill = fill.map_or(theme.surface.field, rgb);
    let edge =
        if on || response.hovered() { Stroke::new(1.5, theme.text.strong) } else { Stroke::NONE };
    ui.painter().rect(rect, 3, fill, edge, StrokeKind::Inside);
    if color.is_none() {
        let (glyph, font) = (Icon::Ban.unicode(), FontId::proportional(11.0));
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, glyph, font, theme.text.weak);
    }
    response
}

/// The button that a dialog expects to be pressed.
pub(crate) fn primary_button(ui: &mut Ui, theme: &Theme, label: &str) -> Response {
    let text = RichText::new(label).color(theme.on_accent);
    ui.add(Button::new(text).fill(theme.accent))
}
