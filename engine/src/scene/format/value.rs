//! From RON to [`Value`]s, led by a schema.

use std::fmt;

use glam::{Quat, Vec2};
use smallvec::SmallVec;

use super::Findings;
use super::write::{is_position, value_to_ron};
use crate::core::likely_word;
use crate::reflect::{AssetPath, ComponentSchema, EntityRef, FieldKind, FieldSchema, LINKS, Value};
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

/// What an option holds, with or without `Some(..)` round it.
pub(super) fn held_by(option: Node<'_>) -> Option<Node<'_>> {
    (!option.is_none()).then(|| option.inside_some().unwrap_or(option))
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
    if let FieldKind::Optional(kind) = kind {
        let Some(held) = held_by(node) else { return Some(Value::Optional(None)) };
        return Some(Value::Optional(Some(Box::new(read(held, kind, subject, findings)?))));
    }
    let node = node.plain();
    let value = match kind {
        FieldKind::Any if let Some(written) = written_kind(node) => {
            return read(node, &written, subject, findings);
        }
        FieldKind::Map(item) if node.kind() == Kind::Map => {
            return read_entries(node, item, subject, findings);
        }
        FieldKind::Variants(_)
            if matches!(node.kind(), Kind::Word | Kind::Struct | Kind::Tuple)
                && !node.name().is_empty() =>
        {
            return read_variant(node, kind, subject, findings);
        }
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
                warn_of_variant(node, kind, variants.iter().map(|it| it.name), subject, findings);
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

/// The kind that a field of any kind is written as.
pub(super) fn written_kind(node: Node<'_>) -> Option<FieldKind> {
    let any = || Box::new(FieldKind::Any);
    Some(match node.kind() {
        Kind::Number => match literal::number(node.text())? {
            Number::Whole(_) => FieldKind::Int { min: i64::MIN, max: i64::MAX },
            Number::Real(_) => FieldKind::Float,
        },
        Kind::Text => FieldKind::Text,
        Kind::Word if read_leaf(node, &FieldKind::Bool).is_some() => FieldKind::Bool,
        Kind::Tuple if LINKS.variant_schema(node.name()).is_some() => LINKS.clone(),
        Kind::Tuple | Kind::Struct if node.members().count() == 2 => FieldKind::Vec2,
        Kind::Tuple | Kind::Struct => FieldKind::Vec3,
        Kind::List => FieldKind::List(any()),
        Kind::Map => FieldKind::Map(any()),
        Kind::Word | Kind::Other => return None,
    })
}

fn read_entries(
    map: Node<'_>,
    kind: &FieldKind,
    owner: Subject<'_>,
    findings: &mut Findings,
) -> Option<Value> {
    let (mut entries, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for member in map.members() {
        let key = member.key();
        if !seen.insert(key.clone()) {
            findings.repeated(member);
            return None;
        }
        let value = read(member, kind, Subject::Field(&owner, &key), findings)?;
        entries.push((key.into_owned(), value));
    }
    Some(Value::Map(entries))
}

fn read_variant(
    node: Node<'_>,
    kind: &FieldKind,
    owner: Subject<'_>,
    findings: &mut Findings,
) -> Option<Value> {
    let Some(variant) = kind.variant_schema(node.name()) else {
        warn_of_variant(node, kind, kind.part_names(), owner, findings);
        return None;
    };
    let (fields, subject) = (variant.fields(), Subject::Field(&owner, variant.name));
    let is_tuple = fields.first().is_some_and(|field| is_position(field.name));
    let values = if node.is_empty() || node.kind() == Kind::Struct && !is_tuple {
        read_fields(node, fields, subject, findings)
    } else if is_tuple && node.kind() == Kind::Tuple && node.members().count() <= fields.len() {
        let mut values = Vec::new();
        for (member, field) in node.members().zip(fields) {
            values.push((field.name, read(member, &field.kind, subject, findings)?));
        }
        Value::Struct(values)
    } else {
        let usual = value_to_ron(&variant.default_value());
        findings.wrong_shape(node, &owner.to_string(), &format!("written like `{usual}`"));
        return None;
    };
    Some(Value::Variant(variant.name, Box::new(values)))
}

/// A newer program may have written a variant that this one does not know, so it refuses no file.
fn warn_of_variant<'a>(
    node: Node<'_>,
    kind: &FieldKind,
    known: impl IntoIterator<Item = &'a str>,
    subject: Subject<'_>,
    findings: &mut Findings,
) {
    findings.warn(node.span().start, || {
        let advice =
            likely_word(node.name(), known).map(|word| format!("; did you mean `{word}`?"));
        let (found, advice) = (excerpt(node.name()), advice.unwrap_or_default());
        format!("{subject} is `{found}`, not {}{advice}", kind.describe())
    });
}

fn read_leaf(node: Node<'_>, kind: &FieldKind) -> Option<Value> {
    let reference = || if node.is_none() { Some("".into()) } else { node.string() };
    let numbers = || axes(node, kind)?.into_iter().map(real).collect::<Option<SmallVec<[_; 4]>>>();
    let triple = || <[f32; 3]>::try_from(&numbers()?[..]).ok();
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
        FieldKind::Vec2 => Value::Vec2(Vec2::from_slice(&numbers()?)),
        FieldKind::Quat => Value::Quat(Quat::from_slice(&numbers()?)),
        FieldKind::Any
        | FieldKind::List(_)
        | FieldKind::Struct(_)
        | FieldKind::Optional(_)
        | FieldKind::Map(_)
        | FieldKind::Variants(_) => return None,
    })
}

/// The numbers of a vector, a rotation or a colour, in round or square brackets or by name.
pub(super) fn axes<'a>(node: Node<'a>, kind: &FieldKind) -> Option<SmallVec<[Node<'a>; 4]>> {
    let names = kind.axis_names();
    let listed: SmallVec<_> = node.members().take(names.len() + 1).collect();
    match node.kind() {
        _ if names.is_empty() || listed.len() != names.len() => None,
        Kind::Tuple | Kind::List => Some(listed),
        Kind::Struct => names.iter().map(|name| node.member(name)).collect(),
        _ => None,
    }
}

/// A number that is finite as an `f32`.
pub(in crate::scene) fn real(node: Node<'_>) -> Option<f32> {
    literal::real(node.text()).filter(|real| node.kind() == Kind::Number && real.is_finite())
}

pub(in crate::scene) fn whole(node: Node<'_>) -> Option<i64> {
    const EXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
    match literal::number(node.text())? {
        Number::Whole(whole) => whole.try_into().ok(),
        Number::Real(real) => (real.fract() == 0.0 && real.abs() < EXACT).then_some(real as i64),
    }
}

/// What most likely went wrong with a value of the wrong shape.
fn advice(node: Node<'_>, kind: &FieldKind) -> &'static str {
    let mut numbers = node.members().chain([node]).filter(|node| node.kind() == Kind::Number);
    let axes = kind.axis_names().len();
    let has_commas_for_points = || {
        let spans = || node.members().map(Node::span);
        spans().count() > axes && spans().zip(spans().skip(1)).any(|(a, b)| a.end + 1 == b.start)
    };
    match kind {
        _ if axes > 0 && has_commas_for_points() => "; write decimals with a point, not a comma",
        _ if (axes > 0 || *kind == FieldKind::Float)
            && numbers.any(|number| real(number).is_none()) =>
        {
            "; a number must be finite as a 32-bit float"
        }
        FieldKind::Bool
        | FieldKind::Int { .. }
        | FieldKind::Float
        | FieldKind::Enum(_)
        | FieldKind::Variants(_)
            if node.kind() == Kind::Text =>
        {
            "; write it without quotes"
        }
        _ => "",
    }
}
