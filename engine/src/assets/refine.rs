//! The normals and tangents that a mesh gains at import.

use glam::{Affine3A, Vec3, Vec4};
use meshopt::TangentOptions;

use super::sharing::{Groups, MOST_AT_A_PLACE, Places};
use super::{DataId, MeshData, Topology};
use crate::core::Diagnostic;

/// A corner looks for its like among this many copies of its vertex, and otherwise makes another.
const COPIES_SEARCHED: usize = 16;

impl MeshData {
    /// A mesh for an importer, with its levels of detail. Each three `indices` are a triangle,
    /// counter-clockwise from the front. With no `normals` it is shaded flat.
    pub fn from_triangles(
        positions: Vec<Vec3>,
        normals: Vec<Vec3>,
        indices: Vec<u32>,
    ) -> Result<Self, Diagnostic> {
        let count = positions.len();
        let cause = match indices.iter().find(|index| **index as usize >= count) {
            Some(index) => format!("index {index} is out of range for {count} vertices"),
            None if indices.is_empty() => "there are no triangles".to_owned(),
            None if !indices.len().is_multiple_of(3) => {
                "the last triangle lacks a corner".to_owned()
            }
            None if !positions.iter().all(|it| it.is_finite()) => {
                "a position is not a finite number".to_owned()
            }
            None if ![0, count].contains(&normals.len()) => {
                format!("there are {} normals for {count} vertices", normals.len())
            }
            None => {
                let mut mesh =
                    Self { normals, ..Self::new(Topology::Triangles, positions, indices) };
                mesh.complete(None);
                return Ok(mesh);
            }
        };
        Err(Diagnostic::error(cause))
    }

    /// Adds what a file may leave out. A normal map, in a set of texture coordinates, needs tangents.
    pub(super) fn complete(&mut self, normal_map_uv_set: Option<usize>) {
        let is_surface = self.topology == Topology::Triangles;
        if self.normals.is_empty() && is_surface {
            self.shade_flat();
        }
        self.mend_normals();
        if let Some(uv_set) = normal_map_uv_set
            && is_surface
            && self.tangents.is_empty()
        {
            self.generate_tangents(uv_set);
        }
        self.mend_tangents();
        self.generate_lods();
    }

    /// A copy with the coordinates that `uv_in_world` in `material.wgsl` gives each of its faces, when
    /// it lies as `at_rest` does and is placed by `pose`.
    pub(crate) fn mapped_by_world(&self, at_rest: &Self, pose: &Affine3A) -> Self {
        let corners = at_rest.triangles().flat_map(|corners| {
            let corners = corners.map(|corner| pose.transform_point3(corner));
            let normal = face_normal(corners) * pose.matrix3.determinant().signum();
            let (size, side) = (normal.abs(), (normal + 0.0).signum());
            corners.map(|at| match size.y * 1.001 > size.x.max(size.z) {
                true => [at.x, at.z * side.y],
                false if size.x > size.z * 1.001 => [-at.z * side.x, -at.y],
                false => [at.x * side.z, -at.y],
            })
        });
        let mut mapped =
            Self { id: DataId::fresh(), lods: Vec::new(), tangents: Vec::new(), ..self.copy() };
        if self.topology == Topology::Triangles {
            let uvs = mapped.split_by(corners.collect());
            mapped.uvs = [uvs.into_iter().map(Into::into).collect(), Vec::new()];
            mapped.generate_tangents(0);
            mapped.mend_tangents();
        }
        mapped
    }

    /// Gives every triangle its own normal, as glTF asks for a mesh that has none.
    fn shade_flat(&mut self) {
        let corners = self.triangles().flat_map(|corners| [face_normal(corners).to_array(); 3]);
        let corners = corners.collect();
        self.normals = self.split_by(corners).into_iter().map(Vec3::from).collect();
    }

    /// Makes normals unit length; one with no direction takes a neighbouring triangle's.
    fn mend_normals(&mut self) {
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
        let (places, triangles) = (Places::of(&self.positions), self.triangle_indices());
        let is_crowded = places.crowding(triangles);
        let (crowded, others): (Vec<_>, Vec<_>) =
            (0..triangles.len()).partition(|face| is_crowded(&triangles[*face]));
        let mut corners = vec![[[0.0; 4]; 3]; triangles.len()];
        for faces in crowded.chunks(MOST_AT_A_PLACE).chain([others.as_slice()]) {
            for (face, tangents) in faces.iter().zip(self.tangents_of(faces, uv_set).as_chunks().0)
            {
                corners[*face] = *tangents;
            }
        }
        let tangents = self.split_by(corners.into_flattened());
        self.tangents = tangents.into_iter().map(Vec4::from).collect();
    }

    /// A tangent for each corner of `faces`, as if the mesh had no others.
    fn tangents_of(&self, faces: &[usize], uv_set: usize) -> Vec<[f32; 4]> {
        let triangles = self.triangle_indices();
        let corners = || faces.iter().flat_map(|face| triangles[*face]).map(|it| it as usize);
        let gather = |from: &[Vec3]| corners().map(|at| from[at].to_array()).collect::<Vec<_>>();
        let uvs = corners().map(|at| self.uvs[uv_set].get(at).copied().unwrap_or_default());
        // MikkTSpace counts V upward, and glTF downward.
        let uvs: Vec<_> = uvs.map(|uv| [uv.x, 1.0 - uv.y]).collect();
        let (positions, normals) = (gather(&self.positions), gather(&self.normals));
        meshopt::generate_tangents(None, &positions, &normals, &uvs, TangentOptions::Compatible)
    }

    /// Makes tangents unit length and square to their normals.
    fn mend_tangents(&mut self) {
        for (tangent, normal) in self.tangents.iter_mut().zip(&self.normals) {
            let along = tangent.truncate().reject_from_normalized(*normal).try_normalize();
            let sign = if tangent.w < 0.0 { -1.0 } else { 1.0 };
            *tangent = along.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(sign);
        }
    }

    /// Splits each vertex whose corners differ in `corners`, and returns a value for each vertex.
    fn split_by<const N: usize>(&mut self, corners: Vec<[f32; N]>) -> Vec<[f32; N]> {
        let mut copies = Groups::new(self.positions.len());
        let (mut sources, mut values) = (Vec::new(), Vec::new());
        for (index, value) in self.indices.iter_mut().zip(corners) {
            let source = *index as usize;
            let alike =
                copies.members(source).take(COPIES_SEARCHED).find(|it| values[*it] == value);
            *index = match alike {
                Some(copy) => copy,
                None => {
                    sources.push(source);
                    values.push(value);
                    copies.add(source)
                }
            } as u32;
        }
        fn pick<T: Copy>(attribute: &mut Vec<T>, sources: &[usize]) {
            *attribute =
                sources.iter().filter_map(|&index| attribute.get(index).copied()).collect();
        }
        pick(&mut self.positions, &sources);
        pick(&mut self.normals, &sources);
        pick(&mut self.tangents, &sources);
        pick(&mut self.colors, &sources);
        pick(&mut self.flex_rows, &sources);
        for set in &mut self.uvs {
            pick(set, &sources);
        }
        values
    }
}

pub(super) fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    // In doubles, so that a model in millimetres or kilometres still has a direction.
    (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize().map_or(Vec3::Y, |n| n.as_vec3())
}
