//! Puts together what an importer has read, whatever the format.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance::Allowance;
use super::clip::Property;
use super::node::{make_unique, place_nodes};
use super::rig::{Deform, Joint, Rig};
use super::{Bounds, Clip, DataId, MaterialData, MeshData, ModelData, ModelLight, ModelNode, Part};

pub(super) const MAX_PARTS: usize = 1_000_000;
const MAX_PLACED_VERTICES: usize = 500_000_000;

/// The error is the cause.
type Result<T> = std::result::Result<T, String>;

/// A mesh with its materials, not yet placed.
#[derive(Clone)]
pub(super) struct Piece {
    pub mesh: Arc<MeshData>,
    pub material: Arc<MaterialData>,
    /// What each of the model's variants gives it instead.
    pub variants: Arc<[(usize, Arc<MaterialData>)]>,
}

/// Some of the rig's joints.
#[derive(Clone)]
pub(super) struct Skin(Range<usize>);

/// A mesh, its first joint if it is skinned, and the bits of its morph weights.
type RestKey = (DataId, Option<usize>, Vec<u32>);

pub(super) struct Assembly<'a> {
    allowance: &'a Allowance,
    nodes: Vec<ModelNode>,
    /// From each node to the model.
    pub placed: Vec<Affine3A>,
    parts: Vec<Part>,
    vertices: usize,
    rig: Rig,
    rest_meshes: FxHashMap<RestKey, Arc<MeshData>>,
    facets: FxHashMap<DataId, Option<Arc<MeshData>>>,
    pub lights: Vec<ModelLight>,
    pub clips: Vec<Clip>,
    pub variants: Vec<String>,
}

pub(super) fn too_many_parts() -> String {
    format!(
        "it places more than the limit of {MAX_PARTS} primitives or {MAX_PLACED_VERTICES} vertices"
    )
}

impl<'a> Assembly<'a> {
    pub fn new(nodes: Vec<ModelNode>, allowance: &'a Allowance) -> Self {
        Self {
            allowance,
            placed: place_nodes(&nodes),
            nodes,
            parts: Vec::new(),
            vertices: 0,
            rig: Rig::default(),
            facets: FxHashMap::default(),
            rest_meshes: FxHashMap::default(),
            lights: Vec::new(),
            clips: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub fn add_skin(&mut self, joints: Vec<Joint>) -> Result<Skin> {
        self.allowance.reserve(joints.len(), size_of::<Joint>())?;
        let first = self.rig.joints.len();
        self.rig.joints.extend(joints);
        Ok(Skin(first..self.rig.joints.len()))
    }

    /// Gives a node its morph weights at rest, before anything is placed on it.
    pub fn set_weights(&mut self, node: usize, weights: &[f32]) -> Result<()> {
        self.allowance.reserve(weights.len(), 8)?;
        let all = &mut self.rig.weights;
        self.nodes[node].weights = all.len()..all.len() + weights.len();
        all.extend(weights.iter().map(|it| if it.is_finite() { *it } else { 0.0 }));
        all.resize(all.len().next_multiple_of(4), 0.0);
        Ok(())
    }

    pub fn weight_count(&self, node: usize) -> usize {
        self.nodes[node].weights.len()
    }

    /// `inner` leads from the mesh to the node. Joints alone place a mesh that has a skin.
    pub fn place(
        &mut self,
        piece: &Piece,
        (node, inner): (Option<usize>, Affine3A),
        skin: Option<&Skin>,
    ) -> Result<()> {
        self.vertices += piece.mesh.positions.len();
        if self.parts.len() == MAX_PARTS || self.vertices > MAX_PLACED_VERTICES {
            return Err(too_many_parts());
        }
        let mut part = Part {
            transform: node.map_or(inner, |node| self.placed[node] * inner),
            node,
            holder: node,
            inner,
            variants: Arc::clone(&piece.variants),
            ..Part::new(Arc::clone(&piece.mesh), Arc::clone(&piece.material))
        };
        if let Some(flex) = &piece.mesh.flex {
            let weights = node.map_or(0..0, |node| self.nodes[node].weights.clone());
            let Skin(joints) = match skin {
                Some(skin) if flex.joints > skin.0.len() => {
                    let (joint, count) = (flex.joints - 1, skin.0.len());
                    return Err(format!("joint {joint} is out of range for a skin of {count}"));
                }
                Some(skin) => skin.clone(),
                None => self.add_skin(vec![Joint::new(node, inner)])?,
            };
            let (mesh, is_skinned) = (Arc::clone(&piece.mesh), skin.is_some());
            let weld = || mesh.welded_facets().map(Arc::new);
            let facets = self.facets.entry(mesh.id).or_insert_with(weld).clone();
            let deform = Deform { mesh, facets, joints, weights, is_skinned, rig_radius: 0.0 };
            part.mesh = self.at_rest(&deform)?;
            if is_skinned {
                (part.transform, part.node) = (Affine3A::IDENTITY, None);
            }
            part.deform = Some(Box::new(deform));
        }
        self.parts.push(part);
        Ok(())
    }

    fn at_rest(&mut self, deform: &Deform) -> Result<Arc<MeshData>> {
        let weights = &self.rig.weights[deform.weights.clone()];
        let skin = deform.is_skinned.then_some(deform.joints.start);
        let key = (deform.mesh.id, skin, weights.iter().map(|it| it.to_bits()).collect());
        if let Some(known) = self.rest_meshes.get(&key) {
            return Ok(Arc::clone(known));
        }
        self.allowance.reserve(deform.mesh.bytes(), 1)?;
        let joints = self.rig.joints[deform.joints.clone()].iter().filter(|_| deform.is_skinned);
        let joints: Vec<_> = joints.map(|it| *it.frame(&self.placed) * it.inverse_bind).collect();
        let mesh = Arc::new(deform.mesh.posed(&joints, weights));
        if !mesh.positions.iter().all(|position| position.is_finite()) {
            return Err("a position is not a finite number".into());
        }
        self.rest_meshes.insert(key, Arc::clone(&mesh));
        Ok(mesh)
    }

    pub fn finish(mut self) -> Result<ModelData> {
        self.clips.retain(|clip| !clip.tracks.is_empty());
        make_unique(self.clips.iter_mut().map(|clip| &mut clip.name), "clip");
        let mut model = ModelData::new(std::mem::take(&mut self.parts));
        if !model.parts.is_empty() && !(model.bounds.max - model.bounds.min).is_finite() {
            return Err("its size is not a finite number".into());
        }
        if !self.clips.is_empty() || !self.rig.joints.is_empty() {
            self.measure_reach(&model);
            self.measure_sway(&mut model);
        }
        let mut model = ModelData {
            lights: self.lights,
            nodes: self.nodes,
            clips: self.clips.into_iter().map(Arc::new).collect(),
            variants: self.variants,
            rig: Arc::new(self.rig),
            ..model
        };
        model.find_motion();
        Ok(model)
    }

    /// Finds each joint's box, and how far each four weights move a vertex.
    fn measure_reach(&mut self, model: &ModelData) {
        let tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
        let morphing = tracks.filter(|track| matches!(track.property, Property::Weights(_)));
        let keyed = morphing.flat_map(|track| &*track.values).map(|it| it.abs().max_element());
        let heaviest = keyed.chain(self.rig.weights.iter().map(|it| it.abs())).fold(1.0, f32::max);
        self.rig.weight_sway = vec![0.0; self.rig.weights.len() / 4];
        let mut seen = FxHashSet::default();
        for part in &model.parts {
            let Some(Deform { mesh, joints, weights, .. }) = part.deform.as_deref() else {
                continue;
            };
            let is_new = seen.insert((mesh.id, joints.start, weights.start));
            let Some(flex) = mesh.flex.as_ref().filter(|_| is_new) else { continue };
            for (position, &row) in mesh.positions.iter().zip(&mesh.flex_rows) {
                let shifts = flex.shifts.of(row as usize).iter();
                let play = shifts.map(|shift| shift.position.abs()).sum::<Vec3>() * heaviest;
                let around = Bounds { min: position - play, max: position + play };
                for influence in flex.influences(row as usize) {
                    let joint = &mut self.rig.joints[joints.start + usize::from(influence.joint)];
                    joint.reach = joint.reach.union(around.transformed(&joint.inverse_bind));
                }
            }
            let growth = size_in_model(part) / mesh.bounds.size().length();
            for shift in flex.shifts.all().iter().filter(|it| (it.target as usize) < weights.len())
            {
                let sway = &mut self.rig.weight_sway[(weights.start + shift.target as usize) / 4];
                *sway = sway.max(shift.position.length() * growth);
            }
        }
    }

    fn measure_sway(&mut self, model: &mut ModelData) {
        let mut moved = vec![Bounds::EMPTY; self.nodes.len()];
        let mut bent = Bounds::EMPTY;
        for joint in &self.rig.joints {
            let reach = joint.reach.transformed(joint.frame(&self.placed));
            bent = bent.union(reach);
            if let Some(node) = joint.node {
                moved[node] = moved[node].union(reach);
            }
        }
        for part in &mut model.parts {
            let size = size_in_model(part);
            if let Some(deform) = &mut part.deform {
                let shrinkage = deform.mesh.bounds.size().length() / size;
                deform.rig_radius = bent.size().max_element() / 2.0 * shrinkage;
            } else if let Some(node) = part.node {
                moved[node] = moved[node].union(part.mesh.bounds.transformed(&part.transform));
            }
        }
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                moved[parent] = moved[parent].union(moved[at]);
            }
        }
        let radius = model.bounds.size().length() / 2.0;
        let sway = |(moved, placed): (&Bounds, &Affine3A)| {
            let pivot = Vec3::from(placed.translation);
            let farthest = (moved.min - pivot).abs().max((moved.max - pivot).abs());
            if moved.is_empty() { 0.0 } else { farthest.length() / radius }
        };
        self.rig.node_sway = moved.iter().zip(&self.placed).map(sway).collect();
        for sway in &mut self.rig.weight_sway {
            *sway /= radius;
        }
    }
}

fn size_in_model(part: &Part) -> f32 {
    part.mesh.bounds.transformed(&part.transform).size().length()
}
