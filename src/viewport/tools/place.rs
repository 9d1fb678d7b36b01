//! Placing a file that is dragged over the view, on the surface under the pointer. An image or a
//! material goes onto that surface.

use std::path::PathBuf;

use khora_engine::components::{Geometry, GlobalTransform};
use khora_engine::data::{Entity, World};
use khora_engine::scene::EntityId;

use super::{Claim, Tool, ToolContext};
use crate::session::{Addition, EditAction, is_paint};
use crate::widgets::Icon;

/// Nobody chooses it: a dragged file takes it up, and dropping the file puts it down.
#[derive(Default)]
pub(super) struct PlaceTool {
    pub file: PathBuf,
}

impl Tool for PlaceTool {
    fn name(&self) -> &'static str {
        "Place"
    }

    fn icon(&self) -> Icon {
        Icon::PackagePlus
    }

    fn begin(&mut self, _: &ToolContext<'_>) -> Claim {
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        if is_paint(&self.file) {
            return name_the_target(on);
        }
        let (world, preview) = (on.editor.engine().world(), on.editor.session.previewed());
        let at = on.landing_on(|entity| world.lineage(entity).all(|it| Some(it) != preview));
        let pose = at.pose(preview.and_then(|it| depth_behind(world, it)).unwrap_or(0.0));
        on.editor.push(EditAction::Preview(Addition::File(self.file.clone()), pose, None));
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        if let Some(id) = surface_under(on).filter(|_| is_paint(&self.file)) {
            on.editor.push(EditAction::Paint(Some(id), self.file.clone()));
        }
        Claim::Taken
    }
}

/// How far the entity and all below it reach along its own -Z.
fn depth_behind(world: &World, root: Entity) -> Option<f32> {
    let inward = world.get::<GlobalTransform>(root)?.pose.inverse();
    let reach = |entity| {
        let (model, at) =
            (world.get::<Geometry>(entity)?.model()?, world.get::<GlobalTransform>(entity)?);
        Some(-model.bounds.transformed(&(inward * at.pose)).min.z).filter(|it| it.is_finite())
    };
    world.subtree(root).into_iter().filter_map(reach).reduce(f32::max)
}

fn surface_under(on: &ToolContext<'_>) -> Option<EntityId> {
    let session = on.editor.session;
    let hit = session.first_hit(on.ray(), |_| true).filter(|hit| !session.is_locked(hit.entity))?;
    session.engine.world().get(hit.entity).copied()
}

fn name_the_target(on: &ToolContext<'_>) {
    let document = on.editor.session.document();
    let text = surface_under(on)
        .map_or("Drop it on a surface".into(), |id| format!("Apply to {}", document.label(id)));
    on.note(text);
}
