//! What the user has imposed on the engine, in words, each with the action that lifts it.

use khora_engine::control::{Controls, Fault, Forced};

use super::DebugAction;
use crate::trace::figures::megabytes;

pub(crate) struct Imposed {
    pub label: String,
    pub lift: DebugAction,
}

impl Imposed {
    fn new(label: String, lift: DebugAction) -> Self {
        Self { label, lift }
    }
}

pub(crate) fn forced_states(forced: &Forced) -> impl Iterator<Item = Imposed> + use<> {
    use DebugAction as Do;
    let new = Imposed::new;
    let cap = forced.vram_cap_bytes.map(megabytes);
    let device = forced.device.as_ref();
    [
        forced.thermal.map(|it| new(format!("Thermal: {it}"), Do::ForceThermal(None))),
        forced.battery.map(|it| new(format!("Battery: {it}"), Do::ForceBattery(None))),
        forced.phase.map(|it| new(format!("Phase: {it}"), Do::ForcePhase(None))),
        cap.map(|mb| new(format!("VRAM cap: {mb:.0} MB"), Do::CapVram(None))),
        forced.cpu_load_ms.map(|ms| new(format!("CPU load: {ms} ms"), Do::LoadCpu(None))),
        forced.gpu_load_ms.map(|ms| new(format!("GPU load: {ms} ms"), Do::LoadGpu(None))),
        device.map(|it| new(format!("Preview: {}", it.name), Do::PreviewDevice(None))),
        forced.budget_ms.map(|ms| new(format!("Preview: {ms:.1} ms"), Do::PreviewBudget(None))),
    ]
    .into_iter()
    .flatten()
}

/// The forced states, then each agent's fault, pin and weight.
pub(crate) fn imposed(controls: &Controls) -> impl Iterator<Item = Imposed> {
    use DebugAction as Do;
    let new = Imposed::new;
    let rules = controls.agents.iter().flat_map(move |(&agent, rule)| {
        [
            rule.fault
                .map(|it| new(format!("{agent}: {}", fault_label(it)), Do::Fault(agent, None))),
            rule.pin.map(|it| new(format!("{agent}: pinned {it}"), Do::Pin(agent, None))),
            rule.weight.map(|it| new(format!("{agent}: weight ×{it}"), Do::Weigh(agent, None))),
        ]
    });
    forced_states(&controls.forced).chain(rules.flatten())
}

pub(crate) fn fault_label(fault: Fault) -> &'static str {
    match fault {
        Fault::Stall => "made to stall",
        Fault::Overrun => "made to overrun",
        _ => "made to misbehave",
    }
}
