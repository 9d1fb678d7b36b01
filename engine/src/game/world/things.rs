//! Finding, making and changing entities without naming their components' types.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::GameWorld;
use crate::assets::SoundHandle;
use crate::components::{Name, Transform, Visibility};
use crate::core::Diagnostic;
use crate::data::{Entity, World};
use crate::lanes::particles::Emitters;
use crate::reflect::{
    AnyValue, AssetKind, ComponentRegistry, ComponentType, FieldPath, ReflectError, Value,
};
use crate::scene::{Document, EntityId, SpawnedId};

const DEEPEST_PARENT: usize = 256;

impl GameWorld<'_> {
    /// The components that scenes may hold.
    pub(crate) fn registry(&self) -> &Arc<ComponentRegistry> {
        self.document.registry()
    }

    /// The entity that the scene spells so.
    pub fn find(&self, id: &str) -> Option<Entity> {
        self.game.spawns.find(self.world, EntityId::new(id))
    }

    /// Places a prefab or a model, moved by `at`. Returns its top entity, which is a new group if it
    /// has several. The first of a file waits for it to load, unless it has been preloaded.
    pub fn spawn_file(&mut self, path: &str, at: Vec3) -> Result<Entity, Diagnostic> {
        let parts = (&mut *self.world, &mut *self.assets);
        let top = self.game.spawns.place(Path::new(path), parts, self.document.registry())?;
        if let Some(transform) = self.get_mut::<Transform>(top) {
            transform.translation += at;
        }
        Ok(top)
    }

    /// Loads a prefab, a model or a sound ahead of its use, which is when any fault is told of.
    pub fn preload(&mut self, path: &str) {
        match AssetKind::of(Path::new(path)) {
            Some(AssetKind::Sound) => drop(SoundHandle::load(self.assets, path)),
            Some(AssetKind::Scene | AssetKind::Model) => {
                let registry = self.document.registry();
                self.game.spawns.prepare(Path::new(path), self.assets, registry).ok();
            }
            _ => {}
        }
    }

    /// Shows or hides the entity and all below it.
    pub fn set_hidden(&mut self, entity: Entity, hidden: bool) {
        let visibility = self.get::<Visibility>(entity).copied().unwrap_or_default();
        self.insert(entity, Visibility { hidden, ..visibility });
    }

    /// Has the `Particles` at and below the entity send `count` at once, or else their own `burst`.
    pub fn burst(&mut self, entity: Entity, count: Option<u32>) {
        let Some(mut emitters) = self.resource::<Emitters>() else { return };
        for entity in self.world.subtree(entity) {
            emitters.burst(self.world, entity, count, self.assets);
        }
    }

    /// Sets the field at an address such as `Light.color` or `Transform.translation.y`.
    pub fn set_field(
        &mut self,
        entity: Entity,
        address: &str,
        new: &AnyValue,
    ) -> Result<(), ReflectError> {
        let (kind, path) = self.registry().address(address)?;
        let shape =
            kind.schema().kind_at(&path).ok_or_else(|| ReflectError::BadPath(address.into()))?;
        self.set_at(
            entity,
            (kind, &path),
            new.as_kind(shape).ok_or_else(|| ReflectError::wrong_shape(shape))?,
        )
    }

    pub(crate) fn set_at(
        &mut self,
        entity: Entity,
        (kind, path): (ComponentType, &FieldPath),
        new: Value,
    ) -> Result<(), ReflectError> {
        let schema = kind.schema();
        let mut value = kind.read(self, entity).ok_or(ReflectError::NotOnEntity(schema.name))?;
        schema.set(&mut value, path, new)?;
        kind.apply(self, entity, &value)
    }

    /// Gives the entity another parent, and keeps its place in the world. It refuses, and says so,
    /// as [`World::set_parent`] does, and when the parent lies very deep.
    pub(crate) fn move_under(&mut self, entity: Entity, parent: Option<Entity>) -> bool {
        let local = self.pose_of(parent).inverse() * self.pose_of(entity);
        let is_shallow = parent.is_none_or(|parent| self.lineage(parent).count() < DEEPEST_PARENT);
        let is_moved = is_shallow && self.set_parent(entity, parent);
        if let Some(transform) =
            self.get_mut::<Transform>(entity).filter(|_| is_moved && local.is_finite())
        {
            *transform = transform.moved_to(&local);
        }
        is_moved
    }

    /// The scene that is being played.
    pub(crate) fn scene(&self) -> &Document {
        self.game.loaded.as_ref().unwrap_or(self.document)
    }

    /// The id by which [`Self::find`] finds it, if it comes from the scene or a prefab.
    pub(crate) fn spelling(&self, entity: Entity) -> Option<&str> {
        let own = self.get::<EntityId>(entity).and_then(|id| self.scene().spelling(*id));
        own.or_else(|| Some(&self.get::<SpawnedId>(entity)?.0))
    }

    /// Its name, or else its id.
    pub(crate) fn label(&self, entity: Entity) -> &str {
        let name = self.get::<Name>(entity).map(|name| &*name.0);
        name.or_else(|| self.spelling(entity)).unwrap_or("an entity with no name")
    }

    #[inline]
    pub(crate) fn world_and_registry(&mut self) -> (&mut World, &ComponentRegistry) {
        (self.world, self.document.registry())
    }

    /// [`Self::delta`] and [`Self::elapsed`], unrounded.
    pub(crate) fn exact_time(&self) -> (f64, f64) {
        ((self.time.delta + self.time.menu_delta).as_secs_f64(), self.time.elapsed.as_secs_f64())
    }
}
