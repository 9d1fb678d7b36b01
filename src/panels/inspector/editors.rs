//! The widget for each kind of value.

use egui::{Checkbox, Ui};
use khora_engine::components::Transform;
use khora_engine::reflect::{Color, FieldKind, FieldPath, FieldSchema, Reflect, Step, Value};

use super::field::Field;
use crate::session::{EditAction, FieldAddress};
use crate::widgets::{Entry, NumberField, Quantity, text_field};

/// The least that one point of dragging adds to a whole number.
const WHOLE_STEP: f32 = 0.2;
/// Between the widgets of one row, in points.
const GAP: f32 = 3.0;

impl Field<'_> {
    pub(super) fn editor(&self, ui: &mut Ui, schema: &FieldSchema, kind: &FieldKind, width: f32) {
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
                return self.number(
                    ui,
                    &self.address,
                    NumberField { value, ..real_field(schema, &name, width) },
                );
            }
            (FieldKind::Int { min, max }, _) => {
                let value = if let Some(Value::Int(value)) = common { Some(*value) } else { None };
                let end =
                    |end: Option<f32>, own| end.map_or(own, |end| (end as i64).clamp(*min, *max));
                let range =
                    (end(schema.min.map(f32::ceil), *min), end(schema.max.map(f32::floor), *max));
                let field = number_field(schema, &name, width);
                return self.number(
                    ui,
                    &self.address,
                    NumberField { value, range, step: field.step.max(WHOLE_STEP), ..field },
                );
            }
            (FieldKind::Text, _) if let Some(names) = self.names_on_offer() => {
                self.choose_name(ui, &names, width)
            }
            (FieldKind::Text, _) => text_field(
                ui,
                &name,
                if let Some(Value::Text(text)) = common { Some(text) } else { None },
                width,
            )
            .map(Value::Text),
            (FieldKind::Vec2, _) => return self.axes(ui, 2, &real_field(schema, &name, width)),
            (FieldKind::Vec3, _) => return self.axes(ui, 3, &real_field(schema, &name, width)),
            (FieldKind::Quat, _) => self.angles(ui, width),
            (FieldKind::Optional(kind), _) => return self.optional(ui, schema, kind, width),
            (FieldKind::Any, _) => self.any(ui, width),
            (FieldKind::Color, _) => self.color(ui, width),
            (FieldKind::Enum(variants), _) => {
                let chosen = self.choose(ui, variants.iter().map(|it| (it.name, it.doc)), width);
                chosen.map(|at| Value::Enum(variants[at].name))
            }
            (FieldKind::Variants(variants), _) => {
                let chosen = self.choose(ui, variants.iter().map(|it| (it.name, it.doc)), width);
                // Choosing the same one again must not reset its fields.
                let other = chosen
                    .map(|at| &variants[at])
                    .filter(|it| Some(it.name) != self.common_variant());
                other.map(|variant| variant.default_value())
            }
            (FieldKind::Asset(sort), _) => return self.asset(ui, *sort, width),
            (FieldKind::Entity, _) => return self.entity(ui, width),
            (FieldKind::List(item), Some(Value::List(items))) => {
                return self.add_item_button(ui, item, items);
            }
            (FieldKind::Map(item), Some(Value::Map(entries))) => {
                return self.add_entry_button(ui, item, entries);
            }
            (FieldKind::List(_) | FieldKind::Map(_), _) => {
                ui.weak("mixed");
                None
            }
            // A struct's fields have rows of their own.
            _ => None,
        };
        if let Some(new) = new {
            self.set(new);
        }
    }

    /// A change such as `+=1` reaches each entity's own value.
    fn number<N: Quantity + Reflect>(
        &self,
        ui: &mut Ui,
        address: &FieldAddress,
        field: NumberField<'_, N>,
    ) {
        let change = match field.show_for_many(ui) {
            Some(Entry::Value(new)) => {
                return self.set_at(address, new.to_value());
            }
            Some(Entry::Change(change)) => change,
            None => return,
        };
        let changed = |old| Some(change.applied_to(old, field.range)?.to_value());
        if address.file.is_none() && !self.is_loose {
            let each = |id: &_| {
                Some((*id, changed(N::from_value(&self.cx.session.value_at(*id, address)?).ok()?)?))
            };
            self.cx.push(EditAction::SetEach(
                address.clone(),
                address.ids.iter().filter_map(each).collect(),
            ));
        } else if let Some(new) = field.value.and_then(changed) {
            self.set_at(address, new);
        }
    }

    /// A box that says whether there is a value, and that value's widget.
    fn optional(&self, ui: &mut Ui, schema: &FieldSchema, kind: &FieldKind, width: f32) {
        let held = self.held();
        let mut is_set = held.is_some();
        let is_mixed = !is_set && self.common().is_none();
        let tick = ui
            .add(Checkbox::without_text(&mut is_set).indeterminate(is_mixed))
            .accessible_name(format!("{} is set", self.name()));
        if tick.changed() {
            self.set(Value::Optional(is_set.then(|| Box::new(kind.default_value()))));
        }
        match held {
            Some(held) => held.editor(ui, schema, kind, width - tick.rect.width() - GAP),
            None => {
                ui.weak(if is_mixed { "mixed" } else { "none" });
            }
        }
    }

    /// A rotation, as the angles that a `Transform` would have.
    fn angles(&self, ui: &mut Ui, width: f32) -> Option<Value> {
        let Value::Quat(rotation) = self.values.first()? else { return None };
        let (mut turned, mut is_changed) = (Transform::default(), false);
        turned.set_orientation(*rotation);
        for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
            let name = format!("{} about {letter}", self.name());
            let degrees = (turned.rotation[axis] * 1e3).round() / 1e3 + 0.0;
            let field = NumberField {
                unit: "°",
                step: 0.5,
                width: (width - 2.0 * GAP) / 3.0,
                color: Some(self.cx.theme.axis(axis)),
                ..NumberField::new(&name, self.common().map(|_| degrees))
            };
            if let Some(new) = field.show(ui) {
                (turned.rotation[axis], is_changed) = (new, true);
            }
        }
        is_changed.then(|| Value::Quat(turned.orientation()))
    }

    /// Each axis is set alone, so that every entity keeps its others.
    fn axes(&self, ui: &mut Ui, count: usize, number: &NumberField<'_, f32>) {
        let width = (number.width + GAP) / count as f32 - GAP;
        for axis in 0..count {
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
            self.number(ui, &address, NumberField { value, name: &name, width, color, ..*number });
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
            width - ui.spacing().interact_size.x - GAP,
        );
        let typed = match typed {
            Some(text) => self.bytes_of_hex(&text),
            None => None,
        };
        let bytes = Some(picked).filter(|picked| *picked != shown).or(typed)?;
        let channel = |at: usize| match held[at] {
            untouched @ 0.0..=1.0 if bytes[at] == shown[at] => untouched,
            // Three decimals tell all 256 levels apart.
            _ => (f32::from(bytes[at]) / 0.255).round() / 1000.0,
        };
        Some(Value::Color(Color::from([0, 1, 2].map(channel))))
    }

    /// Warns of what is no colour.
    fn bytes_of_hex(&self, text: &str) -> Option<[u8; 3]> {
        let digits = text.trim().trim_start_matches('#');
        let Ok(color) = egui::Color32::from_hex(&format!("#{digits}")) else {
            self.cx.warn(format!("{text:?} is not a colour such as #a8c8f0"));
            return None;
        };
        Some([color.r(), color.g(), color.b()])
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
