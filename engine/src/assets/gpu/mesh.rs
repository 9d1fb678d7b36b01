//! A mesh's vertices and indices, as the GPU takes them.

use std::mem::offset_of;

use glam::{U64Vec2, Vec3, Vec4};
use wgpu::{VertexAttribute, VertexFormat};

use crate::assets::MeshData;

pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &attributes(VertexFormat::Unorm16x4),
};
/// That of a mesh which bends. Half the bytes of its colour hold its row in the mesh's `Flex`, so
/// that both kinds can share buffers. The other kind has that attribute too, and never reads it.
pub(crate) const BENT_VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> =
    wgpu::VertexBufferLayout { attributes: &attributes(VertexFormat::Unorm8x4), ..VERTEX_LAYOUT };

const fn attributes(color: VertexFormat) -> [VertexAttribute; 6] {
    const fn at(shader_location: u32, format: VertexFormat, offset: usize) -> VertexAttribute {
        VertexAttribute { format, offset: offset as u64, shader_location }
    }
    [
        at(0, VertexFormat::Float32x3, offset_of!(Vertex, position)),
        at(1, VertexFormat::Snorm16x4, offset_of!(Vertex, normal)),
        at(2, VertexFormat::Float32x4, offset_of!(Vertex, uvs)),
        at(3, color, offset_of!(Vertex, color)),
        at(4, VertexFormat::Snorm8x4, offset_of!(Vertex, tangent)),
        at(6, VertexFormat::Uint32, offset_of!(Vertex, color) + 4),
    ]
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Vertex {
    position: [f32; 3],
    normal: [i16; 4],
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
    tangent: [i8; 4],
}

impl Vertex {
    fn of(mesh: &MeshData, index: usize, position: Vec3) -> Self {
        let normal = mesh.normals.get(index).copied().unwrap_or(Vec3::Y);
        let tangent = mesh.tangents.get(index).copied().unwrap_or_default();
        let color = mesh.colors.get(index).copied().unwrap_or(Vec4::ONE);
        let uv = |set: usize| mesh.uvs[set].get(index).copied().unwrap_or_default().to_array();
        Self {
            position: position.to_array(),
            normal: (normal.extend(0.0) * 32767.0).round().as_i16vec4().to_array(),
            uvs: [uv(0), uv(1)],
            color: match mesh.flex_rows.get(index) {
                Some(row) => {
                    let bytes = (color * 255.0).round().as_u8vec4().to_array();
                    bytemuck::cast([bytes, row.to_ne_bytes()])
                }
                None => (color * 65535.0).round().as_u16vec4().to_array(),
            },
            tangent: (tangent * 127.0).round().as_i8vec4().to_array(),
        }
    }
}

impl MeshData {
    /// The indices of each level of detail, the full one first.
    pub(crate) fn levels(&self) -> impl Iterator<Item = &[u32]> {
        std::iter::once(&self.indices[..]).chain(self.lods.iter().map(|lod| &lod.indices[..]))
    }

    pub(super) fn packed_vertices(&self) -> Vec<Vertex> {
        self.positions.iter().enumerate().map(|(index, at)| Vertex::of(self, index, *at)).collect()
    }

    /// The bytes of its vertices, and of the indices of all its levels.
    pub(super) fn packed_bytes(&self) -> U64Vec2 {
        let indices: usize = self.levels().map(size_of_val).sum();
        U64Vec2::new(self.positions.len() as u64 * VERTEX_LAYOUT.array_stride, indices as u64)
    }
}
