//! Vertices and indices.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::flex::Flex;
use super::{Bounds, DataId};

/// What a mesh's indices describe. Strips, loops and fans become lists at import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// Three indices each, counter-clockwise from the front.
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

/// A coarser version of a mesh, over the same vertices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lod {
    /// A triangle list.
    pub indices: Vec<u32>,
    /// How far it strays from the full mesh, in the mesh's own units.
    pub error: f32,
}

/// One drawable piece. Each attribute is either empty or as long as `positions`, and every index
/// is in range.
#[derive(Debug)]
#[non_exhaustive]
pub struct MeshData {
    /// Its identity.
    pub id: DataId,
    /// What the indices describe.
    pub topology: Topology,
    /// Always finite.
    pub positions: Vec<Vec3>,
    /// Unit length. Triangles always have them; lines and points without them are unlit.
    pub normals: Vec<Vec3>,
    /// With the bitangent's sign in `w`. Present when the material has a normal map.
    pub tangents: Vec<Vec4>,
    /// The two sets of texture coordinates, with the origin at the image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, which multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// The full detail.
    pub indices: Vec<u32>,
    /// Ever coarser versions, with rising errors. Small meshes have none.
    pub lods: Vec<Lod>,
    /// The box around the vertices that the indices use.
    pub bounds: Bounds,
    /// If it is skinned or morphs, with each vertex's row there.
    pub(crate) flex: Option<Arc<Flex>>,
    pub(crate) flex_rows: Vec<u32>,
    /// The engine has made it in place of another, so it must not wait its turn to be uploaded.
    pub(crate) is_generated: bool,
}

impl MeshData {
    /// A mesh with no attribute but positions. The caller keeps `indices` in range.
    pub(crate) fn new(topology: Topology, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        let used = indices.iter().filter_map(|&index| positions.get(index as usize).copied());
        Self {
            id: DataId::fresh(),
            topology,
            bounds: Bounds::around(used),
            positions,
            normals: Vec::new(),
            tangents: Vec::new(),
            uvs: [Vec::new(), Vec::new()],
            colors: Vec::new(),
            indices,
            lods: Vec::new(),
            flex: None,
            flex_rows: Vec::new(),
            is_generated: false,
        }
    }

    /// It has the same id, which must be replaced if anything else is.
    pub(crate) fn copy(&self) -> Self {
        Self {
            positions: self.positions.clone(),
            normals: self.normals.clone(),
            tangents: self.tangents.clone(),
            uvs: self.uvs.clone(),
            colors: self.colors.clone(),
            indices: self.indices.clone(),
            lods: self.lods.clone(),
            flex: self.flex.clone(),
            flex_rows: self.flex_rows.clone(),
            ..*self
        }
    }

    /// Triangles at full detail: none for lines and points.
    pub fn triangle_count(&self) -> u64 {
        self.triangle_indices().len() as u64
    }

    /// The three indices of each triangle at full detail.
    pub fn triangle_indices(&self) -> &[[u32; 3]] {
        match self.topology {
            Topology::Triangles => self.indices.as_chunks().0,
            Topology::Lines | Topology::Points => &[],
        }
    }

    /// The three corners of each triangle at full detail.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        let corner = |index: u32| self.positions.get(index as usize).copied().unwrap_or_default();
        self.triangle_indices().iter().map(move |triangle| triangle.map(corner))
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(self.positions.as_slice())
            + size_of_val(self.normals.as_slice())
            + size_of_val(self.tangents.as_slice())
            + self.uvs.iter().map(|set| size_of_val(set.as_slice())).sum::<usize>()
            + size_of_val(self.colors.as_slice())
            + size_of_val(self.indices.as_slice())
            + size_of_val(self.flex_rows.as_slice())
            + self.lods.iter().map(|lod| size_of_val(lod.indices.as_slice())).sum::<usize>()
    }
}
