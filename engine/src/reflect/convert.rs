//! Between Rust types and [`Value`]s.

use glam::Vec3;

use super::{
    AssetKind, AssetPath, Color, ComponentSchema, EntityRef, FieldKind, ReflectError, Value,
};
use crate::data::Component;

/// A type that can be a component's field. Derive it for enums of plain names and for structs.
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

            fn to_value(&self) -> Value {
                Value::$variant(Clone::clone(self))
            }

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
