//! Parts as meshes, each written once for each material that it has.

use glam::{Affine3A, Mat4, Vec4};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::File;
use super::material::Materials;
use crate::assets::{DataId, MaterialData, MeshData, ModelData, Part};
use crate::components::Material;

/// A mesh, the bits of the transform that is applied to it if one is, and whether it is textured.
type Vertices = (DataId, Option<[u32; 12]>, bool);

#[derive(Default)]
pub(super) struct Meshes {
    materials: Materials,
    /// With no material yet, and numbered.
    primitives: FxHashMap<Vertices, (usize, Value)>,
    /// By a primitive's number and its material.
    meshes: FxHashMap<(usize, usize), usize>,
}

/// How a part is to be written.
#[derive(Clone, Copy)]
pub(super) struct Dress<'a> {
    /// The entity's own.
    pub look: Option<&'a Material>,
    /// From what holds the part to the world, for a material that is mapped by that.
    pub in_world: Affine3A,
    /// The whole model, whose morph weights the part has.
    pub model: &'a ModelData,
}

impl Meshes {
    /// `baked` is applied to its vertices.
    pub fn add(
        &mut self,
        file: &mut File,
        part: &Part,
        dress: Dress<'_>,
        baked: Option<&Affine3A>,
    ) -> usize {
        if let Some(colored) = with_splat_as_colors(part) {
            return self.add(file, &colored, dress, baked);
        }
        let own = part.deform.as_ref().map_or(&part.mesh, |deform| &deform.mesh);
        let material = self.materials.add(file, &part.material, dress.look, own);
        let has_textures = part.material.all_slots().next().is_some();
        let mapped = (part.material.is_world_mapped && has_textures)
            .then(|| own.mapped_by_world(&part.mesh, &(dress.in_world * part.transform)));
        let mesh = mapped.as_ref().unwrap_or(own);
        let vertices =
            (mesh.id, baked.map(|it| it.to_cols_array().map(f32::to_bits)), has_textures);
        let next = self.primitives.len();
        let (number, primitive) = self.primitives.entry(vertices).or_insert_with(|| {
            let mut primitive =
                file.primitive(mesh, baked.unwrap_or(&Affine3A::IDENTITY), has_textures);
            if let Some(deform) = &part.deform {
                file.bend(&mut primitive, mesh, deform);
            }
            (next, primitive)
        });
        *self.meshes.entry((*number, material)).or_insert_with(|| {
            let mut primitive = primitive.clone();
            primitive["material"] = material.into();
            file.push("meshes", json!({ "primitives": [primitive] }))
        })
    }
}

/// glTF cannot blend four materials, so each vertex of a terrain gets their mean colour there.
fn with_splat_as_colors(part: &Part) -> Option<Part> {
    let (tints, slots) = (part.material.splat.as_ref()?, part.material.slots());
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|at| tints[at] * slots[at].map_or(Vec4::ONE, |it| it.texture.mean()));
    let mut mesh = MeshData { id: DataId::fresh(), ..part.mesh.copy() };
    for shares in &mut mesh.colors {
        *shares = (Mat4::from_cols(a, b, c, d) * *shares).with_w(1.0).saturate();
    }
    let material =
        MaterialData { name: part.material.name.clone(), roughness: 1.0, ..Default::default() };
    Some(Part { mesh: mesh.into(), material: material.into(), ..part.clone() })
}
