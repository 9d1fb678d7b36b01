//! The selection, as entities of the world.

use khora_engine::components::{OnScreen, Parent, Visibility};
use khora_engine::data::{Checkpoint, Entity};
use khora_engine::scene::EntityId;

use crate::session::Session;

#[derive(Default)]
pub(super) struct Selected {
    /// The selection's revision and the world's moment that the lists below are for.
    listed: (u64, Checkpoint),
    /// The selected entities that lie under no other and have a place that can be moved, the primary one last.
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
        self.roots.retain(|(_, root)| !session.is_locked(*root) && !world.has::<OnScreen>(*root));
    }
}
