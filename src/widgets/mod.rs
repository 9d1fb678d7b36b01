//! The controls that panels share, and what a panel is given to draw itself.

mod buttons;
mod command_widgets;
mod context;
mod dialog;
mod entity;
mod figures;
mod measuring;
mod number;
mod panel;
mod text;

use std::path::PathBuf;

pub(crate) use buttons::{icon_button, icon_toggle, pointer_button, primary_button, swatch};
pub use context::EditorContext;
pub(crate) use dialog::{dialog, dialog_buttons};
pub(crate) use entity::{add_menu, context_menu, entity_icon, listed_icon, selection_menu};
pub(crate) use figures::{
    agent_label, device_chooser, figure, headings, meter, moment_banner, pin_chooser,
    target_chooser,
};
pub use lucide_icons::Icon;
pub(crate) use measuring::{heat_strip, measure_button, progress, rgb, row_button, stale_note};
pub(crate) use number::{Entry, NumberField, Quantity};
pub use panel::{Panel, Place};
pub(crate) use text::{
    badge, empty_note, icon_text, is_entered, matches_search, search_field, section_title,
    select_all, text_field,
};

/// The payload of a file that is being dragged out of the Assets panel.
pub(crate) struct DraggedAsset(pub PathBuf);
