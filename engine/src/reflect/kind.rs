//! The shapes that a field can have.

use glam::Vec3;

use super::path::AXES;
use super::{AssetKind, AssetPath, Color, EntityRef, FieldSchema, ReflectError, Step, Value};

const CHANNELS: [&str; 3] = ["r", "g", "b"];

/// One choice of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// As written in a scene.
    pub name: &'static str,
    /// The tooltip.
    pub doc: &'static str,
}

/// A field's shape, which decides its widget and how it is written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldKind {
    /// On or off.
    Bool,
    /// A whole number that its Rust type can hold.
    Int {
        /// The type's least value.
        min: i64,
        /// The type's greatest value.
        max: i64,
    },
    /// A real number.
    Float,
    /// Free text.
    Text,
    /// Three real numbers.
    Vec3,
    /// A colour.
    Color,
    /// One of several names.
    Enum(&'static [Variant]),
    /// The path of a file of one sort.
    Asset(AssetKind),
    /// Another entity.
    Entity,
    /// Any number of values of one kind.
    List(Box<FieldKind>),
    /// Named fields.
    Struct(&'static [FieldSchema]),
}

impl FieldKind {
    /// What a new list item of this kind starts as.
    pub fn default_value(&self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Int { .. } => Value::Int(0),
            Self::Float => Value::Float(0.0),
            Self::Text => Value::Text(String::new()),
            Self::Vec3 => Value::Vec3(Vec3::ZERO),
            Self::Color => Value::Color(Color::default()),
            Self::Enum(variants) => Value::Enum(variants.first().map_or("", |first| first.name)),
            Self::Asset(_) => Value::Asset(AssetPath::default()),
            Self::Entity => Value::Entity(EntityRef::default()),
            Self::List(_) => Value::List(Vec::new()),
            Self::Struct(fields) => Value::Struct(
                fields.iter().map(|field| (field.name, field.default.clone())).collect(),
            ),
        }
    }

    /// Whether `value` has this shape, with every number finite.
    pub fn accepts(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Bool, Value::Bool(_))
            | (Self::Text, Value::Text(_))
            | (Self::Asset(_), Value::Asset(_))
            | (Self::Entity, Value::Entity(_)) => true,
            (Self::Int { min, max }, Value::Int(number)) => (min..=max).contains(&number),
            (Self::Float, Value::Float(number)) => number.is_finite(),
            (Self::Vec3, Value::Vec3(vector)) => vector.is_finite(),
            (Self::Color, Value::Color(color)) => Vec3::from(color.to_array()).is_finite(),
            (Self::Enum(variants), Value::Enum(name)) => {
                variants.iter().any(|variant| variant.name == *name)
            }
            (Self::List(kind), Value::List(items)) => items.iter().all(|item| kind.accepts(item)),
            (Self::Struct(fields), Value::Struct(values)) => values.iter().all(|(name, value)| {
                fields.iter().any(|field| field.name == *name && field.kind.accepts(value))
            }),
            _ => false,
        }
    }

    /// The enum's variant with this name in any letter case.
    pub fn variant(&self, name: &str) -> Option<&'static Variant> {
        let Self::Enum(variants) = self else { return None };
        variants.iter().find(|variant| variant.name.eq_ignore_ascii_case(name))
    }

    /// The shape in plain words, to follow "expected".
    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Int { min, max } => format!("a whole number from {min} to {max}"),
            Self::Float => "a finite number".into(),
            Self::Text => "text in quotes".into(),
            Self::Vec3 => "three finite numbers, as (x, y, z)".into(),
            Self::Color => "a colour, as (red, green, blue) from 0 to 1".into(),
            Self::Enum(variants) => {
                let names: Vec<_> = variants.iter().map(|variant| variant.name).collect();
                format!("one of {}", names.join(", "))
            }
            Self::Asset(_) => "a path in quotes".into(),
            Self::Entity => "an entity's id in quotes".into(),
            Self::List(kind) => format!("a list in square brackets, each item {}", kind.describe()),
            Self::Struct(_) => format!("fields in brackets ({})", self.part_names().join(", ")),
        }
    }

    /// Says what sort of file a path, or each of a list of paths, takes.
    #[doc(hidden)]
    pub fn set_asset_kind(&mut self, asset: AssetKind) {
        match self {
            Self::Asset(kind) => *kind = asset,
            Self::List(item) => item.set_asset_kind(asset),
            _ => {}
        }
    }

    /// The kind of the part that `step` leads to.
    pub(super) fn part(&self, step: Step) -> Option<&FieldKind> {
        match (self, step) {
            (Self::Struct(fields), Step::Field(name)) => {
                fields.iter().find(|field| field.name == name).map(|field| &field.kind)
            }
            (Self::List(item), Step::Index(_)) => Some(item),
            (Self::Vec3 | Self::Color, Step::Axis(0..3)) => Some(&Self::Float),
            _ => None,
        }
    }

    /// The step that a person means by `word`.
    pub(super) fn step_named(&self, word: &str) -> Result<Step, ReflectError> {
        let among = |names: [&str; 3]| names.iter().position(|it| it.eq_ignore_ascii_case(word));
        let step = match self {
            Self::Struct(fields) => FieldSchema::find(fields, word).map(|it| Step::Field(it.name)),
            Self::List(_) => {
                let wanted = || ReflectError::WrongShape("an item's number, counted from 0".into());
                Some(Step::Index(word.parse().map_err(|_| wanted())?))
            }
            Self::Vec3 => among(AXES).map(Step::Axis),
            Self::Color => among(CHANNELS).or(among(AXES)).map(Step::Axis),
            _ => None,
        };
        step.ok_or_else(|| ReflectError::no_such_field(word, &self.part_names()))
    }

    fn part_names(&self) -> Vec<&'static str> {
        match self {
            Self::Struct(fields) => fields.iter().map(|field| field.name).collect(),
            Self::Vec3 => AXES.into(),
            Self::Color => CHANNELS.into(),
            _ => Vec::new(),
        }
    }
}
