//! The frame of a modal question.

use egui::{Align, Context, Frame, Id, Layout, Modal, ModalResponse, RichText, Ui, vec2};

/// A titled box over the whole window. `should_close` on the result tells of Escape or a click outside.
pub(crate) fn dialog<R>(
    ctx: &Context,
    title: &str,
    body: impl FnOnce(&mut Ui) -> R,
) -> ModalResponse<R> {
    let frame = Frame::window(&ctx.global_style()).inner_margin(18);
    Modal::new(Id::unique(("dialog", title))).frame(frame).show(ctx, |ui| {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.label(RichText::new(title).heading().strong());
        ui.add_space(4.0);
        body(ui)
    })
}

/// The row of buttons that ends a dialog, laid out from the right.
pub(crate) fn dialog_buttons<R>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(10.0);
    let size = vec2(ui.available_width(), 28.0);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = vec2(14.0, 5.0);
        buttons(ui)
    });
    row.inner
}
