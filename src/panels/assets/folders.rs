//! The list of folders. A file that is dropped on one moves there.

use egui::{Button, Response, ScrollArea, StrokeKind, Ui};

use super::library::Library;
use super::search::{Shelf, is_built_in};
use crate::session::file_name;
use crate::widgets::{DraggedAsset, EditorContext, Icon, icon_text};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 10.0;

pub(super) fn list(ui: &mut Ui, cx: &EditorContext<'_>, library: &Library, chosen: &mut Shelf) {
    let fixed = [
        (Shelf::All, Icon::Library, "All"),
        (Shelf::Favourites, Icon::Star, "Favourites"),
        (Shelf::BuiltIn, Icon::Sparkles, "Built in"),
    ];
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.y = 0.0;
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    let mut row =
        |ui: &mut Ui, shelf: Shelf, (icon, name): (Icon, &str), depth: usize| -> Response {
            let shown = ui.horizontal(|ui| {
                ui.add_space(INDENT * depth as f32);
                let button = Button::selectable(*chosen == shelf, icon_text(icon, name))
                    .right_text("")
                    .truncate();
                ui.add_sized([ui.available_width(), ROW_HEIGHT], button)
                    .accessible_name(format!("Folder {name}"))
            });
            if shown.inner.clicked() {
                *chosen = shelf;
            }
            shown.inner
        };
    let count = fixed.len() + library.folders().len();
    ScrollArea::vertical().id_salt("folders").auto_shrink(false).show_rows(
        ui,
        ROW_HEIGHT,
        count,
        |ui, rows| {
            for at in rows {
                let Some((folder, depth)) =
                    at.checked_sub(fixed.len()).map(|at| &library.folders()[at])
                else {
                    let (shelf, icon, name) = fixed[at].clone();
                    row(ui, shelf, (icon, name), 0);
                    continue;
                };
                let response = row(
                    ui,
                    Shelf::Folder(folder.clone()),
                    (Icon::Folder, &file_name(folder)),
                    *depth,
                );
                let dragged = response.dnd_hover_payload::<DraggedAsset>();
                if let Some(asset) =
                    dragged.filter(|it| !is_built_in(&it.0) && it.0.parent() != Some(folder))
                {
                    ui.painter().rect_stroke(
                        response.rect,
                        3,
                        (2.0, cx.accent()),
                        StrokeKind::Inside,
                    );
                    if response.dnd_release_payload::<DraggedAsset>().is_some() {
                        cx.push(super::rename::moving(
                            &asset.0,
                            &folder.join(file_name(&asset.0)),
                            library.files(),
                        ));
                    }
                }
                response.on_hover_text(folder.to_string_lossy());
            }
        },
    );
}
