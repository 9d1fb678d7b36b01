//! What a `Mesh` or a `Model` comes to, for drawing, colliding, picking and exporting.

use std::path::Path;
use std::sync::Arc;

use super::{Mesh, Model, Shape};
use crate::assets::{Assets, Handle, LoadState, ModelData, primitives};
use crate::data::{Checkpoint, Component, Entity, World};

/// The triangles of an entity's `Mesh` or `Model`. The engine keeps it.
#[derive(Clone, Debug, Component)]
#[component(domain = Render, runtime)]
pub struct Geometry(Source);

#[derive(Clone, Debug)]
enum Source {
    Shape(Shape),
    /// With the data that it had when last resolved, or none while it loads.
    File(Handle<ModelData>, Option<Arc<ModelData>>),
}

impl Geometry {
    fn of_file(handle: Handle<ModelData>) -> Self {
        let failed = handle.state() == LoadState::Failed;
        let data = if failed { Some(Arc::clone(&primitives::PLACEHOLDER)) } else { handle.get() };
        Self(Source::File(handle, data))
    }

    /// The model; none while it loads, and a placeholder if its file failed.
    #[inline]
    pub fn model(&self) -> Option<&Arc<ModelData>> {
        match &self.0 {
            Source::Shape(shape) => Some(shape.model()),
            Source::File(_, data) => data.as_ref(),
        }
    }

    /// The primitive, if it is one.
    pub fn shape(&self) -> Option<Shape> {
        if let Source::Shape(shape) = self.0 { Some(shape) } else { None }
    }

    /// The file's handle, if it comes from one.
    pub fn handle(&self) -> Option<&Handle<ModelData>> {
        if let Source::File(handle, _) = &self.0 { Some(handle) } else { None }
    }

    /// Whether it stands in for a file that is missing or was refused.
    pub fn is_placeholder(&self) -> bool {
        self.model().is_some_and(|model| Arc::ptr_eq(model, &primitives::PLACEHOLDER))
    }

    fn is_same(&self, other: &Self) -> bool {
        self.handle() == other.handle()
            && self.model().map(Arc::as_ptr) == other.model().map(Arc::as_ptr)
    }
}

/// Keeps one world's [`Geometry`] in step with its meshes, its models and their files.
#[derive(Default)]
pub(crate) struct GeometryResolver {
    seen: Checkpoint,
    assets_revision: u64,
    pending: Vec<Entity>,
}

impl GeometryResolver {
    pub fn run(&mut self, world: &mut World, assets: &mut Assets) {
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        self.pending.extend(world.maybe_changed::<Mesh>(since));
        let reloaded = std::mem::replace(&mut self.assets_revision, assets.revision());
        let since = if reloaded == assets.revision() { since } else { Checkpoint::default() };
        self.pending.extend(world.maybe_changed::<Model>(since));
        for entity in self.pending.drain(..) {
            let held = world.get::<Geometry>(entity);
            let file = world.get::<Model>(entity).filter(|model| !model.path.is_empty());
            let wanted = match file.map(|model| Path::new(model.path.as_str())) {
                Some(path) => {
                    let known =
                        held.and_then(Geometry::handle).filter(|it| it.path() == Some(path));
                    Some(Geometry::of_file(known.cloned().unwrap_or_else(|| assets.load(path))))
                }
                None => world.get::<Mesh>(entity).map(|mesh| Geometry(Source::Shape(mesh.shape))),
            };
            match wanted {
                Some(wanted) if held.is_some_and(|held| held.is_same(&wanted)) => {}
                Some(wanted) => {
                    world.insert(entity, wanted);
                }
                None => {
                    world.remove::<Geometry>(entity);
                }
            }
        }
    }
}
