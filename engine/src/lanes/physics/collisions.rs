//! What has met and parted.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use rapier3d::prelude as rapier;

use super::Physics;
use super::touches::Meeting;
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
            let handles = [event.collider1(), event.collider2()];
            if !event.sensor() && stand_still(&self.rapier, handles) {
                continue;
            }
            let contact = if event.started() { Contact::Began } else { Contact::Ended };
            let toward = way_between(&self.rapier, handles).filter(|_| event.started());
            let (entities, toward) = ([a.0, b.0], toward.unwrap_or_default());
            self.touches.meetings.push(Meeting { entities, contact, toward });
            self.collisions.push(Collision {
                entities: [a.0.min(b.0), a.0.max(b.0)],
                contact,
                is_sensor: event.sensor(),
                speed: a.1.distance(b.1),
            });
        }
        self.departed.clear();
    }
}

/// Such a pair is looked at only because a script moves one of them, for the sake of sensors.
fn stand_still(rapier: &rapier::PhysicsWorld, pair: [rapier::ColliderHandle; 2]) -> bool {
    pair.into_iter().all(|handle| {
        let is_fixed = |body| rapier.bodies.get(body).is_some_and(rapier::RigidBody::is_fixed);
        rapier.colliders.get(handle).is_some_and(|it| it.parent().is_none_or(is_fixed))
    })
}

/// The normal of their contact, or for a sensor the way between their middles.
fn way_between(
    rapier: &rapier::PhysicsWorld,
    [from, to]: [rapier::ColliderHandle; 2],
) -> Option<Vec3> {
    let pair = rapier.contact_pair(from, to);
    let normal = pair.and_then(|pair| {
        let touching = pair.solver_manifolds().iter().find(|it| !it.points.is_empty())?;
        Some(touching.data.normal * if pair.collider1 == from { 1.0 } else { -1.0 })
    });
    let middle = |handle| rapier.colliders.get(handle).map(|it| it.translation());
    normal.or_else(|| (middle(to)? - middle(from)?).try_normalize())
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
