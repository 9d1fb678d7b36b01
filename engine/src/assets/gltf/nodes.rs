//! The node hierarchy.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{Index, Node, Root};
use serde_json::Value;

use super::{Result, follow};
use crate::assets::ModelNode;
use crate::assets::node::{Lens, LensSpan, settle_ids};

/// The nodes of the scene that is shown, parents first.
pub(super) struct Tree<'a> {
    pub nodes: Vec<ModelNode>,
    /// The same, as the file has them.
    pub shown: Vec<&'a Node>,
    /// For each of the file's nodes, its place among those, and its transform to the model.
    pub shown_as: Vec<Option<usize>>,
    pub all_placed: Vec<Affine3A>,
}

impl<'a> Tree<'a> {
    pub fn read(root: &'a Root, cameras: &[Value]) -> Result<Self> {
        let all_placed = place_all(root)?;
        let (mut nodes, mut shown) = (Vec::new(), Vec::new());
        let mut shown_as = vec![None; root.nodes.len()];
        let mut waiting: Vec<_> = tops(root)?.into_iter().rev().map(|top| (top, None)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let node = follow(&root.nodes, index, "nodes")?;
            if shown_as[index.value()].is_some() {
                continue;
            }
            shown_as[index.value()] = Some(nodes.len());
            waiting.extend(children(node).iter().rev().map(|child| (*child, Some(nodes.len()))));
            let mut converted = convert(node, parent);
            let camera = node.camera.and_then(|camera| cameras.get(camera.value()));
            converted.lens = camera.and_then(lens_of);
            if converted.name.is_empty() {
                let mesh =
                    node.mesh.and_then(|mesh| root.meshes.get(mesh.value())?.name.as_deref());
                converted.id = mesh.or_else(|| camera?["name"].as_str()).unwrap_or_default().into();
            }
            nodes.push(converted);
            shown.push(node);
        }
        settle_ids(&mut nodes);
        Ok(Self { nodes, shown, shown_as, all_placed })
    }
}

fn children(node: &Node) -> &[Index<Node>] {
    node.children.as_deref().unwrap_or_default()
}

fn convert(node: &Node, parent: Option<usize>) -> ModelNode {
    let name = node.name.as_deref().unwrap_or_default();
    let matrix = node.matrix.map(|columns| Mat4::from_cols_array(&columns));
    if let Some(matrix) = matrix.filter(|matrix| *matrix != Mat4::IDENTITY) {
        return ModelNode::from_matrix(name, parent, Affine3A::from_mat4(matrix));
    }
    let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
    let rotation = node.rotation.and_then(|rotation| Vec4::from(rotation.0).try_normalize());
    let rotation = rotation.map_or(Quat::IDENTITY, Quat::from_vec4);
    ModelNode::new(name, parent, (translation, rotation, node.scale.map_or(Vec3::ONE, Vec3::from)))
}

/// None if it lacks a number that it needs.
fn lens_of(camera: &Value) -> Option<Lens> {
    let kind = camera["type"].as_str()?;
    let number = |name: &str| Some(camera[kind][name].as_f64()? as f32).filter(|it| it.is_finite());
    let span = match kind {
        "orthographic" => LensSpan::Metres(2.0 * number("ymag")?.abs()),
        _ => LensSpan::Degrees(number("yfov")?.to_degrees()),
    };
    Some(Lens { span, near: number("znear")?, far: number("zfar") })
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
        let here = above * convert(&root.nodes[at], None).local;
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

/// The default scene's roots, else the first scene's, else all.
fn tops(root: &Root) -> Result<Vec<Index<Node>>> {
    let scene = match root.scene.filter(|_| !root.scenes.is_empty()) {
        Some(index) => Some(follow(&root.scenes, index, "scenes")?),
        None => root.scenes.first(),
    };
    if let Some(scene) = scene {
        return Ok(scene.nodes.clone());
    }
    let orphans = (0..).zip(parents(root)?).filter(|(_, parent)| parent.is_none());
    Ok(orphans.map(|(at, _)| Index::new(at)).collect())
}
