//! A section for each component: a bar that folds it, and its fields.

use egui::{Align, Button, Frame, Layout, Margin, RichText, Ui};
use khora_engine::components::Script;
use khora_engine::reflect::{ComponentSchema, FieldPath, Reflected, Value};
use khora_engine::scene::EntityId;

use super::{field, model};
use crate::session::{EditAction, FieldAddress, LevelAction};
use crate::widgets::{EditorContext, Icon, icon_button, icon_text, pointer_button};

/// Of the text of a component that this program does not know.
const MOST_UNKNOWN_BYTES: usize = 600;

/// A bar with a name, and buttons at its right. Says whether the section is open.
fn section(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (name, doc): (&str, &str),
    buttons: impl FnOnce(&mut Ui),
) -> bool {
    let id = egui::Id::unique(("closed section", name));
    let is_open = !ui.data_mut(|data| *data.get_temp_mut_or(id, false));
    ui.add_space(2.0);
    Frame::new()
        .fill(cx.theme.surface.raised)
        .corner_radius(4)
        .inner_margin(Margin::symmetric(4, 0))
        .show(ui, |ui| {
            ui.horizontal(|ui| {
                let title = RichText::new(icon_text(
                    if is_open { Icon::ChevronDown } else { Icon::ChevronRight },
                    name,
                ))
                .strong();
                if ui
                    .add(Button::new(title).frame(false))
                    .accessible_name(name)
                    .on_hover_text(doc)
                    .clicked()
                {
                    ui.data_mut(|data| data.insert_temp(id, is_open));
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add_enabled_ui(!cx.session.is_playing(), buttons)
                });
            });
        });
    is_open
}

fn remove_button(ui: &mut Ui, cx: &EditorContext<'_>, name: &str) {
    if icon_button(ui, Icon::X, &format!("Remove {name}")).clicked() {
        cx.push(EditAction::RemoveComponent(cx.session.selection.ids().clone(), name.to_owned()));
    }
}

/// Says whether its section is open.
pub(super) fn component(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    schema: &'static ComponentSchema,
    values: &[Value],
) -> bool {
    let address =
        FieldAddress::new(cx.session.selection.ids().clone(), schema.name, FieldPath::default());
    let buttons = |ui: &mut Ui| {
        if schema.name != "Transform" {
            remove_button(ui, cx, schema.name);
        }
        if pointer_button(ui, Icon::Copy, &format!("Copy {}", schema.name)).clicked() {
            cx.push(LevelAction::CopyComponent(schema.name));
        }
    };
    let is_open = section(ui, cx, (schema.name, schema.doc), buttons);
    if is_open {
        let field = field::Field { cx, address, values: values.iter().collect(), is_loose: false };
        ui.push_id(schema.name, |ui| {
            for own in schema.fields {
                if let Some(primary) = cx.session.selection.primary()
                    && (schema.name, own.name) == ("Script", "values")
                    && schema == Script::schema()
                {
                    field.script_rows(ui, primary);
                    continue;
                }
                field.rows(ui, std::slice::from_ref(own));
                if (schema.name, own.name) == ("Animator", "clip") {
                    model::scrubber(ui, cx);
                }
            }
        });
    }
    is_open
}

pub(super) fn unknown_components(ui: &mut Ui, cx: &EditorContext<'_>, primary: EntityId) {
    let all = if cx.session.selection.ids().len() == 1 {
        cx.session.document().unknown_components(primary)
    } else {
        Vec::new()
    };
    for (name, text) in all {
        if section(ui, cx, (&name, "This program does not know it, and keeps it as it is."), |ui| {
            remove_button(ui, cx, &name)
        }) {
            let (shown, rest) = text.split_at(text.floor_char_boundary(MOST_UNKNOWN_BYTES));
            ui.label(RichText::new(shown).monospace().weak());
            if !rest.is_empty() {
                ui.weak(format!("… and {} more bytes in the file", rest.len()));
            }
        }
    }
}
