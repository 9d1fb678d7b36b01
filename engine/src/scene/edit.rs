//! Edits to names, components and fields.

use std::ops::Deref;
use std::sync::Arc;

use glam::Affine3A;

use super::exchange::Exchange;
use super::format::patch::{self, Link};
use super::format::{COMPONENTS, Entry, NAME, Place};
use super::terrain::TerrainExchange;
use super::text::Fault;
use super::text::literal::quote;
use super::written::WrittenFile;
use super::{Document, EditError, EntityId, Revision, limits};
use crate::components::{Model, Transform};
use crate::core::{Diagnostic, Severity, likely_word};
use crate::reflect::{AssetPath, ComponentSchema, FieldKind, FieldPath, Reflected, Step, Value};

pub(super) type Done = Result<(), EditError>;

/// A transaction on a [`Document`], through which it can also be read.
pub struct Edit<'a> {
    pub(super) document: &'a mut Document,
    pub(super) before: Exchange,
    pub(super) terrains_before: TerrainExchange,
    pub(super) files: Vec<Arc<WrittenFile>>,
}

impl Deref for Edit<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        self.document
    }
}

impl Document {
    /// The schema of the component with this name, or an error that says what would be right.
    pub fn schema(&self, name: &str) -> Result<&'static ComponentSchema, EditError> {
        self.registry.schema(name).ok_or_else(|| {
            let known: Vec<_> = self.registry.iter().map(|kind| kind.schema().name).collect();
            let advice = match likely_word(name, known.iter().copied()) {
                Some(word) => format!("did you mean `{word}`?"),
                None => format!("the components are {}", known.join(", ")),
            };
            EditError::Invalid(format!("there is no component `{name}`; {advice}"))
        })
    }

    /// Why a member cannot be taken out of where it is.
    pub(super) fn refusal_for_member(&self, id: EntityId) -> EditError {
        let label = self.label(id);
        match self.is_part(id) {
            true => EditError::Invalid(format!(
                "\"{label}\" is part of a model and stays in it; it can be moved or hidden"
            )),
            false => EditError::InsidePrefab(label.to_owned()),
        }
    }

    /// What the entity's prefab gives it for this component.
    pub(super) fn inherited(&self, id: EntityId, schema: &ComponentSchema) -> Option<Value> {
        let (_, value) = self.prefabs.member(id)?.components(Some(schema.name)).pop()?;
        Some(schema.complete(&value))
    }
}

impl Edit<'_> {
    /// Gives the entity a name.
    pub fn rename(&mut self, id: EntityId, name: &str) -> Done {
        if self.name(id).is_some_and(|old| **old == *name) {
            return Ok(());
        }
        self.write(id, &[NAME], &quote(name))
    }

    /// Gives the entity the component with this name, at its defaults, unless it has it.
    pub fn add_component(&mut self, id: EntityId, component: &str) -> Done {
        let schema = self.schema(component)?;
        if !self.written(id, Some(component)).is_empty() {
            return Ok(());
        }
        if self.unknown_components(id).iter().any(|it| it.0.eq_ignore_ascii_case(schema.name)) {
            let (label, name) = (self.label(id), schema.name);
            return Err(EditError::Invalid(format!(
                "`{label}` has another program's `{name}`; remove that one first"
            )));
        }
        self.write(id, &[COMPONENTS, schema.name], "()")
    }

    /// Takes a component, known or not, off the entity.
    pub fn remove_component(&mut self, id: EntityId, component: &str) -> Done {
        if self.registry.schema(component).and_then(|it| self.inherited(id, it)).is_some() {
            return Err(self.refusal_for_member(id));
        }
        if component.eq_ignore_ascii_case(Model::schema().name) {
            self.drop_overrides(id, |scene, it| scene.model_of(it) == Some(id));
        }
        self.erase(id, &[COMPONENTS, component])
    }

    /// Gives the entity `component`, in place of any of its type.
    pub fn insert<T: Reflected>(&mut self, id: EntityId, component: &T) -> Done {
        self.set(id, T::schema().name, &FieldPath::default(), component.to_value())
    }

    /// Changes the part at `path` of a component, which is added if the entity lacks it.
    pub fn set(&mut self, id: EntityId, component: &str, path: &FieldPath, value: Value) -> Done {
        let schema = self.schema(component)?;
        self.add_component(id, component)?;
        let old = self.get(id, component, &FieldPath::default()).ok_or(EditError::NoSuchEntity)?;
        let mut new = old.clone();
        schema.set(&mut new, path, value)?;
        let Value::Struct(mut fields) = schema.complete(&new) else { return Ok(()) };
        // Other fields keep their text, even where it could not be read.
        fields.retain(|(name, new)| match path.steps().first() {
            Some(step) => *step == Step::Field(name),
            None => old.field(name).is_none_or(|old| !old.same_bits(new)),
        });
        let baseline = self.inherited(id, schema).unwrap_or_else(|| schema.default_value());
        let (at, kind) = ([COMPONENTS, schema.name], FieldKind::Struct(schema.fields));
        let (place, text) = self.text_of(id)?;
        let is_written =
            self.sheet.get(id).and_then(|entry| entry.with_node(&at, |_| ())).is_some();
        let base = if is_written { text } else { patch::set(&text, &self.sheet.style, &at, "()") };
        let patched = patch::assign(&base, &at, &kind, &Value::Struct(fields), &baseline);
        if patched == base { Ok(()) } else { self.store(place, patched) }
    }

    /// Returns the field that `path` begins with to its default, or to what its prefab gives it.
    pub fn reset(&mut self, id: EntityId, component: &str, path: &FieldPath) -> Done {
        let schema = self.schema(component)?;
        match path.steps().first() {
            Some(Step::Field(name)) => self.erase(id, &[COMPONENTS, schema.name, name]),
            _ => schema
                .fields
                .iter()
                .try_for_each(|it| self.erase(id, &[COMPONENTS, schema.name, it.name])),
        }
    }

    /// Moves the entity to `pose` in the world. Numbers that still fit keep their text.
    pub fn set_world_pose(&mut self, id: EntityId, pose: Affine3A) -> Done {
        let local = self.world_pose(self.parent(id)).inverse() * pose;
        if !local.is_finite() {
            let cause =
                format!("\"{}\" cannot be placed under a parent whose scale is 0", self.label(id));
            return Err(EditError::Invalid(cause));
        }
        let old = self.read::<Transform>(id).unwrap_or_default();
        let new = old.moved_to(&local);
        if !new.to_affine().matrix3.abs_diff_eq(local.matrix3, 1e-3 * new.scale.abs().max_element())
        {
            let notice = format!(
                "\"{}\" lost the shear that its parent's uneven scale would need",
                self.label(id)
            );
            let notice = Diagnostic::warning(notice).about(self.spelling(id).unwrap_or_default());
            self.document.notify(notice);
        }
        if new == old { Ok(()) } else { self.insert(id, &new) }
    }

    /// Replaces every use of one path with another.
    pub fn relink(&mut self, from: &AssetPath, to: &AssetPath) -> Done {
        self.relink_all(&|link, path| {
            (link == Link::Asset && path == from.as_str()).then(|| to.to_string())
        })
    }

    pub(super) fn relink_all(&mut self, relink: &dyn Fn(Link, &str) -> Option<String>) -> Done {
        let changed = self.sheet.iter().filter_map(|entry| {
            let text = patch::relink(&entry.text, &self.registry, relink);
            (text != *entry.text).then_some((entry.place, text))
        });
        changed
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|(place, text)| self.store(place, text))
    }

    /// The entity's text; for a prefab's member with no override, an empty one.
    pub(super) fn text_of(&self, id: EntityId) -> Result<(Place, String), EditError> {
        let spelling =
            self.spelling(id).filter(|_| self.contains(id)).ok_or(EditError::NoSuchEntity)?;
        Ok(match self.sheet.get(id) {
            Some(entry) => (entry.place, entry.text.to_string()),
            None => {
                (self.sheet.place_for(spelling), self.sheet.style.entry(&quote(spelling), "()"))
            }
        })
    }

    pub(super) fn write(&mut self, id: EntityId, path: &[&str], ron: &str) -> Done {
        let (place, text) = self.text_of(id)?;
        self.store(place, patch::set(&text, &self.sheet.style, path, ron))
    }

    pub(super) fn erase(&mut self, id: EntityId, path: &[&str]) -> Done {
        let (place, text) = self.text_of(id)?;
        let erased = patch::remove(&text, path);
        if erased != text {
            self.store(place, erased)?;
            self.drop_if_empty_override(id);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, place: Place, text: String) -> Done {
        let entry = Entry::new(place, text, &self.registry)?;
        let (id, prefab) = (entry.id, entry.prefab.clone());
        let is_new_prefab = self.sheet.get(id).and_then(|old| old.prefab.clone()) != prefab;
        if prefab.is_none() && is_new_prefab {
            self.drop_overrides(id, |scene, it| scene.model_of(it) != Some(id));
        }
        self.replace(id, Some(entry));
        match self.prefabs.problems.get(&id).filter(|_| is_new_prefab) {
            Some(it) if it.severity == Severity::Error => {
                Err(EditError::Invalid(it.message.clone()))
            }
            _ => Ok(()),
        }
    }

    /// With their prefab or model gone, they would turn into entities of their own.
    fn drop_overrides(&mut self, id: EntityId, is_left: impl Fn(&Document, EntityId) -> bool) {
        let mut overrides = self.overrides_of(id);
        overrides.retain(|it| is_left(self, *it));
        for it in overrides {
            self.replace(it, None);
        }
    }

    /// Refuses a transaction that has left a scene which would not open again.
    pub(super) fn check_since(&self, began: Revision) -> Done {
        if self.len() > limits::ENTITIES {
            return Err(EditError::Invalid(Fault::too_many_entities(0).cause.into()));
        }
        self.check_parents_since(began)
    }

    pub(super) fn replace(&mut self, id: EntityId, entry: Option<Arc<Entry>>) {
        let old = self.document.put(id, entry);
        self.before.entry(id).or_insert(old);
    }
}
