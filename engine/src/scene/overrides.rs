//! Making prefabs, and what an instance may do with its own: override, revert, apply, unpack.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::edit::Done;
use super::format::patch::{self, Link};
use super::format::{COMPONENTS, Entry, PREFAB};
use super::text::Node;
use super::{Document, Edit, EditError, EntityId};
use crate::assets::locate;
use crate::reflect::{FieldPath, Step, Value};

impl Document {
    /// The instance that the entity is a member of. For a part of a model that no prefab holds, that
    /// is the entity with the model.
    pub fn instance_of(&self, id: EntityId) -> Option<EntityId> {
        self.prefabs.member(id).map(|member| member.instance)
    }

    /// The prefab's file, for an instance or one of its members.
    pub fn prefab_file(&self, id: EntityId) -> Option<PathBuf> {
        let instance = self.sheet.get(self.instance_of(id).unwrap_or(id));
        let instance = instance.filter(|it| self.model_of(id) != Some(it.id))?;
        Some(self.resolve(instance.prefab.as_ref()?))
    }

    /// Whether the scene sets a member's component, or the field that `path` begins with.
    pub fn is_overridden(&self, id: EntityId, component: &str, path: &FieldPath) -> bool {
        let mut at = vec![COMPONENTS, component];
        if let Some(Step::Field(name)) = path.steps().first() {
            at.push(name);
        }
        let entry = self.sheet.get(id).filter(|_| self.instance_of(id).is_some());
        entry.and_then(|entry| entry.with_node(&at, |_| ())).is_some()
    }

    /// Whether the scene sets anything on this member, or on any member of this instance.
    pub fn has_overrides(&self, id: EntityId) -> bool {
        !self.overriding(id).is_empty()
    }

    /// An instance's overrides, those for entities that its prefab now lacks included.
    pub(super) fn overrides_of(&self, id: EntityId) -> Vec<EntityId> {
        let Some(instance) = self.sheet.get(id).filter(|_| !self.slashed.is_empty()) else {
            return vec![];
        };
        let mut under = self.entries_under(&instance.spelling);
        // A member's entry is an override even if it names a parent, which is then ignored.
        under.retain(|id| {
            let is_idle = |entry: &Arc<Entry>| instance.prefab.is_some() && self.is_override(entry);
            match self.instance_of(*id) {
                Some(own) => own == instance.id,
                None => self.sheet.get(*id).is_some_and(is_idle),
            }
        });
        under
    }

    fn overriding(&self, id: EntityId) -> Vec<EntityId> {
        match self.instance_of(id) {
            Some(_) => Vec::from_iter(self.sheet.get(id).map(|_| id)),
            None => self.overrides_of(id),
        }
    }

    /// Writes the entities to `file`, and puts an instance of it in their place.
    pub fn make_prefab(&mut self, ids: &[EntityId], file: &Path) -> Result<EntityId, EditError> {
        self.edit("Make prefab", |edit| {
            let roots = edit.movable(ids)?;
            let first = *roots.first().ok_or(EditError::NoSuchEntity)?;
            if edit.prefabs.including.contains(&crate::infra::files::real_path(file)) {
                return Err(EditError::Invalid("a scene cannot be its own prefab".into()));
            }
            let lowest =
                roots.iter().map(|id| edit.world_pose(*id).translation.y).fold(f32::MAX, f32::min);
            let origin = edit.middle(&roots).with_y(lowest);
            let mut prefab = edit.extract(&roots, origin)?;
            edit.write_prefab(file, || prefab.save_as(file))?;
            let instance = edit.spawn_file(file, edit.parent(first))?;
            edit.set_place_in_tree(instance, edit.parent(first), Some(first))?;
            edit.set_world_pose(instance, glam::Affine3A::from_translation(origin))?;
            edit.delete(&roots).map(|()| instance)
        })
    }

    /// Writes overrides into the prefab's file, so that every instance has them: one field of a
    /// member if `only` names it, else all of a member's or an instance's.
    pub fn apply_overrides(&mut self, id: EntityId, only: Option<(&str, &FieldPath)>) -> Done {
        let file = self.prefab_file(id).ok_or(EditError::NoSuchEntity)?;
        let file = locate(&file).unwrap_or(file);
        let unreadable = |problems: Vec<_>| {
            EditError::Invalid(problems.first().map(ToString::to_string).unwrap_or_default())
        };
        let mut source = Self::open(&file, &self.registry).map_err(unreadable)?;
        let mut applied = Vec::new();
        for owner in self.overriding(id).into_iter().filter_map(|it| self.model_of(it)) {
            if let Some(member) = self.prefabs.member(owner) {
                source.open_model(EntityId::new(&member.template.spelling), None);
            }
        }
        source.edit("Apply", |source| {
            for id in self.overriding(id) {
                let (Some(member), Some(entry)) = (self.prefabs.member(id), self.sheet.get(id))
                else {
                    continue;
                };
                let outer = self.spelling(member.instance).unwrap_or_default().len() + 1;
                let (prefix, inner) = member.spelling.split_at(outer);
                let inner = EntityId::new(inner);
                if self.model_of(id) == Some(member.instance) {
                    continue;
                }
                if let Some(name) = entry.name.as_ref().filter(|_| only.is_none()) {
                    source.rename(inner, name)?;
                    applied.push((id, vec![super::format::NAME]));
                }
                for (kind, value) in
                    entry.components(&self.registry, only.map(|(component, _)| component))
                {
                    let (component, Value::Struct(fields)) = (kind.schema().name, value) else {
                        continue;
                    };
                    source.add_component(inner, component)?;
                    let wanted = |name| {
                        only.and_then(|(_, path)| path.steps().first())
                            .is_none_or(|it| *it == Step::Field(name))
                    };
                    for (name, mut value) in fields.into_iter().filter(|(name, _)| wanted(name)) {
                        value.visit_mut(&mut |leaf| match leaf {
                            Value::Asset(path) if !path.is_empty() => {
                                *path = source.reference(&self.resolve(path))
                            }
                            Value::Entity(to) => {
                                *to = to.as_str().strip_prefix(prefix).unwrap_or(to.as_str()).into()
                            }
                            _ => {}
                        });
                        source.set(inner, component, &FieldPath::field(name), value)?;
                        applied.push((id, vec![COMPONENTS, component, name]));
                    }
                }
            }
            Ok(())
        })?;
        self.edit("Apply to prefab", |edit| {
            edit.write_prefab(&file, || source.save())?;
            applied.iter().try_for_each(|(id, path)| edit.erase(*id, path))?;
            for id in edit.overriding(id) {
                edit.drop_if_empty_override(id);
            }
            Ok(())
        })
    }
}

impl Edit<'_> {
    /// Drops all that the scene sets on this member, or on any member of this instance.
    pub fn revert_overrides(&mut self, id: EntityId) {
        for entry in self.overriding(id) {
            self.replace(entry, None);
        }
    }

    /// Turns an instance's members into plain entities.
    pub fn unpack(&mut self, id: EntityId) -> Done {
        let instance = self.instance_of(id).unwrap_or(id);
        if let Some(problem) = self.prefabs.problems.get(&instance) {
            return Err(EditError::Invalid(problem.message.clone()));
        }
        let mut members = self.prefabs.members_of(instance).to_vec();
        members.retain(|member| !self.is_part(*member));
        let mut fresh: Vec<_> = members.iter().map(|_| self.unused_spelling()).collect();
        fresh.sort();
        let mut renamed: FxHashMap<_, _> = members.iter().copied().zip(fresh).collect();
        for part in self.subtree(instance) {
            let owner = self.model_of(part).and_then(|owner| renamed.get(&owner));
            if let Some((owner, node)) = owner.zip(self.node_of(part)) {
                renamed.insert(part, format!("{owner}/{node}"));
                members.extend(self.is_changed_part(part).then_some(part));
            }
        }
        let texts: Vec<_> = members.iter().map(|member| self.written_out(*member)).collect();
        let relink = |link, old: &str| {
            renamed.get(&EntityId::new(old)).filter(|_| link == Link::Entity).cloned()
        };
        self.remove_component(instance, PREFAB)?;
        self.relink_all(&relink)?;
        texts.iter().zip(&members).try_for_each(|(text, member)| {
            let place = self.sheet.place_for(&renamed[member]);
            self.store(place, patch::relink(text, &self.registry, &relink))
        })
    }

    /// Removes a member's entry once it says nothing that its prefab does not.
    pub(super) fn drop_if_empty_override(&mut self, id: EntityId) {
        let is_inherited = |component: Node<'_>| {
            let schema = self.registry.schema(&component.key());
            component.is_empty() && schema.and_then(|it| self.inherited(id, it)).is_some()
        };
        let says_nothing = |entity: Node<'_>| {
            entity.members().all(|it| it.key() == COMPONENTS && it.members().all(is_inherited))
        };
        let entry = self.sheet.get(id).filter(|_| self.instance_of(id).is_some());
        if entry.and_then(|entry| entry.with_node(&[], says_nothing)) == Some(true) {
            self.replace(id, None);
        }
    }
}
