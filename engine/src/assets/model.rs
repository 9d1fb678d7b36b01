//! A whole model, as the CPU holds it.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::pieces::Pieces;
use super::rig::{Deform, Rig};
use super::terrain::Ground;
use super::{Asset, Bounds, Clip, DataId, MaterialData, MeshData, ModelNode, TextureData};
use crate::reflect::AssetKind;

/// One mesh with one material, placed in its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// From the mesh to the model. It may mirror.
    pub transform: Affine3A,
    /// In its rest pose. Parts may share one.
    pub mesh: Arc<MeshData>,
    /// Parts may share one.
    pub material: Arc<MaterialData>,
    /// The index of the node that places it, if the model has nodes and the mesh has no skin.
    pub node: Option<usize>,
    /// Its node, skinned or not.
    pub(crate) holder: Option<usize>,
    /// From the mesh to its node.
    pub(crate) inner: Affine3A,
    pub(crate) deform: Option<Box<Deform>>,
    /// What each of the model's variants gives it instead.
    pub(crate) variants: Arc<[(usize, Arc<MaterialData>)]>,
}

impl Part {
    /// At the model's origin.
    pub(crate) fn new(mesh: Arc<MeshData>, material: Arc<MaterialData>) -> Self {
        Self {
            transform: Affine3A::IDENTITY,
            mesh,
            material,
            node: None,
            holder: None,
            inner: Affine3A::IDENTITY,
            deform: None,
            variants: Arc::default(),
        }
    }
}

/// The lux that Blender writes for a light of strength 1.
pub(crate) const LUX_A_WATT: f32 = 683.0;

/// The shape of a model's light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelLightKind {
    /// Parallel rays along -Z.
    Directional,
    /// Rays in all directions.
    Point,
    /// A cone around -Z.
    Spot {
        /// Radians from the axis at which it starts to fade.
        inner: f32,
        /// Radians from the axis at which it ends.
        outer: f32,
    },
}

/// A light in a model, in the terms of `KHR_lights_punctual`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelLight {
    /// From the light to the model.
    pub transform: Affine3A,
    /// Its shape.
    pub kind: ModelLightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light, otherwise candela.
    pub intensity: f32,
    /// Metres, whatever the scale; `None` has no limit.
    pub range: Option<f32>,
    /// The index of the node that holds it.
    pub node: usize,
}

/// Everything that a model file or a primitive places.
#[derive(Debug)]
#[non_exhaustive]
pub struct ModelData {
    /// Its identity.
    pub id: DataId,
    /// What is drawn.
    pub parts: Vec<Part>,
    /// What shines.
    pub lights: Vec<ModelLight>,
    /// The file's hierarchy, which the parts' and lights' transforms already include.
    pub nodes: Vec<ModelNode>,
    /// The exact box around the parts.
    pub bounds: Bounds,
    /// Its animations, in the order of its file.
    pub clips: Vec<Arc<Clip>>,
    /// The names of its other sets of materials.
    pub variants: Vec<String>,
    pub(crate) rig: Arc<Rig>,
    /// What the translations in its clips are multiplied by.
    pub(crate) clip_scale: f32,
    pub(super) pieces: OnceLock<Pieces>,
    /// If it is a terrain, whose parts are the squares of this.
    pub(crate) ground: Option<Ground>,
}

impl ModelData {
    /// A model of these meshes, each with its material, for an importer.
    pub fn from_meshes(meshes: impl IntoIterator<Item = (MeshData, MaterialData)>) -> Self {
        let part = |(mesh, material)| Part::new(Arc::new(mesh), Arc::new(material));
        Self::new(meshes.into_iter().map(part).collect())
    }

    /// A model of `parts` alone.
    pub(crate) fn new(parts: Vec<Part>) -> Self {
        let model = Self {
            id: DataId::fresh(),
            parts,
            lights: Vec::new(),
            nodes: Vec::new(),
            bounds: Bounds::EMPTY,
            clips: Vec::new(),
            variants: Vec::new(),
            rig: Arc::default(),
            clip_scale: 1.0,
            pieces: OnceLock::new(),
            ground: None,
        };
        Self { bounds: model.exact_bounds(&Affine3A::IDENTITY), ..model }
    }

    /// The clip with this name, in any letter case if none has it exactly. An empty name means the first.
    pub fn clip(&self, name: &str) -> Option<&Arc<Clip>> {
        let exact = self.clips.iter().find(|clip| *clip.name == *name || name.is_empty());
        exact.or_else(|| self.clips.iter().find(|clip| clip.name.eq_ignore_ascii_case(name)))
    }

    /// What follows `ENTITY/` in the id of the node that holds the part at this index.
    #[doc(hidden)]
    pub fn node_id_of(&self, part: usize) -> Option<&str> {
        Some(&self.nodes.get(self.parts.get(part)?.holder?)?.id)
    }

    /// The triangles of all parts at full detail.
    pub fn triangle_count(&self) -> u64 {
        self.parts.iter().map(|part| part.mesh.triangle_count()).sum()
    }

    /// The box around every vertex once the model is placed by `transform`. Unless that only
    /// moves and scales, this visits the vertices; `bounds.transformed` is the quick, loose way.
    pub fn exact_bounds(&self, transform: &Affine3A) -> Bounds {
        self.parts.iter().fold(Bounds::EMPTY, |held, part| {
            let placed = *transform * part.transform;
            let rows = placed.matrix3.transpose().to_cols_array_2d();
            let keeps_axes = rows.iter().all(|row| row.iter().filter(|c| **c != 0.0).count() <= 1);
            held.union(if keeps_axes {
                let Bounds { min, max } = part.mesh.bounds;
                let corners = [min, max].into_iter().filter(|corner| corner.is_finite());
                Bounds::around(corners.map(|corner| placed.transform_point3(corner)))
            } else {
                Bounds::around(part.mesh.positions.iter().map(|at| placed.transform_point3(*at)))
            })
        })
    }

    /// Each distinct mesh.
    pub fn meshes(&self) -> impl Iterator<Item = &Arc<MeshData>> {
        distinct(self.parts.iter().map(|part| &part.mesh), |mesh| mesh.id)
    }

    /// Each distinct texture.
    pub fn textures(&self) -> impl Iterator<Item = &Arc<TextureData>> {
        let slots = self.parts.iter().flat_map(|part| part.material.shaded_slots()).flatten();
        distinct(slots.map(|slot| &slot.texture), |texture| texture.id)
    }
}

/// The first of each id, in order.
fn distinct<'a, T: 'a>(
    all: impl Iterator<Item = &'a T>,
    id: fn(&T) -> DataId,
) -> impl Iterator<Item = &'a T> {
    let mut firsts = IndexMap::<_, _, FxBuildHasher>::default();
    for item in all {
        firsts.entry(id(item)).or_insert(item);
    }
    firsts.into_values()
}

impl Asset for ModelData {
    const KIND: AssetKind = AssetKind::Model;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        for mesh in self.meshes() {
            count(Arc::as_ptr(mesh).addr(), mesh.bytes());
        }
        let bound = self.parts.iter().filter_map(|part| Some(&part.deform.as_ref()?.mesh));
        for mesh in distinct(bound, |mesh| mesh.id) {
            count(Arc::as_ptr(mesh).addr(), mesh.bytes());
            if let Some(flex) = &mesh.flex {
                count(Arc::as_ptr(flex).addr(), flex.bytes());
            }
        }
        let materials = self.parts.iter().flat_map(|part| {
            std::iter::once(&part.material).chain(part.variants.iter().map(|(_, other)| other))
        });
        let slots = distinct(materials, |it| it.id).flat_map(|material| material.all_slots());
        for texture in distinct(slots.map(|slot| &slot.texture), |texture| texture.id) {
            count(Arc::as_ptr(texture).addr(), texture.bytes());
        }
        for clip in &self.clips {
            count(Arc::as_ptr(clip).addr(), clip.bytes());
        }
    }
}
