//! What tools know about a component and its fields.

use super::{FieldKind, FieldPath, Reflect, ReflectError, Step, Value};
use crate::data::{Component, Domain};

/// One field of a component or of a struct inside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldSchema {
    /// As written in a scene.
    pub name: &'static str,
    /// The tooltip.
    pub doc: &'static str,
    /// Its shape.
    pub kind: FieldKind,
    /// Its value when a scene leaves it out.
    pub default: Value,
    /// The least that a widget offers. A file may hold less.
    pub min: Option<f32>,
    /// The most that a widget offers. A file may hold more.
    pub max: Option<f32>,
    /// How much a small drag changes it.
    pub step: Option<f32>,
    /// Shown after the number.
    pub unit: Option<&'static str>,
}

impl FieldSchema {
    /// A field of type `T` with no range or unit.
    pub fn of<T: Reflect>(name: &'static str, doc: &'static str, default: &T) -> Self {
        let (kind, default) = (T::kind(), default.to_value());
        Self { name, doc, kind, default, min: None, max: None, step: None, unit: None }
    }

    /// The one of `fields` with this name in any letter case.
    pub fn find<'a>(fields: &'a [FieldSchema], name: &str) -> Option<&'a FieldSchema> {
        fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
    }

    /// The name as a caption: `cast_shadows` is "Cast shadows".
    pub fn label(&self) -> String {
        let words = self.name.replace('_', " ");
        let mut letters = words.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}

/// A reflected component. Its methods take values that may leave fields out.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct ComponentSchema {
    /// As written in a scene.
    pub name: &'static str,
    /// The tooltip.
    pub doc: &'static str,
    /// The domain whose pages hold it.
    pub domain: Domain,
    /// In the order of their declaration.
    pub fields: &'static [FieldSchema],
    kind: FieldKind,
}

impl ComponentSchema {
    /// The schema of `T`.
    pub fn of<T: Component + Reflect>(name: &'static str, doc: &'static str) -> Self {
        let fields = match T::kind() {
            FieldKind::Struct(fields) => fields,
            _ => &[],
        };
        Self { name, doc, domain: T::DOMAIN, fields, kind: FieldKind::Struct(fields) }
    }

    /// The field with this name in any letter case.
    pub fn field(&self, name: &str) -> Option<&'static FieldSchema> {
        FieldSchema::find(self.fields, name)
    }

    /// The component with every field at its default.
    pub fn default_value(&self) -> Value {
        self.kind.default_value()
    }

    /// `value` with every field that it leaves out filled in, at any depth.
    pub fn complete(&self, value: &Value) -> Value {
        complete(&self.kind, value, None)
    }

    /// Reads a path such as `translation.x` or `rules[0].agent`, in any letter case.
    pub fn parse_path(&self, text: &str) -> Result<FieldPath, ReflectError> {
        let bad_path = || ReflectError::BadPath(text.to_owned());
        let mut kind = &self.kind;
        let steps = text.split(['.', '[']).map(|word| {
            let word = word.strip_suffix(']').unwrap_or(word).trim();
            if word.is_empty() {
                return Err(bad_path());
            }
            let step = kind.step_named(word)?;
            kind = kind.part(step).ok_or_else(bad_path)?;
            Ok(step)
        });
        steps.collect()
    }

    /// The shape of the part at `path`.
    pub fn kind_at(&self, path: &FieldPath) -> Option<&FieldKind> {
        path.steps().iter().try_fold(&self.kind, |kind, step| kind.part(*step))
    }

    /// The part of `value` at `path`, or its default when it is left out.
    pub fn get(&self, value: &Value, path: &FieldPath) -> Option<Value> {
        self.complete(value).get(path)
    }

    /// Changes the part of `value` at `path`. After an error `value` is as it was.
    pub fn set(&self, value: &mut Value, path: &FieldPath, new: Value) -> Result<(), ReflectError> {
        let bad_path = || ReflectError::BadPath(path.to_string());
        let kind = self.kind_at(path).ok_or_else(bad_path)?;
        if !kind.accepts(&new) {
            return Err(ReflectError::wrong_shape(kind));
        }
        let mut edited = value.clone();
        set(&mut edited, &self.complete(value), path.steps(), new)?.ok_or_else(bad_path)?;
        *value = edited;
        Ok(())
    }
}

/// A nested struct's omitted fields come from `outer`, the default of the field that holds it.
fn complete(kind: &FieldKind, value: &Value, outer: Option<&Value>) -> Value {
    match (kind, value) {
        (FieldKind::Struct(fields), _) => {
            let filled = fields.iter().map(|field| {
                let default = outer.and_then(|it| it.field(field.name)).unwrap_or(&field.default);
                let given = value.field(field.name).unwrap_or(default);
                (field.name, complete(&field.kind, given, Some(default)))
            });
            Value::Struct(filled.collect())
        }
        (FieldKind::List(kind), Value::List(items)) => {
            Value::List(items.iter().map(|item| complete(kind, item, None)).collect())
        }
        _ => value.clone(),
    }
}

/// Walks `part` beside `full`, its completed twin. Gives `None` where the steps do not fit.
fn set(
    part: &mut Value,
    full: &Value,
    steps: &[Step],
    new: Value,
) -> Result<Option<()>, ReflectError> {
    match (steps, part, full) {
        ([], part, _) => {
            *part = new;
            Ok(Some(()))
        }
        ([Step::Field(name), rest @ ..], Value::Struct(fields), _) => {
            let Some(full) = full.field(name) else { return Ok(None) };
            let place = fields.iter().position(|(held, _)| held == name).unwrap_or_else(|| {
                let is_struct = matches!(full, Value::Struct(_));
                fields.push((name, if is_struct { Value::Struct(vec![]) } else { full.clone() }));
                fields.len() - 1
            });
            set(&mut fields[place].1, full, rest, new)
        }
        ([Step::Index(index), rest @ ..], Value::List(items), Value::List(full)) => {
            match items.get_mut(*index).zip(full.get(*index)) {
                Some((item, full)) => set(item, full, rest, new),
                None => Err(ReflectError::NoSuchItem { index: *index, len: full.len() }),
            }
        }
        ([Step::Axis(axis)], part, _) => Ok(match new {
            Value::Float(number) => part.axis_mut(*axis).map(|held| *held = number),
            _ => None,
        }),
        _ => Ok(None),
    }
}
