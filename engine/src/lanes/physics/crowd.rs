//! Holds back bodies that appear inside many others, whose contacts would grow with their square.

use std::collections::VecDeque;

use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude as rapier;
use rustc_hash::FxHashSet;

use super::Physics;
use super::solids::{pose_on, solids_of};
use crate::data::Entity;

/// A body waits while its middle is inside this many others.
const MOST_IN_ONE_SPOT: usize = 16;
/// How many of those that wait look for room in one step.
const MOST_RETRIES: usize = 64;

#[derive(Default)]
pub(super) struct Crowd {
    /// Made or put somewhere since the latest step.
    arrivals: Vec<Entity>,
    queue: VecDeque<Entity>,
    /// Those let in before this step, which rapier has not yet seen where they are.
    admitted: Bvh,
    admitted_colliders: Vec<rapier::ColliderHandle>,
    arriving: FxHashSet<rapier::RigidBodyHandle>,
    has_warned: bool,
}

impl Crowd {
    pub fn arrive(&mut self, entity: Entity) {
        self.arrivals.push(entity);
    }

    pub fn forget(&mut self) {
        self.arrivals.clear();
    }

    fn has_room(&self, rapier: &rapier::PhysicsWorld, body: &rapier::RigidBody) -> bool {
        let Some((_, first)) = solids_of(rapier, body).next().filter(|_| body.is_dynamic()) else {
            return true;
        };
        let middle = first.shape().compute_aabb(&pose_on(body.position(), first)).center();
        let spot = rapier::Aabb::new(middle, middle);
        let moving = rapier::QueryFilter::only_dynamic().exclude_sensors();
        let known = rapier.intersect_aabb_conservative(spot, moving).map(|it| it.1);
        let known = known.filter(|it| it.parent().is_some_and(|it| !self.arriving.contains(&it)));
        let new = self.admitted.intersect_aabb(&spot);
        let new = new.map(|at| &rapier.colliders[self.admitted_colliders[at as usize]]);
        let mut around = known.chain(new).filter(|other| {
            let owner = other.parent().and_then(|it| rapier.bodies.get(it));
            owner.is_some_and(|it| {
                other.shape().contains_point(&pose_on(it.position(), other), middle)
            })
        });
        around.nth(MOST_IN_ONE_SPOT - 1).is_none()
    }
}

impl Physics {
    /// Whether the entity's body stands still, and touches nothing, until there is room for it.
    pub fn is_waiting(&self, entity: Entity) -> bool {
        self.bodies.get(&entity).is_some_and(|it| !self.rapier.bodies[it.handle].is_enabled())
    }

    pub(super) fn admit_arrivals(&mut self) {
        let (crowd, rapier) = (&mut self.crowd, &mut self.rapier);
        let retries = crowd.queue.len().min(MOST_RETRIES);
        crowd.arrivals.extend(crowd.queue.drain(..retries));
        let mut arrivals = std::mem::take(&mut crowd.arrivals);
        let mut distinct = 0;
        for at in 0..arrivals.len() {
            if let Some(body) = self.bodies.get(&arrivals[at])
                && crowd.arriving.insert(body.handle)
            {
                arrivals.swap(distinct, at);
                distinct += 1;
            }
        }
        arrivals.truncate(distinct);
        let are_many = arrivals.len() > MOST_IN_ONE_SPOT;
        for entity in arrivals.drain(..) {
            let handle = self.bodies[&entity].handle;
            let body = &rapier.bodies[handle];
            let has_room = crowd.has_room(rapier, body);
            if !has_room {
                crowd.queue.push_back(entity);
                if !std::mem::replace(&mut crowd.has_warned, true) {
                    tracing::warn!(
                        "More than {MOST_IN_ONE_SPOT} bodies are inside each other at {:.1}; the \
                         rest stand still until there is room",
                        body.translation()
                    );
                }
            } else if are_many && body.is_dynamic() {
                for (handle, collider) in solids_of(rapier, body).take(1) {
                    let bounds = collider.shape().compute_aabb(&pose_on(body.position(), collider));
                    crowd.admitted.insert(bounds, crowd.admitted_colliders.len() as u32);
                    crowd.admitted_colliders.push(handle);
                }
            }
            if body.is_enabled() != has_room {
                rapier.bodies[handle].set_enabled(has_room);
            }
        }
        (crowd.arrivals, crowd.admitted) = (arrivals, Bvh::new());
        crowd.admitted_colliders.clear();
        crowd.arriving.clear();
    }
}
