//! Rays and characters.

use glam::Vec3;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude as rapier;

use super::Physics;
use super::simulation::entity_of;
use super::sync::split;
use crate::components::{GlobalTransform, Transform};
use crate::data::{Entity, World};

/// Where a ray meets a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity that holds the collider.
    pub entity: Entity,
    /// Metres from the ray's origin.
    pub distance: f32,
    /// In the world.
    pub point: Vec3,
    /// The surface's normal there.
    pub normal: Vec3,
}

/// What came of moving a character.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterMove {
    /// How far it really went.
    pub moved: Vec3,
    /// It stands on something.
    pub is_grounded: bool,
}

impl Physics {
    fn solids_but(&self, entity: Option<Entity>) -> rapier::QueryFilter<'static> {
        let mut filter = rapier::QueryFilter::default().exclude_sensors();
        filter.exclude_collider =
            entity.and_then(|it| self.solids.get(&it)).map(|solid| solid.handle);
        filter.exclude_rigid_body =
            entity.and_then(|it| self.bodies.get(&it)).map(|body| body.handle);
        filter
    }

    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        ignored: Option<Entity>,
    ) -> Option<RayHit> {
        let ray = rapier::Ray::new(origin, direction.try_normalize()?);
        let (collider, hit) =
            self.rapier.cast_ray_and_get_normal(&ray, reach, true, self.solids_but(ignored))?;
        let (entity, distance) =
            (entity_of(self.rapier.colliders.get(collider)?.user_data), hit.time_of_impact);
        Some(RayHit { entity, distance, point: ray.point_at(distance), normal: hit.normal })
    }

    /// Slides the entity's collider by `wanted`, up steps and gentle slopes.
    pub fn move_character(
        &mut self,
        world: &mut World,
        entity: Entity,
        wanted: Vec3,
        seconds: f32,
    ) -> Option<CharacterMove> {
        if !self.solids.contains_key(&entity) {
            self.sync(world);
        }
        let (solid, local) = (
            self.solids.get(&entity).filter(|_| wanted.is_finite())?,
            *world.get::<Transform>(entity)?,
        );
        let above = world
            .parent(entity)
            .and_then(|it| world.get::<GlobalTransform>(it))
            .copied()
            .unwrap_or_default()
            .pose;
        let (_, pose) = split(&(above * local.to_affine()), local.scale)?;
        let step = CharacterAutostep {
            max_height: CharacterLength::Absolute(0.4),
            min_width: CharacterLength::Absolute(0.15),
            include_dynamic_bodies: false,
        };
        let controller =
            KinematicCharacterController { autostep: Some(step), ..Default::default() };
        let (others, shape) = (
            self.rapier.query_pipeline_with_filter(self.solids_but(Some(entity))),
            self.rapier.colliders.get(solid.handle)?.shape(),
        );
        let result =
            controller.move_shape(seconds, &others, shape, &(pose * solid.middle), wanted, drop);
        world.get_mut::<Transform>(entity)?.translation +=
            above.inverse().transform_vector3(result.translation);
        Some(CharacterMove { moved: result.translation, is_grounded: result.grounded })
    }
}
