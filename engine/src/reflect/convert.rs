//! Between Rust types and [`Value`]s.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use glam::{Quat, Vec2, Vec3};

use super::{
    AssetKind, AssetPath, Color, ComponentSchema, EntityRef, FieldKind, ReflectError, Value,
};
use crate::data::Component;

/// A type that can be a component's field. Derive it for enums and structs.
pub trait Reflect: Default {
    /// The type's shape.
    fn kind() -> FieldKind;

    /// The whole value, with no field left out.
    fn to_value(&self) -> Value;

    /// Takes on `value`, keeping the fields that it leaves out.
    fn apply(&mut self, value: &Value) -> Result<(), ReflectError>;

    /// The default, with `value` applied.
    fn from_value(value: &Value) -> Result<Self, ReflectError> {
        let mut made = Self::default();
        made.apply(value)?;
        Ok(made)
    }

    /// A struct's field, by its place in the schema. The derive reads it alone.
    #[doc(hidden)]
    fn reflected_field(&self, place: usize) -> Option<Value> {
        let FieldKind::Struct(fields) = Self::kind() else { return None };
        self.to_value().field(fields.get(place)?.name).cloned()
    }

    /// Likewise, for changing it.
    #[doc(hidden)]
    fn apply_to_field(&mut self, place: usize, value: &Value) -> Result<(), ReflectError> {
        let field = if let FieldKind::Struct(all) = Self::kind() { all.get(place) } else { None };
        let field = field.ok_or_else(|| ReflectError::BadPath(place.to_string()))?;
        self.apply(&Value::Struct(vec![(field.name, value.clone())]))
    }
}

/// A component that scenes store and the inspector edits. `#[derive(Component)]` implements it.
pub trait Reflected: Component + Reflect {
    /// Its name, fields and defaults.
    fn schema() -> &'static ComponentSchema;
}

macro_rules! reflect_leaves {
    ($($type:ty => $variant:ident, $kind:expr;)*) => {$(
        impl Reflect for $type {
            fn kind() -> FieldKind {
                $kind
            }

            #[inline]
            fn to_value(&self) -> Value {
                Value::$variant(Clone::clone(self))
            }

            #[inline]
            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                let Value::$variant(new) = value else {
                    return Err(ReflectError::wrong_shape(&$kind));
                };
                self.clone_from(new);
                Ok(())
            }
        }
    )*};
}

reflect_leaves! {
    bool => Bool, FieldKind::Bool;
    f32 => Float, FieldKind::Float;
    String => Text, FieldKind::Text;
    Vec2 => Vec2, FieldKind::Vec2;
    Vec3 => Vec3, FieldKind::Vec3;
    Color => Color, FieldKind::Color;
    AssetPath => Asset, FieldKind::Asset(AssetKind::Any);
    EntityRef => Entity, FieldKind::Entity;
}

macro_rules! reflect_integers {
    ($($type:ty),*) => {$(
        impl Reflect for $type {
            fn kind() -> FieldKind {
                FieldKind::Int { min: Self::MIN.into(), max: Self::MAX.into() }
            }

            fn to_value(&self) -> Value {
                Value::Int((*self).into())
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                let number = match value {
                    Value::Int(number) => Self::try_from(*number).ok(),
                    _ => None,
                };
                *self = number.ok_or_else(|| ReflectError::wrong_shape(&Self::kind()))?;
                Ok(())
            }
        }
    )*};
}

reflect_integers!(u8, u16, u32, i32, i64);

impl Reflect for Quat {
    fn kind() -> FieldKind {
        FieldKind::Quat
    }

    fn to_value(&self) -> Value {
        Value::Quat(*self)
    }

    /// People round the numbers that they type, and glam needs a quaternion of length 1.
    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::Quat(new) = *value else { return Err(ReflectError::wrong_shape(&Self::kind())) };
        let unit = || glam::Vec4::from(new).try_normalize().map_or(Self::IDENTITY, Self::from_vec4);
        *self = if new.is_normalized() { new } else { unit() };
        Ok(())
    }
}

impl<T: Reflect> Reflect for Option<T> {
    fn kind() -> FieldKind {
        FieldKind::Optional(Box::new(T::kind()))
    }

    fn to_value(&self) -> Value {
        Value::Optional(self.as_ref().map(|held| Box::new(held.to_value())))
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        match value {
            Value::Optional(Some(new)) => return self.get_or_insert_default().apply(new),
            Value::Optional(None) => *self = None,
            _ => return Err(ReflectError::wrong_shape(&Self::kind())),
        }
        Ok(())
    }
}

macro_rules! reflect_maps {
    ($(<$($hasher:ident)?> $type:ty;)*) => {$(
        impl<T: Reflect $(, $hasher: BuildHasher + Default)?> Reflect for $type {
            fn kind() -> FieldKind {
                FieldKind::Map(Box::new(T::kind()))
            }

            /// Sorted, so that a hash map is written alike in every run.
            fn to_value(&self) -> Value {
                let mut entries: Vec<_> =
                    self.iter().map(|(key, held)| (key.clone(), held.to_value())).collect();
                entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
                Value::Map(entries)
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                let entries = match value {
                    Value::Map(entries) if Self::kind().accepts(value) => entries,
                    _ => return Err(ReflectError::wrong_shape(&Self::kind())),
                };
                // Entries that stay are not made anew, since that would reset their `skip` fields.
                let mut old = std::mem::take(self);
                for (key, new) in entries {
                    let mut held = old.remove(key).unwrap_or_default();
                    held.apply(&T::from_value(new)?.to_value())?;
                    self.insert(key.clone(), held);
                }
                Ok(())
            }
        }
    )*};
}

reflect_maps! {
    <> BTreeMap<String, T>;
    <S> HashMap<String, T, S>;
}

impl<T: Reflect> Reflect for Vec<T> {
    fn kind() -> FieldKind {
        FieldKind::List(Box::new(T::kind()))
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::List(items) = value else {
            return Err(ReflectError::wrong_shape(&Self::kind()));
        };
        let mut new = items.iter().map(T::from_value).collect::<Result<Vec<_>, _>>()?;
        // Items that stay are not made anew, since that would reset their `skip` fields.
        if new.len() == self.len() {
            return self
                .iter_mut()
                .zip(&new)
                .try_for_each(|(held, new)| held.apply(&new.to_value()));
        }
        let front = alike(self.iter().zip(&new));
        let back = alike(self[front..].iter().rev().zip(new[front..].iter().rev()));
        let (held_end, new_end) = (self.len() - back, new.len() - back);
        self.splice(front..held_end, new.drain(front..new_end));
        Ok(())
    }
}

/// How many of the first pairs have the same value.
fn alike<'a, T: Reflect + 'a>(pairs: impl Iterator<Item = (&'a T, &'a T)>) -> usize {
    pairs.take_while(|(a, b)| a.to_value().same_bits(&b.to_value())).count()
}
