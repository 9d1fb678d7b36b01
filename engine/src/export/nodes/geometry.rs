//! What an entity draws, as nodes under its own.

use std::sync::Arc;

use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Nodes, is_hidden, put_at, rig_above};
use crate::assets::node::place_nodes;
use crate::assets::{ModelData, Part};
use crate::components::{
    Animator, Geometry, GlobalTransform, Material, Model, OpenModel, Pose, Transform,
};
use crate::data::{Entity, World};
use crate::export::meshes::Dress;
use crate::export::rig::{Rigged, Skinned};

/// The text of a node with no name and the shortest numbers, in bytes.
const SMALLEST_NODE: usize = 90;

impl Nodes {
    pub(super) fn add_geometry(
        &mut self,
        world: &World,
        entity: Entity,
        (drawn, whole): (&Arc<ModelData>, &Arc<ModelData>),
        (node, children): (&mut Value, &mut Vec<usize>),
    ) {
        let look = Material::shown(world, entity);
        let in_world =
            world.get::<GlobalTransform>(entity).map_or(Affine3A::IDENTITY, |it| it.pose);
        let dress = Dress { look: look.as_deref(), in_world, model: whole };
        if let Some((piece, model)) =
            rig_above(world, entity).filter(|_| !world.has::<Model>(entity))
        {
            let mut rigged = self.rigs.remove(&piece.owner).unwrap_or_else(|| Rigged::new(model));
            self.add_model(drawn, Dress { model, ..dress }, Some(&mut rigged), (node, children));
            self.rigs.insert(piece.owner, rigged);
            return;
        }
        if !whole.is_rigged() {
            return self.add_model(drawn, dress, None, (node, children));
        }
        let mut rigged = self.rigs.remove(&entity).unwrap_or_else(|| Rigged::new(whole));
        if !world.has::<OpenModel>(entity) {
            children.extend(self.add_tree(dress, &mut rigged));
        }
        rigged.finish(&mut self.file, whole, children, &mut self.more_roots);
        let playing = world.get::<Animator>(entity).and_then(|animator| whole.clip(&animator.clip));
        self.clips.add(&mut self.file, whole, &rigged, playing);
        if world.get::<Pose>(entity).is_some_and(|pose| !pose.offsets.is_empty()) {
            self.remarks.insert("glTF cannot move a skinned part away from its bones");
        }
    }

    /// Writes all of a model's nodes, and returns the topmost.
    fn add_tree(&mut self, dress: Dress<'_>, rigged: &mut Rigged) -> Vec<usize> {
        let (model, placed) = (dress.model, place_nodes(&dress.model.nodes));
        let (mut below, mut tops) = (vec![Vec::new(); model.nodes.len()], Vec::new());
        for (at, own) in model.nodes.iter().enumerate().rev() {
            let [translation, rotation, scale] = own.rest;
            let rotation = rotation.clamp(Vec4::NEG_ONE, Vec4::ONE);
            let mut node = json!({ "name": own.id, "translation": translation.truncate(), "rotation": rotation, "scale": scale.truncate() });
            let mut children = std::mem::take(&mut below[at]);
            children.reverse();
            if let Some(piece) = &model.pieces().of_node[at] {
                let dress = Dress { in_world: dress.in_world * placed[at], ..dress };
                self.add_model(piece, dress, Some(rigged), (&mut node, &mut children));
            }
            let written = self.push(node, children);
            rigged.nodes[at] = Some(written);
            own.parent.map_or(&mut tops, |parent| &mut below[parent]).push(written);
        }
        tops.reverse();
        tops
    }

    fn add_model(
        &mut self,
        model: &ModelData,
        dress: Dress<'_>,
        mut rigged: Option<&mut Rigged>,
        (node, children): (&mut Value, &mut Vec<usize>),
    ) {
        // A piece has no nodes of its own, and its parts take the name of the one that it is.
        let own_name =
            node["name"].as_str().filter(|_| model.nodes.is_empty()).unwrap_or_default().to_owned();
        let name_of =
            |node| Some(name_of(model, node)).filter(|it| !it.is_empty()).unwrap_or(&own_name);
        for part in drawn_parts(model) {
            // A node cannot shear, so a part that does has it applied to its vertices.
            let local = Transform::default().moved_to(&part.transform);
            let is_plain = part.deform.is_some()
                || local
                    .to_affine()
                    .abs_diff_eq(part.transform, 1e-4 * local.scale.abs().max_element().max(1.0));
            let mesh = self.meshes.add(
                &mut self.file,
                part,
                dress,
                (!is_plain).then_some(&part.transform),
            );
            let local = if is_plain { local } else { Transform::default() };
            let mut child = json!({ "name": name_of(part.node), "mesh": mesh });
            let weights =
                part.deform.as_ref().map(|it| &dress.model.rig.weights[it.weights.clone()]);
            let morphed = weights.filter(|it| !it.is_empty()).zip(part.holder);
            if let Some((weights, _)) = morphed {
                child["weights"] = json!(weights);
            }
            match (&part.deform, &mut rigged) {
                (Some(deform), Some(rigged)) if deform.is_skinned => {
                    let morphed = morphed.map(|(_, node)| node);
                    rigged.skinned.push(Skinned {
                        node: child,
                        joints: deform.joints.clone(),
                        morphed,
                    });
                }
                (None, _) if model.parts.len() == 1 && local == Transform::default() => {
                    node["mesh"] = mesh.into()
                }
                (_, rigged) => {
                    put_at(&mut child, &local);
                    let written = self.file.push("nodes", child);
                    children.push(written);
                    if let Some((rigged, (_, node))) = rigged.as_mut().zip(morphed) {
                        rigged.morphed.push((node, written));
                    }
                }
            }
        }
        for light in &model.lights {
            let mut child = json!({ "name": name_of(Some(light.node)) });
            put_at(&mut child, &Transform::default().moved_to(&light.transform));
            self.file.add_light(&mut child, light.kind, light.color, light.intensity, light.range);
            children.push(self.file.push("nodes", child));
        }
    }
}

fn drawn_parts(model: &ModelData) -> impl Iterator<Item = &Part> {
    model.parts.iter().filter(|part| !part.mesh.indices.is_empty())
}

fn name_of(model: &ModelData, node: Option<usize>) -> &str {
    node.and_then(|node| model.nodes.get(node)).map_or("", |it| &it.name)
}

/// Less than the nodes of all models' parts will take. A small scene can place a model of many
/// parts many times, and is then refused before gigabytes are written.
pub(super) fn least_bytes(world: &World, entities: impl Iterator<Item = Entity>) -> usize {
    let (mut by_model, mut bytes) = (FxHashMap::default(), 0_usize);
    for entity in entities.filter(|it| !is_hidden(world, *it)) {
        let geometry = world.get::<Geometry>(entity).filter(|it| !it.is_placeholder());
        let Some(model) = geometry.and_then(Geometry::model) else {
            continue;
        };
        // A lone part may need no node of its own.
        let parts = drawn_parts(model).skip(1);
        let sizes = parts.map(|part| SMALLEST_NODE + name_of(model, part.node).len());
        bytes = bytes.saturating_add(*by_model.entry(model.id).or_insert_with(|| sizes.sum()));
    }
    bytes
}
