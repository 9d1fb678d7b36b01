//! A flat-shaded mesh repeats each corner for every face that meets there, and the GPU would bend
//! each repeat. Without normals the faces can share them, and a shader finds a face's own.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::refine::face_normal;
use super::{DataId, MeshData, Topology};

/// The cosine of two degrees.
const FLAT: f32 = 0.9994;

impl MeshData {
    /// A copy with its corners shared and no normals, if it is shaded flat.
    pub(super) fn welded_facets(&self) -> Option<Self> {
        let flex = self.flex.as_ref()?;
        let is_flat = |(vertices, corners): (&[u32; 3], [Vec3; 3])| {
            let (normal, [a, b, c]) = (face_normal(corners), corners);
            let has_no_area = (b - a).cross(c - a) == Vec3::ZERO;
            has_no_area || vertices.iter().all(|it| self.normals[*it as usize].dot(normal) > FLAT)
        };
        let mut faces = self.triangle_indices().iter().zip(self.triangles());
        if self.topology != Topology::Triangles || !self.tangents.is_empty() || !faces.all(is_flat)
        {
            return None;
        }
        let mut firsts = FxHashMap::<Vec<u32>, u32>::default();
        let mut first_alike = Vec::new();
        for (at, position) in self.positions.iter().enumerate() {
            let row = self.flex_rows[at] as usize;
            let uvs = self.uvs.iter().filter_map(|set| set.get(at)).flat_map(|it| it.to_array());
            let color = self.colors.get(at).into_iter().flat_map(|it| it.to_array());
            let influences =
                flex.influences(row).iter().flat_map(|it| [it.joint.into(), it.weight]);
            let shifts = flex.shifts.of(row).iter().filter(|it| it.position != Vec3::ZERO);
            let shifts = shifts.flat_map(|it| it.position.extend(it.target as f32).to_array());
            let all = position.to_array().into_iter().chain(uvs).chain(color).chain(influences);
            let key = all.chain([f32::NAN]).chain(shifts).map(f32::to_bits).collect();
            first_alike.push(*firsts.entry(key).or_insert(at as u32));
        }
        let mut welded = Self { id: DataId::fresh(), normals: Vec::new(), ..self.copy() };
        let levels = welded.lods.iter_mut().map(|lod| &mut lod.indices);
        for indices in levels.chain([&mut welded.indices]) {
            let shared: Vec<_> = indices.iter().map(|it| first_alike[*it as usize]).collect();
            *indices = meshopt::optimize_vertex_cache(&shared, first_alike.len());
        }
        Some(welded)
    }
}
