//! Colliders fitted to meshes and models.

use glam::{Mat3, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude::{SharedShape, TriMeshFlags};

use super::placement::{Stretch, columns};
use crate::assets::ModelData;
use crate::components::{ColliderShape, Shape, UprightBody};
use crate::core::within;

/// Half the thickness that a flat thing is given.
const LEAST_HALF: f32 = 0.000_25;
/// How far a plane that does not fall is solid beneath its face, so that nothing is pressed through.
const PLANE_DEPTH: f32 = 0.01;
/// How far a terrain's collider may stray from its points, which spares most of the triangles.
const GROUND_ERROR: f32 = 0.01;

/// The shape, and its middle in the entity's unscaled space.
pub(super) fn fit(
    model: &ModelData,
    primitive: Option<Shape>,
    wanted: ColliderShape,
    stretch: Stretch,
    is_dynamic: bool,
) -> (SharedShape, Pose) {
    let scale = stretch.scale();
    let half = (model.bounds.size() * scale.abs() / 2.0).max(Vec3::splat(LEAST_HALF));
    let middle = Pose::from_translation(stretch.0 * model.bounds.center());
    let is_round = !stretch.is_sheared() && (half.x - half.z).abs() < 1e-3 * half.x;
    let radius = half.x.max(half.z);
    let solid = match (wanted, primitive) {
        (ColliderShape::Box | ColliderShape::Fitted, Some(Shape::Plane)) if !is_dynamic => {
            let axes = axes_of(stretch);
            let beneath = Pose::from_translation(axes.y_axis * -PLANE_DEPTH / 2.0);
            return (block(half.with_y(PLANE_DEPTH / 2.0), stretch), beneath * middle);
        }
        (ColliderShape::Box, _) | (ColliderShape::Fitted, Some(Shape::Cube | Shape::Plane)) => {
            block(half, stretch)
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
            let (points, triangles) = triangles(model, stretch);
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
            return made.map_or_else(|| (block(half, stretch), middle), |it| (it, Pose::IDENTITY));
        }
    };
    (solid, middle)
}

/// A character's capsule, and its middle.
pub(super) fn upright(UprightBody { feet, height, radius }: UprightBody) -> (SharedShape, Pose) {
    let half = within(height / 2.0, 0.01, 1e3);
    let (radius, middle) = (within(radius, 0.01, half), within(feet, -1e3, 1e3) + half);
    (SharedShape::capsule_y(half - radius, radius), Pose::from_translation(Vec3::Y * middle))
}

/// Half of the shape's least width.
pub(super) fn thickness(shape: &dyn rapier3d::prelude::Shape) -> f32 {
    shape.compute_local_aabb().half_extents().min_element()
}

/// Where the entity's own axes point.
fn axes_of(stretch: Stretch) -> Mat3 {
    let [x, y, z] = columns(&stretch.0);
    Mat3::from_cols(x.normalize_or(Vec3::X), y.normalize_or(Vec3::Y), z.normalize_or(Vec3::Z))
}

/// A box, which leans as what is drawn does.
fn block(half: Vec3, stretch: Stretch) -> SharedShape {
    let corner = |at: u8| {
        let signs = Vec3::from([1, 2, 4].map(|bit| if at & bit == 0 { -1.0 } else { 1.0 }));
        axes_of(stretch) * (signs * half)
    };
    let corners = stretch.is_sheared().then(|| [0, 1, 2, 3, 4, 5, 6, 7].map(corner));
    let leaning = corners.and_then(|corners| SharedShape::convex_hull(&corners));
    leaning.unwrap_or_else(|| SharedShape::cuboid(half.x, half.y, half.z))
}

fn triangles(model: &ModelData, stretch: Stretch) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for part in &model.parts {
        let first = points.len() as u32;
        points.extend(
            part.mesh.positions.iter().map(|at| stretch.0 * part.transform.transform_point3(*at)),
        );
        let near_enough =
            part.mesh.lods.iter().rfind(|lod| model.ground.is_some() && lod.error <= GROUND_ERROR);
        let own = near_enough.map_or(part.mesh.triangle_indices(), |lod| lod.indices.as_chunks().0);
        triangles.extend(own.iter().map(|corners| corners.map(|it| first + it)));
    }
    (points, triangles)
}
