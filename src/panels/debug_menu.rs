//! All that can be forced on the engine.

use egui::Ui;
use khora_engine::control::Fault;
use khora_engine::core::{BatteryState, ExecutionPhase, ThermalState};

use crate::actions::requests;
use crate::control_room::DebugAction;
use crate::trace::figures::clock;
use crate::widgets::{EditorContext, Icon, device_chooser, section_title, target_chooser};

/// One choice for lifting the setting, then one for each value.
fn choices<T: Copy + PartialEq>(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (lifted, current): (&str, Option<T>),
    values: impl IntoIterator<Item = (T, String)>,
    action: impl Fn(Option<T>) -> DebugAction,
) {
    cx.menu_choice(ui, lifted, current.is_none(), action(None));
    for (value, label) in values {
        cx.menu_choice(ui, &label, current == Some(value), action(Some(value)));
    }
}

fn named<T: Copy + ToString>(values: &[T]) -> impl Iterator<Item = (T, String)> {
    values.iter().map(|value| (*value, value.to_string()))
}

pub(crate) fn ui(ui: &mut Ui, cx: &EditorContext<'_>) {
    let governor = cx.session.engine.governor();
    let forced = &governor.controls().forced;
    cx.menu_toggle(
        ui,
        DebugAction::ToggleThrottling,
        forced.thermal == Some(ThermalState::Throttling),
    );
    cx.submenu(ui, Icon::Thermometer, "Thermal", |ui| {
        choices(
            ui,
            cx,
            ("Auto", forced.thermal),
            named(ThermalState::ALL),
            DebugAction::ForceThermal,
        )
    });
    cx.submenu(ui, Icon::Battery, "Battery", |ui| {
        choices(
            ui,
            cx,
            ("Auto", forced.battery),
            named(BatteryState::ALL),
            DebugAction::ForceBattery,
        )
    });
    cx.submenu(ui, Icon::Milestone, "Phase", |ui| {
        choices(ui, cx, ("Auto", forced.phase), named(ExecutionPhase::ALL), DebugAction::ForcePhase)
    });
    cx.menu_toggle(ui, DebugAction::ToggleHeatRamp, cx.room.is_ramping());
    ui.separator();
    cx.submenu(ui, Icon::Laptop, "Preview a Device", |ui| device_chooser(ui, cx));
    cx.submenu(ui, Icon::Gauge, "Target Rate", |ui| target_chooser(ui, cx));
    let caps =
        [16_u64, 32, 64, 128, 256, 512, 1024, 2048, 4096].map(|mb| (mb << 20, format!("{mb} MB")));
    cx.submenu(ui, Icon::MemoryStick, "VRAM Cap", |ui| {
        choices(ui, cx, ("None", forced.vram_cap_bytes), caps, DebugAction::CapVram)
    });
    let loads =
        || [2.0_f32, 5.0, 10.0, 25.0, 50.0, 100.0].map(|ms| (ms, format!("{ms} ms a frame")));
    cx.submenu(ui, Icon::Cpu, "Add CPU Load", |ui| {
        choices(ui, cx, ("None", forced.cpu_load_ms), loads(), DebugAction::LoadCpu)
    });
    cx.submenu(ui, Icon::Gpu, "Add GPU Load", |ui| {
        choices(ui, cx, ("None", forced.gpu_load_ms), loads(), DebugAction::LoadGpu)
    });
    ui.separator();
    cx.submenu(ui, Icon::Bug, "Make an Agent Misbehave", |ui| {
        for agent in governor.statuses().map(|status| status.agent_id) {
            let (current, faults) = (
                governor.controls().rule(agent).fault,
                [(Fault::Stall, "Stall".into()), (Fault::Overrun, "Overrun".into())],
            );
            let icon = if current.is_some() { Icon::Bug } else { Icon::Dot };
            cx.submenu(ui, icon, agent.as_str(), |ui| {
                choices(ui, cx, ("Behave", current), faults, |fault| {
                    DebugAction::Fault(agent, fault)
                })
            });
        }
    });
    cx.menu_items(
        ui,
        [DebugAction::ForceRound, DebugAction::EmergencyStop, DebugAction::ClearAll]
            .map(Into::into),
    );
    ui.separator();
    match cx.room.recording_to() {
        Some(_) => {
            cx.menu_entry(ui, Some(Icon::CircleStop), "Stop Recording", DebugAction::StopRecording)
        }
        None => cx.menu_item(ui, requests::record()),
    };
    cx.menu_item(ui, requests::open_trace());
    if let Some(times) = cx.room.recorded_times() {
        section_title(
            ui,
            &format!("What was recorded, {} to {}", clock(times.start), clock(times.end)),
        );
    }
    cx.menu_items(ui, requests::trace_exports().map(|(.., request)| request.into()));
    if cx.room.recorded_times().is_some() {
        cx.menu_entry(ui, None, "Cover the Whole History Instead", DebugAction::ForgetRecorded);
    }
}
