//! All that the Debug menu and the control room's panels can ask for.

use std::path::PathBuf;

use khora_engine::control::{Fault, Target};
use khora_engine::core::{
    AgentId, BatteryState, Diagnostic, ExecutionPhase, StrategyId, ThermalState,
};
use khora_engine::sdk::Engine;

use super::ramp::HeatRamp;
use super::{ControlRoom, Profile, read_profile};
use crate::survey::own_scores;
use crate::trace::Format;

/// Wherever an action holds an `Option`, `None` lifts what was imposed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DebugAction {
    ForceThermal(Option<ThermalState>),
    ToggleThrottling,
    /// Starts the ramp from Cool to Critical and back, or ends it.
    ToggleHeatRamp,
    ForceBattery(Option<BatteryState>),
    ForcePhase(Option<ExecutionPhase>),
    SetTarget(Target),
    ToggleLive,
    /// In bytes.
    CapVram(Option<u64>),
    /// In milliseconds a frame.
    LoadCpu(Option<f32>),
    LoadGpu(Option<f32>),
    Fault(AgentId, Option<Fault>),
    Pin(AgentId, Option<StrategyId>),
    Weigh(AgentId, Option<f32>),
    PreviewDevice(Option<Profile>),
    /// Reads a profile's file and previews it.
    OpenProfile(PathBuf),
    PreviewBudget(Option<f32>),
    ForceRound,
    EmergencyStop,
    ClearAll,
    Look(Look),
    Record(PathBuf),
    StopRecording,
    /// Has exports cover the whole history again.
    ForgetRecorded,
    OpenTrace(PathBuf),
    Export(Format, PathBuf),
    ClearLog,
}

/// The moment that the panels are to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Look {
    /// Each frame as it comes. This closes an opened trace.
    Live,
    /// The frame under way at this time.
    At(f64),
    /// So many frames later, or earlier.
    Step(isize),
    /// The round with this serial number.
    Round(u64),
    /// The round that gave the agent the strategy that it had at this time.
    Why(AgentId, f64),
}

impl ControlRoom {
    /// Does what `action` asks. A failure becomes [news](Self::take_news).
    pub(crate) fn apply(&mut self, action: DebugAction, engine: &mut Engine) {
        if let Err(problem) = self.try_apply(action, engine) {
            self.news.push(Err(problem));
        }
    }

    fn try_apply(&mut self, action: DebugAction, engine: &mut Engine) -> Result<(), Diagnostic> {
        use DebugAction::*;
        let ramp = self.ramp.take_if(|_| {
            matches!(action, ForceThermal(_) | ToggleThrottling | ToggleHeatRamp | ClearAll)
        });
        let governor = engine.governor_mut();
        match action {
            ForceThermal(state) => governor.controls_mut().forced.thermal = state,
            ToggleThrottling => {
                let thermal = &mut governor.controls_mut().forced.thermal;
                *thermal = Some(ThermalState::Throttling).filter(|state| *thermal != Some(*state));
            }
            ToggleHeatRamp if ramp.is_some() => governor.controls_mut().forced.thermal = None,
            ToggleHeatRamp => {
                governor.controls_mut().forced.thermal = Some(ThermalState::Cool);
                self.ramp = Some(HeatRamp::default());
            }
            ForceBattery(state) => governor.controls_mut().forced.battery = state,
            ForcePhase(phase) => governor.controls_mut().forced.phase = phase,
            SetTarget(target) => governor.controls_mut().target = target,
            ToggleLive => governor.controls_mut().live ^= true,
            CapVram(bytes) => governor.controls_mut().forced.vram_cap_bytes = bytes,
            LoadCpu(ms) => governor.controls_mut().forced.cpu_load_ms = ms,
            LoadGpu(ms) => governor.controls_mut().forced.gpu_load_ms = ms,
            Fault(agent, fault) => governor.controls_mut().rule_mut(agent).fault = fault,
            Pin(agent, strategy) => {
                governor.pin(agent, strategy).map_err(|it| Diagnostic::error(it.to_string()))?;
            }
            Weigh(agent, weight) => governor.controls_mut().rule_mut(agent).weight = weight,
            PreviewDevice(profile) => {
                let own = self.surveyor.own_scores.or_else(|| own_scores(engine.gpu()?));
                let device = profile.as_ref().and_then(|it| it.against(own));
                if let Some(profile) = profile.filter(|_| device.is_none()) {
                    return self.surveyor.calibrate_to_preview(profile, engine);
                }
                let forced = &mut engine.governor_mut().controls_mut().forced;
                (forced.device, forced.budget_ms) = (device, None);
            }
            OpenProfile(file) => {
                let profile = read_profile(&file)?;
                self.add_profile(profile.clone());
                self.try_apply(PreviewDevice(Some(profile)), engine)?;
            }
            PreviewBudget(ms) => governor.controls_mut().forced.budget_ms = ms,
            ForceRound => governor.force_round(),
            EmergencyStop => governor.emergency_stop(),
            ClearAll => governor.controls_mut().clear(),
            Look(look) => self.look(look),
            Record(path) => self.record_to(&path, engine)?,
            StopRecording => self.stop_recording()?,
            ForgetRecorded => self.recorded = None,
            OpenTrace(path) => self.open_trace(path),
            Export(format, path) => self.export(format, path, engine)?,
            ClearLog => self.log.clear(),
        }
        Ok(())
    }
}
