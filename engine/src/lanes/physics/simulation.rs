//! Stepping rapier's world, and writing the result back.

use glam::Affine3A;
use indexmap::IndexMap;
use rapier3d::math::Pose;
use rapier3d::prelude as rapier;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::character::{Neighbours, Stand};
use super::collisions::{Collision, Events};
use super::crossings::Crossings;
use super::crowd::Crowd;
use super::joints::Joints;
use super::layers::Layers;
use super::loads::Loads;
use super::ownership::ColliderSources;
use super::seams::Seams;
use super::solids::{Shapes, Solid};
use super::sync::Body;
use super::touches::Touches;
use super::tuning::Rapier;
use crate::components::{BodyKind, GlobalTransform, RigidBody, Transform};
use crate::data::{Checkpoint, Entity, World};

/// A longer frame is simulated as this long, so that catching up cannot feed on itself.
const LONGEST_FRAME: f64 = 1.0;

/// The simulation of one world. It is a scene's resource.
#[derive(Default)]
pub(crate) struct Physics {
    pub(super) rapier: Rapier,
    pub(super) seen: Checkpoint,
    pub(super) bodies: FxHashMap<Entity, Body>,
    /// Mostly in the order in which they are synced, which keeps thousands of them in the cache.
    pub(super) solids: IndexMap<Entity, Solid, FxBuildHasher>,
    pub(super) shapes: Shapes,
    pub(super) pending: Vec<Entity>,
    pub(super) collider_sources: ColliderSources,
    /// Bodies whose colliders have changed, and that are yet to be weighed.
    pub(super) reshaped: Vec<Entity>,
    pub(super) crowd: Crowd,
    pub(super) loads: Loads,
    pub(super) seams: Seams,
    pub(super) crossings: Crossings,
    /// Of the characters that stand on something.
    pub(super) stands: FxHashMap<Entity, Stand>,
    /// What each character touched after its latest move.
    pub(super) neighbours: FxHashMap<Entity, Neighbours>,
    pub(super) joints: Joints,
    pub(super) layers: Layers,
    pub touches: Touches,
    /// How far rapier's time is past the frame's, and the length of its latest step.
    lead: f64,
    step: f64,
    pub(super) events: Events,
    /// Whose the colliders were that have been removed since the latest step.
    pub(super) departed: FxHashMap<rapier::ColliderHandle, Entity>,
    /// Those of the latest frame.
    pub collisions: Vec<Collision>,
    has_begun: bool,
    /// It never steps. A terrain is then its box, which need not be made anew at each stroke.
    pub(super) is_only_outlined: bool,
    pub(super) awake: usize,
    pub(super) usual_delta: f32,
}

impl Physics {
    /// Takes in `world`, and makes it ready for rays before any time has passed. Later calls do
    /// nothing.
    pub fn begin(&mut self, world: &World) {
        if self.has_begun {
            return;
        }
        self.sync(world);
        // Only now, since the first `sync` starts afresh.
        self.has_begun = true;
        self.admit_arrivals();
        self.rapier.integration_parameters.dt = 1e-6;
        self.rapier.step_with_events(&(), &self.events);
    }

    /// Returns how many steps it took.
    pub(super) fn advance(
        &mut self,
        world: &mut World,
        delta: f64,
        steps_a_second: f32,
        solver_iterations: usize,
    ) -> u32 {
        self.sync(world);
        let seconds = delta as f32;
        self.usual_delta = if self.usual_delta == 0.0 {
            seconds
        } else {
            self.usual_delta + 0.1 * (seconds.min(2.0 * self.usual_delta) - self.usual_delta)
        };
        // Rapier runs up to one step ahead, and the frame is drawn between its last two.
        self.lead -= delta.min(LONGEST_FRAME);
        let steps = ((-self.lead - 1e-6) * f64::from(steps_a_second)).ceil().max(0.0) as u32;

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
        steps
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
        self.admit_arrivals();
        self.bear_loads();
        self.seams.survey(&mut self.rapier);
        self.rapier.step_with_events(&self.seams, &self.events);
        self.finish_slides();
        self.undo_crossings();
        self.gather_collisions();
    }

    fn write_back(&mut self, world: &mut World, behind: f32) {
        self.awake = 0;
        for (&entity, body) in
            self.bodies.iter_mut().filter(|(_, body)| body.settings.kind == BodyKind::Dynamic)
        {
            let Some(live) = self.rapier.bodies.get(body.handle) else { continue };
            self.awake += usize::from(live.is_enabled() && !live.is_sleeping());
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
            if let Some(settings) = world.get_mut::<RigidBody>(entity) {
                settings.velocity = live.linvel();
            }
        }
    }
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
