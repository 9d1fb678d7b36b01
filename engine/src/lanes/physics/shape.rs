//! Colliders fitted to meshes and models.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::{SharedShape, TriMeshFlags};

use crate::assets::ModelData;
use crate::components::{ColliderShape, Shape};

/// Thinner than this, things slip through.
const LEAST_HALF: f32 = 0.005;

/// The shape, and its middle in the entity's unscaled space.
pub(super) fn fit(
    model: &ModelData,
    primitive: Option<Shape>,
    wanted: ColliderShape,
    scale: Vec3,
    is_dynamic: bool,
) -> (SharedShape, Pose) {
    let half = (model.bounds.size() * scale.abs() / 2.0).max(Vec3::splat(LEAST_HALF));
    let middle = Pose::from_translation(model.bounds.center() * scale);
    let is_round = (half.x - half.z).abs() < 1e-3 * half.x;
    let radius = half.x.max(half.z);
    let cuboid = || (SharedShape::cuboid(half.x, half.y, half.z), middle);
    let solid = match (wanted, primitive) {
        (ColliderShape::Box, _) | (ColliderShape::Fitted, Some(Shape::Cube | Shape::Plane)) => {
            return cuboid();
        }
        (ColliderShape::Sphere, _) => SharedShape::ball(half.max_element()),
        (ColliderShape::Fitted, Some(Shape::Sphere))
            if is_round && (half.y - radius).abs() < 1e-3 * radius =>
        {
            SharedShape::ball(radius)
        }
        (ColliderShape::Capsule, _) => SharedShape::capsule_y((half.y - radius).max(0.0), radius),
        (ColliderShape::Fitted, Some(Shape::Capsule)) if is_round && half.y >= radius => {
            SharedShape::capsule_y(half.y - radius, radius)
        }
        (ColliderShape::Fitted, Some(Shape::Cylinder)) if is_round => {
            SharedShape::cylinder(half.y, radius)
        }
        (ColliderShape::Fitted, Some(Shape::Cone)) if is_round && scale.y > 0.0 => {
            SharedShape::cone(half.y, radius)
        }
        _ => {
            let (points, triangles) = triangles(model, scale);
            let is_exact = wanted == ColliderShape::Triangles
                || wanted == ColliderShape::Fitted && primitive.is_none() && !is_dynamic;
            let made = match is_exact {
                true => SharedShape::trimesh_with_flags(
                    points,
                    triangles,
                    TriMeshFlags::MERGE_DUPLICATE_VERTICES
                        | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES,
                )
                .ok(),
                false if points.len() < 4 || half.min_element() <= LEAST_HALF => None,
                false => SharedShape::convex_hull(&points),
            };
            return made.map_or_else(cuboid, |shape| (shape, Pose::IDENTITY));
        }
    };
    (solid, middle)
}

fn triangles(model: &ModelData, scale: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for part in &model.parts {
        let first = points.len() as u32;
        points.extend(
            part.mesh.positions.iter().map(|at| part.transform.transform_point3(*at) * scale),
        );
        triangles.extend(
            part.mesh.triangle_indices().iter().map(|corners| corners.map(|it| first + it)),
        );
    }
    (points, triangles)
}
