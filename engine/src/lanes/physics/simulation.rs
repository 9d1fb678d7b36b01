//! Stepping rapier's world, and writing the result back.

use std::sync::{Mutex, PoisonError};

use glam::{Affine3A, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude as rapier;
use rustc_hash::FxHashMap;

use super::sync::{Body, Shapes, Solid};
use crate::components::{BodyKind, GlobalTransform, RigidBody, Transform};
use crate::data::{Checkpoint, Entity, World};

/// A longer frame is simulated as this long, so that catching up cannot feed on itself.
const LONGEST_FRAME: f64 = 1.0;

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

/// The simulation of one world. It is a resource.
#[derive(Default)]
pub(crate) struct Physics {
    pub(super) rapier: rapier::PhysicsWorld,
    pub(super) seen: Checkpoint,
    pub(super) bodies: FxHashMap<Entity, Body>,
    pub(super) solids: FxHashMap<Entity, Solid>,
    pub(super) shapes: Shapes,
    pub(super) pending: Vec<Entity>,
    /// How far rapier's time is past the frame's, and the length of its latest step.
    lead: f64,
    step: f64,
    events: Events,
    /// Those of the latest frame.
    pub collisions: Vec<Collision>,
    /// Whether the latest frame took a step.
    pub has_stepped: bool,
    pub(super) awake: usize,
    pub(super) usual_delta: f32,
}

impl Physics {
    /// Takes in `world`, and makes it ready for rays before any time has passed.
    pub fn begin(&mut self, world: &World) {
        self.sync(world);
        self.rapier.integration_parameters.dt = 1e-6;
        self.rapier.step_with_events(&(), &self.events);
    }

    pub(super) fn advance(
        &mut self,
        world: &mut World,
        delta: f64,
        steps_a_second: f32,
        solver_iterations: usize,
    ) {
        self.sync(world);
        self.collisions.clear();
        let seconds = delta as f32;
        self.usual_delta = if self.usual_delta == 0.0 {
            seconds
        } else {
            self.usual_delta + 0.1 * (seconds.min(2.0 * self.usual_delta) - self.usual_delta)
        };
        // Rapier runs up to one step ahead, and the frame is drawn between its last two.
        self.lead -= delta.min(LONGEST_FRAME);
        let steps = ((-self.lead - 1e-6) * f64::from(steps_a_second)).ceil().max(0.0) as u32;
        self.has_stepped = steps > 0;
        for left in (1..=steps).rev() {
            self.step = 1.0 / f64::from(steps_a_second);
            self.lead += self.step;
            self.rapier.integration_parameters.dt = self.step as f32;
            self.rapier.integration_parameters.num_solver_iterations = solver_iterations;
            self.take_step(left);
        }
        let behind =
            if self.step > 0.0 { (self.lead / self.step).clamp(0.0, 1.0) as f32 } else { 0.0 };
        self.write_back(world, behind);
    }

    fn take_step(&mut self, steps_left: u32) {
        for body in self.bodies.values_mut() {
            let Some(live) = self.rapier.bodies.get(body.handle) else { continue };
            (body.before, body.velocity_before) = (*live.position(), live.linvel());
            if body.settings.kind == BodyKind::Kinematic && body.before != body.placed {
                let next = if steps_left == 1 {
                    body.placed
                } else {
                    between(&body.before, &body.placed, 1.0 / steps_left as f32)
                };
                self.rapier.bodies[body.handle].set_next_kinematic_position(next);
            }
        }
        self.rapier.step_with_events(&(), &self.events);
        for event in self.events.0.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            let side = |handle| {
                let collider = self.rapier.colliders.get(handle)?;
                let body = collider.parent().and_then(|it| {
                    self.bodies.get(&entity_of(self.rapier.bodies.get(it)?.user_data))
                });
                Some((
                    entity_of(collider.user_data),
                    body.map_or(Vec3::ZERO, |body| body.velocity_before),
                ))
            };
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
    }

    fn write_back(&mut self, world: &mut World, behind: f32) {
        self.awake = 0;
        for (&entity, body) in
            self.bodies.iter_mut().filter(|(_, body)| body.settings.kind == BodyKind::Dynamic)
        {
            let Some(live) = self.rapier.bodies.get(body.handle) else { continue };
            self.awake += usize::from(!live.is_sleeping());
            let pose = between(live.position(), &body.before, behind);
            if pose == body.placed || !(pose.translation.is_finite() && pose.rotation.is_finite()) {
                continue;
            }
            let (mut local, mut rotation) = (body.transform, pose.rotation);
            local.translation = pose.translation;
            if let Some(above) =
                world.parent(entity).and_then(|parent| world.get::<GlobalTransform>(parent))
            {
                let placed = Affine3A::from_scale_rotation_translation(
                    body.scale,
                    pose.rotation,
                    pose.translation,
                );
                local = local.moved_to(&(above.pose.inverse() * placed));
                rotation = local.orientation();
            }
            local.set_orientation(rotation);
            (body.placed, body.transform, body.settings.velocity) = (pose, local, live.linvel());
            world.insert::<Transform>(entity, local);
            world
                .get_mut::<RigidBody>(entity)
                .into_iter()
                .for_each(|it| it.velocity = live.linvel());
        }
    }
}

pub(super) fn entity_of(user_data: u128) -> Entity {
    Entity::from_bits(user_data as u64)
}

fn between(from: &Pose, to: &Pose, share: f32) -> Pose {
    if from == to || share == 0.0 {
        return *from;
    }
    Pose::from_parts(
        from.translation.lerp(to.translation, share),
        from.rotation.lerp(to.rotation, share),
    )
}

#[derive(Default)]
struct Events(Mutex<Vec<rapier::CollisionEvent>>);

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
