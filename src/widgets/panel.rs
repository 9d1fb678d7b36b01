//! What a panel is.

use std::any::Any;

use egui::{Ui, WidgetText};

use super::EditorContext;

/// Where a panel opens, until the user moves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// With the Hierarchy.
    Left,
    /// With the Inspector.
    Right,
    /// With the Console.
    Below,
}

/// A tab of the dock. Window > Panels and the palette open it, and the layout remembers it.
pub trait Panel: Any {
    /// It names the panel in menus and in the layout's file.
    fn title(&self) -> &'static str;

    /// What its tab shows just now.
    fn heading(&self, _editor: &EditorContext<'_>) -> WidgetText {
        self.title().into()
    }

    /// Where it opens.
    fn place(&self) -> Place {
        Place::Below
    }

    /// Draws it. That may happen several times in a frame, and not at all while it is hidden. It
    /// scrolls only if it has a `ScrollArea`.
    fn ui(&mut self, ui: &mut Ui, editor: &EditorContext<'_>);
}
