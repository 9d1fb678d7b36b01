//! Where the engine's world is seen from, and the pictures that come of it.

use glam::UVec2;

use super::{Engine, ViewId};
use crate::assets::Bounds;
use crate::components::{Camera, Drawn, Geometry, GlobalTransform, ModelPart};
use crate::core::{Lifetime, Resources};
use crate::data::{Entity, With, Without};
use crate::lanes::render::{ColorTarget, RenderView};
use crate::scene::EntityId;

impl Engine {
    /// The latest picture of the view that frames are given.
    pub fn picture(&self) -> ColorTarget {
        picture_in(&self.resources)
    }

    /// Has every frame draw `view` too, under the same plan, to a picture of its own.
    pub fn add_view(&mut self, view: RenderView) -> ViewId {
        self.views.add(view, self.resources.fresh(Lifetime::View))
    }

    /// An added view, for moving or resizing. While a side of it is zero, it is not drawn.
    pub fn view_mut(&mut self, view: ViewId) -> Option<&mut RenderView> {
        self.views.get_mut(view).map(|view| &mut view.camera)
    }

    /// The latest picture of an added view.
    pub fn picture_of(&self, view: ViewId) -> ColorTarget {
        self.views.get(view).map(|view| picture_in(&view.resources)).unwrap_or_default()
    }

    /// Drops an added view, with all that it held.
    pub fn remove_view(&mut self, view: ViewId) {
        self.views.remove(view);
    }

    /// How much `entity` mattered to the latest frame's views; see [`Significance::of`].
    #[doc(hidden)]
    pub fn significance(&self, entity: Entity) -> f32 {
        self.significance.of(self.world(), entity)
    }

    /// A box around all that is drawn.
    pub fn bounds(&self) -> Bounds {
        let (world, mut bounds) = (self.world(), Bounds::EMPTY);
        for (entity, _, at) in world.query::<(Entity, With<Geometry>, &GlobalTransform)>() {
            if let Some(drawn) = Drawn::of(world, entity).filter(|_| !at.hidden) {
                bounds = bounds.union(drawn.bounds());
            }
        }
        bounds
    }

    /// The camera that comes first in the scene's tree. Those inside models do not count.
    pub fn first_camera(&self) -> Option<Entity> {
        let cameras =
            || self.world().query::<(Entity, &Camera, Without<ModelPart>, Option<&EntityId>)>();
        if cameras().nth(1).is_none() {
            return cameras().next().map(|(entity, ..)| entity);
        }
        let document =
            self.play.as_ref().and_then(|play| play.game.loaded.as_ref()).unwrap_or(&self.document);
        let first = document
            .topmost(&cameras().filter_map(|(.., id)| id.copied()).collect::<Vec<_>>())
            .first()
            .copied();
        first
            .and_then(|id| self.projection().entity(id))
            .or_else(|| cameras().map(|(entity, ..)| entity).min())
    }

    /// What `camera` sees, if it is one.
    pub fn view_through(&self, camera: Entity, size: UVec2) -> Option<RenderView> {
        let world = self.world();
        Some(RenderView::through(
            world.get(camera)?,
            &world.get::<GlobalTransform>(camera)?.pose,
            size,
        ))
    }

    /// What the first camera sees, or else a view that frames the scene.
    pub fn camera_view(&self, size: UVec2) -> RenderView {
        let own = self.first_camera().and_then(|camera| self.view_through(camera, size));
        own.unwrap_or_else(|| RenderView::framing(self.bounds(), size))
    }
}

fn picture_in(resources: &Resources) -> ColorTarget {
    resources.get::<ColorTarget>().map(|picture| picture.clone()).unwrap_or_default()
}
