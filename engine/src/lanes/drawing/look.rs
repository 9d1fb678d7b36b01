//! What an instance's surface is like.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::assets::{AlphaMode, Part, Topology};
use crate::components::Material;

pub(super) const NO_BATCH: u32 = u32::MAX;
const UNLIT: u32 = 1;
/// The material's own alpha does not count, though the entity's opacity does.
const IGNORES_ALPHA: u32 = 2;
const FLAG_BITS: u32 = 2;

/// It matches `Look` in `geometry.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Look {
    color: [f32; 4],
    emissive: [f32; 3],
    roughness: f32,
    metallic: f32,
    flags: u32,
    pub batch: u32,
    material: u32,
}

impl Look {
    pub fn vacant() -> Self {
        Self { batch: NO_BATCH, ..Self::default() }
    }

    /// With this place among the bends.
    pub fn bent_by(self, bend: u32) -> Self {
        Self { flags: self.flags | bend << FLAG_BITS, ..self }
    }

    pub fn opacity(&self) -> f32 {
        self.color[3]
    }

    pub fn of(part: &Part, own: Option<&Material>, batch: u32, material: u32) -> Self {
        let base = &part.material;
        let is_unlit = base.unlit
            || own.is_some_and(|own| own.unlit)
            || part.mesh.topology != Topology::Triangles && part.mesh.normals.is_empty();
        let is_opaque = base.alpha == AlphaMode::Opaque;
        let tint =
            own.map_or(Vec4::ONE, |own| own.color.to_linear().extend(own.opacity.clamp(0.0, 1.0)));
        let glow = own.map_or(Vec3::ZERO, Material::glow);
        Self {
            color: (if is_opaque { base.base_color.with_w(1.0) } else { base.base_color } * tint)
                .into(),
            emissive: (base.emissive + glow).into(),
            roughness: own.map_or(base.roughness, |own| own.roughness),
            metallic: own.map_or(base.metallic, |own| own.metallic),
            flags: if is_unlit { UNLIT } else { 0 } | if is_opaque { IGNORES_ALPHA } else { 0 },
            batch,
            material,
        }
    }
}
