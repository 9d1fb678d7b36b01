//! Small displays of measurements.

use egui::{Color32, Response, RichText, Sense, Ui, vec2};
use khora_engine::core::AgentId;

use crate::theme::Theme;

/// In a fixed-width face, so that it does not jitter as it changes.
pub(crate) fn figure(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).monospace()).extend())
}

/// An agent's name, after its colour.
pub(crate) fn agent_label(ui: &mut Ui, theme: &Theme, agent: AgentId) -> Response {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        let (rect, _) = ui.allocate_exact_size(vec2(9.0, 9.0), Sense::hover());
        ui.painter().rect_filled(rect, 2, theme.agent(agent));
        ui.add(egui::Label::new(agent.as_str()).extend())
    });
    row.inner
}

/// A bar that is `share` full.
pub(crate) fn meter(ui: &mut Ui, width: f32, share: f32, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 7.0), Sense::hover());
    ui.painter().rect_filled(rect, 2, ui.visuals().extreme_bg_color);
    ui.painter().rect_filled(
        rect.with_max_x(rect.left() + width * share.clamp(0.0, 1.0)),
        2,
        color,
    );
    response
}

/// Column headings for a grid.
pub(crate) fn headings<'a>(ui: &mut Ui, titles: impl IntoIterator<Item = &'a str>) {
    for title in titles {
        ui.add(egui::Label::new(RichText::new(title).size(12.0).weak()).extend());
    }
    ui.end_row();
}

/// Says so when a panel shows the past, with the way back.
pub(crate) fn moment_banner(ui: &mut Ui, cx: &super::EditorContext<'_>) {
    use crate::control_room::{DebugAction, Look};
    let Some(moment) = cx.room.moment().filter(|_| !cx.room.is_following()) else { return };
    ui.horizontal(|ui| {
        if ui.small_button("Back to live").clicked() {
            cx.push(DebugAction::Look(Look::Live));
        }
        let text = format!(
            "Frame {} at {}",
            moment.frame.frame,
            crate::trace::figures::clock(moment.frame.time_s)
        );
        ui.add(egui::Label::new(RichText::new(text).color(cx.theme.status.info)).truncate());
    });
}

/// A menu's entries for previewing another machine.
pub(crate) fn device_chooser(ui: &mut Ui, cx: &super::EditorContext<'_>) {
    use crate::control_room::DebugAction::PreviewDevice;
    let current = &cx.session.engine.governor().controls().forced.device;
    cx.menu_choice(ui, "This Machine", current.is_none(), PreviewDevice(None));
    for (title, is_measured) in [("Measured", true), ("Guesses", false)] {
        let all = cx.room.profiles().iter().filter(|it| it.measured_on.is_some() == is_measured);
        for (place, profile) in all.enumerate() {
            if place == 0 {
                super::section_title(ui, title);
            }
            let name = &profile.device.name;
            let is_chosen = current.as_ref().is_some_and(|it| it.name == *name);
            let entry = cx.menu_choice(ui, name, is_chosen, PreviewDevice(Some(profile.clone())));
            entry.on_hover_text(profile.provenance());
        }
    }
    ui.separator();
    cx.menu_item(ui, crate::actions::requests::open_profile());
}

/// A menu's entries for pinning an agent, its best strategy first.
pub(crate) fn pin_chooser(ui: &mut Ui, cx: &super::EditorContext<'_>, agent: AgentId) {
    use crate::control_room::DebugAction::Pin;
    let governor = cx.session.engine.governor();
    let (pin, offered) =
        (governor.controls().rule(agent).pin, Vec::from_iter(governor.strategies(agent)));
    cx.menu_choice(ui, "Negotiate", pin.is_none(), Pin(agent, None));
    for it in offered.into_iter().rev() {
        cx.menu_choice(ui, &format!("Pin {it}"), pin == Some(it), Pin(agent, Some(it)));
    }
}

/// A menu's entries for the frame rate to aim for.
pub(crate) fn target_chooser(ui: &mut Ui, cx: &super::EditorContext<'_>) {
    use khora_engine::control::Target;
    let current = cx.session.engine.governor().controls().target;
    let rates = [5.0, 10.0, 15.0, 30.0, 60.0, 90.0, 120.0, 144.0, 240.0]
        .map(|fps| (format!("{fps} fps"), Target::Fps(fps)));
    for (label, target) in [("Auto".to_owned(), Target::Auto)].into_iter().chain(rates) {
        cx.menu_choice(
            ui,
            &label,
            current == target,
            crate::control_room::DebugAction::SetTarget(target),
        );
    }
}
