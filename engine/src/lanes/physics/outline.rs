//! Colliders as lines.

use glam::Vec3;
use rapier3d::prelude::{SharedShape, TypedShape};
use rustc_hash::FxHashMap;

use super::Physics;
use super::placement::Placement;
use crate::data::World;

const SEGMENTS: u32 = 24;
/// A larger mesh is shown by its box.
const MOST_TRIANGLES: usize = 5000;

/// Finds the edges of a world's colliders, whether or not it is playing.
#[derive(Default)]
pub struct ColliderOutlines {
    physics: Physics,
    /// By the shape's address, which stays taken while the shape is held here.
    edges: FxHashMap<usize, (SharedShape, Vec<[Vec3; 2]>)>,
}

impl ColliderOutlines {
    /// Calls `visit` with the two ends of each edge, in the world.
    pub fn each_edge(&mut self, world: &World, mut visit: impl FnMut([Vec3; 2])) {
        self.physics.is_only_outlined = true;
        self.physics.sync(world);
        self.physics.departed.clear();
        self.physics.crowd.forget();
        self.edges.retain(|_, (shape, _)| std::sync::Arc::strong_count(&shape.0) > 1);
        for (entity, solid) in &self.physics.solids {
            let Some((Placement { pose, .. }, collider)) =
                Placement::of(world, *entity).zip(self.physics.rapier.colliders.get(solid.handle))
            else {
                continue;
            };
            let (shape, pose) = (collider.shared_shape(), pose * solid.middle);
            let address = std::sync::Arc::as_ptr(&shape.0).addr();
            let (_, edges) =
                self.edges.entry(address).or_insert_with(|| (shape.clone(), edges_of(shape)));
            for edge in edges.iter() {
                visit(edge.map(|end| pose * end));
            }
        }
    }
}

fn edges_of(shape: &SharedShape) -> Vec<[Vec3; 2]> {
    let of_triangles = |points: Vec<Vec3>, triangles: &[[u32; 3]]| {
        let mut edges: Vec<_> = triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
            .map(|[a, b]| [a.min(b), a.max(b)])
            .collect();
        edges.sort_unstable();
        edges.dedup();
        (points, edges)
    };
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Ball(it) => it.to_outline(SEGMENTS),
        TypedShape::Capsule(it) => it.to_outline(SEGMENTS),
        TypedShape::Cylinder(it) => it.to_outline(SEGMENTS),
        TypedShape::Cone(it) => it.to_outline(SEGMENTS),
        TypedShape::TriMesh(it) if it.indices().len() <= MOST_TRIANGLES => {
            of_triangles(it.vertices().to_vec(), it.indices())
        }
        TypedShape::ConvexPolyhedron(it) => {
            let (points, triangles) = it.to_trimesh();
            of_triangles(points, &triangles)
        }
        _ => shape.compute_local_aabb().to_outline(),
    };
    edges
        .iter()
        .filter_map(|[a, b]| Some([*points.get(*a as usize)?, *points.get(*b as usize)?]))
        .collect()
}
