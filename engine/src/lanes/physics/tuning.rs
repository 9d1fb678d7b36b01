//! Rapier's world, set up as every strategy needs it.

use std::ops::{Deref, DerefMut};

use rapier3d::prelude::PhysicsWorld;

use super::dispatcher::Dispatcher;

/// How far short of a surface rapier's sweep stops a fast body. Its own 5 mm is too much for a coin.
const SWEEP_GAP: f32 = 0.001;

pub(super) struct Rapier(PhysicsWorld);

impl Default for Rapier {
    fn default() -> Self {
        let mut world = PhysicsWorld::default();
        // Merged contacts would hide which of them are with buried edges.
        world.integration_parameters.contact_clustering = false;
        world.integration_parameters.normalized_allowed_linear_error = SWEEP_GAP;
        world.narrow_phase.set_query_dispatcher(Dispatcher);
        Self(world)
    }
}

impl Deref for Rapier {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.0
    }
}

impl DerefMut for Rapier {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.0
    }
}
