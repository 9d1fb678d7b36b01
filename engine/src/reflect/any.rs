//! Values whose shape no schema fixes, such as those of a script's fields.

use std::sync::LazyLock;

use super::{
    AssetPath, EntityRef, FieldKind, FieldSchema, Reflect, ReflectError, Value, VariantSchema,
};

const ENTITY: &str = "Entity";
const FILE: &str = "File";

/// `Entity("id")` and `File("path")`, which follow what they name when that is copied or moved.
pub(crate) static LINKS: LazyLock<FieldKind> = LazyLock::new(|| {
    let link = |name, field| VariantSchema::new(name, "", FieldKind::Struct(vec![field].leak()));
    let entity = link(ENTITY, FieldSchema::of("0", "", &EntityRef::default()));
    let file = link(FILE, FieldSchema::of("0", "", &AssetPath::default()));
    FieldKind::Variants(vec![entity, file].leak())
});

/// A field of kind [`FieldKind::Any`].
#[derive(Clone, Debug, PartialEq)]
pub struct AnyValue(Value);

impl AnyValue {
    /// `value` as such a field holds it, if it can.
    pub fn new(value: Value) -> Option<Self> {
        let link = |name, to| Value::Variant(name, Box::new(Value::Struct(vec![("0", to)])));
        let value = match value {
            Value::Entity(_) => link(ENTITY, value),
            Value::Asset(_) => link(FILE, value),
            Value::Color(color) => Value::Vec3(color.to_array().into()),
            Value::Enum(name) => Value::Text(name.into()),
            other => other,
        };
        FieldKind::Any.accepts(&value).then_some(Self(value))
    }

    /// What it holds, as a value of `kind`, if it can stand for one.
    pub fn as_kind(&self, kind: &FieldKind) -> Option<Value> {
        Some(convert(&self.0, kind)?).filter(|value| kind.accepts(value))
    }
}

/// A link as the entity or the file that it names, and any other value as it is.
pub(crate) fn unlinked(value: &Value) -> &Value {
    match value {
        Value::Variant(ENTITY | FILE, fields) => fields.field("0").unwrap_or(value),
        other => other,
    }
}

fn convert(value: &Value, kind: &FieldKind) -> Option<Value> {
    Some(match (kind, unlinked(value)) {
        (FieldKind::Any, _) => value.clone(),
        (FieldKind::Float, Value::Int(number)) => Value::Float(*number as f32),
        (FieldKind::Int { .. }, Value::Float(number)) if number.fract() == 0.0 => {
            Value::Int(*number as i64)
        }
        (FieldKind::Color, Value::Vec3(channels)) => Value::Color(channels.to_array().into()),
        (FieldKind::Enum(_), Value::Text(name)) => Value::Enum(kind.variant(name)?.name),
        (FieldKind::Variants(_), Value::Text(name)) => kind.variant_schema(name)?.default_value(),
        (FieldKind::Entity, Value::Text(id)) => Value::Entity(id.as_str().into()),
        (FieldKind::Asset(_), Value::Text(path)) => Value::Asset(path.as_str().into()),
        (FieldKind::Optional(held), _) => Value::Optional(Some(Box::new(convert(value, held)?))),
        (FieldKind::List(item), Value::List(items)) => {
            Value::List(items.iter().map(|it| convert(it, item)).collect::<Option<_>>()?)
        }
        (_, other) => other.clone(),
    })
}

impl Default for AnyValue {
    fn default() -> Self {
        Self(FieldKind::Any.default_value())
    }
}

impl Reflect for AnyValue {
    fn kind() -> FieldKind {
        FieldKind::Any
    }

    fn to_value(&self) -> Value {
        self.0.clone()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        if !FieldKind::Any.accepts(value) {
            return Err(ReflectError::wrong_shape(&FieldKind::Any));
        }
        self.0.clone_from(value);
        Ok(())
    }
}
