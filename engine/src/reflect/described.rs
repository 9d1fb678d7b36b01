//! Schemas made at run time, and components that have no Rust type but such a schema.
//!
//! Tools keep schemas for ever, so what is made here lasts as long as the process. Making the same
//! one again, as reloading a file does, takes no more memory.

use std::sync::{Mutex, PoisonError};

use super::{ComponentSchema, FieldKind, FieldSchema, ReflectError, Value, Variant, VariantSchema};
use crate::core::intern;
use crate::data::{Component, Domain, Entity, World};

/// Keeps one copy of each distinct list.
struct Kept<T: 'static>(Mutex<Vec<&'static [T]>>);

impl<T: PartialEq> Kept<T> {
    const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    fn keep(&self, list: Vec<T>) -> &'static [T] {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.iter().find(|known| **known == list) {
            return known;
        }
        let kept = list.leak();
        all.push(kept);
        kept
    }
}

/// A scene writes names bare, and reads them in any letter case.
fn check_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<(), ReflectError> {
    let mut seen = rustc_hash::FxHashSet::default();
    for name in names {
        let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || !seen.insert(name.to_ascii_lowercase()) {
            return Err(ReflectError::BadName(name.to_owned()));
        }
    }
    Ok(())
}

fn keep_fields(fields: Vec<FieldSchema>) -> &'static [FieldSchema] {
    static FIELDS: Kept<FieldSchema> = Kept::new();
    FIELDS.keep(fields)
}

impl FieldSchema {
    /// A field with no range or unit. It is an error if `default` is not of its `kind`.
    pub fn new(
        name: &str,
        doc: &str,
        kind: FieldKind,
        default: Value,
    ) -> Result<Self, ReflectError> {
        if !kind.accepts(&default) {
            return Err(ReflectError::wrong_shape(&kind));
        }
        let (name, doc) = (intern(name), intern(doc));
        Ok(Self { name, doc, kind, default, min: None, max: None, step: None, unit: None })
    }
}

impl VariantSchema {
    /// A variant whose `kind` is a [`FieldKind::Struct`].
    #[doc(hidden)]
    pub fn new(name: &str, doc: &str, kind: FieldKind) -> Self {
        Self { name: intern(name), doc: intern(doc), kind }
    }
}

impl FieldKind {
    /// A [`FieldKind::Enum`] of these names.
    pub fn of_names(names: &[&str]) -> Result<Self, ReflectError> {
        static NAMES: Kept<Variant> = Kept::new();
        check_names(names.iter().copied())?;
        let variants = names.iter().map(|name| Variant { name: intern(name), doc: "" });
        Ok(Self::Enum(NAMES.keep(variants.collect())))
    }
}

pub(super) fn schema(
    name: &str,
    doc: &str,
    fields: Vec<FieldSchema>,
) -> Result<&'static ComponentSchema, ReflectError> {
    static SCHEMAS: Kept<ComponentSchema> = Kept::new();
    check_names([name])?;
    check_names(fields.iter().map(|field| field.name))?;
    let schema =
        ComponentSchema::over(intern(name), intern(doc), Domain::LOGIC, keep_fields(fields));
    Ok(&SCHEMAS.keep(vec![schema])[0])
}

/// The whole value of each such component that an entity has, by its name.
#[derive(Clone, Default, Component)]
#[component(runtime)]
struct Described(Vec<(&'static str, Value)>);

pub(super) fn value<'a>(
    schema: &ComponentSchema,
    world: &'a World,
    entity: Entity,
) -> Option<&'a Value> {
    let Described(all) = world.get(entity)?;
    all.iter().find(|(name, _)| *name == schema.name).map(|(_, value)| value)
}

fn check_fields(schema: &ComponentSchema, value: &Value) -> Result<(), ReflectError> {
    let whole = FieldKind::Struct(schema.fields);
    let Value::Struct(values) = value else { return Err(ReflectError::wrong_shape(&whole)) };
    for (name, value) in values {
        let field = schema.fields.iter().find(|field| field.name == *name);
        let field = field.ok_or_else(|| ReflectError::no_such_field(name, &whole.part_names()))?;
        if !field.kind.accepts(value) {
            return Err(ReflectError::WrongShape(format!(
                "{} for `{name}`",
                field.kind.describe()
            )));
        }
    }
    Ok(())
}

pub(super) fn insert(
    schema: &ComponentSchema,
    world: &mut World,
    entity: Entity,
    value: &Value,
) -> Result<(), ReflectError> {
    check_fields(schema, value)?;
    let mut all = world.get::<Described>(entity).cloned().unwrap_or_default();
    all.0.retain(|(name, _)| *name != schema.name);
    all.0.push((schema.name, schema.complete(value)));
    if world.insert(entity, all) { Ok(()) } else { Err(ReflectError::NoSuchEntity) }
}

pub(super) fn apply(
    schema: &ComponentSchema,
    world: &mut World,
    entity: Entity,
    change: &Value,
) -> Result<(), ReflectError> {
    let mut changed = value(schema, world, entity).ok_or(ReflectError::NoSuchEntity)?.clone();
    changed.overlay(change.clone());
    insert(schema, world, entity, &changed)
}

pub(super) fn remove(schema: &ComponentSchema, world: &mut World, entity: Entity) -> bool {
    let was_there = value(schema, world, entity).is_some();
    if was_there && let Some(Described(all)) = world.get_mut(entity) {
        all.retain(|(name, _)| *name != schema.name);
    }
    was_there
}
