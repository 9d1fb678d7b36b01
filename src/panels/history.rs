//! The undo steps, by name.

use egui::{Button, RichText, ScrollArea, Ui};

use crate::session::EditAction;
use crate::widgets::{EditorContext, Icon, Panel, Place, empty_note};

pub(crate) struct History;

impl Panel for History {
    fn title(&self) -> &'static str {
        "History"
    }

    fn place(&self) -> Place {
        Place::Left
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let document = cx.session.document();
        let (steps, done) = (document.history().len(), document.history_position());
        if steps == 0 {
            return empty_note(
                ui,
                Icon::History,
                "No changes yet",
                "Each edit appears here. Click one to go back to it.",
            );
        }
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            22.0,
            steps + 1,
            |ui, rows| {
                let labels = std::iter::once("As opened").chain(document.history()).enumerate();
                for (position, label) in labels.skip(rows.start).take(rows.len()) {
                    let text = if position > done {
                        RichText::new(label).weak()
                    } else {
                        RichText::new(label)
                    };
                    let row = Button::selectable(position == done, text).right_text("").truncate();
                    if ui.add_sized([ui.available_width(), 22.0], row).clicked() {
                        cx.push(EditAction::GoTo(position));
                    }
                }
            },
        );
    }
}
