//! From the situation and the user's settings to a target, a multiplier and a budget.

use super::{Controls, Outlook, Situation, Target, TargetSource};
use crate::core::{BatteryState, Cost, ThermalState};

/// How far the multiplier moves in a second.
const GLIDE: f32 = 0.7;
const SOFTWARE_RATES: [f32; 4] = [30.0, 15.0, 10.0, 5.0];
/// Below this rate, what is dragged no longer follows the hand.
const DRAGGING_RATE: f32 = 10.0;
/// How long another automatic rate must have been the right one, in seconds.
const RATE_PATIENCE: f32 = 2.0;

#[derive(Default)]
pub(super) struct Heuristics {
    pub outlook: Outlook,
    is_budget_forced: bool,
    software_fps: Option<f32>,
    seconds_wrong: f32,
}

impl Heuristics {
    /// Where the multiplier is gliding to.
    pub fn wanted_multiplier(&self) -> f32 {
        let heat = self.outlook.thermal.map_or(1.0, ThermalState::multiplier);
        heat.min(self.outlook.battery.map_or(1.0, BatteryState::multiplier))
    }

    /// The outlook once a falling multiplier has arrived. Plans are made for that, since one for a
    /// budget that is passing would soon be traded for another.
    pub fn settled(&self) -> Outlook {
        let (mut outlook, wanted) = (self.outlook, self.wanted_multiplier());
        if wanted < outlook.multiplier {
            let share = if self.is_budget_forced { 1.0 } else { wanted / outlook.multiplier };
            outlook.budget_ms *= share;
            outlook.gpu_budget_ms *= share;
            outlook.multiplier = wanted;
        }
        outlook
    }

    /// `middle_ms` is a whole frame on the middle strategies, once that can be predicted.
    pub fn update(
        &mut self,
        seconds: f32,
        situation: &Situation,
        controls: &Controls,
        unowned: Cost,
        middle_ms: Option<f32>,
    ) {
        let forced = &controls.forced;
        self.outlook.phase = forced.phase.unwrap_or(situation.phase);
        self.outlook.thermal = forced.thermal.or(situation.thermal);
        self.outlook.battery = forced.battery.or(situation.battery);
        self.outlook.software = situation.software;
        self.is_budget_forced = forced.budget_ms.is_some();
        let (wanted, reach) = (self.wanted_multiplier(), GLIDE * seconds);
        self.outlook.multiplier =
            wanted.clamp(self.outlook.multiplier - reach, self.outlook.multiplier + reach);
        if let Some(middle_ms) =
            middle_ms.filter(|_| self.outlook.multiplier == 1.0 || self.software_fps.is_none())
        {
            self.choose_software_rate(seconds, middle_ms);
        }

        let device = forced.device.as_ref();
        let chosen = if let Target::Fps(fps) = controls.target { Some(fps) } else { None };
        let least =
            if situation.dragging && self.outlook.multiplier == 1.0 { DRAGGING_RATE } else { 0.0 };
        let software_fps = self.software_fps.unwrap_or(SOFTWARE_RATES[2]).max(least);
        let automatic = match situation.software {
            true => (Some(software_fps), TargetSource::Software),
            false => (situation.display_fps, TargetSource::Display),
        };
        let sources = [
            (device.and_then(|device| device.target_fps), TargetSource::Device),
            (chosen, TargetSource::Chosen),
            (situation.scene_fps, TargetSource::Scene),
            automatic,
        ];
        let usable = |(fps, source): (Option<f32>, _)| {
            Some((fps.filter(|fps| *fps > 0.0)?.clamp(0.01, 1e5), source))
        };
        let outlook = &mut self.outlook;
        (outlook.target_fps, outlook.target_source) =
            sources.into_iter().find_map(usable).unwrap_or((60.0, TargetSource::Display));

        let taken = if outlook.software {
            [unowned.cpu_ms + unowned.gpu_ms; 2]
        } else {
            [unowned.cpu_ms, unowned.gpu_ms]
        };
        let budget = |taken: f32| {
            forced.budget_ms.unwrap_or((outlook.target_ms() - taken).max(0.0) * outlook.multiplier)
        };
        [outlook.budget_ms, outlook.gpu_budget_ms] = taken.map(budget);
        let device_cap =
            device.and_then(|device| device.vram_mb).map(|megabytes| u64::from(megabytes) << 20);
        outlook.vram_cap_bytes =
            [forced.vram_cap_bytes, device_cap, situation.vram_bytes].into_iter().flatten().min();
    }

    fn choose_software_rate(&mut self, seconds: f32, middle_ms: f32) {
        // Frames vary, and a higher rate needs more room still, or the choice would flicker.
        let room =
            |fps: f32| if self.software_fps.is_some_and(|held| fps > held) { 1.5 } else { 1.15 };
        let holds = |fps: &f32| middle_ms * room(*fps) <= 1000.0 / fps;
        let right = SOFTWARE_RATES.into_iter().find(holds).unwrap_or(SOFTWARE_RATES[3]);
        self.seconds_wrong =
            if self.software_fps == Some(right) { 0.0 } else { self.seconds_wrong + seconds };
        if self.software_fps.is_none() || self.seconds_wrong > RATE_PATIENCE {
            self.software_fps = Some(right);
        }
    }
}
