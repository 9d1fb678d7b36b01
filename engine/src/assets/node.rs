//! The nodes of a model's file, and the names by which scenes know them.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

/// One node of the model's file. Parents come before their children.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelNode {
    /// The name in its file.
    pub name: String,
    /// An index into the model's nodes.
    pub parent: Option<usize>,
    /// From the node to its parent.
    pub local: Affine3A,
    /// Its name, made unique in the model.
    pub(crate) id: Arc<str>,
    /// `local` as a translation, a rotation and a scale, any of which a clip may replace.
    pub(crate) rest: [Vec4; 3],
    /// Its morph weights among the model's. They begin at a multiple of four.
    pub(crate) weights: Range<usize>,
    pub(crate) lens: Option<Lens>,
}

/// A camera that looks along its node's -Z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    pub span: LensSpan,
    pub near: f32,
    pub far: Option<f32>,
}

/// From the picture's bottom to its top.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LensSpan {
    Degrees(f32),
    Metres(f32),
}

impl ModelNode {
    pub(super) fn new(name: &str, parent: Option<usize>, trs: (Vec3, Quat, Vec3)) -> Self {
        let rest = [trs.0.extend(0.0), trs.1.into(), trs.2.extend(0.0)];
        let (name, id) = (name.to_owned(), name.into());
        Self { name, parent, local: affine_of(&rest), id, rest, weights: 0..0, lens: None }
    }

    pub(super) fn from_matrix(name: &str, parent: Option<usize>, local: Affine3A) -> Self {
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
        Self { local, ..Self::new(name, parent, (translation, rotation, scale)) }
    }

    /// For a model that is read in other units.
    pub(crate) fn scale(&mut self, factor: f32) {
        self.local.translation *= factor;
        self.rest[0] *= factor;
        if let Some(Lens { span, near, far }) = &mut self.lens {
            (*near, *far) = (*near * factor, far.map(|far| far * factor));
            if let LensSpan::Metres(height) = span {
                *height *= factor;
            }
        }
    }
}

/// Of a translation, a rotation and a scale.
#[inline]
pub(crate) fn affine_of([translation, rotation, scale]: &[Vec4; 3]) -> Affine3A {
    let rotation = Quat::from_vec4(*rotation);
    Affine3A::from_scale_rotation_translation(scale.truncate(), rotation, translation.truncate())
}

/// Each node's transform to the model.
pub(crate) fn place_nodes(nodes: &[ModelNode]) -> Vec<Affine3A> {
    let mut placed = Vec::<Affine3A>::with_capacity(nodes.len());
    for node in nodes {
        placed.push(node.parent.map_or(node.local, |parent| placed[parent] * node.local));
    }
    placed
}

/// Makes the nodes' ids unique. One with no name may have been given its mesh's as its id.
pub(super) fn settle_ids(nodes: &mut [ModelNode]) {
    let (named, unnamed): (Vec<_>, Vec<_>) = nodes.iter_mut().partition(|it| !it.name.is_empty());
    make_unique(named.into_iter().chain(unnamed).map(|node| &mut node.id), "node");
}

/// The first of each name keeps it, and the others become `name#2` and so on. An empty one is
/// `unnamed`. No name that is in the list is given to another.
pub(super) fn make_unique<'a>(names: impl IntoIterator<Item = &'a mut Arc<str>>, unnamed: &str) {
    let mut taken = FxHashSet::default();
    let mut repeats = Vec::new();
    for name in names {
        if name.is_empty() || !taken.insert(Arc::clone(name)) {
            repeats.push(name);
        }
    }
    let mut counts = FxHashMap::<Arc<str>, usize>::default();
    for name in repeats {
        let stem: Arc<str> = if name.is_empty() { unnamed.into() } else { Arc::clone(name) };
        let count = counts.entry(Arc::clone(&stem)).or_insert(1);
        *name = Arc::clone(&stem);
        while !taken.insert(Arc::clone(name)) {
            *count += 1;
            *name = format!("{stem}#{count}").into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_and_missing_names_are_numbered_around_those_that_are_taken() {
        let mut names = ["a", "", "a", "a#2", "", "a"].map(Arc::<str>::from);
        make_unique(&mut names, "node");
        assert_eq!(names.each_ref().map(|it| &**it), ["a", "node", "a#3", "a#2", "node#2", "a#4"]);
    }
}
