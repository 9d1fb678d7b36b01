//! Keeps rapier's bodies and colliders in step with the world's components.

use std::sync::LazyLock;

use glam::{Affine3A, IVec3, Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude as rapier;
use rustc_hash::FxHashMap;

use super::{Physics, shape};
use crate::assets::DataId;
use crate::components::{
    BodyKind, Children, Collider, ColliderShape, Geometry, GlobalTransform, RigidBody, Shape,
    Transform,
};
use crate::data::{Entity, World};

/// Past this many metres, rapier's arithmetic overflows.
const FARTHEST: f32 = 1e7;
const MOST_SHAPES: usize = 4096;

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
}

pub(super) struct Solid {
    pub handle: rapier::ColliderHandle,
    settings: Collider,
    model: DataId,
    scale: Vec3,
    /// Its body, and its entity's pose in that or else in the world.
    body: Option<rapier::RigidBodyHandle>,
    pose: Pose,
    pub middle: Pose,
}

/// By model, shape, scale in millimetres, and whether it is for a dynamic body.
pub(super) type Shapes =
    FxHashMap<(DataId, ColliderShape, IVec3, bool), (rapier::SharedShape, Pose)>;

/// The scale, and the rest. `own` gives the scale's signs.
pub(super) fn split(pose: &Affine3A, own: Vec3) -> Option<(Vec3, Pose)> {
    let signs = Vec3::ONE.copysign(own);
    let (scale, rotation, translation) =
        (*pose * Affine3A::from_scale(signs)).to_scale_rotation_translation();
    let rotation = Some(rotation.normalize()).filter(|it| it.is_finite()).unwrap_or(Quat::IDENTITY);
    let is_usable = translation.abs().cmplt(Vec3::splat(FARTHEST)).all()
        && scale.abs().cmplt(Vec3::splat(FARTHEST)).all();
    is_usable.then(|| (scale * signs, Pose::from_parts(translation, rotation)))
}

fn placement(world: &World, entity: Entity) -> Option<(Vec3, Pose)> {
    split(
        &world.get::<GlobalTransform>(entity)?.pose,
        world.get::<Transform>(entity).map_or(Vec3::ONE, |it| it.scale),
    )
}

/// Unlike `World::subtree` it allocates nothing, and it may run in every frame.
fn any_below(world: &World, entity: Entity, holds: &mut impl FnMut(Entity) -> bool) -> bool {
    let mut children = world.get::<Children>(entity).into_iter().flat_map(|it| it.iter());
    children.any(|child| holds(child) || any_below(world, child, holds))
}

/// Whether it draws nothing itself, and something below it does: a group or a prefab's instance.
fn is_group(world: &World, entity: Entity) -> bool {
    !world.has::<Geometry>(entity) && any_below(world, entity, &mut |it| world.has::<Geometry>(it))
}

/// The collider that the entity has, that its body implies, or that a group above hands down.
fn collider_of(world: &World, entity: Entity) -> Option<&Collider> {
    static USUAL: LazyLock<Collider> = LazyLock::new(Collider::default);
    let giver = world
        .lineage(entity)
        .find(|it| world.has::<Collider>(*it) || world.has::<RigidBody>(*it))?;
    let is_compound = || {
        !world.has::<Geometry>(giver)
            && any_below(world, giver, &mut |it| world.has::<Collider>(it))
    };
    let collider = world.get::<Collider>(giver).or_else(|| (!is_compound()).then_some(&*USUAL))?;
    let hands_down = collider.shape == ColliderShape::Fitted && is_group(world, giver);
    let takes_it = if hands_down { world.has::<Geometry>(entity) } else { giver == entity };
    takes_it.then_some(collider)
}

impl Physics {
    pub(super) fn sync(&mut self, world: &World) {
        if !world.remembers(self.seen) {
            *self = Self::default();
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
            pending.extend(world.entities_in(block).filter(|it| self.solids.contains_key(it)));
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
        pending.iter().for_each(|entity| self.sync_body(world, *entity));
        pending.drain(..).for_each(|entity| self.sync_solid(world, entity));
        self.pending = pending;
    }

    fn sync_body(&mut self, world: &World, entity: Entity) {
        let Some((settings, (scale, pose))) =
            world.get::<RigidBody>(entity).zip(placement(world, entity))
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
                    .user_data(entity.to_bits().into()),
            );
            Body {
                handle,
                settings: settings.clone(),
                transform,
                placed: pose,
                scale,
                before: pose,
                velocity_before: Vec3::ZERO,
            }
        });
        body.scale = scale;
        let was_moved = if settings.kind == BodyKind::Dynamic {
            transform != body.transform
        } else {
            pose != body.placed
        };
        if was_moved {
            (body.transform, body.placed, body.before) = (transform, pose, pose);
            if settings.kind != BodyKind::Kinematic {
                self.rapier.bodies[body.handle].set_position(pose, true);
            }
        }
        if is_new || body.settings != *settings {
            let live = &mut self.rapier.bodies[body.handle];
            live.set_body_type(body_type(settings.kind), true);
            live.set_gravity_scale(settings.gravity_scale.clamp(-1e3, 1e3), true);
            live.set_linear_damping(settings.damping.max(0.0));
            live.set_angular_damping(settings.damping.max(0.05));
            if is_new || body.settings.velocity != settings.velocity {
                live.set_linvel(settings.velocity.clamp_length_max(1e4), true);
            }
            body.settings = settings.clone();
            self.spread_mass(entity);
        }
    }

    fn sync_solid(&mut self, world: &World, entity: Entity) {
        let (geometry, settings) = (world.get::<Geometry>(entity), collider_of(world, entity));
        let model = geometry.map_or(Some(Shape::Cube.model()), Geometry::model);
        let (Some(settings), Some(model), Some((scale, mut pose))) =
            (settings, model, placement(world, entity))
        else {
            return self.remove_solid(entity);
        };
        let owner = world.lineage(entity).find_map(|it| Some((it, self.bodies.get(&it)?)));
        if let Some((_, above)) = owner.and_then(|(owner, _)| placement(world, owner)) {
            pose = above.inverse() * pose;
        }
        let (body, scale) =
            (owner.map(|(_, body)| body.handle), scale * settings.scale.clamp_length_max(1e3));
        let is_same = |held: &Solid| {
            (&held.settings, held.model, held.body) == (settings, model.id, body)
                && held.scale.abs_diff_eq(scale, 1e-3 * scale.abs().max_element())
        };
        if let Some(held) = self.solids.get_mut(&entity).filter(|held| is_same(held)) {
            let has_moved = !held.pose.translation.abs_diff_eq(pose.translation, 1e-3)
                || held.pose.rotation.dot(pose.rotation).abs() < 0.999_999;
            if let Some(live) =
                has_moved.then(|| self.rapier.colliders.get_mut(held.handle)).flatten()
            {
                held.pose = pose;
                if body.is_some() {
                    live.set_position_wrt_parent(pose * held.middle)
                } else {
                    live.set_position(pose * held.middle)
                }
            }
            return;
        }

        let (is_dynamic, owner) = (
            owner.is_some_and(|(_, body)| body.settings.kind == BodyKind::Dynamic),
            owner.map(|it| it.0),
        );
        if self.shapes.len() >= MOST_SHAPES {
            self.shapes.clear();
        }
        let key = (model.id, settings.shape, (scale * 1e3).round().as_ivec3(), is_dynamic);
        let primitive = geometry.map_or(Some(Shape::Cube), Geometry::shape);
        let (shape, middle) = self
            .shapes
            .entry(key)
            .or_insert_with(|| shape::fit(model, primitive, settings.shape, scale, is_dynamic))
            .clone();
        let meets = if settings.sensor {
            rapier::ActiveCollisionTypes::all() - rapier::ActiveCollisionTypes::FIXED_FIXED
        } else {
            Default::default()
        };
        let collider = rapier::ColliderBuilder::new(shape)
            .position(pose * middle)
            .friction(settings.friction.max(0.0))
            .restitution(settings.restitution.clamp(0.0, 1.0))
            .restitution_combine_rule(rapier::CoefficientCombineRule::Max)
            .sensor(settings.sensor)
            .active_collision_types(meets)
            .active_events(rapier::ActiveEvents::COLLISION_EVENTS)
            .user_data(entity.to_bits().into());
        let handle = self.rapier.insert_collider(collider, body);
        let new = Solid {
            handle,
            settings: settings.clone(),
            model: model.id,
            scale,
            body,
            pose,
            middle,
        };
        self.remove_solid(entity);
        self.solids.insert(entity, new);
        owner.inspect(|owner| self.spread_mass(*owner));
    }

    fn remove_solid(&mut self, entity: Entity) {
        if let Some(gone) = self.solids.remove(&entity) {
            self.rapier.remove_collider(gone.handle);
            self.departed.insert(gone.handle, entity);
        }
    }

    /// Gives a body's colliders the one density that adds up to its mass.
    fn spread_mass(&mut self, entity: Entity) {
        let Some(body) = self.bodies.get(&entity) else { return };
        let (handles, colliders) =
            (self.rapier.bodies[body.handle].colliders(), &mut self.rapier.colliders);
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
    }
}

fn body_type(kind: BodyKind) -> rapier::RigidBodyType {
    match kind {
        BodyKind::Dynamic => rapier::RigidBodyType::Dynamic,
        BodyKind::Static => rapier::RigidBodyType::Fixed,
        BodyKind::Kinematic => rapier::RigidBodyType::KinematicPositionBased,
    }
}
