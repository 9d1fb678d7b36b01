//! Reading and writing the fields that Luau holds with no table: booleans, numbers and vectors.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;

use super::lending::with_game;
use crate::components::Transform;
use crate::data::Entity;
use crate::reflect::{FieldKind, FieldSchema, Value};

/// What `entity.Light` is.
#[derive(Clone, Copy)]
pub(super) struct Component {
    pub entity: Entity,
    /// Its place in the registry.
    pub kind: u32,
    /// Most of what scripts touch is a transform, which so skips reflection.
    pub is_transform: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Plain {
    Bool(bool),
    Number(f64),
    Vector(Vec3),
}

/// A plugin's panic must not unwind through Luau. It happens again in the slow way, where mlua catches it.
#[inline]
fn guarded<T>(work: impl FnOnce() -> Option<Option<T>>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()??
}

/// Names are short, so comparing them in place is quicker than a call to `memcmp`.
#[inline]
fn place_among(fields: &[FieldSchema], key: &[u8]) -> Option<usize> {
    let is_it = |name: &[u8]| name.len() == key.len() && name.iter().zip(key).all(|(a, b)| a == b);
    fields.iter().position(|field| is_it(field.name.as_bytes()))
}

#[inline]
pub(super) fn read_plain(Component { entity, kind, .. }: Component, key: &[u8]) -> Option<Plain> {
    guarded(|| {
        with_game(|game| {
            let kind = game.registry().at(kind as usize)?;
            let fields = kind.schema().fields;
            let place = place_among(fields, key)?;
            let is_plain = matches!(
                fields[place].kind,
                FieldKind::Vec3 | FieldKind::Float | FieldKind::Bool | FieldKind::Color
            );
            let entity = Some(entity).filter(|_| is_plain)?;
            match kind.read_field(game, entity, place)? {
                Value::Vec3(vector) => Some(Plain::Vector(vector)),
                Value::Float(number) => Some(Plain::Number(number.into())),
                Value::Bool(is_on) => Some(Plain::Bool(is_on)),
                Value::Color(color) => Some(Plain::Vector(color.to_array().into())),
                _ => None,
            }
        })
    })
}

#[inline]
pub(super) fn write_plain(
    Component { entity, kind, .. }: Component,
    key: &[u8],
    new: Plain,
) -> Option<()> {
    guarded(|| {
        with_game(|game| {
            let (world, registry) = game.world_and_registry();
            let kind = registry.at(kind as usize)?;
            let fields = kind.schema().fields;
            let place = place_among(fields, key)?;
            let value = match (&fields[place].kind, new) {
                (FieldKind::Vec3, Plain::Vector(it)) if it.is_finite() => Value::Vec3(it),
                (FieldKind::Color, Plain::Vector(it)) if it.is_finite() => {
                    Value::Color(it.to_array().into())
                }
                (FieldKind::Float, Plain::Number(it)) if (it as f32).is_finite() => {
                    Value::Float(it as f32)
                }
                (FieldKind::Bool, Plain::Bool(it)) => Value::Bool(it),
                _ => return None,
            };
            kind.write_field(world, entity, place, &value).ok()
        })
    })
}

#[inline]
fn part_of<'a>(transform: &'a mut Transform, key: &[u8]) -> Option<&'a mut Vec3> {
    match key {
        b"translation" => Some(&mut transform.translation),
        b"rotation" => Some(&mut transform.rotation),
        b"scale" => Some(&mut transform.scale),
        _ => None,
    }
}

#[inline]
pub(super) fn read_transform(entity: Entity, key: &[u8]) -> Option<Vec3> {
    part_of(&mut with_game(|game| game.get::<Transform>(entity).copied())??, key).copied()
}

#[inline]
pub(super) fn write_transform(entity: Entity, key: &[u8], new: Vec3) -> Option<()> {
    let new = Some(new).filter(|it| it.is_finite())?;
    with_game(|game| {
        *part_of(game.get_mut::<Transform>(entity)?, key)? = new;
        Some(())
    })?
}
