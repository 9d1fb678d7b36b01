//! A model taken apart by its nodes.

use std::sync::Arc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::node::place_nodes;
use super::{ModelData, ModelLight, Part};

#[derive(Debug)]
pub(crate) struct Pieces {
    /// What each node holds, in that node's space.
    pub of_node: Vec<Option<Arc<ModelData>>>,
    /// What no node holds.
    pub rest: Arc<ModelData>,
    by_id: FxHashMap<Arc<str>, usize>,
}

impl Pieces {
    pub fn node(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }
}

impl ModelData {
    pub(crate) fn pieces(&self) -> &Pieces {
        self.pieces.get_or_init(|| self.take_apart())
    }

    fn take_apart(&self) -> Pieces {
        let (placed, mut rest) = (place_nodes(&self.nodes), Vec::new());
        let mut held = vec![(Vec::new(), Vec::new()); self.nodes.len()];
        for part in &self.parts {
            let Some(node) = part.holder else {
                rest.push(part.clone());
                continue;
            };
            // A skinned mesh rests in the model's space.
            let skinned =
                || Some(placed[node].inverse() * part.transform).filter(|it| it.is_finite());
            let transform =
                if part.node.is_some() { part.inner } else { skinned().unwrap_or_default() };
            held[node].0.push(Part { transform, node: None, ..part.clone() });
        }
        for light in &self.lights {
            held[light.node].1.push(ModelLight { transform: Affine3A::IDENTITY, ..light.clone() });
        }
        let piece = |(parts, lights): (Vec<_>, Vec<_>)| {
            let is_empty = parts.is_empty() && lights.is_empty();
            (!is_empty).then(|| Arc::new(Self { lights, ..Self::new(parts) }))
        };
        Pieces {
            of_node: held.into_iter().map(piece).collect(),
            rest: Arc::new(Self::new(rest)),
            by_id: self
                .nodes
                .iter()
                .enumerate()
                .map(|(at, node)| (Arc::clone(&node.id), at))
                .collect(),
        }
    }
}
