//! One field's row, for one entity or many.

use egui::{Align, Label, Layout, RichText, Sense, Ui, vec2};
use khora_engine::reflect::{FieldKind, FieldSchema, Step, Value};

use super::relevance;
use crate::session::{EditAction, FieldAddress};
use crate::widgets::{EditorContext, Icon, pointer_button};

const RESET_WIDTH: f32 = 24.0;

pub(super) struct Field<'a> {
    pub cx: &'a EditorContext<'a>,
    pub address: FieldAddress,
    /// Each entity's, the primary one's first.
    pub values: Vec<&'a Value>,
    /// It is one of a script's values, which is shown as a kind of its own but held as any.
    pub is_loose: bool,
}

impl<'a> Field<'a> {
    pub fn part(&self, step: Step) -> Self {
        let address = FieldAddress { path: self.address.path.then(step), ..self.address.clone() };
        Self {
            cx: self.cx,
            address,
            values: self.values.iter().filter_map(|value| value.part(step)).collect(),
            is_loose: false,
        }
    }

    /// The value, unless the entities differ.
    pub fn common(&self) -> Option<&'a Value> {
        let (first, others) = self.values.split_first()?;
        others.iter().all(|value| value == first).then_some(*first)
    }

    pub fn set(&self, value: Value) {
        self.set_at(&self.address, value);
    }

    /// `address` is its own, or that of one of its numbers.
    pub fn set_at(&self, address: &FieldAddress, value: Value) {
        match self.is_loose {
            true => self.set_loosely(&address.path, value),
            false => self.cx.push(EditAction::Set(address.clone(), value)),
        }
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.address.component, self.address.path)
    }

    pub fn rows(&self, ui: &mut Ui, fields: &'static [FieldSchema]) {
        let applies = |schema: &&FieldSchema| {
            self.values.iter().any(|it| relevance::applies(self.address.component, it, schema.name))
        };
        for schema in fields.iter().filter(applies) {
            let part = self.part(Step::Field(schema.name));
            part.row(
                ui,
                schema,
                &schema.kind,
                |ui| part.caption(ui, schema, &schema.label()),
                |_| {},
            );
        }
    }

    /// `button` draws at the row's end, where a component's own fields have their reset.
    pub fn row(
        &self,
        ui: &mut Ui,
        schema: &FieldSchema,
        kind: &FieldKind,
        caption: impl FnOnce(&mut Ui),
        button: impl FnOnce(&mut Ui),
    ) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let width = (ui.available_width() * 0.32).clamp(66.0, 130.0);
            ui.allocate_ui_with_layout(
                vec2(width, 20.0),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_min_width(width);
                    caption(ui);
                },
            );
            self.editor(ui, schema, kind, (ui.available_width() - RESET_WIDTH - 3.0).max(40.0));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.reset_button(ui, schema);
                button(ui);
            });
        });
        self.inner_rows(ui, schema, kind);
    }

    pub fn caption(&self, ui: &mut Ui, schema: &FieldSchema, label: &str) {
        let (cx, is_overridden) = (self.cx, self.is_overridden());
        let primary = cx.session.selection.primary();
        let has_prefab =
            || primary.is_some_and(|id| cx.session.document().prefab_file(id).is_some());
        let (text, note) = match is_overridden {
            true if !has_prefab() => (
                RichText::new(label).color(cx.theme.status.info),
                "\nThe scene overrides what the model has.",
            ),
            true => (
                RichText::new(label).color(cx.theme.status.info),
                "\nThis instance overrides it. Right-click to apply it to the prefab.",
            ),
            false => (RichText::new(label), ""),
        };
        let caption = ui
            .add(Label::new(text).truncate().show_tooltip_when_elided(false).sense(Sense::CLICK))
            .on_hover_text(format!("{label}: {}{note}", schema.doc));
        if is_overridden {
            caption.context_menu(|ui| {
                let apply = EditAction::ApplyOverride(self.address.clone());
                if has_prefab() {
                    cx.menu_entry(ui, Some(Icon::Upload), "Apply to Prefab", apply);
                }
                let revert = EditAction::Reset(self.address.clone());
                cx.menu_entry(ui, Some(Icon::RotateCcw), "Revert", revert);
            });
        }
    }

    /// The variant that all the entities have, if they have the same.
    pub fn common_variant(&self) -> Option<&'static str> {
        let name = |value: &&Value| match value {
            Value::Enum(name) | Value::Variant(name, _) => Some(*name),
            _ => None,
        };
        let first = name(self.values.first()?);
        first.filter(|_| self.values.iter().all(|value| name(value) == first))
    }

    /// What an option holds, if it does in all the entities.
    pub fn held(&self) -> Option<Self> {
        Some(self.part(Step::Held)).filter(|held| held.values.len() == self.values.len())
    }

    fn is_overridden(&self) -> bool {
        let (session, FieldAddress { component, path, .. }) = (self.cx.session, &self.address);
        session
            .selection
            .primary()
            .is_some_and(|id| session.document().is_overridden(id, component, path))
    }

    fn reset_button(&self, ui: &mut Ui, schema: &FieldSchema) {
        let session = self.cx.session;
        if self.address.path.steps().len() != 1 || session.is_playing() {
            return;
        }
        let is_member = session.selection.primary().is_some_and(|id| {
            self.address.file.is_none() && session.document().instance_of(id).is_some()
        });
        let (verb, can_reset) = match is_member {
            true => ("Revert", self.is_overridden()),
            false => ("Reset", self.common() != Some(&schema.default)),
        };
        if can_reset
            && pointer_button(ui, Icon::RotateCcw, &format!("{verb} {}", self.name())).clicked()
        {
            self.cx.push(EditAction::Reset(self.address.clone()));
        }
    }

    /// The rows of the values that this one holds.
    fn inner_rows(&self, ui: &mut Ui, schema: &FieldSchema, kind: &FieldKind) {
        let indented = |ui: &mut Ui, rows: &dyn Fn(&mut Ui)| {
            ui.indent(self.name(), rows);
        };
        match (kind, self.common()) {
            (FieldKind::Struct(fields), _) => indented(ui, &|ui| self.rows(ui, fields)),
            (FieldKind::List(item), Some(Value::List(items))) => {
                indented(ui, &|ui| self.items(ui, schema, item, items))
            }
            (FieldKind::Map(item), Some(Value::Map(entries))) => {
                indented(ui, &|ui| self.entries(ui, schema, item, entries))
            }
            (FieldKind::Optional(kind), _) => {
                if let Some(held) = self.held() {
                    held.inner_rows(ui, schema, kind);
                }
            }
            (FieldKind::Variants(variants), _) => {
                let variant = variants.iter().find(|it| Some(it.name) == self.common_variant());
                if let Some(variant) = variant.filter(|variant| !variant.fields().is_empty()) {
                    self.part(Step::Variant(variant.name)).inner_rows(ui, schema, &variant.kind);
                }
            }
            _ => {}
        }
    }
}
