//! Views besides the one that a frame is given.

use crate::core::{LaneContext, LaneError, Ref, Resources};
use crate::view::RenderView;

/// Names a view that [`Engine::add_view`](super::Engine::add_view) has added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewId(u64);

pub(super) struct AddedView {
    id: ViewId,
    pub camera: RenderView,
    /// Its own value of each resource that lasts as long as a view.
    pub resources: Resources,
}

/// It is in every frame's context.
#[derive(Default)]
pub(super) struct AddedViews {
    views: Vec<AddedView>,
    ever_added: u64,
}

impl AddedViews {
    pub fn add(&mut self, camera: RenderView, resources: Resources) -> ViewId {
        self.ever_added += 1;
        let id = ViewId(self.ever_added);
        self.views.push(AddedView { id, camera, resources });
        id
    }

    pub fn remove(&mut self, id: ViewId) {
        self.views.retain(|view| view.id != id);
    }

    pub fn get(&self, id: ViewId) -> Option<&AddedView> {
        self.views.iter().find(|view| view.id == id)
    }

    pub fn get_mut(&mut self, id: ViewId) -> Option<&mut AddedView> {
        self.views.iter_mut().find(|view| view.id == id)
    }

    pub fn cameras(&self) -> impl Iterator<Item = &RenderView> {
        self.views.iter().map(|view| &view.camera)
    }
}

/// Calls `visit` with the context of each view: the frame's own, and then those that were added.
pub(super) fn for_each_view(
    ctx: &LaneContext<'_>,
    mut visit: impl FnMut(&LaneContext<'_>) -> Result<(), LaneError>,
) -> Result<(), LaneError> {
    if ctx.get::<RenderView>().is_ok() {
        visit(ctx)?;
    }
    let Ok(added) = ctx.get::<AddedViews>() else { return Ok(()) };
    for view in &added.views {
        let mut ctx = view.resources.context_within(ctx);
        ctx.insert(Ref::new(&view.camera))?;
        visit(&ctx)?;
    }
    Ok(())
}
