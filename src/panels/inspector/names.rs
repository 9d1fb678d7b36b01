//! Text fields that name something of which there is a list: agents, strategies, clips, variants.

use egui::{ComboBox, PopupCloseBehavior, RichText, ScrollArea, Ui};
use khora_engine::components::Budget;
use khora_engine::plugins::{Trigger, TriggerAction};
use khora_engine::reflect::{Reflected, Step, Value};
use khora_engine::scene::EntityId;

use super::field::Field;
use crate::widgets::{is_entered, matches_search, search_field};

/// A longer list can be searched.
const SHORT_LIST: usize = 12;

impl<'a> Field<'a> {
    /// What this text may be, if there is a list. An empty name asks nothing.
    pub(super) fn names_on_offer(&self) -> Option<Vec<&'a str>> {
        let session = self.cx.session;
        let model = || session.model_of(session.selection.primary()?);
        let clips = || Some(model()?.clips.iter().map(|clip| &*clip.name));
        match (self.address.component, self.address.path.steps()) {
            ("Animator", [Step::Field("clip")]) => Some(clips()?.collect()),
            ("Animator", [Step::Field("blend_clip")]) => {
                Some(std::iter::once("").chain(clips()?).collect())
            }
            ("ModelImport", [Step::Field("variant")]) => Some(
                std::iter::once("").chain(model()?.variants.iter().map(String::as_str)).collect(),
            ),
            ("Character", [Step::Field("idle_clip" | "walk_clip" | "jump_clip")]) => {
                Some(std::iter::once("").chain(clips()?).collect())
            }
            ("Trigger", [_, Step::Index(action), Step::Variant("Clip"), Step::Field("name")]) => {
                let primary = session.selection.primary()?;
                let TriggerAction::Clip { target, .. } =
                    session.live::<Trigger>(primary)?.actions.get(*action)?
                else {
                    return None;
                };
                let target =
                    if target.is_empty() { primary } else { EntityId::new(target.as_str()) };
                Some(session.model_of(target)?.clips.iter().map(|clip| &*clip.name).collect())
            }
            _ => self.names_in_a_rule(),
        }
    }

    fn names_in_a_rule(&self) -> Option<Vec<&'static str>> {
        let (session, governor) = (self.cx.session, self.cx.engine().governor());
        let [_, Step::Index(rule), Step::Field(field)] = *self.address.path.steps() else {
            return None;
        };
        if self.address.component != Budget::schema().name {
            return None;
        }
        if field == "agent" {
            return Some(governor.agents().map(|it| it.as_str()).collect());
        }
        let named = &session.live::<Budget>(session.selection.primary()?)?.rules.get(rule)?.agent;
        let agent = governor.agents().find(|it| it.as_str() == named);
        let strategies = agent.into_iter().flat_map(|it| governor.strategies(it));
        Some(std::iter::once("").chain(strategies.map(|it| it.as_str())).collect())
    }

    /// A name that is not on offer stays until another is chosen, since a plugin may know it.
    pub(super) fn choose_name(&self, ui: &mut Ui, names: &[&str], width: f32) -> Option<Value> {
        let current =
            if let Some(Value::Text(text)) = self.common() { Some(text.as_str()) } else { None };
        let shown = match current {
            None => RichText::new("mixed"),
            Some("")
                if let Some(first) = names
                    .first()
                    .filter(|_| self.address.component == "Animator" && !names.contains(&"")) =>
            {
                RichText::new(*first)
            }
            Some("") => RichText::new("none"),
            Some(name)
                if names.contains(&name)
                    || self.address.component == "Character"
                        && names.iter().any(|it| it.eq_ignore_ascii_case(name)) =>
            {
                RichText::new(name)
            }
            Some(name) => {
                RichText::new(format!("{name} (unknown)")).color(self.cx.theme.status.warning)
            }
        };
        let mut chosen = None;
        let list = ComboBox::from_id_salt(self.name()).width(width).truncate().selected_text(shown);
        let list =
            list.height(f32::INFINITY).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let id = ui.scope_id().with(("search", self.name()));
        let known = ui.data_mut(|data| data.remove_temp::<String>(id));
        let mut query = known.clone().unwrap_or_default();
        let list = list.show_ui(ui, |ui| {
            let mut takes_first = false;
            if names.len() > SHORT_LIST {
                let field = search_field(ui, &mut query, "Search");
                takes_first = is_entered(&field);
                if known.is_none() {
                    field.request_focus();
                }
            }
            ScrollArea::vertical().max_height(260.0).show(ui, |ui| {
                for &name in names.iter().filter(|name| matches_search(name, &query)) {
                    let label = if name.is_empty() { "none" } else { name };
                    if ui.selectable_label(current == Some(name), label).clicked()
                        || std::mem::take(&mut takes_first)
                    {
                        chosen = Some(Value::Text(name.into()));
                        ui.close();
                    }
                }
            });
        });
        if list.inner.is_some() {
            ui.data_mut(|data| data.insert_temp(id, query));
        }
        list.response.accessible_name(self.name());
        chosen
    }
}
