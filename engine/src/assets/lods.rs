//! A mesh's levels of detail.

use glam::{Vec2, Vec3, Vec4};
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::refine::face_normal;
use super::sharing::{Groups, Places, adapt};
use super::tiles::{Tile, halve_by_tiles};
use super::{Bounds, Lod, MeshData};

/// Below this many triangles, a coarser version saves less than its extra batch costs.
const LEAST_TRIANGLES_TO_SIMPLIFY: usize = 192;
const LEAST_TRIANGLES_IN_A_LEVEL: usize = 12;
const MAX_LODS: usize = 6;
/// How far one level may stray from the one before, as a share of the mesh's size.
const MOST_ERROR: f32 = 0.2;
/// With more vertices than this at each position, a mesh is mostly flat facets or loose triangles.
const FACETED_VERTICES_A_PLACE: usize = 3;

const NORMAL_WEIGHT: f32 = 0.25;
const PAINT_WEIGHT: f32 = 0.5;
/// Keeps the weights finite in a tile that is a mere speck.
const MOST_WEIGHT_GAIN: f32 = 1e3;

impl MeshData {
    /// Halves the triangles again and again, for as long as the shape allows.
    pub(super) fn generate_lods(&mut self) {
        if self.triangle_indices().len() < LEAST_TRIANGLES_TO_SIMPLIFY {
            return;
        }
        let places = Places::of(&self.positions);
        let is_faceted = self.positions.len() > FACETED_VERTICES_A_PLACE * places.count();
        while self.lods.len() < MAX_LODS {
            let (finer, so_far) =
                self.lods.last().map_or((&self.indices, 0.0), |lod| (&lod.indices, lod.error));
            let mut triangles = finer.as_chunks().0.to_vec();
            triangles.retain(|triangle| !places.is_collapsed(*triangle));
            // These stay as they are. They leave a border behind, which keeps the rest joined on.
            let is_crowded = places.crowding(&triangles);
            let crowded: Vec<_> = triangles.extract_if(.., |it| is_crowded(it)).collect();

            let Lod { mut indices, error } =
                Welded::new(self, &places, &triangles, is_faceted).halved();
            indices.extend(crowded.as_flattened());
            let (error, saves_little) = (so_far + error, indices.len() * 5 > finer.len() * 4);
            if indices.len() < 3 * LEAST_TRIANGLES_IN_A_LEVEL || saves_little || !error.is_finite()
            {
                break;
            }
            self.lods.push(Lod { indices, error });
        }
    }

    fn paint(&self, vertex: u32) -> Paint {
        let at = vertex as usize;
        Paint {
            uvs: self.uvs.each_ref().map(|set| set.get(at).copied().unwrap_or_default()),
            color: self.colors.get(at).copied().unwrap_or_default(),
            is_mirrored: self.tangents.get(at).is_some_and(|tangent| tangent.w < 0.0),
        }
    }
}

/// What must not be smeared where it jumps.
#[derive(PartialEq)]
struct Paint {
    uvs: [Vec2; 2],
    color: Vec4,
    is_mirrored: bool,
}

/// Some of a mesh's triangles over points, each of which stands for one or more of its vertices.
///
/// The simplifier is many times slower where vertices share positions. So in a faceted mesh those
/// that differ only in their normals become one point, and each coarse corner then takes the
/// vertex that suits it.
struct Welded<'a> {
    mesh: &'a MeshData,
    indices: Vec<u32>,
    points: Vec<Point>,
    /// For each point, its vertices, as places in `vertices`.
    by_point: Groups,
    vertices: Vec<u32>,
}

struct Point {
    first_vertex: u32,
    normal_sum: Vec3,
    is_on_seam: bool,
}

impl<'a> Welded<'a> {
    fn new(mesh: &'a MeshData, places: &Places, triangles: &[[u32; 3]], is_faceted: bool) -> Self {
        let count = mesh.positions.len();
        let (mut by_place, mut by_point) = (Groups::new(count), Groups::new(count));
        let (mut points, mut vertices) = (Vec::<Point>::new(), Vec::new());
        let mut point_of = vec![None; count];
        let mut indices = Vec::with_capacity(3 * triangles.len());
        for &vertex in triangles.as_flattened() {
            if let Some(point) = point_of[vertex as usize] {
                indices.push(point);
                continue;
            }
            let (place, paint) = (places.at(vertex), mesh.paint(vertex));
            let alike =
                by_place.members(place).find(|it| mesh.paint(points[*it].first_vertex) == paint);
            let point = match alike {
                Some(point) if is_faceted => point,
                _ => {
                    let is_on_seam = alike.is_none() && by_place.members(place).next().is_some();
                    points.push(Point { first_vertex: vertex, normal_sum: Vec3::ZERO, is_on_seam });
                    by_place.add(place)
                }
            };
            points[point].normal_sum += mesh.normals[vertex as usize];
            by_point.add(point);
            vertices.push(vertex);
            point_of[vertex as usize] = Some(point as u32);
            indices.push(point as u32);
        }
        Self { mesh, indices, points, by_point, vertices }
    }

    /// About half the triangles, over the mesh's own vertices.
    fn halved(&self) -> Lod {
        let position = |point: &Point| self.mesh.positions[point.first_vertex as usize];
        let positions: Vec<_> = self.points.iter().map(position).collect();
        let size = Bounds::around(positions.iter().copied()).size().max_element();
        let Some(adapted) = adapt(&positions).filter(|_| size > 0.0 && size.is_finite()) else {
            return Lod { indices: Vec::new(), error: 0.0 };
        };
        let (shading, weights) = self.shading();
        let lock =
            |it: &Point| if it.is_on_seam { SimplifyVertex::Protect } else { SimplifyVertex::None };
        let locks: Vec<_> = self.points.iter().map(lock).collect();
        let halve = |tile: &Tile, most_error| {
            let mut error = 0.0;
            let indices = meshopt::simplify_with_attributes_and_locks(
                tile.triangles.as_flattened(),
                &adapted,
                shading.as_flattened(),
                // meshopt weighs shading against the size of what it is given.
                &weights.map(|it| it * (size / tile.size).min(MOST_WEIGHT_GAIN)),
                size_of_val(&weights),
                &locks,
                tile.triangles.len() / 2 * 3,
                most_error,
                // A border is where the next tile, part or wall joins on.
                SimplifyOptions::LockBorder
                    | SimplifyOptions::Permissive
                    | SimplifyOptions::Sparse
                    | SimplifyOptions::ErrorAbsolute,
                Some(&mut error),
            );
            Lod { indices, error }
        };
        let Lod { indices: coarse, error } =
            halve_by_tiles(self.indices.as_chunks().0, &positions, MOST_ERROR * size, halve);
        let coarse = meshopt::optimize_vertex_cache(&coarse, positions.len());
        let indices = coarse.as_chunks().0.iter().flat_map(|triangle: &[u32; 3]| {
            let normal = face_normal(triangle.map(|point| positions[point as usize]));
            triangle.map(|point| self.vertex_facing(point as usize, normal))
        });
        Lod { indices: indices.collect(), error }
    }

    /// Each point's normal, texture coordinates and colour, and what each of those weighs. What
    /// weighs nothing costs the simplifier nothing.
    fn shading(&self) -> (Vec<[f32; 8]>, [f32; 8]) {
        let values = self.points.iter().map(|point| {
            let normal = point.normal_sum.normalize_or_zero();
            let Paint { uvs: [uv, _], color, .. } = self.mesh.paint(point.first_vertex);
            [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z]
        });
        let [uv, color] = [self.mesh.uvs[0].len(), self.mesh.colors.len()]
            .map(|count| if count > 0 { PAINT_WEIGHT } else { 0.0 });
        let normal = NORMAL_WEIGHT;
        (values.collect(), [normal, normal, normal, uv, uv, color, color, color])
    }

    fn vertex_facing(&self, point: usize, normal: Vec3) -> u32 {
        let fit = |vertex: u32| (self.mesh.normals[vertex as usize].dot(normal), vertex);
        let candidates = self.by_point.members(point).map(|at| fit(self.vertices[at]));
        let best = candidates.max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(self.points[point].first_vertex, |(_, vertex)| vertex)
    }
}
