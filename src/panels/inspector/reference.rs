//! Fields that name a file or an entity.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Button, ComboBox, RichText, ScrollArea, Ui};
use khora_engine::assets::locate;
use khora_engine::reflect::{AssetKind, AssetPath, EntityRef, Step, Value};
use khora_engine::scene::{EntityId, MaterialDocument, Revision};

use super::field::Field;
use crate::actions::FileRequest;
use crate::session::EditAction;
use crate::widgets::{
    DraggedAsset, Icon, icon_button, icon_text, is_entered, matches_search, search_field,
};

const ROW_HEIGHT: f32 = 20.0;
const LIST_HEIGHT: f32 = 240.0;

/// An open list of entities to choose from.
#[derive(Clone, Default)]
struct Search {
    query: String,
    found: Arc<[EntityId]>,
    found_at: Option<Revision>,
}

impl Field<'_> {
    pub(super) fn asset(&self, ui: &mut Ui, sort: AssetKind, width: f32) {
        let (cx, document) = (self.cx, self.cx.session.document());
        let stored = if let Some(Value::Asset(path)) = self.common() { Some(path) } else { None };
        let material = self.address.file.as_deref().map(MaterialDocument::new);
        let resolve =
            |path| material.as_ref().map_or_else(|| document.resolve(path), |it| it.resolve(path));
        let is_there = |file: PathBuf| {
            locate(&file).is_some() || document.terrain_files().any(|it| it == file)
        };
        let missing = stored.filter(|path| !path.is_empty() && !is_there(resolve(path)));
        let name = stored.map_or("mixed", |path| {
            path.as_str()
                .rsplit(['/', '\\'])
                .next()
                .filter(|it| !it.is_empty())
                .unwrap_or("Choose…")
        });
        let text = match missing {
            Some(_) => RichText::new(icon_text(Icon::TriangleAlert, &format!("Relink {name}")))
                .color(cx.theme.status.warning),
            None => RichText::new(icon_text(Icon::FolderOpen, name)),
        };
        let hint = stored.map_or(String::new(), |path| {
            format!("{path}{}", if missing.is_some() { " is missing" } else { "" })
        });
        let button =
            ui.add_sized([width - 27.0, 20.0], Button::new(text).right_text("").truncate());
        let button = button
            .accessible_name(if missing.is_some() { "Relink".to_owned() } else { self.name() })
            .on_hover_text(hint + "\nClick to choose a file, or drag one here from Assets.");
        let (address, missing) =
            (self.address.clone(), missing.filter(|_| material.is_none()).cloned());
        let assign = move |file: PathBuf| match &missing {
            Some(from) => EditAction::Relink(from.clone(), file),
            None => EditAction::SetFile(address.clone(), file),
        };
        let fits = |it: &Arc<DraggedAsset>| match (sort, AssetKind::of(&it.0)) {
            (AssetKind::Any, _) | (AssetKind::Environment, Some(AssetKind::Texture)) => true,
            (AssetKind::Scene, Some(AssetKind::Model)) => self.address.component == "Trigger",
            (_, own) => own == Some(sort),
        };
        if let Some(dropped) = button.dnd_release_payload::<DraggedAsset>().filter(fits) {
            cx.push(assign(dropped.0.clone()));
        } else if button.clicked() {
            let mut request =
                FileRequest::open("Choose a File", &sort.known_extensions(), move |file| {
                    assign(file).into()
                });
            let current =
                stored.and_then(|path| locate(&resolve(path))).filter(|file| file.is_file());
            request.start = current.and_then(|file| Some(file.parent()?.to_owned()));
            cx.push(request);
        }
        if stored.is_none_or(|path| !path.is_empty())
            && icon_button(ui, Icon::X, &format!("Clear {}", self.name())).clicked()
        {
            self.set(Value::Asset(AssetPath::default()));
        }
    }

    /// What naming no entity means here.
    fn nobody(&self) -> &'static str {
        match (self.address.component, self.address.path.steps().last()) {
            ("Trigger", Some(Step::Field("target"))) => "Itself",
            ("FollowCamera", _) => "The player",
            ("Joint", _) => "The world",
            _ => "None",
        }
    }

    pub(super) fn entity(&self, ui: &mut Ui, width: f32) {
        let document = self.cx.session.document();
        let current = match self.common() {
            Some(Value::Entity(to)) if to.is_empty() => self.nobody(),
            Some(Value::Entity(to)) => Some(document.label(EntityId::new(to.as_str())))
                .filter(|it| !it.is_empty())
                .unwrap_or("Missing"),
            _ => "mixed",
        };
        let list = ComboBox::from_id_salt(self.name())
            .width(width)
            .height(f32::INFINITY)
            .selected_text(current)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        let id = ui.scope_id().with(("search", self.name()));
        let mut search = ui.data_mut(|data| data.remove_temp::<Search>(id)).unwrap_or_default();
        let list = list.show_ui(ui, |ui| self.choose_entity(ui, &mut search));
        if list.inner.is_some() {
            ui.data_mut(|data| data.insert_temp(id, search));
        }
        list.response.accessible_name(self.name());
    }

    fn choose_entity(&self, ui: &mut Ui, search: &mut Search) {
        let document = self.cx.session.document();
        let field = search_field(ui, &mut search.query, "Search entities");
        if search.found_at.is_none() {
            field.request_focus();
        }
        if field.changed() || search.found_at != Some(document.revision()) {
            let is_match = |id: &EntityId| matches_search(document.label(*id), &search.query);
            search.found = document.ids().into_iter().filter(is_match).collect();
            search.found_at = Some(document.revision());
        }
        let choose = |ui: &Ui, id: Option<EntityId>| {
            let spelling = id.and_then(|id| document.spelling(id)).unwrap_or_default();
            self.set(Value::Entity(EntityRef::from(spelling)));
            ui.close();
        };
        if let Some(first) =
            search.found.first().filter(|_| is_entered(&field) && !search.query.is_empty())
        {
            choose(ui, Some(*first));
        }
        let area = ScrollArea::vertical().max_height(LIST_HEIGHT).auto_shrink([false, true]);
        area.show_rows(ui, ROW_HEIGHT, search.found.len() + 1, |ui, rows| {
            for id in rows.map(|row| row.checked_sub(1).map(|at| search.found[at])) {
                let label = id.map_or(self.nobody(), |id| document.label(id));
                let row = Button::selectable(false, label).right_text("").truncate();
                let row = ui.add_sized([ui.available_width(), ROW_HEIGHT], row);
                if row.accessible_name(label).clicked() {
                    choose(ui, id);
                }
            }
        });
    }
}
