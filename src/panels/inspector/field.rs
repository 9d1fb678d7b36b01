//! One field's row, for one entity or many.

use egui::{Align, Checkbox, ComboBox, Label, Layout, RichText, Sense, Ui, vec2};
use khora_engine::reflect::{Color, FieldKind, FieldPath, FieldSchema, Step, Value};

use crate::session::{EditAction, FieldAddress};
use crate::widgets::{Icon, NumberField, PanelContext, Quantity, pointer_button, text_field};

const RESET_WIDTH: f32 = 24.0;
/// The least that one point of dragging adds to a whole number.
const WHOLE_STEP: f32 = 0.2;

pub(super) struct Field<'a> {
    pub cx: &'a PanelContext<'a>,
    pub address: FieldAddress,
    /// Each entity's, the primary one's first.
    pub values: Vec<&'a Value>,
}

impl<'a> Field<'a> {
    pub fn part(&self, step: Step) -> Self {
        let inner = |value: &&'a Value| match (step, *value) {
            (Step::Field(name), value) => value.field(name),
            (Step::Index(index), Value::List(items)) => items.get(index),
            _ => None,
        };
        let address = FieldAddress { path: self.address.path.then(step), ..self.address.clone() };
        Self { cx: self.cx, address, values: self.values.iter().filter_map(inner).collect() }
    }

    /// The value, unless the entities differ.
    pub fn common(&self) -> Option<&'a Value> {
        let (first, others) = self.values.split_first()?;
        others.iter().all(|value| value == first).then_some(*first)
    }

    pub fn set(&self, value: Value) {
        self.cx.push(EditAction::Set(self.address.clone(), value));
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.address.component, self.address.path)
    }

    pub fn rows(&self, ui: &mut Ui, fields: &'static [FieldSchema]) {
        for schema in fields {
            let part = self.part(Step::Field(schema.name));
            part.row(ui, schema, &schema.kind, &schema.label(), |_| {});
        }
    }

    /// `button` draws at the row's end, where a component's own fields have their reset.
    pub fn row(
        &self,
        ui: &mut Ui,
        schema: &FieldSchema,
        kind: &FieldKind,
        label: &str,
        button: impl FnOnce(&mut Ui),
    ) {
        let (cx, document) = (self.cx, self.cx.session.document());
        let (primary, is_top) =
            (cx.session.selection.primary(), self.address.path.steps().len() == 1);
        let is_member = primary.is_some_and(|id| document.instance_of(id).is_some());
        let is_overridden = primary.is_some_and(|id| {
            document.is_overridden(id, self.address.component, &self.address.path)
        });
        let can_reset = is_top
            && !cx.session.is_playing()
            && if is_member { is_overridden } else { self.common() != Some(&schema.default) };
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let label_width = (ui.available_width() * 0.32).clamp(66.0, 130.0);
            let text = if is_overridden {
                RichText::new(label).color(cx.theme.status.info)
            } else {
                RichText::new(label)
            };
            let caption = ui.allocate_ui_with_layout(
                vec2(label_width, 20.0),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_min_width(label_width);
                    ui.add(
                        Label::new(text)
                            .truncate()
                            .show_tooltip_when_elided(false)
                            .sense(Sense::CLICK),
                    )
                },
            );
            let note = if is_overridden {
                "\nThis instance overrides it. Right-click to apply it to the prefab."
            } else {
                ""
            };
            let caption = caption.inner.on_hover_text(format!("{label}: {}{note}", schema.doc));
            if is_overridden {
                caption.context_menu(|ui| {
                    cx.menu_entry(
                        ui,
                        Some(Icon::Upload),
                        "Apply to Prefab",
                        EditAction::ApplyOverride(self.address.clone()),
                    );
                    cx.menu_entry(
                        ui,
                        Some(Icon::RotateCcw),
                        "Revert",
                        EditAction::Reset(self.address.clone()),
                    );
                });
            }
            self.editor(ui, schema, kind, (ui.available_width() - RESET_WIDTH - 3.0).max(40.0));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let verb = if is_member { "Revert" } else { "Reset" };
                if can_reset
                    && pointer_button(ui, Icon::RotateCcw, &format!("{verb} {}", self.name()))
                        .clicked()
                {
                    cx.push(EditAction::Reset(self.address.clone()));
                }
                button(ui);
            });
        });
        match (kind, self.common()) {
            (FieldKind::Struct(fields), _) => _ = ui.indent(label, |ui| self.rows(ui, fields)),
            (FieldKind::List(item), Some(Value::List(items))) => {
                _ = ui.indent(label, |ui| self.items(ui, schema, item, items))
            }
            _ => {}
        }
    }

    fn editor(&self, ui: &mut Ui, schema: &FieldSchema, kind: &FieldKind, width: f32) {
        let (name, common) = (self.name(), self.common());
        let new = match (kind, common) {
            (FieldKind::Bool, _) => {
                let mut is_on = common == Some(&Value::Bool(true));
                ui.add(Checkbox::without_text(&mut is_on).indeterminate(common.is_none()))
                    .accessible_name(&name)
                    .changed()
                    .then_some(Value::Bool(is_on))
            }
            (FieldKind::Float, _) => {
                let value =
                    if let Some(Value::Float(value)) = common { Some(*value) } else { None };
                NumberField { value, ..real_field(schema, &name, width) }.show(ui).map(Value::Float)
            }
            (FieldKind::Int { min, max }, _) => {
                let value = if let Some(Value::Int(value)) = common { Some(*value) } else { None };
                let end =
                    |end: Option<f32>, own| end.map_or(own, |end| (end as i64).clamp(*min, *max));
                let range =
                    (end(schema.min.map(f32::ceil), *min), end(schema.max.map(f32::floor), *max));
                let field = number_field(schema, &name, width);
                NumberField { value, range, step: field.step.max(WHOLE_STEP), ..field }
                    .show(ui)
                    .map(Value::Int)
            }
            (FieldKind::Text, _) => text_field(
                ui,
                &name,
                if let Some(Value::Text(text)) = common { Some(text) } else { None },
                width,
            )
            .map(Value::Text),
            (FieldKind::Vec3, _) => return self.axes(ui, &real_field(schema, &name, width), width),
            (FieldKind::Color, _) => self.color(ui, width),
            (FieldKind::Enum(variants), _) => {
                let current = if let Some(Value::Enum(name)) = common { name } else { "mixed" };
                let list = ComboBox::from_id_salt(&name)
                    .width(width)
                    .selected_text(current)
                    .show_ui(ui, |ui| {
                        let clicked = variants.iter().filter(|it| {
                            ui.selectable_label(it.name == current, it.name)
                                .on_hover_text(it.doc)
                                .clicked()
                        });
                        clicked.fold(None, |_, it| Some(Value::Enum(it.name)))
                    });
                list.response.accessible_name(&name);
                list.inner.flatten()
            }
            (FieldKind::Asset(sort), _) => return self.asset(ui, *sort, width),
            (FieldKind::Entity, _) => return self.entity(ui, width),
            (FieldKind::List(item), Some(Value::List(items))) => {
                return self.add_item_button(ui, item, items);
            }
            (FieldKind::List(_), _) => return drop(ui.weak("mixed")),
            // A struct's fields have rows of their own.
            _ => None,
        };
        new.into_iter().for_each(|new| self.set(new));
    }

    /// Each axis is set alone, so that every entity keeps its others.
    fn axes(&self, ui: &mut Ui, number: &NumberField<'_, f32>, width: f32) {
        for axis in 0..3 {
            let address = FieldAddress {
                path: self.address.path.then(Step::Axis(axis)),
                ..self.address.clone()
            };
            let only = FieldPath::from_iter([Step::Axis(axis)]);
            let mut each = self.values.iter().map(|value| value.get(&only));
            let value = match each.next().flatten() {
                Some(Value::Float(first)) if each.all(|it| it == Some(Value::Float(first))) => {
                    Some(first)
                }
                _ => None,
            };
            let (name, color) =
                (format!("{}.{}", address.component, address.path), Some(self.cx.theme.axis(axis)));
            let new =
                NumberField { value, name: &name, width: (width - 6.0) / 3.0, color, ..*number }
                    .show(ui);
            new.into_iter()
                .for_each(|new| self.cx.push(EditAction::Set(address.clone(), Value::Float(new))));
        }
    }

    fn color(&self, ui: &mut Ui, width: f32) -> Option<Value> {
        let held = self.values.first()?.axes()?;
        let shown = held.map(|channel| (channel * 255.0).round() as u8);
        let mut picked = shown;
        // Its `changed` is no guide: the picker's own rounding sets it.
        ui.color_edit_button_srgb(&mut picked).accessible_name(self.name());
        let hex =
            self.common().map(|_| format!("#{:02x}{:02x}{:02x}", shown[0], shown[1], shown[2]));
        let typed = text_field(
            ui,
            &format!("{} as hex", self.name()),
            hex.as_deref(),
            width - ui.spacing().interact_size.x - 3.0,
        );
        let typed = typed.and_then(|text| {
            egui::Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))).ok()
        });
        let typed = typed.map(|color| [color.r(), color.g(), color.b()]);
        let bytes = Some(picked).filter(|picked| *picked != shown).or(typed)?;
        let channel = |at: usize| match held[at] {
            untouched @ 0.0..=1.0 if bytes[at] == shown[at] => untouched,
            // Three decimals tell all 256 levels apart.
            _ => (f32::from(bytes[at]) / 0.255).round() / 1000.0,
        };
        Some(Value::Color(Color::from([0, 1, 2].map(channel))))
    }
}

/// A field with the schema's unit and step, and as yet no value or range.
fn number_field<'a, N: Quantity>(
    schema: &FieldSchema,
    name: &'a str,
    width: f32,
) -> NumberField<'a, N> {
    let usual = NumberField::new(name, None);
    let across_range = schema.min.zip(schema.max).map(|(min, max)| (max - min) / 200.0);
    let step = schema.step.or(across_range).unwrap_or(usual.step);
    NumberField { unit: schema.unit.unwrap_or_default(), step, width, ..usual }
}

fn real_field<'a>(schema: &FieldSchema, name: &'a str, width: f32) -> NumberField<'a, f32> {
    let range = (schema.min.unwrap_or(f32::MIN), schema.max.unwrap_or(f32::MAX));
    NumberField { range, ..number_field(schema, name, width) }
}
