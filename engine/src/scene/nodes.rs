//! A model's nodes, as the templates of its parts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits;
use super::template::{PartOrigin, Template};
use crate::assets::ModelNode;
use crate::assets::importers::read_nodes;
use crate::assets::node::LensSpan;
use crate::components::{Camera, CameraProjection, PrefabDepth, Transform};
use crate::reflect::{ComponentType, Reflect};

/// All that the templates of a model's parts depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    pub file: PathBuf,
    pub scale_bits: u32,
    pub depth: PrefabDepth,
}

/// The nodes of one file.
pub(super) struct Nodes {
    all: Vec<ModelNode>,
    ids: FxHashSet<Arc<str>>,
    /// Why they cannot be entities.
    pub refusal: Option<String>,
}

impl Nodes {
    pub fn new(all: Vec<ModelNode>) -> Self {
        let mut depths = Vec::<usize>::new();
        for node in &all {
            depths.push(node.parent.map_or(1, |parent| depths[parent] + 1));
        }
        let (most, deepest) = (limits::PREFAB_ENTITIES, limits::PARENT_DEPTH / 2);
        let refusal = match depths.into_iter().max() {
            _ if all.len() > most => Some(format!("it has more nodes than the limit of {most}")),
            Some(depth) if depth > deepest => {
                Some(format!("its nodes nest deeper than the limit of {deepest}"))
            }
            _ => None,
        };
        Self { ids: all.iter().map(|node| Arc::clone(&node.id)).collect(), all, refusal }
    }

    pub fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|node| &*node.id)
    }
}

/// Each file's nodes, or None if it cannot be read, and the templates that have been made of them.
#[derive(Default)]
pub(super) struct NodeCache {
    pub files: FxHashMap<PathBuf, Option<Arc<Nodes>>>,
    templates: FxHashMap<Reading, Arc<[Arc<Template>]>>,
}

impl NodeCache {
    pub fn nodes(&mut self, file: &Path) -> Option<Arc<Nodes>> {
        let read = || read_nodes(file).ok().map(|all| Arc::new(Nodes::new(all)));
        self.files.entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// A file that no longer reads may be half written, and keeps its nodes.
    pub fn read_again(&mut self) {
        self.templates.clear();
        for (file, old) in std::mem::take(&mut self.files) {
            if self.nodes(&file).is_none() {
                self.files.insert(file, old);
            }
        }
    }

    pub fn templates(&mut self, reading: &Reading, nodes: &Nodes) -> Arc<[Arc<Template>]> {
        // Dragging a scale leaves a trail of them.
        if self.templates.len() == self.templates.capacity() {
            self.templates.retain(|_, all| all.first().is_some_and(|it| Arc::strong_count(it) > 1));
        }
        let make =
            || nodes.all.iter().map(|node| Arc::new(template(node, nodes, reading))).collect();
        Arc::clone(self.templates.entry(reading.clone()).or_insert_with(make))
    }
}

fn template(node: &ModelNode, nodes: &Nodes, reading: &Reading) -> Template {
    let mut node = node.clone();
    node.scale(f32::from_bits(reading.scale_bits));
    let [translation, _, scale] = node.rest.map(|it| it.truncate());
    let near = Transform { scale, ..Transform::at(translation) }.moved_to(&node.local);
    let mut components = vec![(ComponentType::of::<Transform>(), near.to_value())];
    if let Some(lens) = node.lens {
        let usual = Camera::default();
        let camera = Camera {
            near: lens.near,
            far: lens.far.unwrap_or(usual.far.max(lens.near * 1e5)),
            ..usual
        };
        let camera = match lens.span {
            LensSpan::Degrees(fov) => Camera { fov, ..camera },
            LensSpan::Metres(height) => {
                Camera { projection: CameraProjection::Orthographic, height, ..camera }
            }
        };
        components.push((ComponentType::of::<Camera>(), camera.to_value()));
    }
    Template {
        spelling: (*node.id).into(),
        name: Some(Arc::clone(&node.id)),
        unknown: Vec::new(),
        parent: node.parent.map(|parent| (*nodes.all[parent].id).into()),
        depth: reading.depth,
        components,
        part: Some(PartOrigin { node: node.id, is_changed: false }),
    }
}
