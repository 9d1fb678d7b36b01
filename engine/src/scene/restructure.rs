//! Edits to the tree: adding, deleting, moving and grouping entities.

use std::path::Path;

use glam::{Affine3A, Vec3};

use super::edit::Done;
use super::format::{NAME, ORDER, PARENT, PREFAB, Place, patch};
use super::id::random_spelling;
use super::text::literal::quote;
use super::{Edit, EditError, EntityId, limits, value_to_ron};
use crate::reflect::{AssetKind, FieldPath, Value};

impl Edit<'_> {
    /// Adds an entity with no components, as the last child of `parent`.
    pub fn spawn(&mut self, name: &str, parent: Option<EntityId>) -> Result<EntityId, EditError> {
        let spelling = self.unused_spelling();
        let style = &self.sheet.style;
        let body = style.group(['(', ')'], 0, &[format!("{NAME}: {}", quote(name))]);
        self.store(self.sheet.place_for(&spelling), style.entry(&quote(&spelling), &body))?;
        let id = EntityId::new(&spelling);
        self.set_place_in_tree(id, parent, None).map(|()| id)
    }

    /// Adds an entity that holds a model, a prefab or a sound, and is named after it.
    pub fn spawn_file(
        &mut self,
        file: &Path,
        parent: Option<EntityId>,
    ) -> Result<EntityId, EditError> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let (component, field) = match AssetKind::of(file) {
            Some(AssetKind::Model) => ("Model", "path"),
            Some(AssetKind::Scene) => (PREFAB, "path"),
            Some(AssetKind::Sound) => ("AudioSource", "path"),
            Some(AssetKind::Environment) => ("Environment", "panorama"),
            _ => {
                return Err(EditError::Invalid(format!(
                    "{name} is no model, scene, sound or panorama"
                )));
            }
        };
        let name = name.rsplit(':').next().unwrap_or_default();
        let id =
            self.spawn(name.split('.').find(|part| !part.is_empty()).unwrap_or(name), parent)?;
        self.set(id, component, &FieldPath::field(field), Value::Asset(self.reference(file)))?;
        Ok(id)
    }

    /// Removes the entities and all below them.
    pub fn delete(&mut self, ids: &[EntityId]) -> Done {
        for root in self.movable(ids)? {
            for id in self.subtree(root).into_iter().rev() {
                for entry in self.overrides_of(id).into_iter().chain([id]) {
                    if self.sheet.get(entry).is_some() {
                        self.replace(entry, None);
                    }
                }
            }
        }
        Ok(())
    }

    /// Moves the entities under `parent`, just before its child `before` or else last. They keep
    /// their order and their poses in the world.
    pub fn reparent(
        &mut self,
        ids: &[EntityId],
        parent: Option<EntityId>,
        before: Option<EntityId>,
    ) -> Done {
        let roots = self.movable(ids)?;
        let mut later = std::iter::successors(before, |id| self.next_sibling(*id));
        let before = later.find(|id| !roots.contains(id) && self.instance_of(*id).is_none());
        let before = before.filter(|id| self.parent(*id) == parent);
        for id in roots {
            let pose = (self.parent(id) != parent).then(|| self.world_pose(id));
            self.set_place_in_tree(id, parent, before)?;
            pose.map_or(Ok(()), |pose| self.set_world_pose(id, pose))?;
        }
        Ok(())
    }

    /// Puts the entities under a new one, which stands at their middle.
    pub fn group(&mut self, ids: &[EntityId]) -> Result<EntityId, EditError> {
        let roots = self.movable(ids)?;
        let first = *roots.first().ok_or(EditError::NoSuchEntity)?;
        let group = self.spawn("Group", self.parent(first))?;
        self.set_place_in_tree(group, self.parent(first), Some(first))?;
        let above = self.world_pose(self.parent(first));
        self.set_world_pose(group, Affine3A { translation: self.middle(&roots).into(), ..above })?;
        self.reparent(&roots, Some(group), None).map(|()| group)
    }

    /// The origin that is nearest the mean of them all. Unlike the mean, it lies on their grid.
    pub(super) fn middle(&self, ids: &[EntityId]) -> Vec3 {
        let origins = ids.iter().map(|id| Vec3::from(self.world_pose(*id).translation));
        let mean = origins.clone().sum::<Vec3>() / ids.len().max(1) as f32;
        origins.min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean))).unwrap_or_default()
    }

    pub(super) fn movable(&self, ids: &[EntityId]) -> Result<Vec<EntityId>, EditError> {
        let roots = self.topmost(ids);
        match roots.iter().find(|id| self.instance_of(**id).is_some()) {
            Some(member) => Err(self.refusal_for_member(*member)),
            None => Ok(roots),
        }
    }

    pub(super) fn unused_spelling(&self) -> String {
        let mut spellings = std::iter::repeat_with(random_spelling);
        spellings.find(|it| self.spelling(EntityId::new(it)).is_none()).unwrap_or_default()
    }

    /// Writes the entity's `parent` and `order`, and nothing else.
    pub(super) fn set_place_in_tree(
        &mut self,
        id: EntityId,
        parent: Option<EntityId>,
        before: Option<EntityId>,
    ) -> Done {
        self.check_room(id, parent)?;
        if self.parent(id) == parent && self.next_sibling(id) == before {
            return Ok(());
        }
        let (order, new_place) = match self.gap(id, parent, before) {
            Some(gap) => gap,
            None => {
                self.renumber(parent)?;
                self.gap(id, parent, before).ok_or(EditError::NoSuchEntity)?
            }
        };
        let ((place, mut text), style) = (self.text_of(id)?, &self.sheet.style);
        text = match parent.and_then(|parent| self.spelling(parent)) {
            _ if self.parent(id) == parent => text,
            Some(parent) => patch::set(&text, style, &[PARENT], &quote(parent)),
            None => patch::remove(&text, &[PARENT]),
        };
        text = match order {
            _ if self.order_of(id) == Some(order) => text,
            0.0 => patch::remove(&text, &[ORDER]),
            _ => patch::set(&text, style, &[ORDER], &order_to_ron(order)),
        };
        self.store(new_place.unwrap_or(place), text)
    }

    fn check_room(&self, id: EntityId, parent: Option<EntityId>) -> Done {
        let Some(parent) = parent else { return Ok(()) };
        if !self.contains(parent) {
            return Err(EditError::NoSuchEntity);
        }
        if parent == id || self.ancestors(parent).any(|above| above == id) {
            return Err(EditError::Invalid(format!(
                "\"{}\" cannot be put inside itself",
                self.label(id)
            )));
        }
        if self.would_lie_within(parent, id) {
            return Err(EditError::Invalid(format!(
                "\"{}\" cannot be put under \"{}\", which belongs on a part of its own prefab",
                self.label(id),
                self.label(parent)
            )));
        }
        let below = |level: &Vec<EntityId>| {
            let next: Vec<_> = level.iter().flat_map(|id| self.children(Some(*id))).collect();
            (!next.is_empty()).then_some(next)
        };
        let height = std::iter::successors(Some(vec![id]), below).count();
        if self.ancestors(parent).count() + 1 + height > limits::PARENT_DEPTH {
            let limit = limits::PARENT_DEPTH;
            return Err(EditError::Invalid(format!(
                "parents would nest deeper than the limit of {limit}"
            )));
        }
        Ok(())
    }

    fn order_of(&self, id: EntityId) -> Option<f32> {
        self.sheet.get(id).filter(|_| self.instance_of(id).is_none()).map(|entry| entry.order)
    }

    /// An order that puts `id` before `before`, and among equal orders a place in the file too.
    fn gap(
        &self,
        id: EntityId,
        parent: Option<EntityId>,
        before: Option<EntityId>,
    ) -> Option<(f32, Option<Place>)> {
        let last = before
            .map_or_else(|| self.children(parent).next_back(), |it| self.previous_sibling(it));
        let previous = if last == Some(id) { self.previous_sibling(id) } else { last };
        let (low, high) =
            (previous.and_then(|it| self.order_of(it)), before.and_then(|it| self.order_of(it)));
        let order = match (low, high) {
            (None, None) => 0.0,
            (Some(low), None) => low.floor() + 1.0,
            (None, Some(high)) => high.ceil() - 1.0,
            (Some(low), Some(high)) => low.midpoint(high),
        };
        if low.is_none_or(|low| low < order) && high.is_none_or(|high| order < high) {
            return Some((order, None));
        }
        let next = self.sheet.get(before?)?;
        Some((next.order, Some(self.sheet.place_before(next.place)?)))
    }

    fn renumber(&mut self, parent: Option<EntityId>) -> Done {
        let own: Vec<_> =
            self.children(parent).filter(|id| self.instance_of(*id).is_none()).collect();
        own.into_iter()
            .enumerate()
            .try_for_each(|(order, id)| self.write(id, &[ORDER], &order.to_string()))
    }
}

fn order_to_ron(order: f32) -> String {
    let ron = value_to_ron(&Value::Float(order));
    ron.strip_suffix(".0").unwrap_or(&ron).to_owned()
}
