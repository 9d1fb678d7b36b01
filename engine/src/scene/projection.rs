//! Keeps a world in step with a document.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Document, EntityId, Revision};
use crate::components::{Blockout, ModelPart, Name, Transform};
use crate::data::{Entity, World};
use crate::reflect::{ComponentType, Reflected, Value};

/// Entities read on several threads at a time. Fewer than this are read on one.
const BATCH: usize = 2048;
/// Changes made between looks at the clock.
const SLICE: usize = 128;

/// Which entity of a world stands for each of a document's. Each also holds its [`EntityId`].
#[derive(Default)]
pub struct Projection {
    entities: FxHashMap<EntityId, Entity>,
    seen: Revision,
    /// Changed entities that have not been brought up to date yet.
    backlog: Vec<EntityId>,
    is_for_play: bool,
}

impl Projection {
    /// One that leaves out the parts of models which are open only to be looked at, so that looking
    /// changes nothing in a game.
    pub(crate) fn for_play() -> Self {
        Self { is_for_play: true, ..Self::default() }
    }

    /// The entity that stands for `id`.
    pub fn entity(&self, id: EntityId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// Whether the world shows every edit.
    pub fn is_current(&self, document: &Document) -> bool {
        self.seen == document.revision() && self.backlog.is_empty()
    }

    pub(crate) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Makes `world` show `document`, rewriting only the components that differ. Another document
    /// gets a new world.
    pub fn sync(&mut self, document: &Document, world: &mut World) {
        self.sync_until(document, world, None);
    }

    /// As [`Projection::sync`], but it does a little and stops once `deadline` has passed.
    pub(crate) fn sync_until(
        &mut self,
        document: &Document,
        world: &mut World,
        deadline: Option<Instant>,
    ) {
        let since = std::mem::replace(&mut self.seen, document.revision());
        let Some(changes) = document.changes_since(since) else {
            return self.rebuild(document, world);
        };
        if !changes.is_empty() {
            // The tree changes at once, so that what waits is only ever a value.
            let moved = || changes.iter().filter(|change| change.is_structural).map(|it| it.id);
            for id in moved() {
                self.admit_or_dismiss(id, document, world);
            }
            for id in moved() {
                self.attach(id, document, world);
            }
            self.backlog.extend(changes.iter().map(|change| change.id));
            self.backlog.sort_unstable();
            self.backlog.dedup();
        }
        while !self.backlog.is_empty() {
            for id in self.backlog.split_off(self.backlog.len().saturating_sub(SLICE)) {
                if let Some(entity) = self.entity(id) {
                    refresh(id, entity, document, world);
                }
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
    }

    fn rebuild(&mut self, document: &Document, world: &mut World) {
        *world = World::new();
        self.backlog.clear();
        self.entities = FxHashMap::with_capacity_and_hasher(document.len(), Default::default());
        let (mut all, idle) = (document.ids(), self.is_for_play.then(|| document.idle_parts()));
        if let Some(idle) = idle.filter(|idle| !idle.is_empty()) {
            all.retain(|id| !idle.contains(id));
        }
        for ids in all.chunks(BATCH) {
            let read = |id: &EntityId| document.resolved(*id);
            let read: Vec<_> = match ids.len() {
                BATCH => ids.par_iter().map(read).collect(),
                _ => ids.iter().map(read).collect(),
            };
            for (&id, components) in ids.iter().zip(read) {
                let entity = world.spawn((id, Transform::default()));
                populate((id, entity), components, document, world);
                self.entities.insert(id, entity);
                self.attach(id, document, world);
            }
        }
    }

    /// Also takes the entity from its parent, so that no passing cycle refuses the new one.
    fn admit_or_dismiss(&mut self, id: EntityId, document: &Document, world: &mut World) {
        let entity = self.entity(id);
        if let Some(entity) = entity {
            world.set_parent(entity, None);
        }
        match (entity, document.contains(id)) {
            (None, true) => {
                let entity = world.spawn((id, Transform::default()));
                follow_membership(id, entity, document, world);
                self.entities.insert(id, entity);
            }
            (Some(entity), false) => {
                world.despawn(entity);
                self.entities.remove(&id);
            }
            _ => {}
        }
    }

    fn attach(&self, id: EntityId, document: &Document, world: &mut World) {
        if let Some((parent, entity)) = document.parent(id).zip(self.entity(id)) {
            world.set_parent(entity, self.entity(parent));
        }
    }
}

/// Gives a new entity all that the document has for it, but its parent.
pub(super) fn populate(
    (id, entity): (EntityId, Entity),
    components: Vec<(ComponentType, Value)>,
    document: &Document,
    world: &mut World,
) {
    if let Some(name) = document.name(id) {
        world.insert(entity, Name(name.clone()));
    }
    for (kind, value) in components {
        insert(&kind, &value, entity, world);
    }
    follow_membership(id, entity, document, world);
    follow_precedence(id, entity, document, world);
}

fn insert(kind: &ComponentType, value: &Value, entity: Entity, world: &mut World) {
    // The value was read by its schema, so only a hand-written `Reflect` can refuse it.
    if let Err(error) = kind.insert(world, entity, value) {
        tracing::debug!("A {} is left out: {error}", kind.schema().name);
    }
}

fn follow_membership(id: EntityId, entity: Entity, document: &Document, world: &mut World) {
    world.set(entity, document.prefab_depth(id));
    world.set(entity, document.node_of(id).cloned().map(ModelPart));
}

fn follow_precedence(id: EntityId, entity: Entity, document: &Document, world: &mut World) {
    let rank = world.get::<Blockout>(entity).and_then(|_| document.outline.rank(id));
    world.set(entity, rank.map(|it| it.precedence()));
}

fn refresh(id: EntityId, entity: Entity, document: &Document, world: &mut World) {
    follow_membership(id, entity, document, world);
    match document.name(id).map(|name| Name(name.clone())) {
        Some(name) if world.get(entity) == Some(&name) => {}
        Some(name) => {
            world.insert(entity, name);
        }
        None => {
            world.remove::<Name>(entity);
        }
    }
    let mut wanted = document.resolved(id);
    if wanted.iter().all(|(kind, _)| kind.schema().name != Transform::schema().name) {
        wanted.push((ComponentType::of::<Transform>(), Value::Struct(Vec::new())));
    }
    for kind in document.registry().iter() {
        let schema = kind.schema();
        match wanted.iter().find(|(it, _)| it.schema().name == schema.name) {
            Some((_, value)) => {
                if !kind
                    .read(world, entity)
                    .is_some_and(|old| old.same_bits(&schema.complete(value)))
                {
                    insert(kind, value, entity, world);
                }
            }
            None => {
                kind.remove(world, entity);
            }
        }
    }
    follow_precedence(id, entity, document, world);
}
