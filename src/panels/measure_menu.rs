//! The questions that can be asked of a scene.

use egui::Ui;

use crate::actions::{ViewAction, ViewOption, requests};
use crate::control_room::{Baseline, MeasureAction};
use crate::viewport::tools::measure;
use crate::widgets::{EditorContext, Icon, device_chooser};

/// `is_on` tells of the viewport's options.
pub(crate) fn ui(ui: &mut Ui, cx: &EditorContext<'_>, is_on: impl Fn(ViewOption) -> bool) {
    cx.menu_items(ui, [MeasureAction::Survey, MeasureAction::Costs].map(Into::into));
    ui.add_enabled_ui(cx.room.surveyor.survey.is_some(), |ui| {
        cx.menu_item(ui, requests::survey_report())
    });
    ui.separator();
    cx.menu_items(
        ui,
        [Baseline::FirstMeasured, Baseline::Saved].map(|it| MeasureAction::Compare(it).into()),
    );
    cx.menu_items(ui, [requests::compare_scene(), requests::compare_traces()].map(Into::into));
    ui.separator();
    for option in [ViewOption::Wipe, ViewOption::Difference] {
        cx.menu_toggle(ui, ViewAction::Toggle(option), is_on(option));
    }
    cx.submenu(ui, Icon::Laptop, "Preview a Device", |ui| device_chooser(ui, cx));
    cx.menu_item(ui, requests::calibrate());
    ui.separator();
    cx.menu_item(ui, ViewAction::Tool(measure::NAME));
}
