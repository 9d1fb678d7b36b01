//! What has met and parted.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use rapier3d::prelude as rapier;

use super::Physics;
use super::user_data::entity_of;
use crate::data::Entity;

/// Whether two colliders have met or parted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    /// They have begun to touch.
    Began,
    /// They touch no more.
    Ended,
}

/// Two colliders, or a collider and a sensor, have met or parted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// The entities that hold the colliders, the older first.
    pub entities: [Entity; 2],
    /// Which has happened.
    pub contact: Contact,
    /// One of them is a sensor.
    pub is_sensor: bool,
    /// How fast they were moving against each other, in metres a second.
    pub speed: f32,
}

impl Collision {
    /// The other entity, if `entity` is one of the two.
    pub fn other_than(&self, entity: Entity) -> Option<Entity> {
        self.entities.iter().position(|it| *it == entity).map(|at| self.entities[1 - at])
    }
}

impl Physics {
    /// Turns the latest step's events into [`Collision`]s.
    pub(super) fn gather_collisions(&mut self) {
        let side = |handle| {
            let Some(collider) = self.rapier.colliders.get(handle) else {
                return Some((*self.departed.get(&handle)?, Vec3::ZERO));
            };
            let body = collider
                .parent()
                .and_then(|it| self.bodies.get(&entity_of(self.rapier.bodies.get(it)?.user_data)));
            Some((entity_of(collider.user_data), body.map_or(Vec3::ZERO, |it| it.velocity_before)))
        };
        for event in self.events.0.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            let Some((a, b)) = side(event.collider1()).zip(side(event.collider2())) else {
                continue;
            };
            self.collisions.push(Collision {
                entities: [a.0.min(b.0), a.0.max(b.0)],
                contact: if event.started() { Contact::Began } else { Contact::Ended },
                is_sensor: event.sensor(),
                speed: a.1.distance(b.1),
            });
        }
        self.departed.clear();
    }
}

#[derive(Default)]
pub(super) struct Events(Mutex<Vec<rapier::CollisionEvent>>);

impl rapier::EventHandler for Events {
    fn handle_collision_event(
        &self,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        event: rapier::CollisionEvent,
        _: Option<&rapier::ContactPair>,
    ) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(event);
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        _: &rapier::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rapier::SoftBodySet, _: &rapier::SoftBodyTearEvent) {}
}
