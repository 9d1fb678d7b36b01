//! The frame time, the target, the machine's state, and whatever is forced.

use egui::{Align, Button, Label, Layout, ProgressBar, RichText, Ui};
use khora_engine::control::{Outlook, Target};
use khora_engine::core::ThermalState;

use crate::actions::Tab;
use crate::control_room::{DebugAction, imposed};
use crate::trace::figures::{UNKNOWN, digits, percent};
use crate::widgets::{EditorContext, Icon, badge, icon_text, progress, target_chooser};

/// `hint` has the keys of the tool in hand.
pub(crate) fn ui(ui: &mut Ui, cx: &EditorContext<'_>, hint: Option<&str>) {
    let (engine, governor) = (&cx.session.engine, cx.session.engine.governor());
    let (outlook, controls) = (governor.outlook(), governor.controls());
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 10.0;
        ui.spacing_mut().button_padding.y = 1.0;
        ui.spacing_mut().interact_size.y = 18.0;
        frame_time(ui, cx);
        let target = format!(
            "{}{:.0} fps",
            if controls.target == Target::Auto { "Auto · " } else { "" },
            outlook.target_fps
        );
        let chooser =
            ui.menu_button(icon_text(Icon::Gauge, &target), |ui| target_chooser(ui, cx)).response;
        chooser.accessible_name("Target rate").on_hover_text(format!(
            "The rate to aim for: {}.",
            outlook.target_source.explanation()
        ));
        let live = ui.checkbox(&mut { controls.live }, "Live");
        if live
            .on_hover_text(
                "Off, the editor draws one frame at top quality and sleeps until something moves.",
            )
            .clicked()
        {
            cx.push(DebugAction::ToggleLive);
        }
        states(ui, cx, &outlook);
        alarm(ui, cx, &outlook);
        progress(ui, cx);
        for it in imposed(controls) {
            let text = RichText::new(format!("{} {}", it.label, Icon::X.unicode()))
                .size(12.0)
                .color(cx.theme.status.forced);
            let chip = ui.add(
                Button::new(text)
                    .fill(cx.theme.status.forced.gamma_multiply(0.16))
                    .corner_radius(8),
            );
            if chip
                .accessible_name(format!("Forced {}", it.label))
                .on_hover_text("Forced. Click to lift it.")
                .clicked()
            {
                cx.push(it.lift);
            }
        }
        if cx.session.document().is_file_missing() {
            badge(ui, "File deleted", cx.theme.status.error)
                .on_hover_text("The scene's file has been deleted or moved. Save to keep it.");
        }
        if let Some(problem) = cx.session.journal_problem() {
            badge(ui, "No crash recovery", cx.theme.status.error).on_hover_text(&problem.message);
        }
        if let Some(file) = cx.room.recording_to() {
            badge(ui, "Recording", cx.theme.status.error).on_hover_text(file.to_string_lossy());
        }
        if let Some(progress) = engine.assets().progress() {
            let bar = ProgressBar::new(progress.done as f32 / progress.total as f32)
                .desired_width(150.0)
                .desired_height(16.0);
            ui.add(bar.text(format!("Loading {} of {}", progress.done + 1, progress.total)));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(hint) = hint.filter(|_| !cx.session.is_playing()) {
                ui.add(Label::new(RichText::new(hint).color(cx.theme.text.strong)).truncate());
            } else if let Some(gpu) = engine.gpu() {
                ui.add(Label::new(RichText::new(format!("{gpu:?}")).weak()).truncate());
            }
        });
    });
}

fn alarm(ui: &mut Ui, cx: &EditorContext<'_>, outlook: &Outlook) {
    let status = &cx.theme.status;
    let (label, color, meaning) = match outlook {
        Outlook { emergency: true, .. } => {
            ("Emergency Stop", status.error, "Every agent is held down.")
        }
        Outlook { fits: true, .. } => return,
        _ if cx.room.is_missing_frames() => {
            ("Frames are late", status.error, "Every plan misses frames.")
        }
        _ => (
            "At the limit",
            status.warning,
            "Frames are on time, but no plan keeps within the budget and its margin.",
        ),
    };
    let alarm = badge(ui, label, color).interact(egui::Sense::CLICK);
    if alarm.on_hover_text(format!("{meaning} Click to see why.")).clicked() {
        cx.push(Tab::NEGOTIATIONS);
    }
}

fn frame_time(ui: &mut Ui, cx: &EditorContext<'_>) {
    let Some(frame) = cx.room.latest().map(|latest| &latest.frame) else {
        ui.monospace(format!("{UNKNOWN:>6} ms"));
        return;
    };
    let color = if frame.missed { cx.theme.status.error } else { cx.theme.text.strong };
    let sum =
        if frame.outlook.software { "On a software adapter they add up." } else { "They overlap." };
    let shown = ui.label(
        RichText::new(format!("{:>6} ms", digits(frame.busy_ms()))).monospace().color(color),
    );
    shown.on_hover_text(format!(
        "The frame's busy time: {} ms of CPU and {} ms of GPU. {sum}",
        digits(frame.cpu_ms),
        digits(frame.gpu_ms)
    ));
}

fn states(ui: &mut Ui, cx: &EditorContext<'_>, outlook: &Outlook) {
    let (sensors, status) = (cx.session.engine.governor().sensors(), &cx.theme.status);
    let color = match outlook.thermal {
        None => cx.theme.text.weak,
        Some(ThermalState::Cool) => cx.theme.text.normal,
        Some(ThermalState::Warm) => status.warning,
        Some(_) => status.error,
    };
    let or_unavailable = |reading: Option<String>| reading.unwrap_or_else(|| "unavailable".into());
    let thermal = ui.colored_label(
        color,
        icon_text(Icon::Thermometer, outlook.thermal.map_or("unavailable", ThermalState::label)),
    );
    thermal.on_hover_text(format!(
        "Temperature: {}\nBattery: {}\nCPU load: {}\nBudget multiplier: {:.2}",
        or_unavailable(sensors.celsius.map(|celsius| format!("{celsius:.0} °C"))),
        or_unavailable(outlook.battery.map(|battery| battery.to_string())),
        or_unavailable(sensors.cpu_load.map(percent)),
        outlook.multiplier,
    ));
    if let Some(battery) = outlook.battery {
        ui.label(icon_text(Icon::Battery, battery.label()));
    }
    ui.label(icon_text(Icon::Milestone, outlook.phase.label()))
        .on_hover_text("The phase, which weighs the agents.");
}
