//! Entities as nodes, with their lights and cameras.

mod geometry;

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::clips::Clips;
use super::file::{File, length_of};
use super::meshes::Meshes;
use super::optics::camera_json;
use super::rig::Rigged;
use crate::assets::ModelData;
use crate::assets::rig::Motion;
use crate::components::{Camera, Geometry, GlobalTransform, Light, Piece, Transform};
use crate::core::Diagnostic;
use crate::data::{Entity, World};
use crate::scene::{Document, Projection};
use geometry::least_bytes;

const CARRIED: [&str; 13] = [
    "Animator",
    "Blockout",
    "Camera",
    "Light",
    "Material",
    "MaterialFile",
    "Mesh",
    "Model",
    "ModelImport",
    "Prefab",
    "Terrain",
    "Transform",
    "Visibility",
];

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
                if models.0.ground.is_some() {
                    self.remarks.insert("a terrain's materials become the colours of its vertices");
                }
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

fn put_at(node: &mut Value, local: &Transform) {
    let rotation = local.orientation().normalize().to_array().map(|part| part.clamp(-1.0, 1.0));
    (node["translation"], node["rotation"], node["scale"]) =
        (json!(local.translation), json!(rotation), json!(local.scale));
}
