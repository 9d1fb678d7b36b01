//! The models, prefabs and sounds around the scene, to be dragged into it.

mod folders;
mod library;
mod rename;
mod replacement;
mod search;
mod thumbnails;
mod tile;

use std::path::PathBuf;

use egui::{ComboBox, Popup, ScrollArea, Slider, Ui, vec2};
use khora_engine::reflect::AssetKind;

use crate::actions::{AppAction, requests};
use crate::session::{Ids, is_piece};
use crate::widgets::{
    EditorContext, Icon, Panel, empty_note, icon_button, icon_text, search_field,
};
use search::{Filter, Shelf};

const KINDS: [(Option<AssetKind>, &str); 9] = [
    (None, "All kinds"),
    (Some(AssetKind::Model), "Models"),
    (Some(AssetKind::Scene), "Scenes and prefabs"),
    (Some(AssetKind::Material), "Materials"),
    (Some(AssetKind::Texture), "Images"),
    (Some(AssetKind::Environment), "Panoramas"),
    (Some(AssetKind::Sound), "Sounds"),
    (Some(AssetKind::Script), "Scripts"),
    (Some(AssetKind::Font), "Fonts"),
];
/// In points.
const THUMBNAIL_SIZES: std::ops::RangeInclusive<f32> = 36.0..=128.0;
const FOLDERS_WIDTH: f32 = 140.0;

#[derive(Default)]
pub(crate) struct Assets {
    library: library::Library,
    thumbnails: thumbnails::Thumbnails,
    filter: Filter,
    found: Vec<PathBuf>,
    /// The filter, the listing's revision and the favourites that those were found for.
    found_for: Option<(Filter, u64, Vec<PathBuf>)>,
    renaming: Option<rename::Renaming>,
    replacement: replacement::Replacement,
}

impl Panel for Assets {
    fn title(&self) -> &'static str {
        "Assets"
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let (own, state) = (cx.session.work_folder(), &cx.session.preferences.state);
        let mut roots: Vec<_> = own.map(PathBuf::from).into_iter().collect();
        roots.extend(state.asset_folders.iter().filter(|it| Some(it.as_path()) != own).cloned());
        for file in self.library.follow(roots, ui.ctx()).iter() {
            self.thumbnails.forget(file);
        }
        if matches!(&self.filter.shelf, Shelf::Folder(own) if self.library.folders().iter().all(|it| it.0 != *own))
        {
            self.filter.shelf = Shelf::All;
        }
        let is_entered = self.bar(ui, cx);
        self.replacement.show(ui, cx);
        if let Some(note) = self.library.shortfall() {
            ui.weak(note);
        }
        let wanted = Some((self.filter.clone(), self.library.revision(), state.favourites.clone()));
        if self.found_for != wanted {
            (self.found_for, self.found) =
                (wanted, self.filter.apply(self.library.files(), &state.favourites));
        }
        if is_entered
            && !self.filter.query.is_empty()
            && let Some(first) = self.found.iter().find(|it| is_piece(it))
        {
            self.replacement.answer(cx, first);
        }
        ui.horizontal_top(|ui| {
            let size = vec2(FOLDERS_WIDTH.min(ui.available_width() * 0.3), ui.available_height());
            ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| {
                folders::list(ui, cx, &self.library, &mut self.filter.shelf);
            });
            ui.vertical(|ui| self.tiles(ui, cx));
        });
        rename::show(ui.ctx(), cx, &self.library, &mut self.renaming);
    }
}

impl Assets {
    pub fn ask_for_replacement(&mut self, selected: Ids) {
        self.replacement.ask(selected);
    }

    /// Says whether Enter has ended a search.
    fn bar(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) -> bool {
        let (state, mut is_entered) = (&cx.session.preferences.state, false);
        ui.horizontal(|ui| {
            if ui
                .button(icon_text(Icon::FolderPlus, "Add Folder…"))
                .accessible_name("Add Folder…")
                .clicked()
            {
                cx.push(requests::asset_folder());
            }
            if !state.asset_folders.is_empty() {
                Popup::menu(&icon_button(ui, Icon::FolderMinus, "Remove a folder from the list"))
                    .show(|ui| {
                        for it in &state.asset_folders {
                            cx.menu_entry(
                                ui,
                                Some(Icon::X),
                                &it.to_string_lossy(),
                                AppAction::RemoveAssetFolder(it.clone()),
                            );
                        }
                    });
            }
            let kind = KINDS.iter().find(|it| it.0 == self.filter.kind).map_or("", |it| it.1);
            let list =
                ComboBox::from_id_salt("kind").width(96.0).selected_text(kind).show_ui(ui, |ui| {
                    for (kind, label) in KINDS {
                        ui.selectable_value(&mut self.filter.kind, kind, label);
                    }
                });
            list.response.accessible_name("Kind of asset");
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let mut size = thumbnail_size(cx);
                ui.spacing_mut().slider_width = 64.0;
                let slider =
                    ui.add(Slider::new(&mut size, THUMBNAIL_SIZES).show_value(false).step_by(2.0));
                if slider
                    .accessible_name("Thumbnail size")
                    .on_hover_text("Thumbnail size")
                    .changed()
                {
                    cx.push(AppAction::SetThumbnailSize(size));
                }
                let field = search_field(ui, &mut self.filter.query, "Search assets");
                is_entered = self.replacement.follow_search(ui, &field, &self.filter.query);
            });
        });
        is_entered
    }

    fn tiles(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let files = &self.found;
        if files.is_empty() {
            let (title, note) = match self.filter.shelf {
                Shelf::Favourites if cx.session.preferences.state.favourites.is_empty() => {
                    ("No favourites", "Click the star on an asset to keep it here.")
                }
                _ => (
                    "No match",
                    "Files in the scene's folder, and in folders that you add, appear here.",
                ),
            };
            return empty_note(ui, Icon::FolderSearch, title, note);
        }
        let size = tile::size_for(thumbnail_size(cx));
        let columns = (((ui.available_width() - 10.0) / size.x) as usize).max(1);
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        let area = ScrollArea::vertical().id_salt(("tiles", &self.filter.query)).auto_shrink(false);
        area.show_rows(ui, size.y, files.len().div_ceil(columns), |ui, rows| {
            for row in files.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| {
                    for file in row {
                        let response =
                            tile::show(ui, cx, file, thumbnail_size(cx), &mut self.thumbnails);
                        if response.clicked() {
                            self.replacement.answer(cx, file);
                        }
                        response.context_menu(|ui| {
                            tile::menu(ui, cx, file);
                            rename::menu(ui, cx, (file, &self.library), &mut self.renaming);
                        });
                    }
                });
            }
        });
    }
}

fn thumbnail_size(cx: &EditorContext<'_>) -> f32 {
    cx.session
        .preferences
        .state
        .thumbnail_size
        .max(*THUMBNAIL_SIZES.start())
        .min(*THUMBNAIL_SIZES.end())
}
