//! Changes to one entry's text. Each takes the text and returns it with as little as possible
//! rewritten.
//!
//! A path leads from the entity inward by keys: `["components", "Light", "color"]`.

use super::style::Style;
use super::value::{axes, read_quietly, real, sparse, value_to_ron};
use super::{COMPONENTS, ENTITY_FIELDS, PARENT};
use crate::reflect::{ComponentRegistry, FieldKind, FieldSchema, Value};
use crate::scene::text::{Kind, Node, Splices, Tree, indent_before, literal};

/// The value at `path`, inside any `Some(..)`.
pub(in crate::scene) fn find<'a>(entity: Node<'a>, path: &[&str]) -> Option<Node<'a>> {
    path.iter().try_fold(entity.plain(), |group, key| group.member(key).map(Node::plain))
}

fn edit(text: &str, change: impl FnOnce(Node<'_>, &mut Splices)) -> String {
    let mut splices = Splices::default();
    if let Ok(tree) = Tree::entry(text) {
        change(tree.root(), &mut splices);
    }
    splices.apply(text)
}

/// Puts the RON in `value` at `path`, adding the groups on the way that are missing.
pub(in crate::scene) fn set(text: &str, style: &Style, path: &[&str], value: &str) -> String {
    edit(text, |entity, splices| {
        let mut node = entity.plain();
        for (depth, key) in path.iter().enumerate() {
            // `components: None` and a component's bare name have no brackets to add to.
            if node.kind() == Kind::Word {
                return splices.replace(node.span(), nest(node, style, path, depth, value));
            }
            let Some(member) = node.member(key) else {
                return add(node, style, path, depth, value, splices);
            };
            node = member.plain();
        }
        splices.replace(node.span(), value);
    })
}

fn is_component(path: &[&str], depth: usize) -> bool {
    depth == 1 && path.first().is_some_and(|key| key.eq_ignore_ascii_case(COMPONENTS))
}

/// `key: value` for the key at `depth`, with the groups inside it that lead to `value`.
fn member(near: Node<'_>, style: &Style, path: &[&str], depth: usize, value: &str) -> String {
    let key = path.get(depth).copied().unwrap_or_default();
    let key = if is_component(path, depth) { literal::quote(key) } else { key.to_owned() };
    format!("{key}: {}", nest(near, style, path, depth + 1, value))
}

/// The group that holds the key at `depth`, or `value` itself past the end of the path.
fn nest(near: Node<'_>, style: &Style, path: &[&str], depth: usize, value: &str) -> String {
    if depth >= path.len() {
        return value.to_owned();
    }
    let member = member(near, style, path, depth, value);
    match is_component(path, depth) {
        true if near.source().trim().contains('\n') => style.group(['{', '}'], 1, &[member]),
        true => format!("{{{member}}}"),
        false => format!("({member})"),
    }
}

fn add(
    group: Node<'_>,
    style: &Style,
    path: &[&str],
    depth: usize,
    value: &str,
    out: &mut Splices,
) {
    let member = member(group, style, path, depth, value);
    let rank = |key: &str| ENTITY_FIELDS.iter().position(|field| field.eq_ignore_ascii_case(key));
    let own_rank = path.first().filter(|_| depth == 0).and_then(|key| rank(key));
    let next = group.members().find(|other| own_rank.is_some() && rank(&other.key()) > own_rank);
    let has_own_line = indent_before(group.source(), group.member_span().start).is_some();
    match next {
        Some(next) => out.insert(group, next, &member),
        None if group.inside().is_empty() && is_component(path, depth) && has_own_line => {
            out.replace(group.span(), style.group(['{', '}'], 1, &[member]));
        }
        None => out.append(group, &member),
    }
}

/// Removes the member at `path`, if there is one.
pub(in crate::scene) fn remove(text: &str, path: &[&str]) -> String {
    edit(text, |entity, splices| {
        let Some((key, outer)) = path.split_last() else { return };
        let Some(group) = find(entity, outer) else { return };
        group.member(key).inspect(|member| splices.remove(group, *member));
    })
}

/// Makes the struct at `path` hold the fields of `value`. One that is not written stays so while
/// it equals that of `baseline`.
pub(in crate::scene) fn assign(
    text: &str,
    path: &[&str],
    kind: &FieldKind,
    value: &Value,
    baseline: &Value,
) -> String {
    // A group takes one new member a pass, since each one moves the place for the next.
    let mut text = text.to_owned();
    loop {
        let mut again = false;
        text = edit(&text, |entity, splices| {
            again = find(entity, path).is_some_and(|it| update(it, kind, value, baseline, splices));
        });
        if !again {
            return text;
        }
    }
}

/// Returns whether it changed a group's members, and so may have more to do.
fn update(node: Node<'_>, kind: &FieldKind, new: &Value, base: &Value, out: &mut Splices) -> bool {
    let node = node.plain();
    match (kind, new) {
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
    if let Some((nodes, numbers)) = axes(node, kind).zip(new.axes()) {
        let pairs = nodes.into_iter().zip(numbers);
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
        return pairs
            .fold(false, |again, (old, new)| update(old, kind, new, &default, out) | again);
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

/// A string in an entry that points elsewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::scene) enum Link {
    /// The entry's own id, its parent's, or one in a field.
    Entity,
    Asset,
}

/// Replaces each link for which `relink` has another target.
pub(in crate::scene) fn relink(
    text: &str,
    registry: &ComponentRegistry,
    relink: &dyn Fn(Link, &str) -> Option<String>,
) -> String {
    edit(text, |entity, splices| {
        let mut visit = |link, span, target: &str| {
            if let Some(new) = relink(link, target).filter(|new| new != target) {
                splices.replace(span, literal::quote(&new));
            }
        };
        visit(Link::Entity, entity.key_span(), &entity.key());
        let mut visit = |link, node: Node<'_>| {
            let target = node.string().filter(|target| !target.is_empty());
            target.inspect(|target| visit(link, node.span(), target));
        };
        find(entity, &[PARENT]).inspect(|parent| visit(Link::Entity, *parent));
        for component in find(entity, &[COMPONENTS]).into_iter().flat_map(Node::members) {
            if let Some(schema) = registry.schema(&component.key()) {
                each_link(component, &FieldKind::Struct(schema.fields), &mut visit);
            }
        }
    })
}

fn each_link(node: Node<'_>, kind: &FieldKind, visit: &mut impl FnMut(Link, Node<'_>)) {
    let node = node.plain();
    match kind {
        FieldKind::Asset(_) => visit(Link::Asset, node),
        FieldKind::Entity => visit(Link::Entity, node),
        FieldKind::List(item) => node.members().for_each(|member| each_link(member, item, visit)),
        FieldKind::Struct(fields) => {
            for member in node.members() {
                if let Some(field) = FieldSchema::find(fields, &member.key()) {
                    each_link(member, &field.kind, visit);
                }
            }
        }
        _ => {}
    }
}
