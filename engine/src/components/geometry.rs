//! What a `Mesh` or a `Model` comes to, for drawing, colliding, picking and exporting.

use std::sync::Arc;

use super::Shape;
use crate::assets::{Handle, LoadState, MaterialData, ModelData, primitives};
use crate::core::Diagnostic;
use crate::data::{Component, Entity, World};

/// The triangles of an entity's `Mesh`, `Model`, `Blockout` or `Terrain`, or of a model's part. The engine keeps it.
#[derive(Clone, Debug, Component)]
#[component(domain = Render, runtime)]
pub struct Geometry(Source);

#[derive(Clone, Debug)]
enum Source {
    Shape(Shape),
    /// With the data that it had when last resolved, or none while it loads.
    File(Handle<ModelData>, Option<Arc<ModelData>>),
    Generated(Arc<ModelData>),
    Adapted(Box<Adapted>),
}

/// Any of the others, as other components have changed it.
#[derive(Clone, Debug)]
struct Adapted {
    shape: Option<Shape>,
    handle: Option<Handle<ModelData>>,
    model: Option<Arc<ModelData>>,
    /// If `model` is what is left once its parts have their shares.
    whole: Option<Arc<ModelData>>,
    extras: Extras,
}

/// The files that go into a geometry besides its model's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Extras {
    pub clips: Vec<Handle<ModelData>>,
    pub material: Option<Handle<MaterialData>>,
}

impl Geometry {
    pub(super) fn of_shape(shape: Shape) -> Self {
        Self(Source::Shape(shape))
    }

    pub(super) fn generated(model: Arc<ModelData>) -> Self {
        Self(Source::Generated(model))
    }

    pub(super) fn of_file(handle: Handle<ModelData>) -> Self {
        let failed = handle.state() == LoadState::Failed;
        let data = if failed { Some(Arc::clone(&primitives::PLACEHOLDER)) } else { handle.get() };
        Self(Source::File(handle, data))
    }

    pub(super) fn adapted(&self, model: Option<Arc<ModelData>>, extras: Extras) -> Self {
        self.changed(model, None, extras)
    }

    fn changed(
        &self,
        model: Option<Arc<ModelData>>,
        whole: Option<Arc<ModelData>>,
        extras: Extras,
    ) -> Self {
        let (shape, handle) = (self.shape(), self.handle().cloned());
        Self(Source::Adapted(Box::new(Adapted { shape, handle, model, whole, extras })))
    }

    /// What is left to its own entity once its nodes are entities too.
    pub(super) fn opened(self) -> Self {
        let rest = self.model().map(|model| Arc::clone(&model.pieces().rest));
        self.changed(rest, self.model().cloned(), self.extras().cloned().unwrap_or_default())
    }

    /// What one of its nodes holds, if anything.
    pub(super) fn piece(&self, node: usize) -> Option<Self> {
        let piece = self.model()?.pieces().of_node.get(node)?.clone()?;
        Some(Self(Source::File(self.handle()?.clone(), Some(piece))))
    }

    /// What the entity draws, in its rest pose; none while it loads, and a placeholder if its file
    /// failed. Once the scene has changed a model's parts, those are entities and draw it instead.
    #[inline]
    pub fn model(&self) -> Option<&Arc<ModelData>> {
        match &self.0 {
            Source::Shape(shape) => Some(shape.model()),
            Source::File(_, data) => data.as_ref(),
            Source::Generated(model) => Some(model),
            Source::Adapted(adapted) => adapted.model.as_ref(),
        }
    }

    /// [`Self::model`], with all that its parts draw, and with its clips.
    pub fn whole(&self) -> Option<&Arc<ModelData>> {
        match &self.0 {
            Source::Adapted(adapted) if adapted.whole.is_some() => adapted.whole.as_ref(),
            _ => self.model(),
        }
    }

    pub(crate) fn whole_of(world: &World, entity: Entity) -> Option<&Arc<ModelData>> {
        world.get::<Self>(entity)?.whole()
    }

    /// The primitive, if it is one.
    pub fn shape(&self) -> Option<Shape> {
        match &self.0 {
            Source::Shape(shape) => Some(*shape),
            Source::File(..) | Source::Generated(_) => None,
            Source::Adapted(adapted) => adapted.shape,
        }
    }

    /// The file's handle, if it comes from one.
    pub fn handle(&self) -> Option<&Handle<ModelData>> {
        match &self.0 {
            Source::Shape(_) | Source::Generated(_) => None,
            Source::File(handle, _) => Some(handle),
            Source::Adapted(adapted) => adapted.handle.as_ref(),
        }
    }

    /// Whether it stands in for a file that is missing or was refused.
    pub fn is_placeholder(&self) -> bool {
        self.model().is_some_and(|model| Arc::ptr_eq(model, &primitives::PLACEHOLDER))
    }

    fn extras(&self) -> Option<&Extras> {
        if let Source::Adapted(adapted) = &self.0 { Some(&adapted.extras) } else { None }
    }

    pub(super) fn material(&self) -> Option<&Handle<MaterialData>> {
        self.extras()?.material.as_ref()
    }

    /// What is wrong with its material's file and its files of clips.
    pub(crate) fn other_problems(&self) -> impl Iterator<Item = Diagnostic> {
        let clips = self.extras().into_iter().flat_map(|it| &it.clips).map(Handle::diagnostics);
        clips.chain(self.material().map(Handle::diagnostics)).flatten()
    }

    /// Those of its files of clips that give it none.
    pub(crate) fn clip_files_that_miss(&self) -> impl Iterator<Item = &std::path::Path> {
        let misses = |file: &&Handle<ModelData>| {
            file.get()
                .zip(self.whole())
                .is_some_and(|(source, model)| !model.takes_clips_of(&source))
        };
        self.extras().into_iter().flat_map(|it| &it.clips).filter(misses).filter_map(Handle::path)
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (self.handle(), self.extras()) == (other.handle(), other.extras())
            && self.model().map(Arc::as_ptr) == other.model().map(Arc::as_ptr)
    }
}
