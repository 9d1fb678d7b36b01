//! The tint that a `Material` on a prefab's instance gives its members, and one on a model its parts.

use std::borrow::Cow;

use super::{Material, OpenModel, Prefab};
use crate::data::{Checkpoint, Component, Entity, With, World};

/// How many instances a prefab's member lies within. Its own instance is the nearest entity above
/// it that lies within fewer, which holds in a copy of both too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct PrefabDepth(pub u8);

/// On a member, its instance's look. It stays if the member is taken out of the instance.
#[derive(Clone, PartialEq, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct Tint(Material);

/// On an instance, the look that its members were last given.
#[derive(Clone, PartialEq, Component)]
#[component(domain = Render, runtime)]
struct GivenTint(Material);

impl Material {
    /// What the entity is drawn with: its own, under any tint.
    pub(crate) fn shown(world: &World, entity: Entity) -> Option<Cow<'_, Self>> {
        match (world.get::<Self>(entity), world.get::<Tint>(entity)) {
            (Some(own), Some(Tint(tint))) => Some(Cow::Owned(own.tinted(tint))),
            (own, tint) => own.or(tint.map(|tint| &tint.0)).map(Cow::Borrowed),
        }
    }
}

/// Keeps one world's [`Tint`]s up to date.
#[derive(Default)]
pub(crate) struct Tinting {
    seen: Checkpoint,
    pending: Vec<Entity>,
}

impl Tinting {
    pub fn run(&mut self, world: &mut World) {
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        self.pending.extend(world.maybe_changed::<PrefabDepth>(since));
        for block in world
            .changed_blocks::<Material>(since)
            .chain(world.changed_blocks::<Prefab>(since))
            .chain(world.changed_blocks::<OpenModel>(since))
        {
            let instances = world.query::<(Entity, With<Prefab>)>().within(block);
            let models = world.query::<(Entity, With<OpenModel>)>().within(block);
            self.pending.extend(instances.chain(models).map(|(instance, ())| instance));
        }
        // Outer instances go first, since the look of an inner one follows theirs.
        self.pending.sort_unstable_by_key(|entity| (depth(world, *entity), *entity));
        self.pending.dedup();
        for entity in self.pending.drain(..) {
            take_tint(world, entity);
            if note_look(world, entity) {
                for below in world.subtree(entity) {
                    take_tint(world, below);
                    note_look(world, below);
                }
            }
        }
    }
}

fn depth(world: &World, entity: Entity) -> Option<PrefabDepth> {
    world.get(entity).copied()
}

fn has_members(world: &World, entity: Entity) -> bool {
    world.has::<Prefab>(entity) || world.has::<OpenModel>(entity)
}

fn take_tint(world: &mut World, entity: Entity) {
    let Some(own) = depth(world, entity) else {
        world.remove::<Tint>(entity);
        return;
    };
    let outer = world.lineage(entity).find(|above| depth(world, *above) < Some(own));
    if let Some(instance) = outer.filter(|outer| has_members(world, *outer)) {
        let look = Material::shown(world, instance).map(Cow::into_owned);
        world.set(entity, look.map(Tint));
    }
}

/// Says whether the entity is an instance whose look has changed.
fn note_look(world: &mut World, entity: Entity) -> bool {
    let look = Material::shown(world, entity).filter(|_| has_members(world, entity));
    let given = look.map(|look| GivenTint(look.into_owned()));
    world.set(entity, given)
}
