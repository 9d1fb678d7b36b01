//! A field's or a component's value, without its type.

use glam::Vec3;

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
}

impl Value {
    /// A struct's field, unless it is left out.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(held, _)| *held == name).map(|(_, value)| value)
    }

    /// The part at `path`, unless it is left out. [`super::ComponentSchema::get`] fills in defaults.
    pub fn get(&self, path: &FieldPath) -> Option<Value> {
        let mut part = self;
        for step in path.steps() {
            part = match (*step, part) {
                (Step::Field(name), _) => part.field(name)?,
                (Step::Index(index), Self::List(items)) => items.get(index)?,
                (Step::Axis(axis), _) => return part.axes()?.get(axis).copied().map(Self::Float),
                _ => return None,
            };
        }
        Some(part.clone())
    }

    /// Calls `visit` on every value inside that is neither a list nor a struct.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Value)) {
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.visit_mut(visit)),
            Self::Struct(fields) => fields.iter_mut().for_each(|(_, value)| value.visit_mut(visit)),
            leaf => visit(leaf),
        }
    }

    /// Equality that tells 0 from -0 and ignores the order of fields.
    pub fn same_bits(&self, other: &Value) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Vec3(_), Self::Vec3(_)) | (Self::Color(_), Self::Color(_)) => {
                let bits = |value: &Value| value.axes().map(|axes| axes.map(f32::to_bits));
                bits(self) == bits(other)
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

    /// The three numbers of a vector or a colour.
    pub fn axes(&self) -> Option<[f32; 3]> {
        match self {
            Self::Vec3(vector) => Some(vector.to_array()),
            Self::Color(color) => Some(color.to_array()),
            _ => None,
        }
    }

    pub(super) fn axis_mut(&mut self, axis: usize) -> Option<&mut f32> {
        match self {
            Self::Vec3(Vec3 { x, y, z }) => [x, y, z].into_iter().nth(axis),
            Self::Color(Color { r, g, b }) => [r, g, b].into_iter().nth(axis),
            _ => None,
        }
    }
}
