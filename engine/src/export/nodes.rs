//! Entities as nodes, with their meshes, lights and cameras.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::clips::Clips;
use super::file::{File, length_of};
use super::meshes::{Dress, Meshes};
use super::optics::camera_json;
use super::rig::{Rigged, Skinned};
use crate::assets::node::place_nodes;
use crate::assets::rig::Motion;
use crate::assets::{ModelData, Part};
use crate::components::{
    Animator, Camera, Geometry, GlobalTransform, Light, Material, Model, OpenModel, Piece, Pose,
    Transform,
};
use crate::core::Diagnostic;
use crate::data::{Entity, World};
use crate::scene::{Document, Projection};

const CARRIED: [&str; 11] = [
    "Animator",
    "Camera",
    "Light",
    "Material",
    "MaterialFile",
    "Mesh",
    "Model",
    "ModelImport",
    "Prefab",
    "Transform",
    "Visibility",
];

/// The text of a node with no name and the shortest numbers, in bytes.
const SMALLEST_NODE: usize = 90;

#[derive(Default)]
pub(super) struct Nodes {
    file: File,
    meshes: Meshes,
    clips: Clips,
    /// By the entity that has the model, until that is written.
    rigs: FxHashMap<Entity, Rigged>,
    /// The skinned meshes.
    more_roots: Vec<usize>,
    dropped: BTreeMap<String, usize>,
    remarks: BTreeSet<&'static str>,
}

impl Nodes {
    /// Returns the roots.
    pub fn add_scene(
        &mut self,
        document: &Document,
        world: &World,
        projection: &Projection,
    ) -> Result<Vec<usize>, Diagnostic> {
        let ids = document.ids();
        let shown: Vec<_> = ids.iter().map(|id| projection.entity(*id)).collect();
        length_of(least_bytes(world, shown.iter().flatten().copied()))?;
        // Children go first, so that each parent finds them on top. One that is left out is `None`.
        let mut finished: Vec<Option<usize>> = Vec::new();
        for (id, entity) in ids.into_iter().zip(shown).rev() {
            let below = finished.len().saturating_sub(document.children(Some(id)).count());
            let children: Vec<_> = finished.drain(below..).rev().flatten().collect();
            let node = match entity.filter(|it| world.contains(*it)) {
                None => None,
                Some(entity) if is_hidden(world, entity) => {
                    self.remarks.insert("hidden entities are left out");
                    let node = json!({ "name": document.label(id) });
                    is_needed_bone(world, entity, &children)
                        .then(|| self.place(world, entity, node, children))
                }
                Some(entity) => {
                    for name in document.component_names(id) {
                        *self.dropped.entry(name).or_default() += 1;
                    }
                    Some(self.add_entity(world, entity, document.label(id), children))
                }
            };
            finished.push(node);
            self.file.check_size()?;
        }
        Ok(finished.into_iter().rev().flatten().chain(self.more_roots.drain(..)).collect())
    }

    pub fn into_file(mut self) -> File {
        self.clips.finish(&mut self.file);
        self.file
    }

    pub fn notes(&self) -> Vec<Diagnostic> {
        let dropped = self.dropped.iter().filter(|(name, _)| !CARRIED.contains(&name.as_str()));
        let dropped = dropped.map(|(name, count)| {
            format!("glTF cannot carry {name}, which {count} of the entities had")
        });
        dropped
            .chain(self.remarks.iter().map(ToString::to_string))
            .map(Diagnostic::warning)
            .collect()
    }

    fn add_entity(
        &mut self,
        world: &World,
        entity: Entity,
        name: &str,
        mut children: Vec<usize>,
    ) -> usize {
        let mut node = json!({ "name": name });
        if let Some(camera) = world.get::<Camera>(entity) {
            node["camera"] = self.file.push("cameras", camera_json(camera)).into();
        }
        if let Some(light) = world.get::<Light>(entity) {
            self.file.add_own_light(&mut node, light);
        }
        match world
            .get::<Geometry>(entity)
            .map(|it| (it.model().zip(it.whole()), it.is_placeholder()))
        {
            Some((Some(models), false)) => {
                self.add_geometry(world, entity, models, (&mut node, &mut children))
            }
            Some(_) => {
                self.remarks.insert("models that could not be loaded are left out");
            }
            None => {}
        }
        self.place(world, entity, node, children)
    }

    /// Writes an entity's node, with its transform.
    fn place(
        &mut self,
        world: &World,
        entity: Entity,
        mut node: Value,
        children: Vec<usize>,
    ) -> usize {
        let local = world.get::<Transform>(entity).copied().unwrap_or_default();
        let Some((piece, model)) = rig_above(world, entity) else {
            put_at(&mut node, &local);
            return self.push(node, children);
        };
        // A clip replaces its node's transform, so what the scene has changed goes into a node above.
        let (rest, is_keyed) =
            (model.nodes[piece.node].local, model.rig.motion[piece.node] == Motion::Keyed);
        let change = local.to_affine() * rest.inverse();
        let is_changed =
            is_keyed && change.is_finite() && !change.abs_diff_eq(Affine3A::IDENTITY, 2e-3);
        put_at(&mut node, &if is_changed { local.moved_to(&rest) } else { local });
        let mut outer =
            json!({ "name": format!("{} offset", node["name"].as_str().unwrap_or_default()) });
        let written = self.push(node, children);
        self.rigs.entry(piece.owner).or_insert_with(|| Rigged::new(model)).nodes[piece.node] =
            Some(written);
        if !is_changed {
            return written;
        }
        put_at(&mut outer, &Transform::default().moved_to(&change));
        self.push(outer, vec![written])
    }

    fn push(&mut self, mut node: Value, children: Vec<usize>) -> usize {
        if !children.is_empty() {
            node["children"] = children.into();
        }
        self.file.push("nodes", node)
    }

    fn add_geometry(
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

/// The model that the entity is a part of, if that has joints or clips.
fn rig_above(world: &World, entity: Entity) -> Option<(Piece, &ModelData)> {
    let piece = *world.get::<Piece>(entity)?;
    Some((piece, &**Geometry::whole_of(world, piece.owner).filter(|model| model.is_rigged())?))
}

/// Whether a hidden entity must stay, as a joint of a model that is shown or on the way to one.
fn is_needed_bone(world: &World, entity: Entity, children: &[usize]) -> bool {
    rig_above(world, entity).is_some_and(|(Piece { owner, node }, model)| {
        let bones =
            model.parts.iter().filter_map(|it| it.deform.as_ref()).filter(|it| it.is_skinned);
        let mut joints = bones.flat_map(|it| &model.rig.joints[it.joints.clone()]);
        !is_hidden(world, owner) && (!children.is_empty() || joints.any(|it| it.node == Some(node)))
    })
}

fn is_hidden(world: &World, entity: Entity) -> bool {
    world.get::<GlobalTransform>(entity).is_some_and(|it| it.hidden)
}

fn drawn_parts(model: &ModelData) -> impl Iterator<Item = &Part> {
    model.parts.iter().filter(|part| !part.mesh.indices.is_empty())
}

fn name_of(model: &ModelData, node: Option<usize>) -> &str {
    node.and_then(|node| model.nodes.get(node)).map_or("", |it| &it.name)
}

/// Less than the nodes of all models' parts will take. A small scene can place a model of many
/// parts many times, and is then refused before gigabytes are written.
fn least_bytes(world: &World, entities: impl Iterator<Item = Entity>) -> usize {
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

fn put_at(node: &mut Value, local: &Transform) {
    let rotation = local.orientation().normalize().to_array().map(|part| part.clamp(-1.0, 1.0));
    (node["translation"], node["rotation"], node["scale"]) =
        (json!(local.translation), json!(rotation), json!(local.scale));
}
