//! A `Budget` names agents and strategies, of which the engine has a list.

use egui::{ComboBox, RichText, Ui};
use khora_engine::components::Budget;
use khora_engine::reflect::{Reflected, Step, Value};

use super::field::Field;

impl Field<'_> {
    /// What this text may be, if it is a name in a `Budget`'s rule. An empty one asks nothing.
    pub(super) fn names_on_offer(&self) -> Option<Vec<&'static str>> {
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
    pub(super) fn choose_name(
        &self,
        ui: &mut Ui,
        names: &[&'static str],
        width: f32,
    ) -> Option<Value> {
        let current =
            if let Some(Value::Text(text)) = self.common() { Some(text.as_str()) } else { None };
        let shown = match current {
            None => RichText::new("mixed"),
            Some("") => RichText::new("none"),
            Some(name) if names.contains(&name) => RichText::new(name),
            Some(name) => {
                RichText::new(format!("{name} (unknown)")).color(self.cx.theme.status.warning)
            }
        };
        let mut chosen = None;
        let list = ComboBox::from_id_salt(self.name()).width(width).truncate().selected_text(shown);
        let list = list.show_ui(ui, |ui| {
            for &name in names {
                let label = if name.is_empty() { "none" } else { name };
                if ui.selectable_label(current == Some(name), label).clicked() {
                    chosen = Some(Value::Text(name.into()));
                }
            }
        });
        list.response.accessible_name(self.name());
        chosen
    }
}
