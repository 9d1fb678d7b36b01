//! Rays, and which bodies are at work.

use glam::Vec3;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude as rapier;

use super::Physics;
use super::user_data::entity_of;
use crate::data::Entity;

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

impl Physics {
    pub(super) fn solids_but(&self, entity: Option<Entity>) -> rapier::QueryFilter<'static> {
        let mut filter = rapier::QueryFilter::default().exclude_sensors();
        filter.exclude_collider =
            entity.and_then(|it| self.solids.get(&it)).map(|solid| solid.handle);
        let own = filter.exclude_collider.and_then(|it| self.rapier.colliders.get(it));
        filter.groups = own.map(rapier::Collider::collision_groups);
        filter.exclude_rigid_body =
            entity.and_then(|it| self.bodies.get(&it)).map(|body| body.handle);
        filter
    }

    /// Each dynamic body that is awake, with how many colliders it touches.
    pub fn awake_bodies(&self) -> impl Iterator<Item = (Entity, u32)> {
        self.bodies.iter().filter_map(|(entity, body)| {
            let live = self.rapier.bodies.get(body.handle)?;
            let pairs = live.colliders().iter().flat_map(|it| self.rapier.contact_pairs_with(*it));
            (body.is_dynamic() && live.is_enabled() && !live.is_sleeping())
                .then(|| (*entity, pairs.filter(|it| it.has_any_active_contact()).count() as u32))
        })
    }

    /// How far a ball gets along `way`, as a share of it. Loose bodies do not stop it.
    pub fn ball_room(&self, from: Vec3, way: Vec3, radius: f32, ignored: Option<Entity>) -> f32 {
        if !(from + way).is_finite() {
            return 1.0;
        }
        let mut filter = self.solids_but(ignored);
        filter.flags |= rapier::QueryFilterFlags::EXCLUDE_DYNAMIC;
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let (start, ball) = (rapier::Pose::from_translation(from), rapier::Ball::new(radius));
        let hit = self.rapier.cast_shape(&start, way, &ball, options, filter);
        hit.map_or(1.0, |(_, hit)| hit.time_of_impact)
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
}
