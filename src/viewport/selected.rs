//! The selection, as entities of the world.

use khora_engine::assets::Bounds;
use khora_engine::components::{Drawn, GlobalTransform, Parent, Visibility};
use khora_engine::data::{Checkpoint, Entity, World};
use khora_engine::scene::EntityId;

use crate::session::Session;

#[derive(Default)]
pub(super) struct Selected {
    /// The selection's revision and the world's moment that the lists below are for.
    listed: (u64, Checkpoint),
    /// The selected entities that lie under no other and are not locked, the primary one last.
    pub roots: Vec<(EntityId, Entity)>,
    /// The selected entities and all below them, sorted.
    pub outlined: Vec<Entity>,
}

impl Selected {
    pub fn is_outlined(&self, entity: Entity) -> bool {
        self.outlined.binary_search(&entity).is_ok()
    }

    /// Brings the lists up to date.
    pub fn follow(&mut self, session: &Session) {
        let (world, selection) = (session.engine.world(), &session.selection);
        let (revision, since) =
            std::mem::replace(&mut self.listed, (selection.revision(), world.checkpoint()));
        let is_reshaped = world.has_changed::<Parent>(since)
            || world.has_changed::<EntityId>(since)
            || world.has_changed::<Visibility>(since);
        if revision == selection.revision() && !is_reshaped {
            return;
        }
        let is_selected =
            |entity| world.get::<EntityId>(entity).is_some_and(|id| selection.contains(*id));
        let entities = selection.ids().iter().filter_map(|id| Some((*id, session.entity(*id)?)));
        self.roots = entities
            .filter(|(_, entity)| !world.lineage(*entity).skip(1).any(is_selected))
            .collect();
        self.outlined = self.roots.iter().flat_map(|(_, root)| world.subtree(*root)).collect();
        self.outlined.sort_unstable();
        self.roots.retain(|(_, root)| !session.is_locked(*root));
    }
}

/// The box around what the entities draw, or around their origins if they draw nothing.
pub(super) fn bounds_of(world: &World, entities: &[Entity]) -> Bounds {
    let placed = || {
        entities.iter().filter_map(|entity| Some((*entity, world.get::<GlobalTransform>(*entity)?)))
    };
    let drawn = entities.iter().filter_map(|entity| Drawn::of(world, *entity));
    let drawn = drawn.map(|it| if entities.len() < 64 { it.exact_bounds() } else { it.bounds() });
    drawn
        .reduce(Bounds::union)
        .unwrap_or_else(|| Bounds::around(placed().map(|(_, at)| at.position())))
}
