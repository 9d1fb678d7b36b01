//! Keeps rapier's bodies and colliders in step with the world's components.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude as rapier;

use super::Physics;
use super::ownership::{any_below, is_group};
use super::placement::Placement;
use super::shape::thickness;
use super::user_data::user_data_of;
use crate::components::{
    BodyKind, Collider, CollisionLayer, Geometry, GlobalTransform, Joint, ModelPart, RigidBody,
    Transform, Visibility,
};
use crate::data::{Entity, World};

pub(super) struct Body {
    pub handle: rapier::RigidBodyHandle,
    /// The components as last read or written; any other value is somebody else's change.
    pub settings: RigidBody,
    pub transform: Transform,
    /// Where the world shows it, and its scale there.
    pub placed: Pose,
    pub scale: Vec3,
    /// Before the latest step.
    pub before: Pose,
    pub velocity_before: Vec3,
    /// Its own, without what it is lent to bear a load.
    pub mass: f32,
    /// Half the least width of its thinnest collider.
    pub thickness: f32,
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.settings.kind == BodyKind::Dynamic
    }

    /// Whether the shape that is drawn for it changes as it turns, which an uneven parent brings about.
    pub fn is_warped(&self, world: &World, entity: Entity) -> bool {
        let above = || Placement::of(world, world.parent(entity)?);
        self.is_dynamic() && above().is_some_and(|it| !it.stretch.is_even())
    }
}

impl Physics {
    pub(super) fn sync(&mut self, world: &World) {
        if !world.remembers(self.seen) {
            let is_only_outlined = self.is_only_outlined;
            *self = Self::default();
            self.is_only_outlined = is_only_outlined;
        }
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let mut pending = std::mem::take(&mut self.pending);
        if world.has_changed::<RigidBody>(since)
            || world.has_changed::<Collider>(since)
            || world.has_changed::<Geometry>(since)
        {
            pending.extend(self.bodies.keys().filter(|it| !world.has::<RigidBody>(**it)));
            pending.extend(
                self.solids
                    .keys()
                    .filter(|it| !world.has::<Collider>(**it) && !world.has::<RigidBody>(**it)),
            );
        }
        let moved = world
            .changed_blocks::<GlobalTransform>(since)
            .chain(world.changed_blocks::<Geometry>(since));
        for block in moved
            .chain(world.changed_blocks::<RigidBody>(since))
            .chain(world.changed_blocks::<Collider>(since))
        {
            pending.extend(world.query::<(Entity, &RigidBody)>().within(block).map(|it| it.0));
            pending.extend(world.query::<(Entity, &Collider)>().within(block).map(|it| it.0));
            if !self.solids.is_empty() {
                let is_implied =
                    |it: &Entity| self.solids.contains_key(it) && !world.has::<Collider>(*it);
                pending.extend(world.entities_in(block).filter(is_implied));
            }
        }
        for block in world.changed_blocks::<Visibility>(since) {
            for (part, _) in world.query::<(Entity, &ModelPart)>().within(block) {
                pending.extend(world.subtree(part));
            }
        }
        if world.has_changed::<CollisionLayer>(since) {
            for (entity, solid) in &self.solids {
                let groups = self.layers.groups(CollisionLayer::of(world, *entity));
                if self.rapier.colliders[solid.handle].collision_groups() != groups {
                    self.rapier.colliders[solid.handle].set_collision_groups(groups);
                }
            }
        }
        // What lies below takes its collider from a group, and its body from the nearest one above.
        for at in 0..pending.len() {
            let entity = pending[at];
            if is_group(world, entity)
                || self.bodies.contains_key(&entity) != world.has::<RigidBody>(entity)
            {
                any_below(world, entity, &mut |below| {
                    pending.push(below);
                    false
                });
            }
        }
        // Rows move with AGDF, but ids do not, and rapier's result depends on the order.
        pending.sort_unstable();
        pending.dedup();
        for entity in pending.iter() {
            self.sync_body(world, *entity);
        }
        self.collider_sources.forget();
        for entity in pending.drain(..) {
            self.sync_solid(world, entity);
        }
        // A body is weighed once, however many of its colliders have changed.
        pending.append(&mut self.reshaped);
        pending.sort_unstable();
        pending.dedup();
        for entity in pending.drain(..) {
            self.spread_mass(entity);
        }
        self.pending = pending;
        self.sync_joints(world, world.has_changed::<Joint>(since));
    }

    fn sync_body(&mut self, world: &World, entity: Entity) {
        let Some((settings, Placement { pose, stretch })) =
            world.get::<RigidBody>(entity).zip(Placement::of(world, entity))
        else {
            self.bodies.remove(&entity).map(|gone| self.rapier.remove_body(gone.handle));
            return;
        };
        let transform = world.get::<Transform>(entity).copied().unwrap_or_default();
        let is_new = !self.bodies.contains_key(&entity);
        let body = self.bodies.entry(entity).or_insert_with(|| {
            let handle = self.rapier.insert_body(
                rapier::RigidBodyBuilder::new(body_type(settings.kind))
                    .pose(pose)
                    .user_data(user_data_of(entity)),
            );
            Body {
                handle,
                settings: settings.clone(),
                transform,
                placed: pose,
                scale: stretch.unsheared(),
                before: pose,
                velocity_before: Vec3::ZERO,
                mass: 0.0,
                thickness: f32::INFINITY,
            }
        });
        let was_moved = if settings.kind == BodyKind::Dynamic {
            transform != body.transform
        } else {
            pose != body.placed
        };
        if was_moved || !body.is_warped(world, entity) {
            body.scale = stretch.unsheared();
        }
        if is_new || was_moved && settings.kind == BodyKind::Dynamic {
            self.crowd.arrive(entity);
        }
        if was_moved {
            (body.transform, body.placed, body.before) = (transform, pose, pose);
            if settings.kind != BodyKind::Kinematic {
                self.rapier.bodies[body.handle].set_position(pose, true);
            }
        }
        if is_new || body.settings != *settings {
            let live = &mut self.rapier.bodies[body.handle];
            live.set_body_type(body_type(settings.kind), true);
            live.set_gravity_scale(gravity_scale(settings), true);
            live.set_linear_damping(settings.damping.max(0.0));
            live.set_angular_damping(settings.damping.max(0.05));
            if is_new || body.settings.velocity != settings.velocity {
                live.set_linvel(settings.velocity.clamp_length_max(1e4), true);
            }
            body.settings = settings.clone();
            self.reshaped.push(entity);
        }
    }

    /// Gives a body's colliders the one density that adds up to its mass.
    fn spread_mass(&mut self, entity: Entity) {
        let Some(body) = self.bodies.get_mut(&entity) else { return };
        let rapier = &mut *self.rapier;
        let (handles, colliders) = (rapier.bodies[body.handle].colliders(), &mut rapier.colliders);
        let volume: f32 = handles.iter().map(|handle| colliders[*handle].volume()).sum();
        let density = if body.settings.mass > 0.0 && volume > 0.0 {
            body.settings.mass.min(1e9) / volume
        } else {
            1.0
        };
        for handle in handles {
            if colliders[*handle].density() != density {
                colliders[*handle].set_density(density);
            }
        }
        body.mass = density * volume;
        let solids = handles.iter().map(|it| &colliders[*it]).filter(|it| !it.is_sensor());
        body.thickness = solids.map(|it| thickness(it.shape())).fold(f32::INFINITY, f32::min);
    }
}

pub(super) fn gravity_scale(settings: &RigidBody) -> f32 {
    settings.gravity_scale.clamp(-1e3, 1e3)
}

fn body_type(kind: BodyKind) -> rapier::RigidBodyType {
    match kind {
        BodyKind::Dynamic => rapier::RigidBodyType::Dynamic,
        BodyKind::Static => rapier::RigidBodyType::Fixed,
        BodyKind::Kinematic => rapier::RigidBodyType::KinematicPositionBased,
    }
}
