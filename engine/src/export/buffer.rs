//! Vertices and indices in the binary chunk.

use glam::{Affine3A, Vec3, Vec4};
use serde_json::{Value, json};

use super::File;
use crate::assets::{Bounds, MeshData, Topology};

pub(super) const FLOAT: u32 = 5126;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

impl File {
    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = (target).into();
        }
        self.binary.extend_from_slice(bytes);
        self.push("bufferViews", view)
    }

    /// Writes `values`, and returns their accessor, which is still to be pushed.
    pub(super) fn accessor<T: bytemuck::NoUninit>(
        &mut self,
        values: &[T],
        (component, shape): (u32, &str),
        target: Option<u32>,
    ) -> Value {
        let view = self.view(bytemuck::cast_slice(values), target);
        json!({ "bufferView": view, "componentType": component, "count": values.len(), "type": shape })
    }

    fn floats<T: bytemuck::NoUninit>(&mut self, values: &[T], bounds: Option<Bounds>) -> usize {
        let shape = format!("VEC{}", size_of::<T>() / size_of::<f32>());
        let mut accessor = self.accessor(values, (FLOAT, &shape), Some(ARRAY_BUFFER));
        if let Some(it) = bounds {
            (accessor["min"], accessor["max"]) = (json!(it.min), json!(it.max));
        }
        self.push("accessors", accessor)
    }

    /// A primitive with no material yet. `baked` is applied to its vertices.
    pub(super) fn primitive(
        &mut self,
        mesh: &MeshData,
        baked: &Affine3A,
        has_textures: bool,
    ) -> Value {
        let (turn, is_mirrored) =
            (baked.matrix3.inverse().transpose(), baked.matrix3.determinant() < 0.0);
        let positions: Vec<_> =
            mesh.positions.iter().map(|at| baked.transform_point3(*at)).collect();
        let mut attributes = json!({ "POSITION": self.floats(&positions, Some(Bounds::around(positions.iter().copied()))) });
        if !mesh.normals.is_empty() {
            let normals: Vec<_> =
                mesh.normals.iter().map(|normal| (turn * *normal).normalize_or(Vec3::Y)).collect();
            attributes["NORMAL"] = self.floats(&normals, None).into();
        }
        if !mesh.tangents.is_empty() && !mesh.normals.is_empty() {
            let side = |tangent: &Vec4| if (tangent.w < 0.0) == is_mirrored { 1.0 } else { -1.0 };
            let tangents = mesh.tangents.iter().map(|it| {
                baked.transform_vector3(it.truncate()).normalize_or(Vec3::X).extend(side(it))
            });
            attributes["TANGENT"] = self.floats(&tangents.collect::<Vec<_>>(), None).into();
        }
        // A material may name either set, and a set must come after the one before it.
        for (set, uvs) in mesh
            .uvs
            .iter()
            .enumerate()
            .filter(|(set, uvs)| has_textures && (*set == 0 || !uvs.is_empty()))
        {
            let at = |index| {
                uvs.get(index).copied().filter(|uv: &glam::Vec2| uv.is_finite()).unwrap_or_default()
            };
            attributes[format!("TEXCOORD_{set}")] =
                self.floats(&(0..positions.len()).map(at).collect::<Vec<_>>(), None).into();
        }
        if !mesh.colors.is_empty() {
            let colors: Vec<_> =
                mesh.colors.iter().map(|color| color.max(Vec4::ZERO).min(Vec4::ONE)).collect();
            attributes["COLOR_0"] = self.floats(&colors, None).into();
        }
        let mut indices = mesh.indices.clone();
        if is_mirrored && mesh.topology == Topology::Triangles {
            for corners in indices.as_chunks_mut::<3>().0.iter_mut() {
                corners.swap(1, 2);
            }
        }
        let indices = self.accessor(&indices, (UNSIGNED_INT, "SCALAR"), Some(ELEMENT_ARRAY_BUFFER));
        let indices = self.push("accessors", indices);
        let mode = match mesh.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        json!({ "attributes": attributes, "indices": indices, "mode": mode })
    }
}
