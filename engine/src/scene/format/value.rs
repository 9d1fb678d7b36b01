//! Between RON and [`Value`]s, led by a schema.

use std::fmt;

use super::Findings;
use crate::core::likely_word;
use crate::reflect::{AssetPath, ComponentSchema, EntityRef, FieldKind, FieldSchema, Value};
use crate::scene::EditError;
use crate::scene::text::literal::{self, Number};
use crate::scene::text::{Kind, Node, Tree, excerpt};

/// Names a value in a message.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Named(&'a str),
    Field(&'a Subject<'a>, &'a str),
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Field(owner, name) => write!(f, "{owner}.{name}"),
        }
    }
}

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

/// Reads a value of `kind` as a scene would hold it. An error calls the value `name`.
pub fn value_from_ron(text: &str, kind: &FieldKind, name: &str) -> Result<Value, EditError> {
    let tree = Tree::value(text).map_err(|fault| {
        EditError::Invalid(format!("{name} must be {}: {}", kind.describe(), fault.cause))
    })?;
    let mut findings = Findings::default();
    let value = read(tree.root(), kind, Subject::Named(name), &mut findings);
    match (value, findings.first_problem()) {
        (Some(value), None) => Ok(value),
        (_, problem) => Err(EditError::Invalid(problem.unwrap_or_default().to_owned())),
    }
}

/// The fields that `node` gives. Those that cannot be read are reported and left out.
pub(in crate::scene) fn read_component(
    node: Node<'_>,
    schema: &ComponentSchema,
    findings: &mut Findings,
) -> Value {
    let (node, subject) = (node.plain(), Subject::Named(schema.name));
    let is_named = node.name().eq_ignore_ascii_case(schema.name);
    if !(node.is_struct() || node.kind() == Kind::Word && is_named) {
        findings.wrong_shape(node, schema.name, &FieldKind::Struct(schema.fields).describe());
        return Value::Struct(Vec::new());
    }
    if !is_named && !node.name().is_empty() {
        let name = excerpt(node.name());
        findings.warn(node.span().start, || format!("`{name}(..)` is read as `{subject}(..)`"));
    }
    read_fields(node, schema.fields, subject, findings)
}

/// The value of `node`, if it has one of `kind`.
pub(super) fn read_quietly(node: Node<'_>, kind: &FieldKind) -> Option<Value> {
    read(node, kind, Subject::Named(""), &mut Findings::default())
}

fn read_fields(
    node: Node<'_>,
    fields: &'static [FieldSchema],
    owner: Subject<'_>,
    findings: &mut Findings,
) -> Value {
    let mut values = Vec::new();
    for member in node.members() {
        let Some(field) = FieldSchema::find(fields, &member.key()) else {
            let what = |key: &str| format!("{owner} has no field `{key}`");
            findings.unknown(member, what, fields.iter().map(|field| field.name));
            continue;
        };
        if values.iter().any(|(name, _)| *name == field.name) {
            findings.repeated(member);
        } else if let Some(value) =
            read(member, &field.kind, Subject::Field(&owner, field.name), findings)
        {
            values.push((field.name, value));
        }
    }
    Value::Struct(values)
}

fn read(
    node: Node<'_>,
    kind: &FieldKind,
    subject: Subject<'_>,
    findings: &mut Findings,
) -> Option<Value> {
    let node = node.plain();
    let value = match kind {
        FieldKind::Struct(fields) if node.is_struct() => {
            return Some(read_fields(node, fields, subject, findings));
        }
        FieldKind::List(item) if node.kind() == Kind::List => {
            let items = node.members().map(|member| read(member, item, subject, findings));
            return items.collect::<Option<_>>().map(Value::List);
        }
        FieldKind::Enum(variants) if node.kind() == Kind::Word && !node.is_none() => {
            let variant = kind.variant(node.name());
            if variant.is_none() {
                findings.warn(node.span().start, || {
                    let likely = likely_word(node.name(), variants.iter().map(|it| it.name));
                    let advice = likely.map(|word| format!("; did you mean `{word}`?"));
                    let (found, advice) = (excerpt(node.name()), advice.unwrap_or_default());
                    format!("{subject} is `{found}`, not {}{advice}", kind.describe())
                });
            }
            return variant.map(|variant| Value::Enum(variant.name));
        }
        _ => read_leaf(node, kind),
    };
    match &value {
        Some(Value::Asset(path)) => findings.note_asset(path, node.span().start),
        Some(_) => {}
        None => findings.error(node.span().start, || {
            let (found, advice) = (excerpt(node.text()), advice(node, kind));
            format!("{subject} must be {}, but is `{found}`{advice}", kind.describe())
        }),
    }
    value
}

fn read_leaf(node: Node<'_>, kind: &FieldKind) -> Option<Value> {
    let reference = || if node.is_none() { Some("".into()) } else { node.string() };
    let triple = || {
        let [x, y, z] = axes(node, kind)?;
        Some([real(x)?, real(y)?, real(z)?])
    };
    Some(match kind {
        FieldKind::Bool => Value::Bool(node.text().to_ascii_lowercase().parse().ok()?),
        FieldKind::Int { min, max } => {
            Value::Int(whole(node).filter(|number| (min..=max).contains(&number))?)
        }
        FieldKind::Float => Value::Float(real(node)?),
        FieldKind::Text => Value::Text(node.string()?.into_owned()),
        FieldKind::Vec3 => Value::Vec3(triple()?.into()),
        FieldKind::Color => Value::Color(triple()?.into()),
        FieldKind::Asset(_) => Value::Asset(AssetPath::new(reference()?)),
        FieldKind::Entity => Value::Entity(EntityRef::new(reference()?)),
        FieldKind::Enum(_) => Value::Enum(kind.variant(node.text())?.name),
        FieldKind::List(_) | FieldKind::Struct(_) => return None,
    })
}

/// The three numbers of a vector or a colour, in round or square brackets or by name.
pub(super) fn axes<'a>(node: Node<'a>, kind: &FieldKind) -> Option<[Node<'a>; 3]> {
    let mut members = node.members();
    let listed = [members.next()?, members.next()?, members.next()?];
    match node.kind() {
        _ if members.next().is_some() => None,
        Kind::Tuple | Kind::List => Some(listed),
        Kind::Struct => {
            let names = if *kind == FieldKind::Color { ["r", "g", "b"] } else { ["x", "y", "z"] };
            let [x, y, z] = names.map(|name| node.member(name));
            Some([x?, y?, z?])
        }
        _ => None,
    }
}

/// A number that is finite as an `f32`.
pub(in crate::scene) fn real(node: Node<'_>) -> Option<f32> {
    literal::real(node.text()).filter(|real| node.kind() == Kind::Number && real.is_finite())
}

pub(super) fn whole(node: Node<'_>) -> Option<i64> {
    const EXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
    match literal::number(node.text())? {
        Number::Whole(whole) => whole.try_into().ok(),
        Number::Real(real) => (real.fract() == 0.0 && real.abs() < EXACT).then_some(real as i64),
    }
}

/// What most likely went wrong with a value of the wrong shape.
fn advice(node: Node<'_>, kind: &FieldKind) -> &'static str {
    let mut numbers = node.members().chain([node]).filter(|node| node.kind() == Kind::Number);
    let has_commas_for_points = || {
        let spans = || node.members().map(Node::span);
        spans().count() > 3 && spans().zip(spans().skip(1)).any(|(a, b)| a.end + 1 == b.start)
    };
    match kind {
        FieldKind::Vec3 | FieldKind::Color if has_commas_for_points() => {
            "; write decimals with a point, not a comma"
        }
        FieldKind::Vec3 | FieldKind::Color | FieldKind::Float
            if numbers.any(|number| real(number).is_none()) =>
        {
            "; a number must be finite as a 32-bit float"
        }
        FieldKind::Bool | FieldKind::Int { .. } | FieldKind::Float | FieldKind::Enum(_)
            if node.kind() == Kind::Text =>
        {
            "; write it without quotes"
        }
        _ => "",
    }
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

/// Lays the fields that `top` gives over those of `value`, at any depth.
pub(in crate::scene) fn overlay(value: &mut Value, top: Value) {
    match (value, top) {
        (Value::Struct(fields), Value::Struct(top)) => {
            for (name, new) in top {
                match fields.iter_mut().find(|(held, _)| *held == name) {
                    Some((_, old)) => overlay(old, new),
                    None => fields.push((name, new)),
                }
            }
        }
        (value, top) => *value = top,
    }
}
