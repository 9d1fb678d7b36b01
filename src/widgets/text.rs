//! Labels, notes and the search field.

use egui::text::{CCursor, CCursorRange};
use egui::{Color32, Context, Frame, Id, Key, Margin, Response, RichText, TextEdit, Ui};

use super::Icon;

/// An icon followed by a label, for any widget that takes text.
pub(crate) fn icon_text(icon: Icon, label: &str) -> String {
    format!("{}  {label}", icon.unicode())
}

/// Fills an empty panel with what will appear in it.
pub(crate) fn empty_note(ui: &mut Ui, icon: Icon, title: &str, note: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.4 - 44.0).clamp(4.0, 160.0));
        ui.set_max_width(ui.available_width().min(340.0));
        ui.label(RichText::new(icon.unicode()).size(24.0).weak());
        ui.label(RichText::new(title).strong());
        ui.label(RichText::new(note).weak());
    });
}

/// A search box as wide as the room left, which Escape clears.
pub(crate) fn search_field(ui: &mut Ui, query: &mut String, hint: &str) -> Response {
    let field = TextEdit::singleline(query)
        .id_salt(hint)
        .prefix(RichText::new(Icon::Search.unicode()).weak())
        .hint_text(hint.to_owned())
        .margin(Margin::symmetric(6, 3))
        .desired_width(ui.available_width());
    let mut response = ui.add(field).accessible_name(hint);
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
        query.clear();
        response.mark_changed();
    }
    response
}

/// Whether Enter has just ended the typing in a field.
pub(crate) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Whether `text` holds every word of `query`, in any letter case.
pub(crate) fn matches_search(text: &str, query: &str) -> bool {
    query.split_whitespace().all(|word| {
        if text.is_ascii() && word.is_ascii() {
            text.as_bytes().windows(word.len()).any(|at| at.eq_ignore_ascii_case(word.as_bytes()))
        } else {
            text.to_lowercase().contains(&word.to_lowercase())
        }
    })
}

/// A word or two on a tinted pill.
pub(crate) fn badge(ui: &mut Ui, text: &str, color: Color32) -> Response {
    let pill = Frame::new()
        .fill(color.gamma_multiply(0.16))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(7, 1));
    pill.show(ui, |ui| {
        ui.add(egui::Label::new(RichText::new(text).size(12.0).color(color)).extend())
    })
    .inner
}

/// A quiet heading over a group of rows.
pub(crate) fn section_title(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(title).size(12.0).weak());
}

/// Selects a text field's `text`, so that typing replaces it.
pub(crate) fn select_all(ctx: &Context, field: Id, text: &str) {
    let mut state = TextEdit::load_state(ctx, field).unwrap_or_default();
    let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
    state.cursor.set_char_range(Some(all));
    state.store(ctx, field);
}

/// The click or Tab that enters a field selects its text, as in a number's. A drag selects its own.
fn select_on_entering(field: &Response, text: &str) {
    let (ctx, mark) = (&field.ctx, field.id.with("entering"));
    let was_entering = ctx.data_mut(|data| data.remove_temp::<()>(mark)).is_some();
    if !field.gained_focus() && !was_entering || field.changed() {
        return;
    }
    if field.is_pointer_button_down_on() {
        ctx.data_mut(|data| data.insert_temp(mark, ()));
    } else if TextEdit::load_state(ctx, field.id)
        .and_then(|state| state.cursor.char_range())
        .is_none_or(|selected| selected.is_empty())
    {
        select_all(ctx, field.id, text);
    }
}

/// A line of text that gives its new value once, when the user has changed it and moves on.
///
/// `value` is `None` where several entities differ.
pub(crate) fn text_field(
    ui: &mut Ui,
    name: &str,
    value: Option<&str>,
    width: f32,
) -> Option<String> {
    let id = ui.scope_id().with(name);
    let typed: Option<String> = ui.data_mut(|data| data.remove_temp(id));
    let mut text = typed.clone().unwrap_or_else(|| value.unwrap_or_default().to_owned());
    let field = TextEdit::singleline(&mut text).id(id).hint_text(if value.is_none() {
        "mixed"
    } else {
        ""
    });
    let response = ui.add_sized([width, 20.0], field).accessible_name(name);
    select_on_entering(&response, &text);
    let typed = (response.changed() || typed.is_some()).then_some(text)?;
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
        return None;
    }
    (typed != value.unwrap_or_default() && !ui.input(|input| input.key_pressed(Key::Escape)))
        .then_some(typed)
}

#[cfg(test)]
mod tests {
    use super::matches_search;

    #[test]
    fn a_search_finds_words_in_any_order_and_case() {
        assert!(matches_search("Wall Corner", "corn wall"));
        assert!(matches_search("Caisse à CAFÉ", "café"));
        assert!(matches_search("anything", "  "));
        assert!(!matches_search("Wall", "wall door"));
    }
}
