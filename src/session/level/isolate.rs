//! Showing some things alone. It is no edit.

use khora_engine::components::{Concealed, Geometry};
use khora_engine::data::{Entity, With};
use khora_engine::scene::{EditError, EntityId};
use rustc_hash::FxHashSet;

use super::refused;
use crate::session::Session;

impl Session {
    pub fn is_isolating(&self) -> bool {
        self.engine.world().query::<With<Concealed>>().next().is_some()
    }

    pub(in crate::session) fn end_isolation(&mut self) {
        let world = self.engine.edited_world_mut();
        for (entity, ()) in Vec::from_iter(world.query::<(Entity, With<Concealed>)>()) {
            world.remove::<Concealed>(entity);
        }
    }

    /// Lights stay, and so does what is added meanwhile.
    pub(super) fn toggle_isolation(&mut self, shown: &[EntityId]) -> Result<(), EditError> {
        if self.is_isolating() {
            self.end_isolation();
            return Ok(());
        }
        if shown.is_empty() {
            return refused("Select what is to be shown alone");
        }
        let (world, shown) = (self.engine.edited_world_mut(), FxHashSet::from_iter(shown));
        let is_shown = |it| world.get::<EntityId>(it).is_some_and(|id| shown.contains(id));
        let drawn = world.query::<(Entity, With<Geometry>)>().map(|it| it.0);
        for entity in Vec::from_iter(drawn.filter(|it| !world.lineage(*it).any(is_shown))) {
            world.insert(entity, Concealed);
        }
        Ok(())
    }
}
