//! Entities as nodes, with their meshes, lights and cameras.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::file::{File, length_of};
use super::material::Materials;
use crate::assets::{DataId, ModelData, ModelLightKind, Part};
use crate::components::{
    Camera, CameraProjection, Geometry, GlobalTransform, Light, LightKind, Material, Transform,
};
use crate::core::Diagnostic;
use crate::data::{Entity, World};
use crate::scene::{Document, Projection};

const CARRIED: [&str; 8] =
    ["Transform", "Mesh", "Model", "Material", "Light", "Camera", "Prefab", "Visibility"];

/// The text of a node with no name and the shortest numbers, in bytes.
const SMALLEST_NODE: usize = 90;

/// A mesh, and the bits of the transform that is applied to it, if one is.
type Vertices = (DataId, Option<[u32; 12]>);

#[derive(Default)]
pub(super) struct Nodes {
    file: File,
    materials: Materials,
    /// With no material yet, by their vertices and whether they are textured.
    primitives: FxHashMap<(Vertices, bool), (usize, Value)>,
    /// By a primitive's number and its material.
    meshes: FxHashMap<(usize, usize), usize>,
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
            let children = finished.drain(below..).rev().flatten().collect();
            let node = match entity.filter(|it| world.contains(*it)) {
                None => None,
                Some(entity) if is_hidden(world, entity) => {
                    self.remarks.insert("hidden entities are left out");
                    None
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
        Ok(finished.into_iter().rev().flatten().collect())
    }

    pub fn into_file(self) -> File {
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
        let local = world.get::<Transform>(entity).copied().unwrap_or_default();
        let mut node = placed(name, &local);
        if let Some(camera) = world.get::<Camera>(entity) {
            node["camera"] = self.file.push("cameras", camera_json(camera)).into();
        }
        if let Some(light) = world.get::<Light>(entity) {
            let (inner, outer) = light.cone();
            let kind = match light.kind {
                LightKind::Directional => ModelLightKind::Directional,
                LightKind::Point => ModelLightKind::Point,
                LightKind::Spot => ModelLightKind::Spot { inner, outer },
            };
            self.add_light(
                &mut node,
                kind,
                light.color.to_linear(),
                light.photometric(),
                Some(light.range),
            );
        }
        match world.get::<Geometry>(entity).map(|it| (it.model(), it.is_placeholder())) {
            Some((Some(model), false)) => {
                let look = Material::shown(world, entity);
                self.add_model(model, look.as_deref(), &mut node, &mut children)
            }
            Some(_) => {
                self.remarks.insert("models that could not be loaded are left out");
            }
            None => {}
        }
        if !children.is_empty() {
            node["children"] = children.into();
        }
        self.file.push("nodes", node)
    }

    fn add_model(
        &mut self,
        model: &ModelData,
        own: Option<&Material>,
        node: &mut Value,
        children: &mut Vec<usize>,
    ) {
        for part in drawn_parts(model) {
            // A node cannot shear, so a part that does has it applied to its vertices.
            let local = Transform::default().moved_to(&part.transform);
            let is_plain = local
                .to_affine()
                .abs_diff_eq(part.transform, 1e-4 * local.scale.abs().max_element().max(1.0));
            let mesh = self.mesh(part, own, (!is_plain).then_some(&part.transform));
            let local = if is_plain { local } else { Transform::default() };
            if model.parts.len() == 1 && local == Transform::default() {
                node["mesh"] = mesh.into();
            } else {
                let mut child = placed(name_of(model, part.node), &local);
                child["mesh"] = mesh.into();
                children.push(self.file.push("nodes", child));
            }
        }
        for light in &model.lights {
            let mut child = placed(
                name_of(model, Some(light.node)),
                &Transform::default().moved_to(&light.transform),
            );
            self.add_light(&mut child, light.kind, light.color, light.intensity, light.range);
            children.push(self.file.push("nodes", child));
        }
    }

    fn mesh(&mut self, part: &Part, own: Option<&Material>, baked: Option<&Affine3A>) -> usize {
        let material = self.materials.add(&mut self.file, &part.material, own, &part.mesh);
        let has_textures = part.material.slots().iter().any(Option::is_some);
        let vertices = (part.mesh.id, baked.map(|it| it.to_cols_array().map(f32::to_bits)));
        let next = self.primitives.len();
        let (number, primitive) =
            self.primitives.entry((vertices, has_textures)).or_insert_with(|| {
                let baked = baked.unwrap_or(&Affine3A::IDENTITY);
                (next, self.file.primitive(&part.mesh, baked, has_textures))
            });
        *self.meshes.entry((*number, material)).or_insert_with(|| {
            let mut primitive = primitive.clone();
            primitive["material"] = material.into();
            self.file.push("meshes", json!({ "primitives": [primitive] }))
        })
    }

    fn add_light(
        &mut self,
        node: &mut Value,
        kind: ModelLightKind,
        color: Vec3,
        intensity: f32,
        range: Option<f32>,
    ) {
        let mut light = match kind {
            ModelLightKind::Directional => json!({ "type": "directional" }),
            ModelLightKind::Point => json!({ "type": "point" }),
            ModelLightKind::Spot { inner, outer } => {
                // As an f32, a right angle is a hair over the limit.
                let outer = outer.clamp(1e-3, std::f32::consts::FRAC_PI_2 - 1e-4);
                json!({ "type": "spot", "spot": { "innerConeAngle": inner.clamp(0.0, outer * 0.999), "outerConeAngle": outer } })
            }
        };
        (light["color"], light["intensity"]) =
            (json!(color.clamp(Vec3::ZERO, Vec3::ONE)), intensity.max(0.0).into());
        if let Some(range) = range.filter(|_| kind != ModelLightKind::Directional) {
            light["range"] = range.max(1e-3).into();
        }
        node["extensions"] =
            json!({ "KHR_lights_punctual": { "light": self.file.push("lights", light) } });
    }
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

fn placed(name: &str, local: &Transform) -> Value {
    let rotation = local.orientation().normalize().to_array().map(|part| part.clamp(-1.0, 1.0));
    json!({ "name": name, "translation": local.translation, "rotation": rotation, "scale": local.scale })
}

fn camera_json(camera: &Camera) -> Value {
    let near = camera.near.clamp(1e-4, 1e9);
    let (far, half) = (camera.far.max(near * 1.01), camera.height.max(1e-3) / 2.0);
    match camera.projection {
        CameraProjection::Perspective => {
            json!({ "type": "perspective", "perspective": { "yfov": camera.fov.clamp(0.1, 179.0).to_radians(), "znear": near, "zfar": far } })
        }
        CameraProjection::Orthographic => {
            json!({ "type": "orthographic", "orthographic": { "xmag": half, "ymag": half, "znear": near, "zfar": far } })
        }
    }
}
