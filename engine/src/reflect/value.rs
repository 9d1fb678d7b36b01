//! A field's or a component's value, without its type.

use glam::{Quat, Vec2, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{AssetPath, Color, EntityRef, FieldPath, Step};

/// A value of any reflected type. A component's is a [`Value::Struct`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// On or off.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A real number.
    Float(f32),
    /// Free text.
    Text(String),
    /// Three real numbers.
    Vec3(Vec3),
    /// A colour.
    Color(Color),
    /// An enum's variant, spelt as in its schema.
    Enum(&'static str),
    /// A file's path.
    Asset(AssetPath),
    /// Another entity.
    Entity(EntityRef),
    /// Values of one kind.
    List(Vec<Value>),
    /// Fields, spelt as in their schema. One that is left out has its default.
    Struct(Vec<(&'static str, Value)>),
    /// Two real numbers.
    Vec2(Vec2),
    /// A rotation.
    Quat(Quat),
    /// A value, or none.
    Optional(Option<Box<Value>>),
    /// Values of one kind, each under a text of its own.
    Map(Vec<(String, Value)>),
    /// A variant of an enum with data, and its fields as a [`Value::Struct`].
    Variant(&'static str, Box<Value>),
}

impl Value {
    /// A struct's field, unless it is left out.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(held, _)| *held == name).map(|(_, value)| value)
    }

    /// The part that `step` leads to, unless it is left out or is a single number of a vector.
    #[doc(hidden)]
    pub fn part(&self, step: Step) -> Option<&Value> {
        match (step, self) {
            (Step::Field(name), _) => self.field(name),
            (Step::Index(index), Self::List(items)) => items.get(index),
            (Step::Key(key), Self::Map(entries)) => {
                entries.iter().find(|(held, _)| held == key).map(|(_, value)| value)
            }
            (Step::Variant(name), Self::Variant(held, fields)) if *held == name => Some(fields),
            (Step::Held, Self::Optional(held)) => held.as_deref(),
            _ => None,
        }
    }

    /// The part at `path`, unless it is left out. [`super::ComponentSchema::get`] fills in defaults.
    pub fn get(&self, path: &FieldPath) -> Option<Value> {
        let mut part = self;
        for step in path.steps() {
            if let Step::Axis(axis) = step {
                return part.numbers().get(*axis).copied().map(Self::Float);
            }
            part = part.part(*step)?;
        }
        Some(part.clone())
    }

    /// Whether it holds several values.
    pub(crate) fn is_group(&self) -> bool {
        match self {
            Self::Optional(held) => held.as_deref().is_some_and(Self::is_group),
            other => {
                matches!(other, Self::List(_) | Self::Struct(_) | Self::Map(_) | Self::Variant(..))
            }
        }
    }

    /// Calls `visit` on every value inside that holds no others.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Value)) {
        match self {
            Self::List(items) => {
                for item in items.iter_mut() {
                    item.visit_mut(visit);
                }
            }
            Self::Struct(fields) => {
                for (_, value) in fields.iter_mut() {
                    value.visit_mut(visit);
                }
            }
            Self::Map(entries) => {
                for (_, value) in entries.iter_mut() {
                    value.visit_mut(visit);
                }
            }
            Self::Optional(Some(inner)) | Self::Variant(_, inner) => inner.visit_mut(visit),
            leaf => visit(leaf),
        }
    }

    /// Lays the fields that `top` gives over its own, at any depth.
    pub(crate) fn overlay(&mut self, top: Value) {
        match (self, top) {
            (Self::Struct(fields), Self::Struct(top)) => {
                for (name, new) in top {
                    match fields.iter_mut().find(|(held, _)| *held == name) {
                        Some((_, old)) => old.overlay(new),
                        None => fields.push((name, new)),
                    }
                }
            }
            (value, top) => *value = top,
        }
    }

    /// Equality that tells 0 from -0 and ignores the order of fields and of a map's entries.
    pub fn same_bits(&self, other: &Value) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Vec2(_), Self::Vec2(_))
            | (Self::Vec3(_), Self::Vec3(_))
            | (Self::Quat(_), Self::Quat(_))
            | (Self::Color(_), Self::Color(_)) => {
                let bits = |value: &Value| value.numbers().into_iter().map(f32::to_bits);
                bits(self).eq(bits(other))
            }
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.same_bits(b),
            (Self::Variant(name, a), Self::Variant(other, b)) => name == other && a.same_bits(b),
            (Self::Map(a), Self::Map(b)) => {
                let by_key: FxHashMap<_, _> = b.iter().map(|(key, value)| (key, value)).collect();
                a.len() == b.len()
                    && a.iter().all(|(key, a)| by_key.get(key).is_some_and(|b| a.same_bits(b)))
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_bits(b))
            }
            (Self::Struct(a), Self::Struct(b)) => {
                a.len() == b.len()
                    && a.iter().all(|(name, a)| other.field(name).is_some_and(|b| a.same_bits(b)))
            }
            _ => self == other,
        }
    }

    /// The three numbers of a `Vec3` or a colour.
    pub fn axes(&self) -> Option<[f32; 3]> {
        match self {
            Self::Vec3(vector) => Some(vector.to_array()),
            Self::Color(color) => Some(color.to_array()),
            _ => None,
        }
    }

    /// Those of any vector, a rotation or a colour; none for another value.
    pub(crate) fn numbers(&self) -> SmallVec<[f32; 4]> {
        match self {
            Self::Vec2(vector) => SmallVec::from_slice(&vector.to_array()),
            Self::Quat(rotation) => rotation.to_array().into(),
            _ => self.axes().into_iter().flatten().collect(),
        }
    }

    pub(super) fn axis_mut(&mut self, axis: usize) -> Option<&mut f32> {
        match self {
            Self::Vec2(Vec2 { x, y }) => [x, y].into_iter().nth(axis),
            Self::Vec3(Vec3 { x, y, z }) => [x, y, z].into_iter().nth(axis),
            Self::Quat(rotation) => bytemuck::cast_mut::<_, [f32; 4]>(rotation).get_mut(axis),
            Self::Color(Color { r, g, b }) => [r, g, b].into_iter().nth(axis),
            _ => None,
        }
    }
}
