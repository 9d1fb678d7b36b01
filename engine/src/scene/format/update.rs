//! Makes a value's text say something else, with as little as possible rewritten.

use super::value::{axes, held_by, read_quietly, real};
use super::write::{entry_to_ron, is_position, sparse, value_to_ron};
use crate::reflect::{FieldKind, FieldSchema, Value, VariantSchema};
use crate::scene::text::{Kind, Node, Splices, literal};

/// Returns whether it changed a group's members, and so may have more to do.
pub(super) fn update(
    node: Node<'_>,
    kind: &FieldKind,
    new: &Value,
    base: &Value,
    out: &mut Splices,
) -> bool {
    if let FieldKind::Optional(kind) = kind {
        match (held_by(node), new) {
            (Some(held), Value::Optional(Some(new))) => {
                return update(held, kind, new, &kind.default_value(), out);
            }
            (None, Value::Optional(None)) => {}
            _ => out.replace(node.span(), value_to_ron(new)),
        }
        return false;
    }
    let node = node.plain();
    match (kind, new) {
        (FieldKind::Map(item), Value::Map(entries))
            if node.kind() == Kind::Map && node.members().count().abs_diff(entries.len()) <= 1 =>
        {
            let is_same = read_quietly(node, kind).is_some_and(|old| old.same_bits(new));
            return !is_same && update_entries(node, item, entries, out);
        }
        (FieldKind::Variants(_), Value::Variant(name, fields)) => {
            if let Some(variant) = kind.variant_schema(node.name()).filter(|it| it.name == *name)
                && let Some(again) = update_variant(node, variant, fields, out)
            {
                return again;
            }
        }
        (FieldKind::Struct(schemas), Value::Struct(fields)) if node.is_struct() => {
            return update_fields(node, schemas, fields, base, out);
        }
        (FieldKind::List(item), Value::List(items))
            if node.kind() == Kind::List && node.members().count().abs_diff(items.len()) <= 1 =>
        {
            return update_items(node, item, items, out);
        }
        _ => {}
    }
    if let Some(nodes) = axes(node, kind) {
        let pairs = nodes.into_iter().zip(new.numbers());
        for (node, new) in
            pairs.filter(|(old, new)| real(*old).map(f32::to_bits) != Some(new.to_bits()))
        {
            out.replace(node.span(), value_to_ron(&Value::Float(new)));
        }
    } else if !read_quietly(node, kind).is_some_and(|old| old.same_bits(new)) {
        out.replace(node.span(), value_to_ron(&sparse(new, base)));
    }
    false
}

fn update_fields(
    node: Node<'_>,
    schemas: &[FieldSchema],
    fields: &[(&str, Value)],
    baseline: &Value,
    out: &mut Splices,
) -> bool {
    let (mut again, mut added) = (false, false);
    for (name, new) in fields {
        let Some(schema) = FieldSchema::find(schemas, name) else { continue };
        let baseline = baseline.field(name).unwrap_or(&schema.default);
        match node.member(name) {
            Some(member) => again |= update(member, &schema.kind, new, baseline, out),
            None if added || baseline.same_bits(new) => {}
            None => {
                out.append(node, &format!("{name}: {}", value_to_ron(&sparse(new, baseline))));
                added = true;
            }
        }
    }
    again || added
}

/// For a list that gains or loses at most one item, so that the others keep their text.
fn update_items(node: Node<'_>, kind: &FieldKind, items: &[Value], out: &mut Splices) -> bool {
    let (default, written) = (kind.default_value(), node.members().count());
    let differs = |(member, new): &(Node<'_>, &Value)| {
        let mut changes = Splices::default();
        update(*member, kind, new, &default, &mut changes);
        !changes.is_empty()
    };
    let pairs = node.members().zip(items);
    if written == items.len() {
        let mut again = false;
        for (old, new) in pairs {
            again |= update(old, kind, new, &default, out);
        }
        return again;
    }
    let first_change = pairs.clone().find(differs);
    let as_text = |item: &Value| value_to_ron(&sparse(item, &default));
    match (first_change, node.members().last(), items.last()) {
        (Some((old, _)), ..) | (None, Some(old), _) if written > items.len() => {
            out.remove(node, old)
        }
        (Some((next, new)), ..) => out.insert(node, next, &as_text(new)),
        (None, _, Some(last)) => out.append(node, &as_text(last)),
        _ => return false,
    }
    true
}

/// For a map that gains or loses at most one entry. A key that differs in its place is renamed.
fn update_entries(
    node: Node<'_>,
    kind: &FieldKind,
    entries: &[(String, Value)],
    out: &mut Splices,
) -> bool {
    let (default, written) = (kind.default_value(), node.members().count());
    let mut pairs = node.members().zip(entries);
    if written == entries.len() {
        let mut again = false;
        for (member, (key, new)) in pairs {
            if member.key() != *key {
                out.replace(member.key_span(), literal::quote(key));
            }
            again |= update(member, kind, new, &default, out);
        }
        return again;
    }
    match (
        pairs.find(|(member, (key, _))| member.key() != *key),
        node.members().last(),
        entries.last(),
    ) {
        (Some((old, _)), ..) | (None, Some(old), _) if written > entries.len() => {
            out.remove(node, old)
        }
        (Some((next, new)), ..) => out.insert(node, next, &entry_to_ron(new)),
        (None, _, Some(last)) => out.append(node, &entry_to_ron(last)),
        _ => return false,
    }
    true
}

/// For text that has this variant already. Gives `None` if its brackets cannot take the fields.
fn update_variant(
    node: Node<'_>,
    variant: &VariantSchema,
    new: &Value,
    out: &mut Splices,
) -> Option<bool> {
    let (Value::Struct(values), fields) = (new, variant.fields()) else { return None };
    if fields.iter().all(|field| !is_position(field.name)) {
        if !node.is_struct() {
            return None;
        }
        return Some(update_fields(node, fields, values, &variant.kind.default_value(), out));
    }
    if node.kind() != Kind::Tuple || node.members().count() != fields.len() {
        return None;
    }
    let mut again = false;
    for (member, field) in node.members().zip(fields) {
        again |= update(member, &field.kind, new.field(field.name)?, &field.default, out);
    }
    Some(again)
}
