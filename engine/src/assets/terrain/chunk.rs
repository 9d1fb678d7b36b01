//! The mesh of one square of a height field. Every level of detail keeps each point of the border,
//! so that no crack opens between neighbours at different levels.

use std::sync::{Arc, LazyLock};

use glam::{IVec2, Vec3, Vec4};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::field::{CHUNK, HeightField, Point, square};
use crate::assets::made::MadeCache;
use crate::assets::{Lod, MeshData, Topology};

/// The cells along one quad's side, at each level.
const STRIDES: [i32; 5] = [1, 2, 4, 8, 16];
/// A chunk's points, with one more all round for the normals.
const WINDOW: i32 = CHUNK + 3;

static MESHES: MadeCache<MeshData> = MadeCache::new();
static LEVELS: LazyLock<[Vec<u32>; STRIDES.len()]> = LazyLock::new(|| STRIDES.map(indices));

/// With its least corner at the origin. Its colours are the materials' shares.
pub(super) fn mesh(field: &HeightField, chunk: IVec2, spacing: f32) -> Arc<MeshData> {
    let corner = chunk * CHUNK;
    let window: Vec<_> = square(corner - 1, corner + CHUNK + 1).map(|at| field.point(at)).collect();
    let key = xxh3_128_with_seed(bytemuck::cast_slice(&window), spacing.to_bits().into());
    MESHES.get(key).unwrap_or_else(|| MESHES.keep(key, Window(&window).mesh(spacing)))
}

struct Window<'a>(&'a [Point]);

impl Window<'_> {
    fn at(&self, x: i32, z: i32) -> Point {
        self.0[((z + 1) * WINDOW + x + 1) as usize]
    }

    fn mesh(&self, spacing: f32) -> MeshData {
        let places = || square(IVec2::ZERO, IVec2::splat(CHUNK));
        let height = |x, z| self.at(x, z).height;
        let position =
            |IVec2 { x, y: z }| Vec3::new(x as f32 * spacing, height(x, z), z as f32 * spacing);
        let normal = |IVec2 { x, y: z }| {
            let [across, along] =
                [height(x - 1, z) - height(x + 1, z), height(x, z - 1) - height(x, z + 1)];
            Vec3::new(across, 2.0 * spacing, along).normalize_or(Vec3::Y)
        };
        let shares = |at: IVec2| Vec4::from(self.at(at.x, at.y).shares.map(f32::from)) / 255.0;
        let mut lods = Vec::<Lod>::new();
        for (stride, indices) in STRIDES.into_iter().zip(&*LEVELS).skip(1) {
            let finer = lods.last().map_or(0.0, |lod| lod.error);
            lods.push(Lod {
                indices: indices.clone(),
                error: self.error(stride, spacing).max(finer),
            });
        }
        MeshData {
            normals: places().map(normal).collect(),
            colors: places().map(shares).collect(),
            lods,
            is_generated: true,
            ..MeshData::new(
                Topology::Triangles,
                places().map(position).collect(),
                LEVELS[0].clone(),
            )
        }
    }

    /// How far quads of `stride` cells stray. Paint that is lost counts as its edge moving.
    fn error(&self, stride: i32, spacing: f32) -> f32 {
        let (side, mut worst) = (stride as f32, 0.0_f32);
        let paint = side * spacing / 2.0 / 255.0;
        let values = |x, z| {
            let Point { height, shares: [a, b, c, _] } = self.at(x, z);
            Vec4::new(height, f32::from(a) * paint, f32::from(b) * paint, f32::from(c) * paint)
        };
        for quad in square(IVec2::ZERO, IVec2::splat(CHUNK / stride - 1)) {
            let IVec2 { x, y: z } = quad * stride;
            let [near, right, below, far] = [(0, 0), (1, 0), (0, 1), (1, 1)]
                .map(|(dx, dz)| values(x + dx * stride, z + dz * stride));
            for inner in square(IVec2::ZERO, IVec2::splat(stride - 1)) {
                let (u, v) = (inner.x as f32 / side, inner.y as f32 / side);
                let coarse = match u + v <= 1.0 {
                    true => near + (right - near) * u + (below - near) * v,
                    false => far + (below - far) * (1.0 - u) + (right - far) * (1.0 - v),
                };
                worst = worst.max((values(x + inner.x, z + inner.y) - coarse).abs().max_element());
            }
        }
        worst
    }
}

/// A quad's two triangles, seen from above, as offsets from its least corner.
pub(super) const HALVES: [[IVec2; 3]; 2] =
    [[IVec2::ZERO, IVec2::Y, IVec2::X], [IVec2::X, IVec2::Y, IVec2::ONE]];

fn indices(stride: i32) -> Vec<u32> {
    let is_on_border = |at: IVec2| at.min_element() == 0 || at.max_element() == CHUNK;
    let mut corners = Vec::new();
    for quad in square(IVec2::ZERO, IVec2::splat(CHUNK / stride - 1)) {
        let least = quad * stride;
        if stride == 1 || !(is_on_border(least) || is_on_border(least + stride)) {
            corners.extend(HALVES.as_flattened().iter().map(|offset| least + offset * stride));
            continue;
        }
        // A fan from its middle, with every point of a side that lies on the border.
        let mut from = least;
        for way in [IVec2::Y, IVec2::X, IVec2::NEG_Y, IVec2::NEG_X] {
            let step = if is_on_border(from + way) { 1 } else { stride };
            for _ in 0..stride / step {
                corners.extend([least + stride / 2, from, from + way * step]);
                from += way * step;
            }
        }
    }
    corners.into_iter().map(|at| (at.y * (CHUNK + 1) + at.x) as u32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_covers_the_chunk_facing_up_and_keeps_its_whole_border() {
        let mesh = mesh(&HeightField::flat(64), IVec2::ZERO, 1.0);
        for level in mesh.levels() {
            let area = |corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|at| mesh.positions[at as usize]);
                (b - a).cross(c - a).y / 2.0
            };
            let areas: Vec<_> = level.as_chunks().0.iter().map(area).collect();
            assert!(areas.iter().all(|area| *area > 0.0));
            assert_eq!(areas.iter().sum::<f32>(), (CHUNK * CHUNK) as f32);
            let mut border = (0..).zip(&mesh.positions).filter(|(_, at)| at.x * at.z % 64.0 == 0.0);
            assert!(border.all(|(index, at)| {
                level.contains(&index) || ![at.x, at.z].iter().any(|it| it % 64.0 == 0.0)
            }));
        }
    }
}
