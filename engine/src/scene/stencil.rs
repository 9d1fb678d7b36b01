//! A prefab or a model, ready to be placed in a played world any number of times.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::projection::populate;
use super::{Document, EntityId};
use crate::components::Transform;
use crate::core::Diagnostic;
use crate::data::{Component, Entity, World};
use crate::reflect::{AssetPath, ComponentRegistry, ComponentType, EntityRef, Value};

/// The id of an entity that was made during play, by which those made with it refer to it.
#[derive(Clone, Component)]
#[component(runtime)]
pub(crate) struct SpawnedId(pub Arc<str>);

impl SpawnedId {
    /// Each entity that a reference can name, whether from the scene or made since.
    pub fn directory(world: &World) -> FxHashMap<EntityId, Entity> {
        let own = world.query::<(Entity, &EntityId)>().map(|(entity, id)| (*id, entity));
        own.chain(
            world.query::<(Entity, &Self)>().map(|(entity, id)| (EntityId::new(&id.0), entity)),
        )
        .collect()
    }
}

struct Member {
    id: EntityId,
    /// Its place among the members, which come parents first.
    parent: Option<usize>,
    components: Vec<(ComponentType, Value)>,
}

pub(crate) struct Stencil {
    document: Document,
    members: Vec<Member>,
}

impl Stencil {
    pub fn open(path: &Path, registry: &Arc<ComponentRegistry>) -> Result<Self, Diagnostic> {
        let document = Document::open(path, registry).map_err(Diagnostic::first_of)?;
        let ids = document.ids();
        let places: FxHashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let member = |id: EntityId| Member {
            id,
            parent: document.parent(id).and_then(|parent| places.get(&parent).copied()),
            components: document.resolved(id),
        };
        Ok(Self { members: ids.into_iter().map(member).collect(), document })
    }

    /// How many entities a copy has.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Each file that its fields name.
    pub fn files(&self) -> Vec<AssetPath> {
        let mut files = Vec::new();
        for (_, value) in self.members.iter().flat_map(|member| &member.components) {
            value.clone().visit_mut(&mut |leaf| match leaf {
                Value::Asset(path) if !path.is_empty() => files.push(path.clone()),
                _ => {}
            });
        }
        files.sort();
        files.dedup();
        files
    }

    /// Makes a copy whose ids begin with `prefix`. Returns its top entity, which is a new group if
    /// the file has several, and tells `enrol` of each id.
    pub fn place(
        &self,
        world: &mut World,
        prefix: &str,
        mut enrol: impl FnMut(EntityId, Entity),
    ) -> Entity {
        let tops = self.members.iter().filter(|member| member.parent.is_none()).count();
        let group = if tops == 1 { None } else { Some(world.spawn((Transform::default(),))) };
        let mut made = Vec::with_capacity(self.members.len());
        for member in &self.members {
            let spelling = self.document.spelling(member.id).unwrap_or_default();
            let spelling: Arc<str> = format!("{prefix}/{spelling}").into();
            let id = EntityId::new(&spelling);
            let mut components = member.components.clone();
            for (_, value) in &mut components {
                value.visit_mut(&mut |leaf| match leaf {
                    Value::Entity(to) if self.document.contains(EntityId::new(to.as_str())) => {
                        *to = EntityRef::new(format!("{prefix}/{to}"));
                    }
                    _ => {}
                });
            }
            let entity = world.spawn((SpawnedId(spelling), Transform::default()));
            populate((member.id, entity), components, &self.document, world);
            world.set_parent(entity, member.parent.and_then(|at| made.get(at).copied()).or(group));
            enrol(id, entity);
            made.push(entity);
        }
        group.unwrap_or_else(|| made[0])
    }
}
