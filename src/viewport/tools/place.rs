//! Placing a file that is dragged over the view, on the surface under the pointer.

use std::path::PathBuf;

use super::{Claim, Tool, ToolContext};
use crate::session::EditAction;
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
        let (world, preview) = (on.editor.engine().world(), on.editor.session.previewed());
        let at = on.landing(|entity| world.lineage(entity).all(|it| Some(it) != preview));
        on.editor.push(EditAction::Preview(self.file.clone(), at));
    }
}
