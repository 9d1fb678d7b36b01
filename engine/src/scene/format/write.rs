//! From [`Value`]s to RON.

use crate::reflect::Value;
use crate::scene::text::literal;

/// Writes a value as RON on one line, with each number in its shortest exact form.
pub fn value_to_ron(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Bool(on) => on.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Text(text) => literal::quote(text),
        Value::Vec3(vector) => format!("{:?}", <(f32, f32, f32)>::from(*vector)),
        Value::Color(color) => format!("{:?}", (color.r, color.g, color.b)),
        Value::Vec2(vector) => format!("{:?}", <(f32, f32)>::from(*vector)),
        Value::Quat(rotation) => format!("{:?}", <(f32, f32, f32, f32)>::from(*rotation)),
        Value::Optional(None) => "None".to_owned(),
        Value::Optional(Some(held)) => format!("Some({})", value_to_ron(held)),
        Value::Map(entries) => format!("{{{}}}", join(entries.iter().map(entry_to_ron).collect())),
        Value::Variant(name, fields) => match &**fields {
            Value::Struct(fields) if fields.is_empty() => (*name).to_owned(),
            fields => format!("{name}{}", value_to_ron(fields)),
        },
        Value::Struct(fields) if fields.first().is_some_and(|(name, _)| is_position(name)) => {
            format!("({})", join(fields.iter().map(|(_, value)| value_to_ron(value)).collect()))
        }
        Value::Enum(name) => (*name).to_owned(),
        Value::Asset(path) => literal::quote(path.as_str()),
        Value::Entity(entity) => literal::quote(entity.as_str()),
        Value::List(items) => format!("[{}]", join(items.iter().map(value_to_ron).collect())),
        Value::Struct(fields) => {
            let field = |(name, value): &(_, _)| format!("{name}: {}", value_to_ron(value));
            format!("({})", join(fields.iter().map(field).collect()))
        }
    }
}

pub(super) fn entry_to_ron((key, value): &(String, Value)) -> String {
    format!("{}: {}", literal::quote(key), value_to_ron(value))
}

/// Whether a field is one of a tuple variant's, which have numbers and no names.
pub(super) fn is_position(field: &str) -> bool {
    field.starts_with(|first: char| first.is_ascii_digit())
}

/// `value` without the fields, at any depth, that are the same in `baseline`.
pub(in crate::scene) fn sparse(value: &Value, baseline: &Value) -> Value {
    let Value::Struct(fields) = value else { return value.clone() };
    let differing = fields.iter().filter_map(|(name, value)| match baseline.field(name) {
        Some(baseline) if baseline.same_bits(value) => None,
        Some(baseline) => Some((*name, sparse(value, baseline))),
        None => Some((*name, value.clone())),
    });
    Value::Struct(differing.collect())
}
