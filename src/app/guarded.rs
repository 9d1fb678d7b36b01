//! The editor holds unsaved work, so a panic in what a program has added ends only that part.

use egui::{Key, Ui, WidgetText};
use khora_engine::core::contain;

use crate::session::EditAction;
use crate::viewport::tools::{Claim, Tool, ToolContext};
use crate::widgets::{EditorContext, Icon, Panel, Place, empty_note};

/// Runs `work`, and tells the user if it panics.
pub(super) fn guard<T>(
    name: &str,
    editor: &EditorContext<'_>,
    work: impl FnOnce() -> T,
) -> Option<T> {
    match contain(|| Ok(work())) {
        Ok(made) => Some(made),
        Err(fault) => {
            editor.warn(format!("{name} has failed: {fault}"));
            None
        }
    }
}

/// A panel or a tool, which is left alone once it has panicked.
pub(super) struct Guarded<T> {
    part: T,
    has_failed: bool,
}

impl<T> Guarded<T> {
    pub fn new(part: T) -> Self {
        Self { part, has_failed: false }
    }

    fn call<R>(
        &mut self,
        name: &str,
        editor: &EditorContext<'_>,
        work: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        if self.has_failed {
            return None;
        }
        let made = guard(name, editor, || work(&mut self.part));
        if made.is_none() {
            self.has_failed = true;
            if !editor.session.is_playing() {
                editor.push(EditAction::AbortGesture);
            }
        }
        made
    }
}

impl<T: Panel> Panel for Guarded<T> {
    fn title(&self) -> &'static str {
        self.part.title()
    }

    fn heading(&self, editor: &EditorContext<'_>) -> WidgetText {
        contain(|| Ok(self.part.heading(editor))).unwrap_or_else(|_| self.title().into())
    }

    fn place(&self) -> Place {
        self.part.place()
    }

    fn ui(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        if self.call(self.title(), editor, |panel| panel.ui(ui, editor)).is_none() {
            empty_note(ui, Icon::Puzzle, "This panel has failed", "The Console says why.");
        }
    }
}

impl<T: Tool> Tool for Guarded<T> {
    fn name(&self) -> &'static str {
        self.part.name()
    }

    fn icon(&self) -> Icon {
        self.part.icon()
    }

    fn keys(&self) -> &'static [&'static str] {
        self.part.keys()
    }

    fn hint(&self) -> Option<&str> {
        match self.has_failed {
            true => Some("This tool has failed; the Console says why"),
            false => self.part.hint(),
        }
    }

    fn options(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        self.call(self.name(), editor, |tool| tool.options(ui, editor));
    }

    fn key(&mut self, key: Key, editor: &EditorContext<'_>) -> Claim {
        self.call(self.name(), editor, |tool| tool.key(key, editor)).unwrap_or(Claim::Passed)
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        self.call(self.name(), on.editor, |tool| tool.begin(on)).unwrap_or(Claim::Passed)
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        self.call(self.name(), on.editor, |tool| tool.update(on));
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        self.call(self.name(), on.editor, |tool| tool.commit(on)).unwrap_or(Claim::Taken)
    }

    fn cancel(&mut self) {
        let cancel = || {
            self.part.cancel();
            Ok(())
        };
        if let Err(fault) = contain(cancel) {
            tracing::warn!("{} has failed: {fault}", self.name());
            self.has_failed = true;
        }
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        self.call(self.name(), on.editor, |tool| tool.show(on));
    }
}
