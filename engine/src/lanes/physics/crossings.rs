//! Keeps fast bodies from passing through each other.
//!
//! Rapier sweeps a fast body against what stands still. After each step, this puts two moving
//! bodies that have crossed back where they met, and the next step resolves their contact.

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude as rapier;

use super::Physics;
use super::shape::thickness;
use super::solids::{pose_on, solids_of};
use super::user_data::entity_of;
use crate::data::Entity;

/// Faster than this, in metres a second, a kinematic body was put somewhere and did not go there.
const FASTEST_KINEMATIC: f32 = 100.0;
/// How far two that have met are left inside each other, so that rapier cannot miss them.
const OVERLAP: f32 = 0.000_5;

/// A collider over the latest step.
struct SweptCollider {
    entity: Entity,
    is_dynamic: bool,
    handle: rapier::ColliderHandle,
    start: rapier::Pose,
    travel: Vec3,
    thickness: f32,
}

impl SweptCollider {
    fn is_fast(&self) -> bool {
        self.travel.length() > self.thickness / 2.0
    }
}

/// A body that is to go back.
struct Stop {
    entity: Entity,
    /// How much of the step had passed when it met the other.
    share: f32,
    /// How far a kinematic other has pushed it since.
    pushed: Vec3,
}

/// Kept between steps for its room alone.
#[derive(Default)]
pub(super) struct Crossings {
    fast: Vec<SweptCollider>,
    bounds: Vec<rapier::Aabb>,
    stops: Vec<Stop>,
}

impl Physics {
    pub(super) fn undo_crossings(&mut self) {
        let mut crossings = std::mem::take(&mut self.crossings);
        self.find_crossings(&mut crossings);
        let stops = &mut crossings.stops;
        stops.sort_unstable_by(|a, b| a.entity.cmp(&b.entity).then(a.share.total_cmp(&b.share)));
        stops.dedup_by_key(|it| it.entity);
        for Stop { entity, share, pushed } in stops.drain(..) {
            let body = &self.bodies[&entity];
            let live = &mut self.rapier.bodies[body.handle];
            let met = body.before.translation.lerp(live.translation(), share) + pushed;
            live.set_position(rapier::Pose::from_parts(met, body.before.rotation), true);
        }
        self.crossings = crossings;
    }

    fn find_crossings(&self, Crossings { fast, bounds, stops }: &mut Crossings) {
        fast.clear();
        bounds.clear();
        fast.reserve(self.bodies.len());
        bounds.reserve(self.bodies.len());
        for (_, live) in self.rapier.active_bodies() {
            let Some(body) = self.bodies.get(&entity_of(live.user_data)) else { continue };
            if live.translation().distance(body.before.translation) > body.thickness / 2.0 {
                let flights =
                    solids_of(&self.rapier, live).filter_map(|it| self.swept_collider(it.0));
                fast.extend(flights.filter(SweptCollider::is_fast));
            }
        }
        bounds.extend(fast.iter().map(|it| {
            let start = self.rapier.colliders[it.handle].shape().compute_aabb(&it.start);
            start.merged(&start.translated(it.travel))
        }));
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, bounds);
        let moving = rapier::QueryFilter::exclude_fixed().exclude_sensors();
        for (at, (swept_collider, bounds)) in fast.iter().zip(&*bounds).enumerate() {
            for other in tree.intersect_aabb(bounds).filter(|other| *other as usize > at) {
                self.meet(swept_collider, &fast[other as usize], stops);
            }
            let near = self.rapier.intersect_aabb_conservative(*bounds, moving);
            let others = near
                .filter(|it| it.0 != swept_collider.handle)
                .filter_map(|it| self.swept_collider(it.0));
            for other in others.filter(|it| !it.is_fast()) {
                self.meet(swept_collider, &other, stops);
            }
        }
    }

    fn swept_collider(&self, handle: rapier::ColliderHandle) -> Option<SweptCollider> {
        let collider = self.rapier.colliders.get(handle)?;
        let live = self.rapier.bodies.get(collider.parent()?)?;
        let entity = entity_of(live.user_data);
        let before = self.bodies.get(&entity)?.before;
        let (mut start, mut travel) =
            (pose_on(&before, collider), live.translation() - before.translation);
        let farthest = FASTEST_KINEMATIC * self.rapier.integration_parameters.dt;
        if live.is_kinematic() && travel.length() > farthest {
            (start, travel) = (*collider.position(), Vec3::ZERO);
        }
        let thickness = thickness(collider.shape());
        Some(SweptCollider {
            entity,
            is_dynamic: live.is_dynamic(),
            handle,
            start,
            travel,
            thickness,
        })
    }

    fn meet(&self, a: &SweptCollider, b: &SweptCollider, stops: &mut Vec<Stop>) {
        let shape = |it: &SweptCollider| self.rapier.colliders[it.handle].shape();
        // A mesh is as thin as its triangles.
        let solid = |it: &SweptCollider| if shape(it).is_convex() { it.thickness } else { 0.0 };
        let closing = a.travel.distance(b.travel);
        // What gets less than halfway in is pushed back out the way it came.
        let is_gentle = closing <= (solid(a) + solid(b)).max(OVERLAP);
        let contacts = || self.rapier.contact_pair(a.handle, b.handle);
        let [first, second] = [a, b].map(|it| &self.rapier.colliders[it.handle]);
        let are_joined = || {
            let bodies = first.parent().zip(second.parent());
            bodies.is_some_and(|(a, b)| {
                self.rapier.impulse_joints.joints_between(a, b).next().is_some()
            })
        };
        if a.entity == b.entity
            || !(a.is_dynamic || b.is_dynamic)
            || is_gentle
            || !first.collision_groups().test(second.collision_groups())
            || are_joined()
            || contacts().is_some_and(|it| it.has_any_active_contact())
        {
            return;
        }
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let hit = cast_shapes(&a.start, a.travel, shape(a), &b.start, b.travel, shape(b), options);
        let Ok(Some(hit)) = hit else { return };
        let share = (hit.time_of_impact + OVERLAP / closing).min(1.0);
        for (own, other) in [(a, b), (b, a)].into_iter().filter(|it| it.0.is_dynamic) {
            let pushed = if other.is_dynamic { Vec3::ZERO } else { other.travel };
            stops.push(Stop { entity: own.entity, share, pushed: pushed * (1.0 - share) });
        }
    }
}
