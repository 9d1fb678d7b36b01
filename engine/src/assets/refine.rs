//! What a mesh gains at import: normals, tangents and levels of detail.

use glam::{Vec2, Vec3, Vec4};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rustc_hash::FxHashMap;

use super::{Lod, MeshData};

/// Below this many triangles, a coarser version saves less than its extra batch costs.
const LEAST_TRIANGLES_TO_SIMPLIFY: usize = 192;
const MAX_LODS: usize = 6;

impl MeshData {
    /// Gives every triangle its own normal, as glTF asks for a mesh that has none.
    pub(super) fn shade_flat(&mut self) {
        let corners = self.triangles().flat_map(|corners| [face_normal(corners).to_array(); 3]);
        let corners = corners.collect();
        self.normals = self.split_by(corners).into_iter().map(Vec3::from).collect();
    }

    /// Makes normals unit length; one with no direction takes a neighbouring triangle's.
    pub(super) fn mend_normals(&mut self) {
        let mut normals: Vec<_> =
            self.normals.iter().map(|normal| normal.try_normalize()).collect();
        if normals.contains(&None) {
            for (indices, corners) in self.triangle_indices().iter().zip(self.triangles()) {
                for index in indices {
                    normals[*index as usize].get_or_insert_with(|| face_normal(corners));
                }
            }
        }
        self.normals = normals.into_iter().map(|normal| normal.unwrap_or(Vec3::Y)).collect();
    }

    /// Makes the MikkTSpace tangents that normal maps are baked against.
    pub(super) fn generate_tangents(&mut self, uv_set: usize) {
        let corners = vec![[1.0, 0.0, 0.0, 1.0]; self.indices.len()];
        let mut surface = Surface { mesh: self, uvs: &self.uvs[uv_set], corners };
        let Ok(()) = bevy_mikktspace::generate_tangents(&mut surface) else { return };
        let corners = surface.corners;
        self.tangents = self.split_by(corners).into_iter().map(Vec4::from).collect();
    }

    /// Makes tangents unit length and square to their normals.
    pub(super) fn mend_tangents(&mut self) {
        for (tangent, normal) in self.tangents.iter_mut().zip(&self.normals) {
            let along = tangent.truncate().reject_from_normalized(*normal).try_normalize();
            let sign = if tangent.w < 0.0 { -1.0 } else { 1.0 };
            *tangent = along.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(sign);
        }
    }

    /// Splits each vertex whose corners differ in `corners`, and returns a value for each vertex.
    fn split_by<const N: usize>(&mut self, corners: Vec<[f32; N]>) -> Vec<[f32; N]> {
        let mut made = FxHashMap::default();
        let (mut sources, mut values) = (Vec::new(), Vec::new());
        for (index, value) in self.indices.iter_mut().zip(corners) {
            let source = *index;
            // Adding zero makes the two zeros one.
            *index =
                *made.entry((source, value.map(|c| (c + 0.0).to_bits()))).or_insert_with(|| {
                    sources.push(source as usize);
                    values.push(value);
                    sources.len() as u32 - 1
                });
        }
        fn pick<T: Copy>(attribute: &mut Vec<T>, sources: &[usize]) {
            *attribute =
                sources.iter().filter_map(|&index| attribute.get(index).copied()).collect();
        }
        pick(&mut self.positions, &sources);
        pick(&mut self.normals, &sources);
        pick(&mut self.tangents, &sources);
        pick(&mut self.colors, &sources);
        self.uvs.iter_mut().for_each(|set| pick(set, &sources));
        values
    }

    /// Halves the triangles again and again, for as long as the shape allows.
    pub(super) fn generate_lods(&mut self) {
        if self.triangle_indices().len() < LEAST_TRIANGLES_TO_SIMPLIFY {
            return;
        }
        let positions = bytemuck::cast_slice(&self.positions);
        let Ok(vertices) = VertexDataAdapter::new(positions, size_of::<Vec3>(), 0) else { return };
        let extent = meshopt::simplify_scale(&vertices);
        let seams = self.seams();
        let shading: Vec<f32> = (0..self.positions.len())
            .flat_map(|index| {
                let normal = self.normals.get(index).copied().unwrap_or_default();
                let (uv, color) = self.paint(index);
                [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z]
            })
            .collect();
        let weights = [0.25, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5];

        let mut lods: Vec<Lod> = Vec::new();
        while lods.len() < MAX_LODS {
            let (finer, so_far) =
                lods.last().map_or((&self.indices, 0.0), |lod| (&lod.indices, lod.error));
            let mut error = 0.0;
            let indices = meshopt::simplify_with_attributes_and_locks(
                finer,
                &vertices,
                &shading,
                &weights,
                size_of_val(&weights),
                &seams,
                finer.len() / 6 * 3,
                0.2,
                // A border is where the next part or the next wall joins on.
                SimplifyOptions::LockBorder | SimplifyOptions::Permissive,
                Some(&mut error),
            );
            let error = so_far + error * extent;
            if indices.len() < 36 || indices.len() * 5 > finer.len() * 4 || !error.is_finite() {
                break;
            }
            let indices = meshopt::optimize_vertex_cache(&indices, self.positions.len());
            lods.push(Lod { indices, error });
        }
        self.lods = lods;
    }

    fn paint(&self, index: usize) -> (Vec2, Vec4) {
        let uv = self.uvs[0].get(index).copied().unwrap_or_default();
        (uv, self.colors.get(index).copied().unwrap_or_default())
    }

    /// Marks where texture coordinates or colours jump, which simplifying must not smear.
    fn seams(&self) -> Vec<SimplifyVertex> {
        let mut seams = vec![SimplifyVertex::None; self.positions.len()];
        let mut first_at = FxHashMap::default();
        for (index, position) in self.positions.iter().enumerate() {
            let place = position.to_array().map(|c| (c + 0.0).to_bits());
            let first = *first_at.entry(place).or_insert(index);
            let [_, second_set] = &self.uvs;
            if self.paint(first) != self.paint(index)
                || second_set.get(first) != second_set.get(index)
            {
                seams[first] = SimplifyVertex::Protect;
                seams[index] = SimplifyVertex::Protect;
            }
        }
        seams
    }
}

fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    // In doubles, so that a model in millimetres or kilometres still has a direction.
    (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize().map_or(Vec3::Y, |n| n.as_vec3())
}

struct Surface<'a> {
    mesh: &'a MeshData,
    uvs: &'a [Vec2],
    corners: Vec<[f32; 4]>,
}

impl Surface<'_> {
    fn at<T: Copy + Default>(&self, attribute: &[T], face: usize, corner: usize) -> T {
        attribute.get(self.mesh.indices[face * 3 + corner] as usize).copied().unwrap_or_default()
    }
}

impl bevy_mikktspace::Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangle_indices().len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.at(&self.mesh.positions, face, corner).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.at(&self.mesh.normals, face, corner).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace counts V upward, and glTF downward.
        let uv = self.at(self.uvs, face, corner);
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        face: usize,
        corner: usize,
    ) {
        if let Some(space) = space {
            self.corners[face * 3 + corner] = space.tangent_encoded();
        }
    }
}
