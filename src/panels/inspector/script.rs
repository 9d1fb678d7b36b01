//! A script's own fields, and values of any kind.

use egui::Ui;
use khora_engine::reflect::{AnyValue, FieldKind, FieldPath, FieldSchema, Reflect, Step, Value};
use khora_engine::scene::{EntityId, value_from_ron, value_to_ron};

use super::field::Field;
use crate::actions::requests;
use crate::session::{EditAction, GameAction};
use crate::widgets::{Icon, icon_text, pointer_button, text_field};

impl Field<'_> {
    /// It is typed as a scene would hold it, and anything else is taken for text.
    pub(super) fn any(&self, ui: &mut Ui, width: f32) -> Option<Value> {
        let typed =
            text_field(ui, &self.name(), self.common().map(value_to_ron).as_deref(), width)?;
        let read = |text: &str| value_from_ron(text, &FieldKind::Any, "").ok();
        Some(read(&typed).or_else(|| read(&format!("({typed})"))).unwrap_or(Value::Text(typed)))
    }

    /// The rows under a `Script`'s path. This is the whole component.
    pub(super) fn script_rows(&self, ui: &mut Ui, primary: EntityId) {
        let cx = self.cx;
        let Some(file) = cx.session.script_of(primary) else {
            if ui
                .button(icon_text(Icon::Plus, "New Script…"))
                .accessible_name("New Script")
                .clicked()
            {
                cx.push(requests::new_script());
            }
            return;
        };
        ui.horizontal_wrapped(|ui| {
            if ui.button(icon_text(Icon::FileCode, "Edit")).accessible_name("Edit Script").clicked()
            {
                cx.push(GameAction::Open(file.clone(), None));
            }
            if file.is_file()
                && ui.button(icon_text(Icon::ExternalLink, "Open in External Editor")).clicked()
            {
                cx.push(GameAction::OpenOutside(file.clone()));
            }
        });
        let Some(handle) = cx
            .session
            .script_fields(&file)
            .filter(|_| self.part(Step::Field("path")).common().is_some())
        else {
            return;
        };
        for problem in handle.diagnostics() {
            let line = problem.position.map(|at| format!("Line {}: ", at.line)).unwrap_or_default();
            ui.colored_label(cx.theme.status.warning, line + &problem.message);
        }
        let (values, known) = (self.part(Step::Field("values")), handle.get());
        let fields = known.as_ref().map_or(&[][..], |known| &known.fields);
        for field in fields {
            values.script_row(ui, field);
        }
        let Some(Value::Map(given)) = values.values.first() else { return };
        for (name, value) in
            given.iter().filter(|(name, _)| fields.iter().all(|field| field.name != name))
        {
            let doc = "The script has no such field.";
            if let Ok(field) = FieldSchema::new(name, doc, FieldKind::Any, value.clone()) {
                values.script_row(ui, &field);
            }
        }
    }

    /// This is the map of values.
    fn script_row(&self, ui: &mut Ui, schema: &FieldSchema) {
        let key = Step::key(schema.name);
        let shown = |values: &&Value| {
            let own = values
                .part(key)
                .and_then(|own| AnyValue::from_value(own).ok()?.as_kind(&schema.kind));
            own.unwrap_or_else(|| schema.default.clone())
        };
        let shown: Vec<_> = self.values.iter().map(shown).collect();
        let (mut field, is_given) = (self.part(key), !self.part(key).values.is_empty());
        (field.values, field.is_loose) = (shown.iter().collect(), true);
        if let Some(link) = AnyValue::new(schema.default.clone()).map(|it| it.to_value())
            && let Value::Variant(name, _) = link
        {
            field.address.path =
                field.address.path.then(Step::Variant(name)).then(Step::Field("0"));
            field.is_loose = false;
        }
        let reset = |ui: &mut Ui| {
            if is_given
                && pointer_button(ui, Icon::RotateCcw, &format!("Reset {}", schema.name)).clicked()
            {
                self.forget(schema.name);
            }
        };
        field.row(ui, schema, &schema.kind, |ui| field.caption(ui, schema, &schema.label()), reset);
    }

    /// Takes an entry out of each entity's map.
    fn forget(&self, name: &str) {
        let without = |id: &EntityId| {
            let Value::Map(mut entries) = self.cx.session.value_at(*id, &self.address)? else {
                return None;
            };
            entries.retain(|(key, _)| key != name);
            Some((*id, Value::Map(entries)))
        };
        self.cx.push(EditAction::SetEach(
            self.address.clone(),
            self.address.ids.iter().filter_map(without).collect(),
        ));
    }

    /// Sets one of a script's values, which may not be written yet, from a change at `path` within it.
    pub(super) fn set_loosely(&self, path: &FieldPath, new: Value) {
        let whole = match (path.steps().last(), self.values.first(), &new) {
            (Some(Step::Axis(axis)), Some(Value::Vec3(old)), Value::Float(number)) => {
                let mut vector = *old;
                vector[*axis] = *number;
                Value::Vec3(vector)
            }
            _ => new,
        };
        if let Some(held) = AnyValue::new(whole) {
            self.cx.push(EditAction::Set(self.address.clone(), held.to_value()));
        }
    }
}
