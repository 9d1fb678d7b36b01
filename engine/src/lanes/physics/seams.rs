//! Makes a floor or wall of many pieces as smooth as one.
//!
//! Rapier meets each collider and each triangle alone, so a body trips on edges that lie buried in
//! the surface it slides on. Before a step, this finds the surfaces that each body touches. A
//! contact is with a buried edge if the body, held just clear of those surfaces, could slide on.

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{
    ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, intersection_test,
};
use rapier3d::prelude as rapier;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Physics;
use super::shape::thickness;
use super::solids::{pose_on, solids_of};
use super::user_data::entity_of;

/// The highest lip that counts as a seam, in metres, and as a share of half the body's width.
const LIP: f32 = 0.002;
const LIP_SHARE: f32 = 0.2;
/// Gaps that differ by less than this may do so by rounding.
const TIE: f32 = 0.000_2;
/// The cosines above which two normals are the same, and above which a contact bears the body.
const SAME: f32 = 0.999_99;
const BEARING: f32 = 0.5;
/// Slower than this, in metres a second, nothing trips.
const CREEP: f32 = 0.02;
/// How many half lengths of its own a body is given back in one step.
const MOST_STRIDES: usize = 64;
/// Contacts that rapier reuses until they are 5 cm out of date do not suit a body thinner than this.
const SMALL: f32 = 0.025;

/// How a collider lies on the scenery.
struct Footing {
    /// Of a floor, and of up to two walls.
    normals: SmallVec<[Vec3; 3]>,
    /// What moves it just clear of them all.
    lift: Vec3,
    /// Where it was when this was found.
    pose: rapier::Pose,
    has_seams: bool,
}

impl Footing {
    /// The surface in which the edge is buried that pushes `own` along `normal`, if it is.
    fn covering_surface(
        &self,
        (own, other): (&rapier::Collider, &rapier::Collider),
        (gap, normal): (f32, Vec3),
        reach: f32,
    ) -> Option<Vec3> {
        if self.normals.iter().any(|it| it.dot(normal) > SAME) {
            return None;
        }
        // What pushes the body towards the surface hangs over it.
        let mut surfaces = self.normals.iter().copied().filter(|it| it.dot(normal) > -0.05);
        surfaces.find(|surface| {
            let onward = (-normal).reject_from_normalized(*surface).normalize_or_zero();
            let past = gap.max(0.0) + reach.min(stride(own, onward));
            self.is_clear(own, &self.pose, onward * past, other)
        })
    }

    /// Whether `own`, slid from `pose` by `travel`, is clear of `other`. Parry's casts are not exact
    /// enough to tell so small a lift from a touch.
    fn is_clear(
        &self,
        own: &rapier::Collider,
        pose: &rapier::Pose,
        travel: Vec3,
        other: &rapier::Collider,
    ) -> bool {
        let slid = rapier::Pose::from_translation(self.lift + travel) * pose;
        let test = intersection_test(&slid, own.shape(), other.position(), other.shape());
        test.is_ok_and(|it| !it.intersecting)
    }
}

/// How far the collider can be moved along `onward` and skip nothing.
fn stride(collider: &rapier::Collider, onward: Vec3) -> f32 {
    let half = collider.shape().compute_local_aabb().half_extents();
    (half / (collider.rotation().inverse() * onward).abs()).min_element()
}

#[derive(Default)]
pub(super) struct Seams {
    footings: FxHashMap<rapier::ColliderHandle, Footing>,
    footings_before: FxHashMap<rapier::ColliderHandle, Footing>,
    step: f32,
    /// How near rapier makes contacts.
    margin: f32,
    manifolds: Vec<ContactManifold<(), ()>>,
    /// The gap, the normal, and with what.
    touches: Vec<(f32, Vec3, rapier::ColliderHandle)>,
    lost_travels: Vec<(rapier::RigidBodyHandle, Vec3)>,
    rehooked: Vec<(rapier::ColliderHandle, rapier::ActiveHooks)>,
}

fn fixed_colliders() -> rapier::QueryFilter<'static> {
    rapier::QueryFilter::exclude_dynamic().exclude_sensors()
}

impl Seams {
    pub fn survey(&mut self, rapier: &mut rapier::PhysicsWorld) {
        let parameters = &rapier.integration_parameters;
        (self.step, self.margin) = (parameters.dt, parameters.prediction_distance());
        std::mem::swap(&mut self.footings, &mut self.footings_before);
        self.footings.clear();
        for (_, body) in rapier.active_bodies().filter(|(_, it)| it.is_dynamic()) {
            for (handle, collider) in solids_of(rapier, body) {
                let footing = self.footing(rapier, body, (handle, collider));
                let has_seams = footing.as_ref().is_some_and(|it| it.has_seams);
                self.footings.extend(footing.map(|it| (handle, it)));
                // Rapier finds the contacts of a collider with a hook anew in each step.
                let hooks = match has_seams || thickness(collider.shape()) < SMALL {
                    true => rapier::ActiveHooks::MODIFY_SOLVER_CONTACTS,
                    false => rapier::ActiveHooks::empty(),
                };
                if hooks != collider.active_hooks() {
                    self.rehooked.push((handle, hooks));
                }
            }
        }
        for (handle, hooks) in self.rehooked.drain(..) {
            rapier.colliders[handle].set_active_hooks(hooks);
        }
    }

    fn footing(
        &mut self,
        rapier: &rapier::PhysicsWorld,
        body: &rapier::RigidBody,
        (handle, own): (rapier::ColliderHandle, &rapier::Collider),
    ) -> Option<Footing> {
        let pose = pose_on(body.position(), own);
        let travel = body.linvel().length() * self.step;
        if let Some(known) = self.footings_before.remove(&handle)
            && travel < CREEP * self.step
            && known.pose.translation.abs_diff_eq(pose.translation, LIP / 2.0)
            && known.pose.rotation.abs_diff_eq(pose.rotation, 1e-3)
        {
            return Some(known);
        }
        let bounds = own.shape().compute_aabb(&pose).loosened(self.margin + travel);
        let near: SmallVec<[_; 16]> =
            rapier.intersect_aabb_conservative(bounds, fixed_colliders()).collect();
        let mut footing =
            Footing { normals: SmallVec::new(), lift: Vec3::ZERO, pose, has_seams: false };
        if near.len() < 2 && near.iter().all(|(_, it)| it.shape().is_convex()) {
            return None;
        }
        self.touches.clear();
        for (handle, other) in near {
            self.manifolds.clear();
            let (relative, manifolds) = (other.position().inv_mul(&pose), &mut self.manifolds);
            let (a, b) = (other.shape(), own.shape());
            // A pair of shapes that parry cannot tell about has no contacts for rapier either.
            _ = DefaultQueryDispatcher.contact_manifolds(
                &relative,
                a,
                b,
                self.margin,
                manifolds,
                &mut None,
            );
            self.touches.extend(manifolds.iter().filter_map(|it| {
                let gap =
                    it.find_deepest_contact().map(|it| it.dist).filter(|it| *it < self.margin)?;
                Some((gap, other.position().rotation * it.local_n1, handle))
            }));
        }
        // A buried edge is never nearer than the surface that it is buried in.
        // Of two that tie, the surface is the one that the body moves along.
        let heading = body.linvel().normalize_or_zero();
        let rank = |(gap, normal, _): &(f32, Vec3, _)| gap + TIE * normal.dot(heading).abs();
        self.touches.sort_unstable_by(|a, b| rank(a).total_cmp(&rank(b)));
        let lip = LIP.min(LIP_SHARE * thickness(own.shape()));
        footing.has_seams = self.touches.len() > 1 && travel > CREEP * self.step;
        for &(gap, normal, other) in &self.touches {
            let (pair, reach) = ((own, &rapier.colliders[other]), self.margin + travel);
            if footing.normals.iter().any(|it| it.dot(normal) > BEARING) {
                continue;
            }
            if footing.covering_surface(pair, (gap, normal), reach).is_some() {
                footing.has_seams = true;
            } else if footing.normals.len() < footing.normals.inline_size() {
                footing.lift += normal * (lip - gap - footing.lift.dot(normal));
                footing.normals.push(normal);
            }
        }
        Some(footing)
    }
}

impl rapier::PhysicsHooks for Seams {
    fn modify_solver_contacts(&self, context: &mut rapier::ContactModificationContext<'_>) {
        let sides = [
            (context.collider1, context.collider2, -1.0),
            (context.collider2, context.collider1, 1.0),
        ];
        let (bodies, colliders) = (context.bodies, context.colliders);
        let Some(contact) = context.rigid_mut().filter(|it| !it.solver_contacts.is_empty()) else {
            return;
        };
        for (own, other, sign) in sides {
            let Some(footing) = self.footings.get(&own).filter(|it| it.has_seams) else { continue };
            let (own, other) = (&colliders[own], &colliders[other]);
            let body_of = |collider: &rapier::Collider| bodies.get(collider.parent()?);
            let (Some(body), ground) = (body_of(own), body_of(other)) else { continue };
            if ground.is_some_and(rapier::RigidBody::is_dynamic) {
                continue;
            }
            let carried =
                ground.map_or(Vec3::ZERO, |it| it.velocity_at_point(body.center_of_mass()));
            let (normal, velocity) = (*contact.normal * sign, body.linvel() - carried);
            let reach = self.margin + velocity.length() * self.step;
            let gap = contact.solver_contacts.iter().map(|it| it.dist).fold(reach, f32::min);
            let Some(surface) = footing.covering_surface((own, other), (gap, normal), reach) else {
                continue;
            };
            if normal.dot(surface) < BEARING {
                contact.solver_contacts.clear();
            } else if velocity.reject_from_normalized(surface).length() > CREEP {
                // It may be what holds up a corner, so it stays, unless the body rolls onto it.
                *contact.normal = surface * sign;
                contact.solver_contacts.retain(|it| {
                    let point = if sign < 0.0 { it.anchor1 } else { it.anchor2 };
                    body.angvel().cross(point - body.center_of_mass()).dot(surface) > -CREEP
                });
            }
        }
    }
}

impl Physics {
    /// Gives back the way that rapier's sweep of a fast body has cut off at a buried edge.
    pub(super) fn finish_slides(&mut self) {
        let swept = self.rapier.active_bodies().filter(|(_, it)| it.is_ccd_active());
        let mut ways = std::mem::take(&mut self.seams.lost_travels);
        ways.extend(swept.filter_map(|(handle, it)| Some((handle, self.lost_travel(it)?))));
        for (handle, way) in ways.drain(..) {
            let live = &mut self.rapier.bodies[handle];
            live.set_translation(live.translation() + way, false);
        }
        self.seams.lost_travels = ways;
    }

    fn lost_travel(&self, live: &rapier::RigidBody) -> Option<Vec3> {
        let mut footings = live.colliders().iter().filter_map(|it| self.seams.footings.get(it));
        let footing = footings.find(|it| !it.normals.is_empty())?;
        let body = self.bodies.get(&entity_of(live.user_data))?;
        let along =
            footing.normals.iter().fold(live.linvel(), |it, n| it.reject_from_normalized(*n));
        let (onward, speed) = along.normalize_and_length();
        let gone = (live.translation() - body.before.translation).dot(onward);
        let lost = speed.min(body.velocity_before.dot(onward)) * self.seams.step - gone.max(0.0);
        if lost < LIP {
            return None;
        }
        let solids = || solids_of(&self.rapier, live).map(|it| it.1);
        let is_free = |way: &Vec3| {
            solids().all(|own| {
                let bounds = own.compute_aabb().translated(*way + footing.lift);
                let mut near = self.rapier.intersect_aabb_conservative(bounds, fixed_colliders());
                near.all(|(_, other)| footing.is_clear(own, own.position(), *way, other))
            })
        };
        let strides = (lost / solids().map(|it| stride(it, onward)).fold(lost, f32::min)).ceil();
        let ways = (1..=strides as usize).map(|at| onward * lost * at as f32 / strides);
        ways.take(MOST_STRIDES).take_while(is_free).last()
    }
}
