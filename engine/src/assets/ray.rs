//! Rays against a model's triangles.

use glam::{Affine3A, Vec3};

use super::{ModelData, Part};

/// Where a ray meets a model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelHit {
    /// From the ray's origin, in lengths of its direction.
    pub distance: f32,
    /// The triangle's unit normal in the ray's space, turned to face the ray.
    pub normal: Vec3,
    /// An index into the model's parts.
    pub part: usize,
}

impl ModelData {
    /// The nearest triangle, front or back, that a ray meets once the model is placed by
    /// `transform`.
    pub fn cast_ray(
        &self,
        transform: &Affine3A,
        origin: Vec3,
        direction: Vec3,
    ) -> Option<ModelHit> {
        self.bounds.transformed(transform).ray_entry(origin, direction)?;
        if let Some(ground) = &self.ground {
            return ground.cast_ray((self.bounds, transform), origin, direction);
        }
        let mut nearest: Option<ModelHit> = None;
        for (part, Part { mesh, transform: inner, .. }) in self.parts.iter().enumerate() {
            let placed = *transform * *inner;
            let entry = mesh.bounds.transformed(&placed).ray_entry(origin, direction);
            if entry.is_none_or(|entry| nearest.is_some_and(|hit| hit.distance < entry)) {
                continue;
            }
            // Moving the corners, not the ray, also serves a model that is scaled flat.
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|corner| placed.transform_point3(corner) - origin);
                let Some((distance, normal)) = meet(a, b, c, direction) else { continue };
                if nearest.is_none_or(|hit| distance < hit.distance) {
                    nearest = Some(ModelHit { distance, normal, part });
                }
            }
        }
        nearest
    }
}

/// The distance and normal at which a ray from the origin meets a triangle.
pub(super) fn meet(a: Vec3, b: Vec3, c: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
    // Neighbours compute the same volume for their shared edge, so no ray slips between them.
    let side = |from: Vec3, to: Vec3| direction.dot((from + to).cross(to - from));
    let sides = Vec3::new(side(a, b), side(b, c), side(c, a));
    if sides.min_element() < 0.0 && sides.max_element() > 0.0 {
        return None;
    }
    let normal = (b - a).cross(c - a).try_normalize()?;
    let facing = normal.dot(direction);
    let distance = normal.dot(a) / facing;
    (distance >= 0.0 && distance.is_finite()).then(|| (distance, normal * -facing.signum()))
}
