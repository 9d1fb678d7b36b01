//! A mesh's vertex and index buffers.

use glam::{Vec3, Vec4};

use crate::assets::MeshData;
use crate::infra::gpu::{Buffer, Gpu, GpuError, MemoryUse};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Vertex {
    position: [f32; 3],
    normal: [i16; 4],
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
    tangent: [i8; 4],
}

impl Vertex {
    fn of(mesh: &MeshData, index: usize, position: Vec3) -> Self {
        let normal = mesh.normals.get(index).copied().unwrap_or(Vec3::Y);
        let tangent = mesh.tangents.get(index).copied().unwrap_or(Vec4::new(1.0, 0.0, 0.0, 1.0));
        let color = mesh.colors.get(index).copied().unwrap_or(Vec4::ONE);
        let uv = |set: usize| mesh.uvs[set].get(index).copied().unwrap_or_default().to_array();
        Self {
            position: position.to_array(),
            normal: (normal.extend(0.0) * 32767.0).round().as_i16vec4().to_array(),
            uvs: [uv(0), uv(1)],
            color: (color * 65535.0).round().as_u16vec4().to_array(),
            tangent: (tangent * 127.0).round().as_i8vec4().to_array(),
        }
    }
}

/// A resident mesh.
pub(crate) struct GpuMesh {
    pub vertices: Buffer,
    /// Each level of detail in turn, the full one first.
    pub indices: Buffer,
}

impl GpuMesh {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Snorm16x4, 2 => Float32x4, 3 => Unorm16x4, 4 => Snorm8x4,
        ],
    };

    pub(super) fn upload(gpu: &Gpu, mesh: &MeshData) -> Result<Self, GpuError> {
        let positions = mesh.positions.iter().enumerate();
        let vertices: Vec<_> = positions.map(|(index, at)| Vertex::of(mesh, index, *at)).collect();
        let levels = std::iter::once(&mesh.indices).chain(mesh.lods.iter().map(|lod| &lod.indices));
        let indices: Vec<u32> = levels.flatten().copied().collect();
        let purpose = MemoryUse::Assets;
        Ok(Self {
            vertices: gpu.buffer_of(purpose, "mesh", wgpu::BufferUsages::VERTEX, &vertices)?,
            indices: gpu.buffer_of(purpose, "mesh", wgpu::BufferUsages::INDEX, &indices)?,
        })
    }
}
