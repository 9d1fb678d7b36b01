//! What is selected: its name, and the prefab or the model that it belongs to.

use egui::{RichText, Ui};
use khora_engine::scene::EntityId;

use super::MOST_COMPARED;
use crate::actions::AppAction;
use crate::session::EditAction;
use crate::widgets::{EditorContext, listed_icon, text_field};

pub(super) fn rows(ui: &mut Ui, cx: &EditorContext<'_>, primary: EntityId) {
    let (session, document) = (cx.session, cx.session.document());
    ui.horizontal(|ui| match session.selection.ids().len() {
        1 => {
            let (engine, entity) = (&session.engine, session.entity(primary));
            let icon = listed_icon(session, primary);
            ui.label(RichText::new(icon.unicode()).size(15.0)).on_hover_ui(|ui| {
                ui.label(format!(
                    "Its id is \"{}\"",
                    document.spelling(primary).unwrap_or_default()
                ));
                if let Some(entity) = entity {
                    ui.label(format!(
                        "Its significance from here is {:.2}",
                        engine.significance(entity)
                    ));
                }
            });
            let new = ui.add_enabled_ui(!session.is_playing(), |ui| {
                text_field(ui, "Name", Some(document.label(primary)), ui.available_width())
            });
            if let Some(name) = new.inner {
                cx.push(EditAction::Rename(primary, name));
            }
        }
        count => {
            ui.strong(format!("{count} entities"));
        }
    });
    if session.selection.ids().len() > MOST_COMPARED {
        ui.weak(format!("Values are compared across the last {MOST_COMPARED}. Changes reach all."));
    }
    if session.is_playing() {
        ui.colored_label(cx.theme.status.forced, "Live values. Changes last until you stop.");
    }
    if let Some(model) =
        document.model_of(primary).filter(|_| document.prefab_file(primary).is_none())
    {
        ui.horizontal(|ui| {
            cx.tool_button(ui, EditAction::RevertOverrides, false);
            let text = RichText::new(format!("Part of {}", document.label(model)));
            ui.add(egui::Label::new(text.color(cx.theme.status.info)).truncate());
        });
    }
    if let Some(file) = document.prefab_file(primary) {
        ui.horizontal(|ui| {
            cx.tool_button(ui, AppAction::OpenPrefab, false);
            for it in [EditAction::ApplyOverrides, EditAction::RevertOverrides, EditAction::Unpack]
            {
                cx.tool_button(ui, it, false);
            }
            let role =
                if document.instance_of(primary).is_some() { "Part of" } else { "Instance of" };
            let text =
                RichText::new(format!("{role} {}", file.file_name().unwrap_or_default().display()))
                    .color(cx.theme.status.info);
            ui.add(egui::Label::new(text).truncate());
        });
    }
}
