//! Changes to one entry's text. Each takes the text and returns it with as little as possible
//! rewritten.
//!
//! A path leads from the entity inward by keys: `["components", "Light", "color"]`.

use super::style::Style;
use super::update::update;
use super::value::written_kind;
use super::{COMPONENTS, ENTITY_FIELDS, PARENT};
use crate::reflect::{ComponentRegistry, FieldKind, FieldSchema, Value};
use crate::scene::text::{Kind, Node, Splices, Tree, indent_before, literal};

/// The value at `path`, inside any `Some(..)`.
pub(in crate::scene) fn find<'a>(entity: Node<'a>, path: &[&str]) -> Option<Node<'a>> {
    path.iter().try_fold(entity.plain(), |group, key| group.member(key).map(Node::plain))
}

/// Reads an entry's text, or a whole file's.
type Parse = fn(&str) -> Option<Tree<'_>>;

const ENTRY: Parse = |text| Tree::entry(text).ok();
const FILE: Parse = |text| Tree::file(text).ok();

fn edit(text: &str, change: impl FnOnce(Node<'_>, &mut Splices)) -> String {
    edit_as(ENTRY, text, change)
}

fn edit_as(parse: Parse, text: &str, change: impl FnOnce(Node<'_>, &mut Splices)) -> String {
    let mut splices = Splices::default();
    if let Some(tree) = parse(text) {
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
    remove_as(ENTRY, text, path)
}

/// Likewise for a field of a file that is one struct.
pub(in crate::scene) fn remove_in_file(text: &str, field: &str) -> String {
    remove_as(FILE, text, &[field])
}

fn remove_as(parse: Parse, text: &str, path: &[&str]) -> String {
    edit_as(parse, text, |entity, splices| {
        let Some((key, outer)) = path.split_last() else { return };
        let Some(group) = find(entity, outer) else { return };
        if let Some(member) = group.member(key) {
            splices.remove(group, member);
        }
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
    assign_as((ENTRY, text), path, kind, value, baseline)
}

/// Likewise for a file that is one struct.
pub(in crate::scene) fn assign_in_file(
    text: &str,
    kind: &FieldKind,
    value: &Value,
    baseline: &Value,
) -> String {
    assign_as((FILE, text), &[], kind, value, baseline)
}

fn assign_as(
    (parse, text): (Parse, &str),
    path: &[&str],
    kind: &FieldKind,
    value: &Value,
    baseline: &Value,
) -> String {
    // A group takes one new member a pass, since each one moves the place for the next.
    let mut text = text.to_owned();
    loop {
        let mut again = false;
        text = edit_as(parse, &text, |entity, splices| {
            if let Some(node) = find(entity, path) {
                again = update(node, kind, value, baseline, splices);
            }
        });
        if !again {
            return text;
        }
    }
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
            if let Some(target) = node.string().filter(|target| !target.is_empty()) {
                visit(link, node.span(), &target);
            }
        };
        if let Some(parent) = find(entity, &[PARENT]) {
            visit(Link::Entity, parent);
        }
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
        FieldKind::Any if let Some(written) = written_kind(node) => {
            each_link(node, &written, visit)
        }
        FieldKind::Optional(held) => each_link(node, held, visit),
        FieldKind::List(item) | FieldKind::Map(item) => {
            for member in node.members() {
                each_link(member, item, visit);
            }
        }
        FieldKind::Variants(_) => match kind.variant_schema(node.name()) {
            Some(variant) if node.kind() == Kind::Tuple => {
                for (member, field) in node.members().zip(variant.fields()) {
                    each_link(member, &field.kind, visit);
                }
            }
            Some(variant) => each_link(node, &variant.kind, visit),
            None => {}
        },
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
