//! What tools know about a component and its fields.

use std::borrow::Cow;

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
        Self::over(name, doc, T::DOMAIN, fields)
    }

    pub(super) fn over(
        name: &'static str,
        doc: &'static str,
        domain: Domain,
        fields: &'static [FieldSchema],
    ) -> Self {
        Self { name, doc, domain, fields, kind: FieldKind::Struct(fields) }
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

    /// Reads a path such as `translation.x`, `rules[0].agent` or `action.Move.speed`, in any letter
    /// case but for a map's keys, which may be in quotes: `counts["a.b"]`.
    pub fn parse_path(&self, text: &str) -> Result<FieldPath, ReflectError> {
        let bad_path = || ReflectError::BadPath(text.to_owned());
        let (mut kind, mut steps) = (&self.kind, Vec::new());
        for word in split_outside_quotes(text) {
            let word = word.strip_suffix(']').unwrap_or(word).trim();
            if word.is_empty() {
                return Err(bad_path());
            }
            while let FieldKind::Optional(inner) = kind {
                steps.push(Step::Held);
                kind = inner;
            }
            let step = kind.step_named(word)?;
            kind = kind.part(step).ok_or_else(bad_path)?;
            steps.push(step);
        }
        Ok(steps.into_iter().collect())
    }

    /// The shape of the part at `path`.
    pub fn kind_at(&self, path: &FieldPath) -> Option<&FieldKind> {
        path.steps().iter().try_fold(&self.kind, |kind, step| kind.part(*step))
    }

    /// The part of `value` at `path`, or its default when it is left out.
    pub fn get(&self, value: &Value, path: &FieldPath) -> Option<Value> {
        self.complete(value).get(path)
    }

    /// Changes the part of `value` at `path`. An option, an entry or a variant on the way that it lacks
    /// starts at its defaults. After an error `value` is as it was.
    pub fn set(&self, value: &mut Value, path: &FieldPath, new: Value) -> Result<(), ReflectError> {
        let bad_path = || ReflectError::BadPath(path.to_string());
        let kind = self.kind_at(path).ok_or_else(bad_path)?;
        if !kind.accepts(&new) {
            return Err(ReflectError::wrong_shape(kind));
        }
        let mut edited = value.clone();
        set(&mut edited, &self.kind, &self.complete(value), path.steps(), new)?
            .ok_or_else(bad_path)?;
        *value = edited;
        Ok(())
    }
}

fn split_outside_quotes(path: &str) -> Vec<&str> {
    let (mut words, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, letter) in path.char_indices() {
        is_quoted ^= letter == '"';
        if !is_quoted && matches!(letter, '.' | '[') {
            words.push(&path[start..at]);
            start = at + 1;
        }
    }
    words.push(&path[start..]);
    words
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
        (FieldKind::Optional(kind), Value::Optional(Some(held))) => {
            Value::Optional(Some(Box::new(complete(kind, held, None))))
        }
        (FieldKind::Map(kind), Value::Map(entries)) => Value::Map(
            entries.iter().map(|(key, it)| (key.clone(), complete(kind, it, None))).collect(),
        ),
        (FieldKind::Variants(_), Value::Variant(name, fields)) => {
            match kind.part(Step::Variant(name)) {
                Some(kind) => Value::Variant(name, Box::new(complete(kind, fields, None))),
                None => value.clone(),
            }
        }
        _ => value.clone(),
    }
}

/// Walks `part` beside `full`, its completed twin. Gives `None` where the steps do not fit.
fn set(
    part: &mut Value,
    kind: &FieldKind,
    full: &Value,
    steps: &[Step],
    new: Value,
) -> Result<Option<()>, ReflectError> {
    let Some((&step, rest)) = steps.split_first() else {
        *part = new;
        return Ok(Some(()));
    };
    if let (Step::Axis(axis), Value::Float(number)) = (step, &new) {
        let Some(held) = part.axis_mut(axis) else { return Ok(None) };
        *held = *number;
        return Ok(Some(()));
    }
    let Some(kind) = kind.part(step) else { return Ok(None) };
    let full = full.part(step).map_or_else(|| Cow::Owned(kind.default_value()), Cow::Borrowed);
    let inner = match (step, part) {
        (Step::Field(name), Value::Struct(fields)) => {
            // A struct that was left out gains only the field that is set.
            let is_struct = matches!(*full, Value::Struct(_));
            entry(fields, name, || {
                if is_struct { Value::Struct(Vec::new()) } else { Value::clone(&full) }
            })
        }
        (Step::Index(index), Value::List(items)) => {
            let len = items.len();
            items.get_mut(index).ok_or(ReflectError::NoSuchItem { index, len })?
        }
        (Step::Key(key), Value::Map(entries)) => {
            entry(entries, key.to_owned(), || Value::clone(&full))
        }
        (Step::Held, Value::Optional(held)) => {
            held.get_or_insert_with(|| Box::new(Value::clone(&full)))
        }
        (Step::Variant(name), part) => {
            if !matches!(part, Value::Variant(held, _) if *held == name) {
                *part = Value::Variant(name, Box::new(Value::clone(&full)));
            }
            let Value::Variant(_, fields) = part else { return Ok(None) };
            fields
        }
        _ => return Ok(None),
    };
    set(inner, kind, &full, rest, new)
}

/// The value under `key`, which is added if there is none.
fn entry<K: PartialEq>(
    entries: &mut Vec<(K, Value)>,
    key: K,
    make: impl FnOnce() -> Value,
) -> &mut Value {
    let place = entries.iter().position(|(held, _)| *held == key).unwrap_or(entries.len());
    if place == entries.len() {
        entries.push((key, make()));
    }
    &mut entries[place].1
}
