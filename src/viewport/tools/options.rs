//! The controls in tools' options.

use egui::{Button, Ui, vec2};

use crate::actions::Tab;
use crate::session::short_name;
use crate::widgets::{EditorContext, Icon, NumberField, icon_text};

/// A number with its caption, which wrap as one. Says whether it has changed.
pub(super) fn number(
    ui: &mut Ui,
    (name, unit): (&str, &str),
    value: &mut f32,
    range: (f32, f32),
) -> bool {
    const WIDTH: f32 = 54.0;
    let caption =
        egui::WidgetText::from(name).into_galley(ui, None, f32::INFINITY, egui::TextStyle::Body);
    let size = vec2(caption.size().x + WIDTH + 10.0, 22.0);
    let step = if range.1 - range.0 > 50.0 { 0.05 } else { (range.1 - range.0) / 400.0 };
    let field =
        NumberField { unit, range, step, width: WIDTH, ..NumberField::new(name, Some(*value)) };
    let new =
        ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add_space(4.0);
            ui.weak(name);
            field.show_live(ui)
        });
    *value = new.inner.unwrap_or(*value);
    new.inner.is_some()
}

/// A row of named buttons, of which one is lit. Says whether one has been clicked.
pub(super) fn choice<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, all: &[(T, &str)]) -> bool {
    let mut is_clicked = false;
    for (value, label) in all {
        let button =
            Button::selectable(chosen == value, *label).wrap_mode(egui::TextWrapMode::Extend);
        if ui.add(button).clicked() {
            (*chosen, is_clicked) = (*value, true);
        }
    }
    is_clicked
}

/// The one after `now`, going round.
pub(super) fn next<T: Copy + PartialEq>(now: T, all: &[(T, &str)]) -> T {
    all[all.iter().position(|it| it.0 == now).map_or(0, |at| (at + 1) % all.len())].0
}

/// Names the last `most` of the chosen pieces, or asks for one. Says whether there is any.
pub(super) fn pieces(ui: &mut Ui, editor: &EditorContext<'_>, most: usize) -> bool {
    let all = editor.session.pieces();
    let label = match &all[all.len().saturating_sub(most)..] {
        [] => "Click a model or a prefab in Assets".to_owned(),
        [only] => short_name(&only.file),
        several => format!("{} models", several.len()),
    };
    let button = ui.button(icon_text(Icon::Shapes, &label)).accessible_name("Chosen pieces");
    if button.on_hover_text("Shows the Assets panel, where a click chooses.").clicked() {
        editor.push(Tab::ASSETS);
    }
    !all.is_empty()
}
