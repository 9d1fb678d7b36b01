//! A button for each open scene.

use egui::{Button, RichText, ScrollArea, Ui};

use crate::session::FileAction;
use crate::widgets::{EditorContext, Icon, icon_button};

pub(super) fn bar(ui: &mut Ui, cx: &EditorContext<'_>) {
    ScrollArea::horizontal()
        .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
        .show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                for tab in cx.session.tabs() {
                    let is_front = tab.key == cx.session.front_key();
                    let label =
                        format!("{}{}", tab.name, if tab.document.is_dirty() { " *" } else { "" });
                    let mut button = ui
                        .add(Button::selectable(is_front, RichText::new(label)))
                        .accessible_name(format!("Scene {}", tab.name));
                    if let Some(path) = tab.document.path() {
                        button = button.on_hover_text(path.to_string_lossy());
                    }
                    if button.clicked() {
                        cx.push(FileAction::ShowTab(tab.key));
                    }
                    if icon_button(ui, Icon::X, &format!("Close {}", tab.name)).clicked()
                        || button.middle_clicked()
                    {
                        cx.push(FileAction::Close(Some(tab.key)));
                    }
                    ui.add_space(8.0);
                }
            });
        });
}
