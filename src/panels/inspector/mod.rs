//! The selection's components. Widgets follow each field's kind, and a few components have rows
//! under their fields.

mod editors;
mod field;
mod list;
mod material;
mod model;
mod names;
mod reference;
mod relevance;
mod script;
mod swatches;

use egui::{
    Align, Button, Frame, Layout, Margin, Popup, PopupCloseBehavior, RichText, ScrollArea, Ui,
};
use khora_engine::components::Script;
use khora_engine::reflect::{ComponentSchema, FieldPath, Reflected, Value};
use khora_engine::scene::{EntityId, Revision};

use crate::actions::AppAction;
use crate::session::{EditAction, FieldAddress, LevelAction, Session};
use crate::widgets::{
    EditorContext, Icon, Panel, Place, empty_note, icon_button, icon_text, listed_icon,
    matches_search, pointer_button, search_field, text_field,
};

/// Values are compared across this many of the selected; edits reach all of them.
const MOST_COMPARED: usize = 500;
/// Of the text of a component that this program does not know.
const MOST_UNKNOWN_BYTES: usize = 600;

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
                header(ui, cx, primary);
                if session.takes_color(primary) && !session.is_playing() {
                    swatches::row(ui, cx, primary);
                }
                for (schema, values) in &self.components {
                    let top = ui.cursor().top();
                    let is_open = component(ui, cx, schema, values);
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
                unknown_components(ui, cx, primary);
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
                let is_entered =
                    search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
                let schemas = cx.session.engine.registry().iter().map(|kind| kind.schema());
                let offered = schemas.filter(|it| {
                    matches_search(it.name, &self.query)
                        && self.components.iter().all(|(held, _)| held.name != it.name)
                });
                ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
                    for (place, schema) in offered.enumerate() {
                        if ui.button(schema.name).on_hover_text(schema.doc).clicked()
                            || is_entered && place == 0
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

fn header(ui: &mut Ui, cx: &EditorContext<'_>, primary: EntityId) {
    let (session, document) = (cx.session, cx.session.document());
    ui.horizontal(|ui| match session.selection.ids().len() {
        1 => {
            let (engine, entity) = (&session.engine, session.entity(primary));
            let icon = listed_icon(session, primary);
            ui.label(RichText::new(icon.unicode()).size(15.0)).on_hover_ui(|ui| {
                ui.label(format!(
                    "Its id is \"{}\"",
                    document.spelling(primary).unwrap_or_default()
                ));
                if let Some(entity) = entity {
                    ui.label(format!(
                        "Its significance from here is {:.2}",
                        engine.significance(entity)
                    ));
                }
            });
            let new = ui.add_enabled_ui(!session.is_playing(), |ui| {
                text_field(ui, "Name", Some(document.label(primary)), ui.available_width())
            });
            if let Some(name) = new.inner {
                cx.push(EditAction::Rename(primary, name));
            }
        }
        count => {
            ui.strong(format!("{count} entities"));
        }
    });
    if session.selection.ids().len() > MOST_COMPARED {
        ui.weak(format!("Values are compared across the last {MOST_COMPARED}. Changes reach all."));
    }
    if session.is_playing() {
        ui.colored_label(cx.theme.status.forced, "Live values. Changes last until you stop.");
    }
    if let Some(model) =
        document.model_of(primary).filter(|_| document.prefab_file(primary).is_none())
    {
        ui.horizontal(|ui| {
            cx.tool_button(ui, EditAction::RevertOverrides, false);
            let text = RichText::new(format!("Part of {}", document.label(model)));
            ui.add(egui::Label::new(text.color(cx.theme.status.info)).truncate());
        });
    }
    if let Some(file) = document.prefab_file(primary) {
        ui.horizontal(|ui| {
            cx.tool_button(ui, AppAction::OpenPrefab, false);
            for it in [EditAction::ApplyOverrides, EditAction::RevertOverrides, EditAction::Unpack]
            {
                cx.tool_button(ui, it, false);
            }
            let role =
                if document.instance_of(primary).is_some() { "Part of" } else { "Instance of" };
            let text =
                RichText::new(format!("{role} {}", file.file_name().unwrap_or_default().display()))
                    .color(cx.theme.status.info);
            ui.add(egui::Label::new(text).truncate());
        });
    }
}

/// A bar with a name, and buttons at its right. Says whether the section is open.
fn section(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (name, doc): (&str, &str),
    buttons: impl FnOnce(&mut Ui),
) -> bool {
    let id = egui::Id::unique(("closed section", name));
    let is_open = !ui.data_mut(|data| *data.get_temp_mut_or(id, false));
    ui.add_space(2.0);
    Frame::new()
        .fill(cx.theme.surface.raised)
        .corner_radius(4)
        .inner_margin(Margin::symmetric(4, 0))
        .show(ui, |ui| {
            ui.horizontal(|ui| {
                let title = RichText::new(icon_text(
                    if is_open { Icon::ChevronDown } else { Icon::ChevronRight },
                    name,
                ))
                .strong();
                if ui
                    .add(Button::new(title).frame(false))
                    .accessible_name(name)
                    .on_hover_text(doc)
                    .clicked()
                {
                    ui.data_mut(|data| data.insert_temp(id, is_open));
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add_enabled_ui(!cx.session.is_playing(), buttons)
                });
            });
        });
    is_open
}

fn remove_button(ui: &mut Ui, cx: &EditorContext<'_>, name: &str) {
    if icon_button(ui, Icon::X, &format!("Remove {name}")).clicked() {
        cx.push(EditAction::RemoveComponent(cx.session.selection.ids().clone(), name.to_owned()));
    }
}

/// Says whether its section is open.
fn component(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    schema: &'static ComponentSchema,
    values: &[Value],
) -> bool {
    let address =
        FieldAddress::new(cx.session.selection.ids().clone(), schema.name, FieldPath::default());
    let buttons = |ui: &mut Ui| {
        if schema.name != "Transform" {
            remove_button(ui, cx, schema.name);
        }
        if pointer_button(ui, Icon::Copy, &format!("Copy {}", schema.name)).clicked() {
            cx.push(LevelAction::CopyComponent(schema.name));
        }
    };
    let is_open = section(ui, cx, (schema.name, schema.doc), buttons);
    if is_open {
        let field = field::Field { cx, address, values: values.iter().collect(), is_loose: false };
        ui.push_id(schema.name, |ui| {
            for own in schema.fields {
                if let Some(primary) = cx.session.selection.primary()
                    && (schema.name, own.name) == ("Script", "values")
                    && schema == Script::schema()
                {
                    field.script_rows(ui, primary);
                    continue;
                }
                field.rows(ui, std::slice::from_ref(own));
                if (schema.name, own.name) == ("Animator", "clip") {
                    model::scrubber(ui, cx);
                }
            }
        });
    }
    is_open
}

fn unknown_components(ui: &mut Ui, cx: &EditorContext<'_>, primary: EntityId) {
    let all = if cx.session.selection.ids().len() == 1 {
        cx.session.document().unknown_components(primary)
    } else {
        Vec::new()
    };
    for (name, text) in all {
        if section(ui, cx, (&name, "This program does not know it, and keeps it as it is."), |ui| {
            remove_button(ui, cx, &name)
        }) {
            let (shown, rest) = text.split_at(text.floor_char_boundary(MOST_UNKNOWN_BYTES));
            ui.label(RichText::new(shown).monospace().weak());
            if !rest.is_empty() {
                ui.weak(format!("… and {} more bytes in the file", rest.len()));
            }
        }
    }
}
