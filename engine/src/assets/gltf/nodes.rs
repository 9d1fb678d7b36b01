//! The node hierarchy, and the model that it places.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::extensions::scene::khr_lights_punctual::{Light, Type};
use gltf::json::{Index, Material, Mesh, Node, Root, Skin};
use rayon::prelude::*;

use super::materials::Materials;
use super::skin::Pose;
use super::{File, Result, follow, geometry, known};
use crate::assets::{
    MaterialData, MeshData, ModelData, ModelLight, ModelLightKind, ModelNode, Part,
};

const MAX_PARTS: usize = 1_000_000;
const MAX_PLACED_VERTICES: usize = 500_000_000;

/// A mesh, and the skin that poses it.
type Posed = (Index<Mesh>, Option<Index<Skin>>);
type Piece = (Arc<MeshData>, Arc<MaterialData>);

/// A node of the file as the shown scene places it.
struct Shown<'a> {
    node: &'a Node,
    placed: Affine3A,
}

pub(super) fn assemble(file: &File<'_>) -> Result<ModelData> {
    let root = file.root;
    let all_placed = place_all(root)?;
    let (nodes, shown) = walk_scene(root)?;

    // A file of meshes alone is a library; showing them beats showing nothing.
    let is_library = root.nodes.is_empty() && root.scenes.is_empty();
    let uses: Vec<(Posed, Option<usize>)> = if is_library {
        (0..root.meshes.len() as u32).map(|mesh| ((Index::new(mesh), None), None)).collect()
    } else {
        let with_mesh =
            |(at, it): (usize, &Shown<'_>)| Some(((it.node.mesh?, it.node.skin), Some(at)));
        shown.iter().enumerate().filter_map(with_mesh).collect()
    };
    let meshes = read_meshes(file, uses.iter().map(|(posed, _)| *posed), &all_placed)?;

    let (mut parts, mut vertices) = (Vec::new(), 0);
    for (posed, node) in uses {
        // Joints alone place a skinned mesh.
        let node = node.filter(|_| posed.1.is_none());
        let transform = node.map_or(Affine3A::IDENTITY, |at| shown[at].placed);
        for (mesh, material) in meshes[&posed].iter().cloned() {
            vertices += mesh.positions.len();
            parts.push(Part { transform, mesh, material, node });
        }
        if parts.len() > MAX_PARTS || vertices > MAX_PLACED_VERTICES {
            return Err(format!(
                "it places more than the limit of {MAX_PARTS} primitives or {MAX_PLACED_VERTICES} vertices"
            ));
        }
    }
    let model = ModelData { lights: read_lights(root, &shown)?, nodes, ..ModelData::new(parts) };
    if !model.parts.is_empty() && !(model.bounds.max - model.bounds.min).is_finite() {
        return Err("its size is not a finite number".into());
    }
    Ok(model)
}

fn children(node: &Node) -> &[Index<Node>] {
    node.children.as_deref().unwrap_or_default()
}

fn local(node: &Node) -> Affine3A {
    let matrix = node.matrix.map(|columns| Mat4::from_cols_array(&columns));
    if let Some(matrix) = matrix.filter(|matrix| *matrix != Mat4::IDENTITY) {
        return Affine3A::from_mat4(matrix);
    }
    let rotation = node.rotation.and_then(|rotation| Vec4::from(rotation.0).try_normalize());
    Affine3A::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        node.translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// Each node's parent.
fn parents(root: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (at, node) in root.nodes.iter().enumerate() {
        for child in children(node) {
            follow(&root.nodes, *child, "nodes")
                .map_err(|cause| format!("nodes[{at}]: {cause}"))?;
            if let Some(other) = parents[child.value()].replace(at).filter(|other| *other != at) {
                return Err(format!(
                    "nodes[{child}] is a child of both nodes[{other}] and nodes[{at}], so the nodes \
                     form a cycle or a graph, not a tree"
                ));
            }
        }
    }
    Ok(parents)
}

/// Every node's transform to the model, shown or not, once the nodes are known to form trees.
fn place_all(root: &Root) -> Result<Vec<Affine3A>> {
    let parents = parents(root)?;
    let mut placed = vec![None; root.nodes.len()];
    let tops = (0..root.nodes.len()).filter(|at| parents[*at].is_none());
    let mut waiting: Vec<_> = tops.map(|at| (at, Affine3A::IDENTITY)).collect();
    while let Some((at, above)) = waiting.pop() {
        let here = above * local(&root.nodes[at]);
        if !here.is_finite() {
            return Err(format!("nodes[{at}]: its transform is not finite"));
        }
        if placed[at].replace(here).is_none() {
            waiting.extend(children(&root.nodes[at]).iter().map(|child| (child.value(), here)));
        }
    }
    let unreached = |at| format!("nodes[{at}] lies in or under a cycle of nodes");
    placed.into_iter().enumerate().map(|(at, placed)| placed.ok_or_else(|| unreached(at))).collect()
}

/// The default scene's nodes, else the first scene's, else all; parents first.
fn walk_scene(root: &Root) -> Result<(Vec<ModelNode>, Vec<Shown<'_>>)> {
    let scene = match root.scene.filter(|_| !root.scenes.is_empty()) {
        Some(index) => Some(follow(&root.scenes, index, "scenes")?),
        None => root.scenes.first(),
    };
    let tops = match scene {
        Some(scene) => scene.nodes.clone(),
        None => (0..)
            .zip(parents(root)?)
            .filter(|it| it.1.is_none())
            .map(|it| Index::new(it.0))
            .collect(),
    };
    let (mut nodes, mut shown) = (Vec::new(), Vec::<Shown<'_>>::new());
    let mut seen = vec![false; root.nodes.len()];
    let mut waiting: Vec<(_, Option<usize>)> =
        tops.into_iter().rev().map(|top| (top, None)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = follow(&root.nodes, index, "nodes")?;
        if std::mem::replace(&mut seen[index.value()], true) {
            continue;
        }
        waiting.extend(children(node).iter().rev().map(|child| (*child, Some(nodes.len()))));
        let local = local(node);
        shown.push(Shown { node, placed: parent.map_or(local, |at| shown[at].placed * local) });
        nodes.push(ModelNode { name: node.name.clone().unwrap_or_default(), parent, local });
    }
    Ok((nodes, shown))
}

/// Reads each distinct key's value in parallel. The first error in order is the one reported.
fn read_each<K: Ord + Copy + Send, V: Send>(
    keys: impl Iterator<Item = K>,
    read: impl Fn(K) -> Result<V> + Sync,
) -> Result<BTreeMap<K, V>> {
    let mut keys: Vec<_> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    let results: Vec<_> = keys.into_par_iter().map(|key| Ok((key, read(key)?))).collect();
    results.into_iter().collect()
}

fn read_meshes(
    file: &File<'_>,
    wanted: impl Iterator<Item = Posed> + Clone,
    placed: &[Affine3A],
) -> Result<BTreeMap<Posed, Vec<Piece>>> {
    let described = read_each(wanted.clone().map(|(mesh, _)| mesh), |mesh| {
        follow(&file.root.meshes, mesh, "meshes")
    })?;
    let reader = Materials::new(file);
    let used = described.values().flat_map(|mesh| &mesh.primitives).map(|it| it.material);
    let materials =
        read_each(used, |index: Option<Index<Material>>| reader.read(index).map(Arc::new))?;

    read_each(wanted, |(mesh, skin)| {
        let pose = skin.map(|skin| Pose::new(file, skin, placed)).transpose()?;
        let primitives = &described[&mesh].primitives;
        let pieces = read_each(0..primitives.len(), |at| {
            let material = &materials[&primitives[at].material];
            let data = geometry::read(file, &primitives[at], material, pose.as_ref())
                .map_err(|cause| format!("meshes[{mesh}].primitives[{at}]: {cause}"))?;
            Ok(data.map(|data| (Arc::new(data), Arc::clone(material))))
        })?;
        Ok(pieces.into_values().flatten().collect())
    })
}

fn read_lights(root: &Root, shown: &[Shown<'_>]) -> Result<Vec<ModelLight>> {
    let list = root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
    let list = list.map_or(&[][..], |list| &list.lights);
    let mut lights = Vec::new();
    for (at, Shown { node, placed }) in shown.iter().enumerate() {
        let mention = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        let Some(index) = mention.map(|mention| mention.light) else { continue };
        let light = follow(list, index, "lights")?;
        lights.push(ModelLight {
            transform: *placed,
            kind: light_kind(light).map_err(|cause| format!("lights[{index}]: {cause}"))?,
            color: Vec3::from(light.color).clamp(Vec3::ZERO, Vec3::ONE),
            intensity: light.intensity.clamp(0.0, f32::MAX),
            range: light.range.filter(|range| *range > 0.0 && range.is_finite()),
            node: at,
        });
    }
    Ok(lights)
}

fn light_kind(light: &Light) -> Result<ModelLightKind> {
    Ok(match known(light.type_, "type")? {
        Type::Directional => ModelLightKind::Directional,
        Type::Point => ModelLightKind::Point,
        Type::Spot => {
            let spot = light.spot.as_ref();
            let outer =
                spot.map_or(FRAC_PI_2 / 2.0, |it| it.outer_cone_angle.clamp(1e-3, FRAC_PI_2));
            let inner = spot.map_or(0.0, |it| it.inner_cone_angle.clamp(0.0, outer * 0.999));
            ModelLightKind::Spot { inner, outer }
        }
    })
}
