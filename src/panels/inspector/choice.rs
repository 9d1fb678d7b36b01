//! Choosing one of an enum's variants.

use egui::{ComboBox, Id, PopupCloseBehavior, Ui};

use super::field::Field;
use crate::widgets::{is_entered, matches_search, search_field};

/// A longer list can be searched.
const MOST_AT_A_GLANCE: usize = 8;

impl Field<'_> {
    /// A list of names with their tooltips. Returns the place of one that is chosen.
    pub(super) fn choose<'n>(
        &self,
        ui: &mut Ui,
        choices: impl ExactSizeIterator<Item = (&'n str, &'n str)>,
        width: f32,
    ) -> Option<usize> {
        let (current, mut chosen) = (self.common_variant().unwrap_or("mixed"), None);
        let query_id = ui.scope_id().with((self.name(), "query"));
        let list = ComboBox::from_id_salt(self.name())
            .width(width)
            .selected_text(current)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let list = list.show_ui(ui, |ui| {
            let is_long = choices.len() > MOST_AT_A_GLANCE;
            let (query, is_entered) =
                if is_long { search(ui, query_id) } else { Default::default() };
            for (place, (name, doc)) in choices.enumerate() {
                if !matches_search(name, &query) {
                    continue;
                }
                let is_meant =
                    is_entered && (chosen.is_none() || name.eq_ignore_ascii_case(query.trim()));
                if ui.selectable_label(name == current, name).on_hover_text(doc).clicked()
                    || is_meant
                {
                    chosen = Some(place);
                    ui.close();
                }
            }
        });
        if list.inner.is_none() {
            ui.data_mut(|data| data.remove::<String>(query_id));
        }
        list.response.accessible_name(self.name());
        chosen
    }
}

/// What has been typed, and whether Enter has ended it.
fn search(ui: &mut Ui, id: Id) -> (String, bool) {
    let mut query: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let field = search_field(ui, &mut query, "Search the list");
    let is_entered = is_entered(&field) && !query.is_empty();
    if !field.has_focus() && !is_entered {
        field.request_focus();
    }
    ui.data_mut(|data| data.insert_temp(id, query.clone()));
    (query, is_entered)
}
