//! Skins and morph targets.

use std::ops::Range;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::File;
use super::buffer::{ARRAY_BUFFER, FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::assets::flex::Flex;
use crate::assets::rig::Deform;
use crate::assets::{Bounds, MeshData, ModelData};

/// What has been written of one placed model that has joints or clips.
pub(super) struct Rigged {
    /// The file's node for each of the model's, unless that is left out.
    pub nodes: Vec<Option<usize>>,
    /// Their nodes are written last, once their joints have been.
    pub skinned: Vec<Skinned>,
    /// A node of the model, with one in the file whose mesh has its morph targets.
    pub morphed: Vec<(usize, usize)>,
}

pub(super) struct Skinned {
    pub node: Value,
    pub joints: Range<usize>,
    /// The model's node, if it morphs too.
    pub morphed: Option<usize>,
}

impl ModelData {
    pub(super) fn is_rigged(&self) -> bool {
        !(self.clips.is_empty() && self.rig.joints.is_empty())
    }
}

impl Rigged {
    pub fn new(model: &ModelData) -> Self {
        Self { nodes: vec![None; model.nodes.len()], skinned: Vec::new(), morphed: Vec::new() }
    }

    /// Writes its skins and skinned meshes. The joints that it has to add go to `children`. glTF
    /// ignores what lies above a skinned mesh, and wants it among the `roots`.
    pub fn finish(
        &mut self,
        file: &mut File,
        model: &ModelData,
        children: &mut Vec<usize>,
        roots: &mut Vec<usize>,
    ) {
        let mut skins = Vec::<(usize, usize)>::new();
        for Skinned { mut node, joints, morphed } in std::mem::take(&mut self.skinned) {
            let known =
                skins.iter().find(|(first, _)| *first == joints.start).map(|(_, skin)| *skin);
            let skin =
                known.unwrap_or_else(|| self.add_skin(file, model, joints.clone(), children));
            skins.push((joints.start, skin));
            node["skin"] = skin.into();
            let written = file.push("nodes", node);
            self.morphed.extend(morphed.map(|node| (node, written)));
            roots.push(written);
        }
    }

    fn add_skin(
        &self,
        file: &mut File,
        model: &ModelData,
        joints: Range<usize>,
        children: &mut Vec<usize>,
    ) -> usize {
        let (joints, mut nodes) = (&model.rig.joints[joints], Vec::new());
        for joint in joints {
            // A skin may not name a node twice. A mesh's own node is listed first, and may be a bone too.
            let own = joint.node.and_then(|node| self.nodes[node]).filter(|it| !nodes.contains(it));
            nodes.push(own.unwrap_or_else(|| {
                let fixed = file.push("nodes", json!({ "name": "fixed joint" }));
                children.push(fixed);
                fixed
            }));
        }
        let binds: Vec<_> = joints.iter().map(|joint| Mat4::from(joint.inverse_bind)).collect();
        let binds = file.accessor(&binds, (FLOAT, "MAT4"), None);
        let binds = file.push("accessors", binds);
        file.push("skins", json!({ "joints": nodes, "inverseBindMatrices": binds }))
    }
}

impl File {
    /// Adds what a primitive bends by.
    pub(super) fn bend(&mut self, primitive: &mut Value, mesh: &MeshData, deform: &Deform) {
        let Some(flex) = &mesh.flex else { return };
        for set in (0..flex.widest.div_ceil(4)).filter(|_| deform.is_skinned) {
            let four = |row: &u32| {
                let all = flex.influences(*row as usize);
                [0, 1, 2, 3].map(|at| all.get(4 * set + at).copied().unwrap_or_default())
            };
            let joints: Vec<_> =
                mesh.flex_rows.iter().map(|row| four(row).map(|it| it.joint)).collect();
            let weights: Vec<_> =
                mesh.flex_rows.iter().map(|row| four(row).map(|it| it.weight)).collect();
            let joints = self.accessor(&joints, (UNSIGNED_SHORT, "VEC4"), Some(ARRAY_BUFFER));
            let weights = self.accessor(&weights, (FLOAT, "VEC4"), Some(ARRAY_BUFFER));
            primitive["attributes"][format!("JOINTS_{set}")] =
                self.push("accessors", joints).into();
            primitive["attributes"][format!("WEIGHTS_{set}")] =
                self.push("accessors", weights).into();
        }
        if !deform.weights.is_empty() {
            primitive["targets"] = self.targets(mesh, flex, deform.weights.len()).into();
        }
    }

    fn targets(&mut self, mesh: &MeshData, flex: &Flex, count: usize) -> Vec<Value> {
        let mut moved = vec![(Vec::new(), Vec::new(), Vec::new()); count];
        for (vertex, row) in (0..).zip(&mesh.flex_rows) {
            for shift in flex.shifts.of(*row as usize) {
                if let Some((vertices, positions, normals)) = moved.get_mut(shift.target as usize)
                    && vertices.last() != Some(&vertex)
                {
                    vertices.push(vertex);
                    positions.push(shift.position);
                    normals.push(shift.normal);
                }
            }
        }
        let bends_normals =
            !mesh.normals.is_empty() && flex.shifts.all().iter().any(|it| it.normal != Vec3::ZERO);
        let mut targets = Vec::new();
        for (vertices, positions, normals) in moved {
            let mut target = json!({ "POSITION": self.sparse(mesh, &vertices, &positions) });
            if bends_normals {
                target["NORMAL"] = self.sparse(mesh, &vertices, &normals).into();
            }
            targets.push(target);
        }
        targets
    }

    /// An accessor that has `values` at these of the mesh's vertices, and zero at the others.
    fn sparse(&mut self, mesh: &MeshData, vertices: &[u32], values: &[Vec3]) -> usize {
        let count = mesh.positions.len();
        let range = Bounds::around(
            values.iter().copied().chain((values.len() < count).then_some(Vec3::ZERO)),
        );
        let mut accessor = json!({ "componentType": FLOAT, "type": "VEC3", "count": count, "min": range.min, "max": range.max });
        if !values.is_empty() {
            let indices = self.view(bytemuck::cast_slice(vertices), None);
            accessor["sparse"] = json!({
                "count": values.len(),
                "indices": { "bufferView": indices, "componentType": UNSIGNED_INT },
                "values": { "bufferView": self.view(bytemuck::cast_slice(values), None) },
            });
        }
        self.push("accessors", accessor)
    }
}
