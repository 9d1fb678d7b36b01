//! The shapes that a field can have.

use glam::{Quat, Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::path::AXES;
use super::{
    AssetKind, AssetPath, Color, EntityRef, FieldSchema, LINKS, ReflectError, Step, Value,
};

const CHANNELS: [&str; 3] = ["r", "g", "b"];

/// One choice of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// As written in a scene.
    pub name: &'static str,
    /// The tooltip.
    pub doc: &'static str,
}

/// One choice of an enum that holds data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VariantSchema {
    /// As written in a scene.
    pub name: &'static str,
    /// The tooltip.
    pub doc: &'static str,
    /// Its fields, as a [`FieldKind::Struct`]. Those of a tuple are named `0`, `1` and so on.
    pub kind: FieldKind,
}

impl VariantSchema {
    /// Its fields.
    pub fn fields(&self) -> &'static [FieldSchema] {
        if let FieldKind::Struct(fields) = self.kind { fields } else { &[] }
    }

    /// The variant with every field at its default.
    #[doc(hidden)]
    pub fn default_value(&self) -> Value {
        Value::Variant(self.name, Box::new(self.kind.default_value()))
    }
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
    /// Two real numbers.
    Vec2,
    /// A rotation, as a quaternion.
    Quat,
    /// A value of one kind, or none.
    Optional(Box<FieldKind>),
    /// Values of one kind, each under a text of its own.
    Map(Box<FieldKind>),
    /// One of several names, each with fields of its own.
    Variants(&'static [VariantSchema]),
    /// Whichever is written: on or off, a number, text, two or three numbers,
    /// `Entity("id")`, `File("path")`, or a list or a map of those.
    Any,
}

impl FieldKind {
    /// What a new list item of this kind starts as.
    pub fn default_value(&self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Int { .. } | Self::Any => Value::Int(0),
            Self::Float => Value::Float(0.0),
            Self::Text => Value::Text(String::new()),
            Self::Vec3 => Value::Vec3(Vec3::ZERO),
            Self::Color => Value::Color(Color::default()),
            Self::Enum(variants) => Value::Enum(variants.first().map_or("", |first| first.name)),
            Self::Asset(_) => Value::Asset(AssetPath::default()),
            Self::Entity => Value::Entity(EntityRef::default()),
            Self::List(_) => Value::List(Vec::new()),
            Self::Vec2 => Value::Vec2(Vec2::ZERO),
            Self::Quat => Value::Quat(Quat::IDENTITY),
            Self::Optional(_) => Value::Optional(None),
            Self::Map(_) => Value::Map(Vec::new()),
            Self::Variants(variants) => {
                variants.first().map_or(Value::Enum(""), VariantSchema::default_value)
            }
            Self::Struct(fields) => Value::Struct(
                fields.iter().map(|field| (field.name, field.default.clone())).collect(),
            ),
        }
    }

    /// Whether `value` has this shape, with every number finite.
    pub fn accepts(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Any, Value::Bool(_) | Value::Int(_) | Value::Text(_)) => true,
            (Self::Any, Value::Variant(..)) => LINKS.accepts(value),
            (Self::Any, Value::List(items)) => items.iter().all(|item| self.accepts(item)),
            (Self::Any, Value::Map(_)) => Self::Map(Box::new(Self::Any)).accepts(value),
            (Self::Bool, Value::Bool(_))
            | (Self::Text, Value::Text(_))
            | (Self::Asset(_), Value::Asset(_))
            | (Self::Entity, Value::Entity(_)) => true,
            (Self::Int { min, max }, Value::Int(number)) => (min..=max).contains(&number),
            (Self::Float | Self::Any, Value::Float(number)) => number.is_finite(),
            (Self::Vec2 | Self::Any, Value::Vec2(_))
            | (Self::Vec3 | Self::Any, Value::Vec3(_))
            | (Self::Quat, Value::Quat(_))
            | (Self::Color, Value::Color(_)) => {
                value.numbers().iter().all(|number| number.is_finite())
            }
            (Self::Optional(kind), Value::Optional(held)) => {
                held.as_ref().is_none_or(|it| kind.accepts(it))
            }
            (Self::Map(kind), Value::Map(entries)) => {
                let keys: FxHashSet<_> = entries.iter().map(|(key, _)| key).collect();
                keys.len() == entries.len() && entries.iter().all(|(_, value)| kind.accepts(value))
            }
            (Self::Variants(_), Value::Variant(name, fields)) => {
                self.part(Step::Variant(name)).is_some_and(|kind| kind.accepts(fields))
            }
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

    /// The variant with data that has this name in any letter case.
    pub(crate) fn variant_schema(&self, name: &str) -> Option<&'static VariantSchema> {
        let Self::Variants(variants) = self else { return None };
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
            Self::Vec2 => "two finite numbers, as (x, y)".into(),
            Self::Quat => "a rotation, as the four finite numbers (x, y, z, w)".into(),
            Self::Optional(kind) => format!("None, or {}", kind.describe()),
            Self::Map(kind) => {
                format!("a map in braces, from names in quotes to {}", kind.describe())
            }
            Self::Variants(_) => format!("one of {}", self.part_names().join(", ")),
            Self::Any => "a number, true or false, text in quotes, (x, y, z), Entity(\"id\"), \
                          File(\"path\") or a list of those"
                .into(),
            Self::Asset(_) => "a path in quotes".into(),
            Self::Entity => "an entity's id in quotes".into(),
            Self::List(kind) => format!("a list in square brackets, each item {}", kind.describe()),
            Self::Struct(_) => format!("fields in brackets ({})", self.part_names().join(", ")),
        }
    }

    /// Says what sort of file a path takes, or each path that it holds.
    #[doc(hidden)]
    pub fn set_asset_kind(&mut self, asset: AssetKind) {
        match self {
            Self::Asset(kind) => *kind = asset,
            Self::List(item) | Self::Optional(item) | Self::Map(item) => item.set_asset_kind(asset),
            _ => {}
        }
    }

    /// The kind of the part that `step` leads to.
    pub(crate) fn part(&self, step: Step) -> Option<&FieldKind> {
        match (self, step) {
            (Self::Any, Step::Variant(_)) => LINKS.part(step),
            (Self::Struct(fields), Step::Field(name)) => {
                fields.iter().find(|field| field.name == name).map(|field| &field.kind)
            }
            (Self::List(item), Step::Index(_))
            | (Self::Map(item), Step::Key(_))
            | (Self::Optional(item), Step::Held) => Some(item),
            (Self::Variants(variants), Step::Variant(name)) => {
                variants.iter().find(|it| it.name == name).map(|variant| &variant.kind)
            }
            (_, Step::Axis(axis)) if axis < self.axis_names().len() => Some(&Self::Float),
            _ => None,
        }
    }

    /// The step that a person means by `word`.
    pub(super) fn step_named(&self, word: &str) -> Result<Step, ReflectError> {
        let among = |names: &[&str]| names.iter().position(|it| it.eq_ignore_ascii_case(word));
        let step = match self {
            Self::Struct(fields) => FieldSchema::find(fields, word).map(|it| Step::Field(it.name)),
            Self::List(_) => {
                let wanted = || ReflectError::WrongShape("an item's number, counted from 0".into());
                Some(Step::Index(word.parse().map_err(|_| wanted())?))
            }
            Self::Map(_) => Some(Step::key(word.trim_matches('"'))),
            Self::Variants(_) => {
                self.variant_schema(word).map(|variant| Step::Variant(variant.name))
            }
            Self::Color => among(&CHANNELS).or(among(&AXES[..3])).map(Step::Axis),
            _ => among(self.axis_names()).map(Step::Axis),
        };
        step.ok_or_else(|| ReflectError::no_such_field(word, &self.part_names()))
    }

    pub(crate) fn part_names(&self) -> Vec<&'static str> {
        match self {
            Self::Struct(fields) => fields.iter().map(|field| field.name).collect(),
            Self::Variants(variants) => variants.iter().map(|variant| variant.name).collect(),
            _ => self.axis_names().into(),
        }
    }

    /// Those of the numbers of a vector, a rotation or a colour; none for another kind.
    pub(crate) fn axis_names(&self) -> &'static [&'static str] {
        match self {
            Self::Vec2 => &AXES[..2],
            Self::Vec3 => &AXES[..3],
            Self::Quat => &AXES,
            Self::Color => &CHANNELS,
            _ => &[],
        }
    }
}
