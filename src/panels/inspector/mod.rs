//! The selection's components. Widgets follow each field's kind, and a few components have rows
//! under their fields.

mod choice;
mod editors;
mod field;
mod header;
mod list;
mod material;
mod model;
mod names;
mod reference;
mod relevance;
mod script;
mod sections;
mod swatches;
mod welcome;

use egui::{Button, Popup, PopupCloseBehavior, ScrollArea, Ui};
use khora_engine::reflect::{ComponentSchema, Value};
use khora_engine::scene::{EntityId, Revision};

use crate::session::{EditAction, LevelAction, Session};
use crate::widgets::{
    EditorContext, Icon, Panel, Place, empty_note, icon_text, is_entered, matches_search,
    search_field,
};

/// Values are compared across this many of the selected; edits reach all of them.
const MOST_COMPARED: usize = 500;

/// A component that all of the selection has, with each entity's value.
type Shared = (&'static ComponentSchema, Vec<Value>);

#[derive(Default)]
pub(crate) struct Inspector {
    read_at: Option<(u64, Revision)>,
    components: Vec<Shared>,
    query: String,
    material: material::MaterialRows,
}

fn components_of(session: &Session, id: EntityId) -> Vec<(&'static ComponentSchema, Value)> {
    let (document, registry) = (session.document(), session.engine.registry());
    let mut all = document.components(id);
    // Every entity has a place, written or not, and it comes first.
    match all.iter().position(|(schema, _)| schema.name == "Transform") {
        Some(at) => all[..=at].rotate_right(1),
        // Where something is on the screen does not follow from it.
        None if all.iter().any(|(schema, _)| schema.name == "OnScreen") => {}
        None => {
            if let Some(schema) = registry.schema("Transform") {
                all.insert(0, (schema, schema.default_value()));
            }
        }
    }
    for (schema, value) in all.iter_mut().filter(|_| session.is_playing()) {
        let live = session
            .entity(id)
            .and_then(|entity| registry.get(schema.name)?.read(session.engine.world(), entity));
        if let Some(live) = &live {
            value.clone_from(live);
        }
    }
    all
}

impl Panel for Inspector {
    fn title(&self) -> &'static str {
        "Inspector"
    }

    fn place(&self) -> Place {
        Place::Right
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let session = cx.session;
        let Some(primary) = session.selection.primary() else {
            if session.is_welcoming() {
                return welcome::ui(ui, cx);
            }
            return empty_note(
                ui,
                Icon::MousePointerClick,
                "Nothing is selected",
                "Click something in the viewport or the hierarchy to see and change it here.",
            );
        };
        let now = (!session.is_playing())
            .then(|| (session.selection.revision(), session.document().revision()));
        let mut added = None;
        if now.is_none() || self.read_at != now {
            let before: Vec<_> = self.components.iter().map(|(schema, _)| schema.name).collect();
            let is_same_selection = now.zip(self.read_at).is_some_and(|(new, old)| new.0 == old.0);
            self.read(session, primary);
            let mut names = self.components.iter().map(|(schema, _)| schema.name);
            added = names.rfind(|name| is_same_selection && !before.contains(name));
        }
        self.read_at = now;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_width(ui.available_width());
            // Text that is being typed belongs to this selection, and must not pass to the next.
            ui.push_id(session.selection.revision(), |ui| {
                header::rows(ui, cx, primary);
                if session.takes_color(primary) && !session.is_playing() {
                    swatches::row(ui, cx, primary);
                }
                for (schema, values) in &self.components {
                    let top = ui.cursor().top();
                    let is_open = sections::component(ui, cx, schema, values);
                    if added == Some(schema.name) {
                        // As much of it as fits, from its heading down.
                        let bottom = ui.cursor().top().min(top + ui.clip_rect().height() * 0.9);
                        ui.scroll_to_rect(ui.min_rect().with_min_y(top).with_max_y(bottom), None);
                    }
                    if !is_open {
                        continue;
                    }
                    match schema.name {
                        "Model" => model::model_rows(ui, cx, primary),
                        "MaterialFile" => self.material.ui(ui, cx, primary),
                        "Blockout" => {
                            if let Some(cause) = session
                                .entity(primary)
                                .and_then(|it| session.engine.blockout_problem(it))
                            {
                                ui.colored_label(
                                    cx.theme.status.warning,
                                    format!("This is not as asked: {cause}."),
                                );
                            }
                        }
                        _ => {}
                    }
                }
                sections::unknown_components(ui, cx, primary);
            });
            ui.add_space(4.0);
            ui.add_enabled_ui(!session.is_playing(), |ui| self.add_component(ui, cx));
            if let Some(name) = session.copied_component().filter(|_| !session.is_playing()) {
                let label = format!("Paste {name}");
                let button = Button::new(icon_text(Icon::ClipboardCheck, &label));
                if ui
                    .add_sized([ui.available_width(), 24.0], button)
                    .accessible_name(label)
                    .clicked()
                {
                    cx.push(LevelAction::PasteComponent);
                }
            }
        });
    }
}

impl Inspector {
    fn read(&mut self, session: &Session, primary: EntityId) {
        self.components = components_of(session, primary)
            .into_iter()
            .map(|(schema, value)| (schema, vec![value]))
            .collect();
        for id in session.selection.ids().iter().rev().take(MOST_COMPARED).skip(1) {
            let own = components_of(session, *id);
            self.components.retain(|(schema, _)| own.iter().any(|(it, _)| it.name == schema.name));
            for (schema, value) in own {
                if let Some((_, values)) =
                    self.components.iter_mut().find(|(it, _)| it.name == schema.name)
                {
                    values.push(value);
                }
            }
        }
    }

    fn add_component(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let button = ui
            .add_sized(
                [ui.available_width(), 24.0],
                Button::new(icon_text(Icon::Plus, "Add Component")),
            )
            .accessible_name("Add Component");
        Popup::menu(&button)
            .width(button.rect.width().min(260.0))
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| {
                let search = search_field(ui, &mut self.query, "Search components");
                if button.clicked() {
                    self.query.clear();
                    search.request_focus();
                }
                let takes_first = is_entered(&search);
                let schemas = cx.session.engine.registry().iter().map(|kind| kind.schema());
                let offered = schemas.filter(|it| {
                    matches_search(it.name, &self.query)
                        && self.components.iter().all(|(held, _)| held.name != it.name)
                });
                ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
                    for (place, schema) in offered.enumerate() {
                        if ui.button(schema.name).on_hover_text(schema.doc).clicked()
                            || takes_first && place == 0
                        {
                            cx.push(EditAction::AddComponent(
                                cx.session.selection.ids().clone(),
                                schema.name,
                            ));
                            ui.close();
                        }
                    }
                });
            });
    }
}
