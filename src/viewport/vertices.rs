//! The corner of a mesh that the pointer means.

use egui::{Pos2, vec2};
use glam::Vec3;
use khora_engine::components::{Geometry, GlobalTransform};
use khora_engine::data::Entity;

use super::screen::Screen;
use crate::session::{Hit, Session};

/// A corner lies on the outline, where the pointer may well miss. So it is looked for this far round.
const REACH: f32 = 9.0;

/// Of the meshes at the pointer that `counts`, the vertex nearest to where they are met.
pub(super) fn vertex_near(
    session: &Session,
    screen: &Screen,
    pointer: Pos2,
    counts: impl Fn(Entity) -> bool,
) -> Option<Vec3> {
    let world = session.engine.world();
    let vertex_of = |hit: Hit| {
        let part = world.get::<Geometry>(hit.entity)?.model()?.parts.get(hit.part)?;
        let pose = world.get::<GlobalTransform>(hit.entity)?.pose * part.transform;
        let placed = part.mesh.positions.iter().map(|at| pose.transform_point3(*at));
        placed
            .min_by(|a, b| a.distance_squared(hit.point).total_cmp(&b.distance_squared(hit.point)))
    };
    let around = [(0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)];
    let hits = around
        .into_iter()
        .filter_map(|(x, y)| session.first_hit(screen.ray(pointer + vec2(x, y) * REACH), &counts));
    let seen = hits
        .filter_map(vertex_of)
        .filter_map(|at| Some((at, screen.project(at)?.distance(pointer))));
    seen.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}
