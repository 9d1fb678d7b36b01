//! One entity's text, and the few facts that are kept beside it.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::value::{read_component, real};
use super::{COMPONENTS, ENTITY_FIELDS, Findings, NAME, ORDER, PARENT, PREFAB};
use crate::reflect::{AssetPath, ComponentRegistry, ComponentType, Value};
use crate::scene::text::{Kind, Node, Tree, excerpt};
use crate::scene::{EditError, EntityId, limits};

/// Part of a shared text, so that an entity that was never edited costs no copy.
#[derive(Clone)]
pub(in crate::scene) struct Snippet {
    source: Arc<String>,
    range: Range<u32>,
}

impl Snippet {
    pub(super) fn of(source: &Arc<String>, range: Range<usize>) -> Self {
        Self { source: Arc::clone(source), range: range.start as u32..range.end as u32 }
    }

    /// Where it starts in the text that it was cut from.
    pub(in crate::scene) fn origin(&self) -> usize {
        self.range.start as usize
    }
}

impl From<String> for Snippet {
    fn from(text: String) -> Self {
        Self { range: 0..text.len() as u32, source: Arc::new(text) }
    }
}

impl Deref for Snippet {
    type Target = str;

    fn deref(&self) -> &str {
        self.source.get(self.range.start as usize..self.range.end as usize).unwrap_or_default()
    }
}

/// Orders the pieces of a file. Those that were read lie far apart, to leave room between them.
pub(in crate::scene) type Place = u128;

/// `"id": (..),` with its indent and the rest of its last line. An edit makes a new one.
pub(in crate::scene) struct Entry {
    pub(in crate::scene) place: Place,
    pub(in crate::scene) text: Snippet,
    pub(in crate::scene) id: EntityId,
    pub(in crate::scene) spelling: Box<str>,
    pub(in crate::scene) name: Option<Arc<str>>,
    pub(in crate::scene) parent: Option<EntityId>,
    /// The parent's id, if it holds a `/` and so may name a part of a model.
    pub(in crate::scene) slashed_parent: Option<Box<str>>,
    pub(in crate::scene) order: f32,
    /// The path in its `Prefab` component.
    pub(in crate::scene) prefab: Option<AssetPath>,
    /// Where a comma must go if another entry comes to follow this one.
    pub(super) missing_comma: Option<u32>,
}

impl Entry {
    /// Reads and checks an entity. It is usable unless `findings` gains an error.
    pub(super) fn read(
        place: Place,
        text: Snippet,
        registry: &ComponentRegistry,
        findings: &mut Findings,
    ) -> Option<Self> {
        findings.enter(text.origin(), None);
        if text.len() > limits::ENTITY_BYTES {
            let (at, limit) = (text.len() - text.trim_start().len(), limits::ENTITY_BYTES >> 20);
            findings.error(at, || format!("this entity's text is past the limit of {limit} MiB"));
            return None;
        }
        let tree = Tree::entry(&text).map_err(|fault| findings.fault(fault)).ok()?;
        let root = tree.root();
        if !root.key_text().ends_with(['"', '#']) || root.key_text().starts_with('b') {
            let cause = || format!("write the id `{}` in quotes", excerpt(root.key_text()));
            findings.error(root.key_span().start, cause);
            return None;
        }
        let spelling: Box<str> = root.key().into();
        findings.enter(text.origin(), Some(&spelling));
        let mut entry = Self {
            place,
            text: text.clone(),
            id: EntityId::new(&spelling),
            spelling,
            name: None,
            parent: None,
            slashed_parent: None,
            order: 0.0,
            prefab: None,
            missing_comma: (!root.has_comma()).then_some(root.span().end as u32),
        };
        entry.read_fields(root.plain(), registry, findings);
        Some(entry)
    }

    /// An entry for text that an edit made.
    pub(in crate::scene) fn new(
        place: Place,
        text: String,
        registry: &ComponentRegistry,
    ) -> Result<Arc<Self>, EditError> {
        let mut findings = Findings::default();
        let entry = Self::read(place, text.into(), registry, &mut findings);
        match (entry, findings.first_error()) {
            (Some(entry), None) => Ok(Arc::new(entry)),
            (_, cause) => Err(EditError::Invalid(cause.unwrap_or_default().to_owned())),
        }
    }

    fn read_fields(&mut self, body: Node<'_>, registry: &ComponentRegistry, found: &mut Findings) {
        if !body.is_struct() {
            return found.wrong_shape(body, "an entity", "fields in brackets, as (name: \"Lid\")");
        }
        let mut seen = [false; ENTITY_FIELDS.len()];
        for member in body.members() {
            let key = member.key();
            let mut known = ENTITY_FIELDS.into_iter().zip(&mut seen);
            let Some((field, seen)) = known.find(|(field, _)| field.eq_ignore_ascii_case(&key))
            else {
                found.unknown(
                    member,
                    |key| format!("an entity has no field `{key}`"),
                    ENTITY_FIELDS,
                );
                continue;
            };
            if std::mem::replace(seen, true) {
                found.repeated(member);
            }
            let node = member.plain();
            match (field, node.string()) {
                _ if node.is_none() => {}
                (NAME, Some(name)) => self.name = Some(name.into()),
                (NAME, None) => found.wrong_shape(node, "`name`", "text in quotes"),
                (PARENT, Some(parent)) => {
                    self.parent = Some(EntityId::new(&parent));
                    self.slashed_parent = parent.contains('/').then(|| parent.into());
                }
                (PARENT, None) => found.wrong_shape(node, "`parent`", "an entity's id in quotes"),
                (ORDER, _) => match real(node) {
                    Some(order) => self.order = order,
                    None => found.wrong_shape(node, "`order`", "a finite number"),
                },
                _ if node.kind() == Kind::Map => self.read_components(node, registry, found),
                _ => found.wrong_shape(node, "`components`", "a map, as {\"Camera\": ()}"),
            }
        }
    }

    fn read_components(
        &mut self,
        map: Node<'_>,
        registry: &ComponentRegistry,
        found: &mut Findings,
    ) {
        let mut seen = smallvec::SmallVec::<[&str; 8]>::new();
        for member in map.members() {
            let Some(known) = registry.get(&member.key()) else {
                let known = registry.iter().map(|known| known.schema().name);
                found.unknown(member, |key| format!("there is no component `{key}`"), known);
                continue;
            };
            let schema = known.schema();
            let is_repeated = seen.contains(&schema.name);
            let misfit = match is_repeated && known.is_late_built_in() {
                true => Some(format!("`{}` is given twice", schema.name)),
                false => foreign_shape(member, known),
            };
            if let Some(cause) = misfit {
                let warning = || format!("{cause}; it is kept as it is, and does nothing");
                found.warn(member.key_span().start, warning);
                continue;
            }
            if is_repeated {
                found.repeated(member);
                continue;
            }
            seen.push(schema.name);
            let value = read_component(member, schema, found);
            if let (PREFAB, Some(Value::Asset(path))) = (schema.name, value.field("path")) {
                self.prefab = Some(path.clone()).filter(|path| !path.is_empty());
            }
        }
    }

    /// Where the id starts in the text.
    pub(in crate::scene) fn id_offset(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// Runs `visit` on the node at `path`, if the text has one there.
    pub(in crate::scene) fn with_node<T>(
        &self,
        path: &[&str],
        visit: impl FnOnce(Node<'_>) -> T,
    ) -> Option<T> {
        let tree = Tree::entry(&self.text).ok()?;
        super::patch::find(tree.root(), path).map(visit)
    }

    /// The known components, or the one named `only`, each with just the fields that are written.
    pub(in crate::scene) fn components(
        &self,
        registry: &ComponentRegistry,
        only: Option<&str>,
    ) -> Vec<(ComponentType, Value)> {
        let read = |member: Node<'_>| {
            let key = member.key();
            let wanted = only.is_none_or(|only| only.eq_ignore_ascii_case(&key));
            let known = wanted.then(|| type_of(member, registry))??;
            Some((known, read_component(member, known.schema(), &mut Findings::default())))
        };
        let read_all = |map: Node<'_>| map.members().filter_map(read).collect();
        self.with_node(&[COMPONENTS], read_all).unwrap_or_default()
    }

    /// Whether both are the same text in the same place, or both are absent.
    pub(in crate::scene) fn same(a: Option<&Arc<Self>>, b: Option<&Arc<Self>>) -> bool {
        a.map(|a| (a.place, &*a.text)) == b.map(|b| (b.place, &*b.text))
    }
}

/// What a member of `components` is, if this program knows it.
pub(in crate::scene) fn type_of(
    member: Node<'_>,
    registry: &ComponentRegistry,
) -> Option<ComponentType> {
    registry.get(&member.key()).filter(|known| foreign_shape(member, known).is_none()).copied()
}

/// Why `node` is not the built-in component of its name, where an older scene may mean a plugin's.
fn foreign_shape(node: Node<'_>, known: &ComponentType) -> Option<String> {
    if !known.is_late_built_in() {
        return None;
    }
    let mut findings = Findings::default();
    read_component(node, known.schema(), &mut findings);
    findings.first_error().map(str::to_owned)
}
