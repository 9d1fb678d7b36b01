//! The joints and morph weights that a model's meshes follow.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use super::{Bounds, MeshData, ModelData};
use crate::assets::clip::Property;

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    /// With none, it stays where it is in the model.
    pub node: Option<usize>,
    /// From its meshes to its node.
    pub inverse_bind: Affine3A,
    /// In its node's space, a box around all that follows it, however that is morphed.
    pub reach: Bounds,
}

impl Joint {
    pub(super) fn new(node: Option<usize>, inverse_bind: Affine3A) -> Self {
        Self { node, inverse_bind, reach: Bounds::EMPTY }
    }

    /// From its node to the model, given that of every node.
    #[inline]
    pub fn frame<'a>(&self, placed: &'a [Affine3A]) -> &'a Affine3A {
        self.node.map_or(&Affine3A::IDENTITY, |node| &placed[node])
    }
}

/// How a part bends.
#[derive(Clone, Debug)]
pub(crate) struct Deform {
    /// As it was bound. The part's own mesh is this one in the rest pose.
    pub mesh: Arc<MeshData>,
    /// The same with fewer vertices and no normals, if it is shaded flat.
    pub facets: Option<Arc<MeshData>>,
    /// Among the rig's. A mesh that only morphs has one, which is its node.
    pub joints: Range<usize>,
    pub weights: Range<usize>,
    pub is_skinned: bool,
    /// Half the longest side of the rig's rest pose, in the units of `mesh`.
    pub rig_radius: f32,
}

/// What a model's clips can do to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Still,
    /// They move a node above it.
    Carried,
    Keyed,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    /// Those of every skin, one after another.
    pub joints: Vec<Joint>,
    /// Every node's morph weights at rest. Their number is a multiple of four.
    pub weights: Vec<f32>,
    /// For each node, how far all that it moves reaches from it, as a share of the model's radius.
    pub node_sway: Vec<f32>,
    /// For each four weights, how far they move a vertex, as such a share.
    pub weight_sway: Vec<f32>,
    /// For each node.
    pub motion: Vec<Motion>,
    /// The rigid parts that clips move, and a box around those that they do not.
    pub carried: Vec<usize>,
    pub still: Bounds,
    /// Whether clips move a rigid part or a light.
    pub carries: bool,
}

impl ModelData {
    /// Finds what its clips move.
    pub(super) fn find_motion(&mut self) {
        let mut motion = vec![Motion::Still; self.nodes.len()];
        for track in self.clips.iter().flat_map(|clip| &clip.tracks) {
            if !matches!(track.property, Property::Weights(_)) {
                motion[track.node] = Motion::Keyed;
            }
        }
        for (at, node) in self.nodes.iter().enumerate() {
            if motion[at] == Motion::Still
                && node.parent.is_some_and(|it| motion[it] != Motion::Still)
            {
                motion[at] = Motion::Carried;
            }
        }
        let rig = Arc::make_mut(&mut self.rig);
        (rig.carried, rig.still) = (Vec::new(), Bounds::EMPTY);
        for (at, part) in self.parts.iter().enumerate().filter(|(_, part)| part.deform.is_none()) {
            match part.node.map_or(Motion::Still, |node| motion[node]) {
                Motion::Still => {
                    rig.still = rig.still.union(part.mesh.bounds.transformed(&part.transform))
                }
                Motion::Carried | Motion::Keyed => rig.carried.push(at),
            }
        }
        let moves_a_light = self.lights.iter().any(|light| motion[light.node] != Motion::Still);
        (rig.carries, rig.motion) = (moves_a_light || !rig.carried.is_empty(), motion);
    }
}
