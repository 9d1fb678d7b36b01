//! Keeps each of rapier's colliders where its mesh is drawn.

use rapier3d::math::Pose;
use rapier3d::prelude as rapier;
use rustc_hash::FxHashMap;

use super::placement::{Placement, Stretch};
use super::user_data::user_data_of;
use super::{Physics, shape};
use crate::assets::DataId;
use crate::components::{
    Blockout, Collider, ColliderShape, CollisionLayer, Geometry, ModelPart, Script, Shape,
    UprightBody,
};
use crate::data::{Entity, World};

/// How many fitted shapes are kept for others to share.
const MOST_SHAPES: usize = 4096;

pub(super) struct Solid {
    pub handle: rapier::ColliderHandle,
    settings: Collider,
    form: Form,
    /// Its body, and its entity's pose in that or else in the world.
    body: Option<(Entity, rapier::RigidBodyHandle)>,
    pose: Pose,
    pub middle: Pose,
}

/// What a shape is fitted to.
#[derive(Clone, Copy)]
struct Form {
    model: DataId,
    stretch: Stretch,
    is_dynamic: bool,
    upright: Option<UprightBody>,
}

impl Form {
    fn is_like(&self, other: &Self) -> bool {
        (self.model, self.is_dynamic, self.upright)
            == (other.model, other.is_dynamic, other.upright)
            && (self.upright.is_some() || self.stretch.is_like(&other.stretch))
    }
}

/// By model, shape, stretch, and whether it is for a dynamic body.
pub(super) type Shapes =
    FxHashMap<(DataId, ColliderShape, [u32; 9], bool), (rapier::SharedShape, Pose)>;

impl Physics {
    pub(super) fn sync_solid(&mut self, world: &World, entity: Entity) {
        let geometry = world.get::<Geometry>(entity);
        let model = geometry.map_or(Some(Shape::Cube.model()), Geometry::whole);
        // A part may hold only a light, and a blockout may be a hole.
        let may_be_nothing = || world.has::<ModelPart>(entity) || world.has::<Blockout>(entity);
        let model = model.filter(|model| !(model.parts.is_empty() && may_be_nothing()));
        let (Some(settings), Some(model), Some(Placement { mut pose, stretch })) =
            (self.collider_sources.collider_of(world, entity), model, Placement::of(world, entity))
        else {
            return self.remove_solid(entity);
        };
        let owner = world.lineage(entity).find_map(|it| Some((it, self.bodies.get(&it)?)));
        if let Some((owner, body)) = owner
            && let Some(Placement { pose: mut frame, .. }) = Placement::of(world, owner)
        {
            if body.is_warped(world, owner) {
                frame.rotation = body.placed.rotation;
            }
            pose = frame.inverse() * pose;
        }
        let form = Form {
            model: model.id,
            stretch: stretch.times(settings.scale.clamp_length_max(1e3)),
            is_dynamic: owner.is_some_and(|(_, body)| body.is_dynamic()),
            upright: world.get(entity).copied(),
        };
        let body = owner.map(|(owner, body)| (owner, body.handle));
        let mut fit = || {
            if let Some(upright) = form.upright {
                return shape::upright(upright);
            }
            if self.shapes.len() >= MOST_SHAPES {
                self.shapes.clear();
            }
            let is_too_fine = self.is_only_outlined && model.ground.is_some();
            let wanted = if is_too_fine { ColliderShape::Box } else { settings.shape };
            let key = (model.id, wanted, form.stretch.rounded(), form.is_dynamic);
            let primitive = geometry.map_or(Some(Shape::Cube), Geometry::shape);
            let new = || shape::fit(model, primitive, wanted, form.stretch, form.is_dynamic);
            self.shapes.entry(key).or_insert_with(new).clone()
        };

        // One that only moves or grows stays the same collider, and so goes on touching what it does.
        let held = self.solids.get_mut(&entity);
        if let Some(held) = held.filter(|it| (&it.settings, it.body) == (settings, body)) {
            let is_reshaped = !held.form.is_like(&form);
            let has_moved = !held.pose.translation.abs_diff_eq(pose.translation, 1e-3)
                || held.pose.rotation.dot(pose.rotation).abs() < 0.999_999;
            if (is_reshaped || has_moved)
                && let Some(live) = self.rapier.colliders.get_mut(held.handle)
            {
                if is_reshaped {
                    let (shape, middle) = fit();
                    live.set_shape(shape);
                    (held.form, held.middle) = (form, middle);
                    self.reshaped.extend(body.map(|it| it.0));
                }
                // Nothing says that it moves but that it does. It should set sensors off all the same.
                let is_scripted = || world.lineage(entity).any(|it| world.has::<Script>(it));
                if has_moved && body.is_none() && !settings.sensor && is_scripted() {
                    let meets = live.active_collision_types();
                    live.set_active_collision_types(
                        meets | rapier::ActiveCollisionTypes::FIXED_FIXED,
                    );
                }
                held.pose = pose;
                match body {
                    Some(_) => live.set_position_wrt_parent(pose * held.middle),
                    None => live.set_position(pose * held.middle),
                }
            }
            return;
        }

        let (shape, middle) = fit();
        let groups = self.layers.groups(CollisionLayer::of(world, entity));
        let collider =
            collider(shape, settings, entity).collision_groups(groups).position(pose * middle);
        let handle = self.rapier.insert_collider(collider, body.map(|it| it.1));
        self.remove_solid(entity);
        self.solids
            .insert(entity, Solid { handle, settings: settings.clone(), form, body, pose, middle });
        self.reshaped.extend(body.map(|it| it.0));
    }

    fn remove_solid(&mut self, entity: Entity) {
        if let Some(gone) = self.solids.swap_remove(&entity) {
            self.rapier.remove_collider(gone.handle);
            self.stands.remove(&entity);
            self.meet_neighbours(entity, Default::default());
            self.departed.insert(gone.handle, entity);
            self.reshaped.extend(gone.body.map(|it| it.0));
        }
    }
}

fn collider(
    shape: rapier::SharedShape,
    settings: &Collider,
    entity: Entity,
) -> rapier::ColliderBuilder {
    let meets = if settings.sensor {
        rapier::ActiveCollisionTypes::all() - rapier::ActiveCollisionTypes::FIXED_FIXED
    } else {
        Default::default()
    };
    rapier::ColliderBuilder::new(shape)
        .friction(settings.friction.max(0.0))
        .restitution(settings.restitution.clamp(0.0, 1.0))
        .restitution_combine_rule(rapier::CoefficientCombineRule::Max)
        .sensor(settings.sensor)
        .active_collision_types(meets)
        .active_events(rapier::ActiveEvents::COLLISION_EVENTS)
        .user_data(user_data_of(entity))
}

/// Where a collider is now. Its own record lags a step behind a body that was put somewhere.
pub(super) fn pose_on(body: &Pose, collider: &rapier::Collider) -> Pose {
    collider.position_wrt_parent().map_or(*collider.position(), |it| body * it)
}

/// A body's colliders, other than sensors.
pub(super) fn solids_of<'a>(
    rapier: &'a rapier::PhysicsWorld,
    body: &'a rapier::RigidBody,
) -> impl Iterator<Item = (rapier::ColliderHandle, &'a rapier::Collider)> {
    let all = body.colliders().iter().map(|handle| (*handle, &rapier.colliders[*handle]));
    all.filter(|(_, collider)| !collider.is_sensor())
}
