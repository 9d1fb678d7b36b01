//! Asking which asset is to replace the selection.

use std::path::Path;

use egui::{Key, Response, Ui};

use crate::actions::requests;
use crate::session::{Ids, LevelAction, is_piece};
use crate::widgets::{EditorContext, is_entered, select_all};

#[derive(Default)]
pub(super) struct Replacement {
    /// What was selected when it was asked. Another selection ends the question.
    asked_for: Option<Ids>,
    wants_focus: bool,
}

impl Replacement {
    pub fn ask(&mut self, selected: Ids) {
        *self = Self { asked_for: Some(selected), wants_focus: true };
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some(asked_for) = &self.asked_for else { return };
        let mut is_over = cx.session.is_playing()
            || asked_for != cx.session.selection.ids()
            || ui.input(|input| input.key_pressed(Key::Escape));
        ui.horizontal(|ui| {
            let name = cx.session.selection_name();
            ui.colored_label(cx.theme.status.info, format!("Click what is to replace {name}"));
            if ui.button("Another File…").clicked() {
                cx.push(requests::replace());
                is_over = true;
            }
            is_over |= ui.button("Cancel").clicked();
        });
        if is_over {
            *self = Self::default();
        }
    }

    /// Gives the search field the keyboard, and says whether Enter has been pressed in it.
    pub fn follow_search(&mut self, ui: &Ui, field: &Response, query: &str) -> bool {
        if std::mem::take(&mut self.wants_focus) {
            select_all(ui.ctx(), field.id, query);
            field.request_focus();
        }
        is_entered(field)
    }

    pub fn answer(&mut self, cx: &EditorContext<'_>, file: &Path) {
        if is_piece(file) && self.asked_for.take().is_some() {
            cx.push(LevelAction::Replace(Some(file.to_owned())));
        }
    }
}
