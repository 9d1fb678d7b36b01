//! Clips from another file whose bones have the same names.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec4};
use rustc_hash::FxHashMap;

use super::clip::{Property, Track};
use super::node::{make_unique, place_nodes};
use super::{Clip, ModelData, ModelNode};

/// What exporters call a file's only clip. Such a clip takes its file's name.
const UNTOLD_NAMES: [&str; 6] = ["mixamo.com", "Layer0", "Take 001", "Animation", "Scene", "clip"];

pub(super) fn add_clips(model: &mut ModelData, source: &ModelData, file: &Path) {
    let matches = match_nodes(&source.nodes, &model.nodes);
    let (from, to) = (place_nodes(&source.nodes), place_nodes(&model.nodes));
    let convert = |track: &Track| {
        let node = matches[track.node]?;
        let (own_parent, parent) = (source.nodes[track.node].parent, model.nodes[node].parent);
        // Above the bones, files differ in their units and in which way is up.
        let frame = |placed: &[Affine3A], parent: Option<usize>| {
            parent.map_or(Affine3A::IDENTITY, |it| placed[it])
        };
        let change = frame(&to, parent).inverse() * frame(&from, own_parent);
        let (scale, rotation, _) = change.to_scale_rotation_translation();
        let is_top = parent.is_none() || own_parent.and_then(|it| matches[it]) != parent;
        let turn = if is_top { rotation } else { Quat::IDENTITY };
        let growth = from[track.node].x_axis.length() / to[node].x_axis.length();
        let value = |value: &Vec4| match track.property {
            Property::Translation => (turn * value.truncate() * scale.y).extend(0.0),
            Property::Rotation => (turn * Quat::from_vec4(*value)).into(),
            Property::Scale if is_top => *value * scale.y / growth,
            Property::Scale | Property::Weights(_) => *value,
        };
        let values: Arc<[_]> = track.values.iter().map(value).collect();
        let fits = match track.property {
            Property::Weights(_) => {
                model.nodes[node].weights.len() == source.nodes[track.node].weights.len()
            }
            _ => values.iter().all(|it| it.is_finite()),
        };
        fits.then(|| Track { node, values, ..track.clone() })
    };
    let mut added = Vec::new();
    for clip in &source.clips {
        let is_untold =
            UNTOLD_NAMES.iter().any(|it| clip.name.contains(it) && source.clips.len() == 1);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = if is_untold { stem.into() } else { Arc::clone(&clip.name) };
        added.push(Clip {
            name,
            tracks: clip.tracks.iter().filter_map(convert).collect(),
            ..**clip
        });
    }
    added.retain(|clip| !clip.tracks.is_empty());
    let mut taken: Vec<_> = model.clips.iter().map(|clip| Arc::clone(&clip.name)).collect();
    make_unique(taken.iter_mut().chain(added.iter_mut().map(|clip| &mut clip.name)), "clip");
    model.clips.extend(added.into_iter().map(Arc::new));
    model.find_motion();
}

impl ModelData {
    pub(crate) fn takes_clips_of(&self, source: &Self) -> bool {
        let matches = match_nodes(&source.nodes, &self.nodes);
        source.clips.iter().flat_map(|clip| &clip.tracks).any(|track| matches[track.node].is_some())
    }
}

/// For each of `source`, the node of the same name. A prefix such as `mixamorig:` may differ.
fn match_nodes(source: &[ModelNode], nodes: &[ModelNode]) -> Vec<Option<usize>> {
    fn bare(node: &ModelNode) -> &str {
        node.id.rsplit(':').next().unwrap_or_default()
    }
    let named = || nodes.iter().enumerate().filter(|(_, node)| !node.name.is_empty());
    let mut by_name: FxHashMap<_, _> = named().map(|(at, node)| (bare(node), at)).collect();
    by_name.extend(named().map(|(at, node)| (&*node.id, at)));
    source.iter().map(|node| by_name.get(&*node.id).or(by_name.get(bare(node))).copied()).collect()
}
