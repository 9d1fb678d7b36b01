//! Fields that name a file or an entity.

use std::path::PathBuf;

use egui::{Button, ComboBox, RichText, Ui};
use khora_engine::assets::locate;
use khora_engine::reflect::{AssetKind, AssetPath, EntityRef, Value};

use super::field::Field;
use crate::actions::FileRequest;
use crate::session::EditAction;
use crate::widgets::{DraggedAsset, Icon, icon_button, icon_text, matches_search, search_field};

const MOST_LISTED: usize = 200;

impl Field<'_> {
    pub(super) fn asset(&self, ui: &mut Ui, sort: AssetKind, width: f32) {
        let (cx, document) = (self.cx, self.cx.session.document());
        let stored = if let Some(Value::Asset(path)) = self.common() { Some(path) } else { None };
        let missing =
            stored.filter(|path| !path.is_empty() && locate(&document.resolve(path)).is_none());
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
        let (address, missing) = (self.address.clone(), missing.cloned());
        let assign = move |file: PathBuf| match &missing {
            Some(from) => EditAction::Relink(from.clone(), file),
            None => EditAction::SetFile(address.clone(), file),
        };
        let fits = |it: &std::sync::Arc<DraggedAsset>| {
            sort == AssetKind::Any || AssetKind::of(&it.0) == Some(sort)
        };
        if let Some(dropped) = button.dnd_release_payload::<DraggedAsset>().filter(fits) {
            cx.push(assign(dropped.0.clone()));
        } else if button.clicked() {
            let mut request = FileRequest::open("Choose a File", sort.extensions(), move |file| {
                assign(file).into()
            });
            let current = stored
                .and_then(|path| locate(&document.resolve(path)))
                .filter(|file| file.is_file());
            request.start = current.and_then(|file| Some(file.parent()?.to_owned()));
            cx.push(request);
        }
        if stored.is_none_or(|path| !path.is_empty())
            && icon_button(ui, Icon::X, &format!("Clear {}", self.name())).clicked()
        {
            self.set(Value::Asset(AssetPath::default()));
        }
    }

    pub(super) fn entity(&self, ui: &mut Ui, width: f32) {
        let document = self.cx.session.document();
        let current = match self.common() {
            Some(Value::Entity(to)) if to.is_empty() => "None",
            Some(Value::Entity(to)) => {
                Some(document.label(khora_engine::scene::EntityId::new(to.as_str())))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("Missing")
            }
            _ => "mixed",
        };
        let list = ComboBox::from_id_salt(self.name())
            .width(width)
            .selected_text(current)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        let list = list.show_ui(ui, |ui| {
            let mut query: String =
                ui.data_mut(|data| data.get_temp(ui.scope_id())).unwrap_or_default();
            search_field(ui, &mut query, "Search entities");
            let found = document
                .ids()
                .into_iter()
                .filter(|id| matches_search(document.label(*id), &query))
                .take(MOST_LISTED);
            for (label, spelling) in [("None", "")].into_iter().chain(
                found.map(|id| (document.label(id), document.spelling(id).unwrap_or_default())),
            ) {
                if ui.selectable_label(false, label).clicked() {
                    self.set(Value::Entity(EntityRef::from(spelling)));
                    ui.close();
                }
            }
            ui.data_mut(|data| data.insert_temp(ui.scope_id(), query));
        });
        list.response.accessible_name(self.name());
    }
}
