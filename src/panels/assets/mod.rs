//! The models, prefabs and sounds around the scene, to be dragged into it.

mod library;
mod thumbnails;

use std::path::{Path, PathBuf};

use egui::{Align2, FontId, Popup, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use khora_engine::reflect::AssetKind;

use crate::actions::{AppAction, requests};
use crate::session::{Addition, FileAction, is_paint};
use crate::widgets::{
    DraggedAsset, EditorContext, Icon, Panel, empty_note, icon_button, matches_search, search_field,
};

const TILE: egui::Vec2 = vec2(92.0, 96.0);
const PICTURE: f32 = 62.0;

#[derive(Default)]
pub(crate) struct Assets {
    library: library::Library,
    thumbnails: thumbnails::Thumbnails,
    query: String,
}

fn short_name(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}

impl Panel for Assets {
    fn title(&self) -> &'static str {
        "Assets"
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let (document, added) =
            (cx.session.document(), &cx.session.preferences.state.asset_folders);
        let folders =
            document.folder().map(PathBuf::from).into_iter().chain(added.iter().cloned()).collect();
        for file in self.library.follow(folders, ui.ctx()).iter() {
            self.thumbnails.forget(file);
        }
        ui.horizontal(|ui| {
            if ui
                .button(crate::widgets::icon_text(Icon::FolderPlus, "Add Folder…"))
                .accessible_name("Add Folder…")
                .clicked()
            {
                cx.push(requests::asset_folder());
            }
            if !added.is_empty() {
                Popup::menu(&icon_button(ui, Icon::FolderMinus, "Remove a folder from the list"))
                    .show(|ui| {
                        for it in added.iter() {
                            cx.menu_entry(
                                ui,
                                Some(Icon::X),
                                &it.to_string_lossy(),
                                AppAction::RemoveAssetFolder(it.clone()),
                            );
                        }
                    });
            }
            search_field(ui, &mut self.query, "Search assets");
        });
        if let Some(note) = self.library.shortfall() {
            ui.weak(note);
        }
        let is_listed = |file: &&PathBuf| {
            Some(file.as_path()) != document.path()
                && matches_search(
                    &file.file_name().unwrap_or_default().to_string_lossy(),
                    &self.query,
                )
        };
        let files: Vec<_> = self.library.files().iter().filter(is_listed).collect();
        if files.is_empty() {
            return empty_note(
                ui,
                Icon::FolderSearch,
                "No assets",
                "Models, prefabs, images, materials and sounds in the scene's folder, and in folders that you add, appear here.",
            );
        }
        let columns = (((ui.available_width() - 10.0) / TILE.x) as usize).max(1);
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            TILE.y,
            files.len().div_ceil(columns),
            |ui, rows| {
                for row in files.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| {
                        for file in row.iter() {
                            tile(ui, cx, file, &mut self.thumbnails);
                        }
                    });
                }
            },
        );
    }
}

fn tile(ui: &mut Ui, cx: &EditorContext<'_>, file: &Path, thumbnails: &mut thumbnails::Thumbnails) {
    let (_, rect) = ui.allocate_space(TILE);
    let (response, name, sort) = (
        ui.interact(rect, ui.scope_id().with(file), Sense::click_and_drag()),
        short_name(file),
        AssetKind::of(file),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Asset {name}")));
    if response.hovered() || response.dragged() {
        ui.painter().rect_filled(rect.shrink(1.0), 4, cx.theme.surface.raised);
    }
    let frame = Rect::from_center_size(
        rect.center_top() + vec2(0.0, PICTURE / 2.0 + 3.0),
        egui::Vec2::splat(PICTURE),
    );
    let (icon, has_picture) = match sort {
        Some(AssetKind::Model) => (Icon::Shapes, true),
        Some(AssetKind::Scene) => (Icon::Package, true),
        Some(AssetKind::Texture) => (Icon::Image, true),
        Some(AssetKind::Material) => (Icon::Palette, true),
        Some(AssetKind::Sound) => (Icon::Volume2, false),
        _ => (Icon::CloudSun, false),
    };
    let picture =
        if has_picture { thumbnails.get(file, cx.session.engine.gpu(), ui.ctx()) } else { None };
    match picture {
        Some(picture) => {
            egui::Image::new((picture.id(), frame.size())).corner_radius(4).paint_at(ui, frame)
        }
        None => {
            ui.painter().rect_filled(frame, 4, cx.theme.surface.field);
            ui.painter().text(
                frame.center(),
                Align2::CENTER_CENTER,
                icon.unicode(),
                FontId::proportional(24.0),
                cx.theme.text.weak,
            );
        }
    }
    let color =
        if sort == Some(AssetKind::Scene) { cx.theme.status.info } else { cx.theme.text.normal };
    let mut caption = egui::text::LayoutJob::simple(
        name.replace('_', " "),
        FontId::proportional(11.0),
        color,
        TILE.x - 6.0,
    );
    (caption.wrap.max_rows, caption.halign) = (2, egui::Align::Center);
    ui.painter().galley(
        frame.center_bottom() + vec2(0.0, 2.0),
        ui.painter().layout_job(caption),
        color,
    );

    response.dnd_set_drag_payload(DraggedAsset(file.to_owned()));
    if response.double_clicked() {
        cx.push(Addition::File(file.to_owned()));
    }
    response.context_menu(|ui| {
        let verb = if is_paint(file) { "Apply to Selection" } else { "Add to Scene" };
        cx.menu_entry(ui, Some(Icon::Plus), verb, Addition::File(file.to_owned()));
        if has_picture && !is_paint(file) {
            cx.menu_entry(ui, Some(Icon::FolderOpen), "Open", FileAction::Open(file.to_owned()));
        }
    });
    response
        .on_hover_text(format!("{}\nDrag it into the viewport, or double-click.", file.display()));
}
