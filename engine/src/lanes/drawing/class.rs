//! The kinds of surface that need pipelines of their own.

use std::sync::Arc;

use crate::assets::gpu::{BENT_VERTEX_LAYOUT, VERTEX_LAYOUT};
use crate::assets::rig::Deform;
use crate::assets::{AlphaMode, MeshData, Part, Topology};
use crate::components::Material;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Alpha {
    Opaque,
    Mask,
    Blend,
}

/// Which of a material's textures its shader reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Maps {
    None,
    Color,
    All,
    /// All, and its layers too.
    Layers,
    /// Those, and what lies behind it.
    Glass,
}

/// What bends is drawn first, since characters mostly stand in front of the scenery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bending {
    /// It has no normals, and is shaded flat.
    Faceted,
    Smooth,
    Rigid,
}

impl Bending {
    /// The mesh that is drawn for `part`.
    pub fn mesh(self, part: &Part) -> &Arc<MeshData> {
        match (self, part.deform.as_deref()) {
            (Self::Faceted, Some(Deform { facets: Some(mesh), .. }))
            | (Self::Smooth, Some(Deform { mesh, .. })) => mesh,
            _ => &part.mesh,
        }
    }
}

/// All about a batch that needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class {
    pub alpha: Alpha,
    pub bending: Bending,
    pub maps: Maps,
    pub topology: Topology,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
    pub is_world_mapped: bool,
    /// It blends a terrain's four materials.
    pub is_splat: bool,
}

impl Class {
    /// Whether it is skinned or morphed.
    pub fn bends(self) -> bool {
        self.bending != Bending::Rigid
    }

    /// The same for a `part` that a pose moves.
    pub fn posed(self, part: &Part) -> Self {
        let bending = match part.deform.as_deref() {
            None => Bending::Rigid,
            // The world's mapping needs normals in the passes of depth too.
            Some(Deform { facets: Some(_), .. }) if !self.is_world_mapped => Bending::Faceted,
            Some(_) => Bending::Smooth,
        };
        Self { bending, ..self }
    }

    pub fn buffers(self) -> &'static [Option<wgpu::VertexBufferLayout<'static>>] {
        const SLOTS: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
            array_stride: size_of::<u32>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![5 => Uint32],
        };
        match self.bends() {
            true => &[Some(BENT_VERTEX_LAYOUT), Some(SLOTS)],
            false => &[Some(VERTEX_LAYOUT), Some(SLOTS)],
        }
    }

    /// That of the part in its rest pose.
    pub fn of(part: &Part, own: Option<&Material>, is_mirrored: bool) -> Self {
        let alpha = match part.material.alpha {
            _ if own.is_some_and(|own| own.opacity < 1.0) => Alpha::Blend,
            _ if part.material.is_glass() => Alpha::Blend,
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask(_) => Alpha::Mask,
            AlphaMode::Blend => Alpha::Blend,
        };
        let maps = match part.material.slots() {
            _ if part.material.is_glass() => Maps::Glass,
            _ if part.material.layers.is_some() => Maps::Layers,
            [None, None, None, None, None] => Maps::None,
            [_, None, None, None, None] => Maps::Color,
            _ => Maps::All,
        };
        let is_double_sided = part.material.double_sided || own.is_some_and(|own| own.double_sided);
        let (topology, is_world_mapped) = (part.mesh.topology, part.material.is_world_mapped);
        Self {
            alpha,
            maps,
            topology,
            is_double_sided,
            is_mirrored,
            is_world_mapped,
            is_splat: part.material.splat.is_some(),
            bending: Bending::Rigid,
        }
    }

    pub fn primitive(self) -> wgpu::PrimitiveState {
        wgpu::PrimitiveState {
            topology: match self.topology {
                Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                Topology::Lines => wgpu::PrimitiveTopology::LineList,
                Topology::Points => wgpu::PrimitiveTopology::PointList,
            },
            front_face: if self.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!self.is_double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        }
    }
}
