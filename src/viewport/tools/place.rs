//! Placing a file that is dragged over the view, on the surface under the pointer. An image or a
//! material goes onto that surface.

use std::path::PathBuf;

use egui::{FontId, Rect, vec2};
use khora_engine::scene::EntityId;

use super::{Claim, Tool, ToolContext};
use crate::session::{EditAction, is_paint};
use crate::viewport::pick::hits;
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
        let at = on.landing(|entity| world.lineage(entity).all(|it| Some(it) != preview));
        on.editor.push(EditAction::Preview(self.file.clone(), at));
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        if let Some(id) = surface_under(on).filter(|_| is_paint(&self.file)) {
            on.editor.push(EditAction::Paint(Some(id), self.file.clone()));
        }
        Claim::Taken
    }
}

fn surface_under(on: &ToolContext<'_>) -> Option<EntityId> {
    let session = on.editor.session;
    let hit =
        hits(session, on.ray()).into_iter().next().filter(|hit| !session.is_locked(hit.entity))?;
    session.engine.world().get(hit.entity).copied()
}

fn name_the_target(on: &ToolContext<'_>) {
    let (theme, document) = (on.editor.theme, on.editor.session.document());
    let text = surface_under(on)
        .map_or("Drop it on a surface".into(), |id| format!("Apply to {}", document.label(id)));
    let text = on.painter.layout_no_wrap(text, FontId::proportional(13.0), theme.text.strong);
    let area = Rect::from_min_size(on.pointer + vec2(18.0, 18.0), text.size());
    on.painter.rect_filled(area.expand(5.0), 4, theme.surface.raised);
    on.painter.galley(area.min, text, theme.text.strong);
}
