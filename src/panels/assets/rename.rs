//! Asking for a file's new name or folder.

use std::path::{Path, PathBuf};

use egui::{Context, TextEdit, Ui};
use khora_engine::scene::FileMove;

use super::library::Library;
use super::search::is_built_in;
use crate::actions::{Action, FileRequest};
use crate::session::{FileAction, Move, file_name, short_name};
use crate::widgets::{
    EditorContext, Icon, dialog, dialog_buttons, is_entered, primary_button, select_all,
};

pub(super) struct Renaming {
    file: PathBuf,
    /// Without its endings, which stay.
    name: String,
    wants_focus: bool,
}

/// Any of the `known` files may use it.
pub(super) fn moving(from: &Path, to: &Path, known: &[PathBuf]) -> Action {
    FileAction::Move(Move { what: FileMove::new(from, to), known: known.into() }).into()
}

pub(super) fn menu(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (file, library): (&Path, &Library),
    renaming: &mut Option<Renaming>,
) {
    if is_built_in(file) {
        return;
    }
    ui.separator();
    if cx.menu_button_for(ui, Icon::Pencil, "Rename…").clicked() {
        *renaming =
            Some(Renaming { file: file.to_owned(), name: short_name(file), wants_focus: true });
    }
    if cx.menu_button_for(ui, Icon::FolderInput, "Move To…").clicked() {
        let (own, known) = (file.to_owned(), library.files().to_vec());
        let mut request = FileRequest::folder("Move To", move |folder| {
            moving(&own, &folder.join(file_name(&own)), &known)
        });
        request.start = file.parent().map(Into::into);
        cx.push(request);
    }
}

pub(super) fn show(
    ctx: &Context,
    cx: &EditorContext<'_>,
    library: &Library,
    renaming: &mut Option<Renaming>,
) {
    let Some(Renaming { file, name, wants_focus }) = renaming else { return };
    let whole = file_name(file);
    let endings = whole.split_once(&short_name(file)).map_or("", |(_, endings)| endings);
    let shown = dialog(ctx, "Rename File", |ui| {
        let field = ui.horizontal(|ui| {
            let field = ui
                .add(TextEdit::singleline(name).desired_width(300.0))
                .accessible_name("New file name");
            ui.weak(endings);
            field
        });
        let mut accepts = is_entered(&field.inner);
        if !ui.is_sizing_pass() && std::mem::take(wants_focus) {
            select_all(ui.ctx(), field.inner.id, name);
            field.inner.request_focus();
        }
        dialog_buttons(ui, |ui| {
            accepts |= primary_button(ui, cx.theme, "Next").clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
        accepts
    });
    let stem = name.trim().trim_end_matches(endings);
    if shown.inner && !stem.is_empty() {
        cx.push(moving(file, &file.with_file_name(format!("{stem}{endings}")), library.files()));
    }
    if shown.inner || shown.should_close() {
        *renaming = None;
    }
}
