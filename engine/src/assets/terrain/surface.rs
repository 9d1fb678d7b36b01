//! A height field at a size in metres: its model, and rays against it.

use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::chunk::{self, HALVES};
use super::field::{CHUNK, HeightField, TILE, square};
use crate::assets::ray::meet;
use crate::assets::{Bounds, MaterialData, ModelData, ModelHit, Part};

/// It is centred on the origin.
#[derive(Clone, Debug)]
pub(crate) struct Ground {
    pub field: Arc<HeightField>,
    pub size: f32,
}

impl Ground {
    fn spacing(&self) -> f32 {
        self.size / self.field.cells as f32
    }

    fn position(&self, at: IVec2) -> Vec3 {
        let flat = at.as_vec2() * self.spacing() - self.size / 2.0;
        Vec3::new(flat.x, self.field.point(at).height, flat.y)
    }

    /// It takes over each mesh of `earlier` that still holds.
    pub fn into_model(
        self,
        material: &Arc<MaterialData>,
        earlier: Option<&ModelData>,
    ) -> ModelData {
        let earlier = earlier.and_then(|model| Some((model.ground.as_ref()?, &model.parts)));
        let earlier =
            earlier.filter(|(old, _)| (old.size, old.field.cells) == (self.size, self.field.cells));
        let chunks = || square(IVec2::ZERO, IVec2::splat(self.field.cells / CHUNK - 1));
        let kept = |(index, chunk)| {
            let (_, parts) = earlier.filter(|(old, _)| self.is_same_around(old, chunk))?;
            parts.get(index).map(|part: &Part| Arc::clone(&part.mesh))
        };
        let mut meshes: Vec<_> = chunks().enumerate().map(kept).collect();
        let stale: Vec<_> = meshes.iter_mut().zip(chunks()).filter(|it| it.0.is_none()).collect();
        stale.into_par_iter().for_each(|(mesh, chunk)| {
            *mesh = Some(chunk::mesh(&self.field, chunk, self.spacing()));
        });
        let part = |(mesh, chunk): (_, IVec2)| Part {
            transform: Affine3A::from_translation(self.position(chunk * CHUNK).with_y(0.0)),
            ..Part::new(mesh, Arc::clone(material))
        };
        let mut model =
            ModelData::new(meshes.into_iter().flatten().zip(chunks()).map(part).collect());
        model.ground = Some(self);
        model
    }

    /// Whether the tiles that a chunk's mesh reads are the same in both.
    fn is_same_around(&self, other: &Self, chunk: IVec2) -> bool {
        let first = chunk * (CHUNK / TILE);
        let mut read =
            square(first - 1, first + CHUNK / TILE).filter_map(|it| self.field.tile_index(it));
        read.all(|at| self.field.tiles[at].hash == other.field.tiles[at].hash)
    }

    /// Tries only the cells that the ray passes over. `bounds` are the model's.
    pub(in crate::assets) fn cast_ray(
        &self,
        (bounds, transform): (Bounds, &Affine3A),
        origin: Vec3,
        direction: Vec3,
    ) -> Option<ModelHit> {
        let inward = Some(transform.inverse()).filter(Affine3A::is_finite)?;
        let (origin, direction) =
            (inward.transform_point3(origin), inward.transform_vector3(direction));
        let entry = bounds.ray_entry(origin, direction)?;
        let (start, cells) = (origin + direction * entry, self.field.cells);
        let (from, way) =
            (self.field.place_of(start.xz(), self.size), direction.xz() / self.spacing());
        let mut cell = from.floor().as_ivec2().clamp(IVec2::ZERO, IVec2::splat(cells - 1));
        while cell.min_element() >= 0 && cell.max_element() < cells {
            // A ray along an edge may, by rounding, meet only the cell on its other side.
            let near = square((cell - 1).max(IVec2::ZERO), (cell + 1).min(IVec2::splat(cells - 1)));
            let triangles = near.flat_map(|cell| HALVES.map(|half| half.map(|it| cell + it)));
            let hits = triangles.filter_map(|corners| {
                let [a, b, c] = corners.map(|at| self.position(at) - origin);
                meet(a, b, c, direction)
            });
            if let Some((distance, normal)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
                let normal = (inward.matrix3.transpose() * normal).normalize_or(Vec3::Y);
                let part = (cell.y / CHUNK * (cells / CHUNK) + cell.x / CHUNK) as usize;
                return Some(ModelHit { distance, normal, part });
            }
            let edge = cell.as_vec2() + Vec2::select(way.cmpgt(Vec2::ZERO), Vec2::ONE, Vec2::ZERO);
            let until = Vec2::select(way.cmpeq(Vec2::ZERO), Vec2::INFINITY, (edge - from) / way);
            let axis = usize::from(until.y < until.x);
            let height = start.y + direction.y * until[axis];
            let beyond =
                if direction.y > 0.0 { height - bounds.max.y } else { bounds.min.y - height };
            if !until[axis].is_finite() || beyond > 0.0 {
                return None;
            }
            cell[axis] += if way[axis] > 0.0 { 1 } else { -1 };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::super::Sculpt;
    use super::*;

    #[test]
    fn a_ray_meets_the_ground_where_it_meets_its_meshes() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut around = |reach: f32| Vec3::from([(); 3].map(|()| (random.f32() - 0.5) * reach));
        let mut field = HeightField::flat(128);
        for _ in 0..12 {
            field =
                field.sculpted(40.0, around(40.0).xz(), 7.0, Sculpt::Raise(around(9.0).y)).unwrap();
        }
        let model = Ground { field: field.into(), size: 40.0 }.into_model(&Arc::default(), None);
        let plain = ModelData::new(model.parts.clone());
        let pose = Affine3A::from_rotation_y(0.4) * Affine3A::from_scale(Vec3::new(1.0, 2.0, -1.5));
        let mut met = 0;
        for number in 0..40 {
            let origin = around(60.0) + Vec3::Y * 25.0;
            let way =
                if number % 4 == 0 { Vec3::NEG_Y } else { (around(30.0) - origin).normalize() };
            let [quick, slow] = [&model, &plain].map(|it| it.cast_ray(&pose, origin, way));
            assert_eq!(quick.is_some(), slow.is_some());
            if let Some((quick, slow)) = quick.zip(slow) {
                assert!((quick.distance - slow.distance).abs() < 0.01, "{quick:?} {slow:?}");
                assert!(quick.normal.dot(slow.normal) > 0.99);
                met += 1;
            }
        }
        assert!(met > 20, "{met}");
    }
}
