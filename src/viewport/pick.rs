//! What a ray meets.

use glam::Vec3;
use khora_engine::components::{Drawn, Geometry, GlobalTransform};
use khora_engine::data::{Entity, With};
use khora_engine::lanes::render::Ray;

use crate::session::Session;

pub(super) struct Hit {
    pub entity: Entity,
    pub distance: f32,
    /// Among its model's.
    pub part: usize,
}

/// Every entity whose triangles the ray meets, the nearest first.
pub(super) fn hits(session: &Session, ray: Ray) -> Vec<Hit> {
    let (world, mut hits) = (session.engine.world(), Vec::new());
    for (entity, (), at) in world.query::<(Entity, With<Geometry>, &GlobalTransform)>() {
        let drawn = Drawn::of(world, entity).filter(|_| !at.hidden);
        let hit = drawn.and_then(|drawn| drawn.cast_ray(ray.origin, ray.direction));
        hits.extend(hit.map(|hit| Hit { entity, distance: hit.distance, part: hit.part }));
    }
    hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    hits
}

pub(super) fn surface(
    session: &Session,
    ray: Ray,
    counts: impl Fn(Entity) -> bool,
) -> Option<Vec3> {
    hits(session, ray)
        .into_iter()
        .find(|hit| counts(hit.entity))
        .map(|hit| ray.origin + ray.direction * hit.distance)
}
