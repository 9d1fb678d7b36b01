//! Entities as nodes, with their meshes, lights and cameras.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::File;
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

#[derive(Default)]
pub(super) struct Nodes {
    pub file: File,
    materials: Materials,
    /// By mesh and whether it is textured; then by that and its material.
    primitives: FxHashMap<(DataId, bool), Value>,
    meshes: FxHashMap<(DataId, usize), usize>,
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
    ) -> Vec<usize> {
        let mut indices = FxHashMap::default();
        // Children go first, so that each parent can list them.
        for id in document.ids().into_iter().rev() {
            let Some(entity) = projection.entity(id).filter(|it| world.contains(*it)) else {
                continue;
            };
            if world.get::<GlobalTransform>(entity).is_some_and(|it| it.hidden) {
                self.remarks.insert("hidden entities are left out");
                continue;
            }
            let known =
                document.components(id).into_iter().map(|(schema, _)| schema.name.to_owned());
            for name in
                known.chain(document.unknown_components(id).into_iter().map(|(name, _)| name))
            {
                *self.dropped.entry(name).or_default() += 1;
            }
            let children = document
                .children(Some(id))
                .filter_map(|child| indices.get(&child).copied())
                .collect();
            indices.insert(id, self.add_entity(world, entity, document.label(id), children));
        }
        document.children(None).filter_map(|root| indices.get(&root).copied()).collect()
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
                self.add_model(model, world.get(entity), &mut node, &mut children)
            }
            Some(_) => _ = self.remarks.insert("models that could not be loaded are left out"),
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
        let name_of = |index: Option<usize>| {
            index.and_then(|index| model.nodes.get(index)).map_or("", |it| &it.name)
        };
        for part in model.parts.iter().filter(|part| !part.mesh.indices.is_empty()) {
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
                let mut child = placed(name_of(part.node), &local);
                child["mesh"] = mesh.into();
                children.push(self.file.push("nodes", child));
            }
        }
        for light in &model.lights {
            let mut child =
                placed(name_of(Some(light.node)), &Transform::default().moved_to(&light.transform));
            self.add_light(&mut child, light.kind, light.color, light.intensity, light.range);
            children.push(self.file.push("nodes", child));
        }
    }

    fn mesh(&mut self, part: &Part, own: Option<&Material>, baked: Option<&Affine3A>) -> usize {
        let material = self.materials.add(&mut self.file, &part.material, own, &part.mesh);
        if let Some(known) = self.meshes.get(&(part.mesh.id, material)).filter(|_| baked.is_none())
        {
            return *known;
        }
        let has_textures = part.material.slots().iter().any(Option::is_some);
        let mut write =
            || self.file.primitive(&part.mesh, baked.unwrap_or(&Affine3A::IDENTITY), has_textures);
        let mut primitive = match baked {
            Some(_) => write(),
            None => {
                self.primitives.entry((part.mesh.id, has_textures)).or_insert_with(write).clone()
            }
        };
        primitive["material"] = material.into();
        let mesh = self.file.push("meshes", json!({ "primitives": [primitive] }));
        self.meshes.extend(baked.is_none().then_some(((part.mesh.id, material), mesh)));
        mesh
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
        range
            .filter(|_| kind != ModelLightKind::Directional)
            .inspect(|range| light["range"] = range.max(1e-3).into());
        node["extensions"] =
            json!({ "KHR_lights_punctual": { "light": self.file.push("lights", light) } });
    }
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
