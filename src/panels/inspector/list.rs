//! A list's items, a page at a time, so that a long one costs no more than a short one.

use egui::{Id, Ui};
use khora_engine::reflect::{FieldKind, FieldSchema, Step, Value};

use super::field::Field;
use crate::widgets::{Icon, NumberField, icon_button};

const PAGE: usize = 20;
/// Items that one point of dragging passes.
const DRAG_STEP: f32 = 0.5;

impl Field<'_> {
    /// Where the index of the item to show is kept, for this selection.
    fn place_id(&self) -> Id {
        Id::unique(("list place", self.cx.session.selection.revision(), self.name()))
    }

    fn show_item(&self, ui: &Ui, index: usize) {
        ui.data_mut(|data| data.insert_temp(self.place_id(), index));
        ui.ctx().request_repaint();
    }

    pub(super) fn add_item_button(&self, ui: &mut Ui, kind: &FieldKind, items: &[Value]) {
        if ui.button("Add item").clicked() {
            self.set(Value::List([items, &[kind.default_value()]].concat()));
            self.show_item(ui, items.len());
        }
    }

    pub(super) fn items(
        &self,
        ui: &mut Ui,
        schema: &FieldSchema,
        kind: &FieldKind,
        items: &[Value],
    ) {
        let wanted: usize = ui.data(|data| data.get_temp(self.place_id())).unwrap_or(0);
        let first = wanted.min(items.len().saturating_sub(1)) / PAGE * PAGE;
        let page = first..items.len().min(first + PAGE);
        if items.len() > PAGE {
            ui.horizontal(|ui| self.pager(ui, wanted.min(page.end - 1), items.len()));
        }
        for index in page {
            let remove = |ui: &mut Ui| {
                if icon_button(ui, Icon::X, &format!("Remove item {}", index + 1)).clicked() {
                    self.set(Value::List([&items[..index], &items[index + 1..]].concat()));
                }
            };
            let label = format!("Item {}", index + 1);
            self.part(Step::Index(index)).row(ui, schema, kind, &label, remove);
        }
    }

    fn pager(&self, ui: &mut Ui, index: usize, count: usize) {
        ui.spacing_mut().item_spacing.x = 3.0;
        let first = index / PAGE * PAGE;
        let turn = |ui: &mut Ui, icon, name, to: Option<usize>| {
            let button = ui.add_enabled_ui(to.is_some(), |ui| icon_button(ui, icon, name));
            if let Some(to) = to.filter(|_| button.inner.clicked()) {
                self.show_item(ui, to);
            }
        };
        turn(ui, Icon::ChevronLeft, "Earlier items", first.checked_sub(PAGE));
        turn(ui, Icon::ChevronRight, "Later items", Some(first + PAGE).filter(|to| *to < count));
        ui.weak("Go to");
        let name = format!("Go to an item of {}", self.name());
        let field = NumberField {
            range: (1, count as i64),
            step: DRAG_STEP,
            ..NumberField::new(&name, Some(index as i64 + 1))
        };
        if let Some(number) = field.show(ui) {
            self.show_item(ui, number as usize - 1);
        }
        ui.weak(format!("of {count}"));
    }
}
