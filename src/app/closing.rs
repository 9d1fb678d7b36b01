//! The window's close button, which waits for all that was typed before it.

use egui::{Context, ViewportCommand};

use super::input;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Closing {
    #[default]
    NotAsked,
    AwaitingInput,
    /// The field that had the focus is handing in its text.
    EndingTyping,
}

impl Closing {
    /// Says whether it is time to quit, or to ask about unsaved work.
    pub fn is_due(&mut self, ctx: &Context, is_hidden: bool) -> bool {
        if ctx.input(|input| input.viewport().close_requested()) {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            // Fields handed in their text when the window lost the focus.
            if is_hidden && *self == Self::NotAsked && !input::is_behind(ctx) {
                return true;
            }
            *self = Self::AwaitingInput;
        }
        if *self == Self::NotAsked {
            return false;
        }
        // On Wayland no pass comes to settle the input until the window is shown again.
        let is_as_settled_as_can_be =
            is_hidden && !input::is_behind(ctx) && !ctx.text_edit_focused();
        if input::is_settled(ctx) || is_as_settled_as_can_be {
            if *self == Self::EndingTyping || !ctx.text_edit_focused() {
                *self = Self::NotAsked;
                return true;
            }
            *self = Self::EndingTyping;
            input::end_typing(ctx);
        }
        // A hidden window runs no passes unless it is asked to.
        ctx.send_viewport_cmd(ViewportCommand::RequestPaintWhileHidden);
        ctx.request_repaint();
        false
    }
}
