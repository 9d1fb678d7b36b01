//! What a ray meets.

use glam::Vec3;
use khora_engine::components::{Geometry, GlobalTransform};
use khora_engine::data::Entity;
use khora_engine::lanes::render::Ray;

use crate::session::Session;

/// Every entity whose triangles the ray meets, the nearest first.
pub(super) fn hits(session: &Session, ray: Ray) -> Vec<(f32, Entity)> {
    let mut hits = Vec::new();
    session.engine.world().query::<(Entity, &Geometry, &GlobalTransform)>().for_each(
        |(entity, geometry, at)| {
            let hit = geometry
                .model()
                .filter(|_| !at.hidden)
                .and_then(|model| model.cast_ray(&at.pose, ray.origin, ray.direction));
            hits.extend(hit.map(|hit| (hit.distance, entity)));
        },
    );
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits
}

pub(super) fn surface(
    session: &Session,
    ray: Ray,
    counts: impl Fn(Entity) -> bool,
) -> Option<Vec3> {
    hits(session, ray)
        .into_iter()
        .find(|(_, entity)| counts(*entity))
        .map(|(distance, _)| ray.origin + ray.direction * distance)
}
