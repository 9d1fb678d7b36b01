//! A list's items or a map's entries, a page at a time, so that a long one costs no more than a
//! short one.

use std::ops::Range;

use egui::{Id, Ui};
use khora_engine::reflect::{FieldKind, FieldSchema, Step, Value};

use super::field::Field;

use crate::widgets::{Icon, NumberField, icon_button, pointer_button, text_field};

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
            // A point, a size or a colour goes on from the one before it.
            let is_a_step = matches!(kind, FieldKind::Float | FieldKind::Vec3 | FieldKind::Color);
            let new =
                items.last().filter(|_| is_a_step).cloned().unwrap_or_else(|| kind.default_value());
            self.set(Value::List([items, &[new]].concat()));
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
        for index in self.page(ui, items.len()) {
            let remove = |ui: &mut Ui| {
                if icon_button(ui, Icon::X, &format!("Remove item {}", index + 1)).clicked() {
                    self.set(Value::List([&items[..index], &items[index + 1..]].concat()));
                }
            };
            let (item, label) = (self.part(Step::Index(index)), format!("Item {}", index + 1));
            let caption = |ui: &mut Ui| {
                item.caption(ui, schema, &label);
                // A list of steps is run in its order.
                let can_rise = index > 0 && matches!(kind, FieldKind::Variants(_));
                if can_rise
                    && pointer_button(ui, Icon::ArrowUp, &format!("Move item {} up", index + 1))
                        .clicked()
                {
                    let mut moved = items.to_vec();
                    moved.swap(index - 1, index);
                    self.set(Value::List(moved));
                }
            };
            item.row(ui, schema, kind, caption, remove);
        }
    }

    pub(super) fn add_entry_button(
        &self,
        ui: &mut Ui,
        kind: &FieldKind,
        entries: &[(String, Value)],
    ) {
        if ui.button("Add entry").clicked() {
            let mut names = (entries.len() + 1..).map(|number| format!("entry {number}"));
            let key =
                names.find(|name| entries.iter().all(|(key, _)| key != name)).unwrap_or_default();
            self.set(Value::Map([entries, &[(key, kind.default_value())]].concat()));
            self.show_item(ui, entries.len());
        }
    }

    pub(super) fn entries(
        &self,
        ui: &mut Ui,
        schema: &FieldSchema,
        kind: &FieldKind,
        entries: &[(String, Value)],
    ) {
        for index in self.page(ui, entries.len()) {
            let key = &entries[index].0;
            let rename = |ui: &mut Ui| {
                let name = format!("Name of {}.{key}", self.name());
                let Some(new) = text_field(ui, &name, Some(key), ui.available_width()) else {
                    return;
                };
                if entries.iter().any(|(taken, _)| *taken == new) {
                    return self.cx.warn(format!("{} already has an entry {new:?}", self.name()));
                }
                let mut renamed = entries.to_vec();
                renamed[index].0 = new;
                self.set(Value::Map(renamed));
            };
            let remove = |ui: &mut Ui| {
                if icon_button(ui, Icon::X, &format!("Remove {key}")).clicked() {
                    self.set(Value::Map([&entries[..index], &entries[index + 1..]].concat()));
                }
            };
            self.part(Step::key(key)).row(ui, schema, kind, rename, remove);
        }
    }

    /// Those of `count` things that are shown, under a pager if there are others.
    fn page(&self, ui: &mut Ui, count: usize) -> Range<usize> {
        let wanted: usize = ui.data(|data| data.get_temp(self.place_id())).unwrap_or(0);
        let first = wanted.min(count.saturating_sub(1)) / PAGE * PAGE;
        let page = first..count.min(first + PAGE);
        if count > PAGE {
            ui.horizontal(|ui| self.pager(ui, wanted.min(page.end - 1), count));
        }
        page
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
