//! Keeps the DCC told of the situation and of what people have asked for.

use std::time::Duration;

use super::link::DccLink;
use super::names::{Names, UnknownName};
use crate::components::Budget;
use crate::control::{Controls, DccInput, Situation};
use crate::core::ExecutionPhase;
use crate::data::{Checkpoint, World};
use crate::infra::sensors::{SensorReading, SensorThread, Sensors};

const BACKGROUND_AFTER: Duration = Duration::from_secs(10);

/// What the window is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attention {
    /// It has the keyboard.
    #[default]
    Focused,
    /// It has the keyboard, and something in it is being dragged.
    Dragging,
    /// Another window has the keyboard.
    Unfocused,
    /// It cannot be seen.
    Minimised,
}

#[derive(Default)]
pub(super) struct SituationReporter {
    pub situation: Situation,
    /// The user's controls, with the scene's `Budget` filling in what they leave open.
    pub effective: Controls,
    pub reading: SensorReading,
    sensors: Option<SensorThread>,
    attention: Attention,
    has_had_focus: bool,
    attended_at: Duration,
    told: Option<(Situation, Controls)>,
    seen: Checkpoint,
}

impl SituationReporter {
    pub fn new(is_software: bool, sensors: Option<Box<dyn Sensors>>) -> Self {
        let situation = Situation { software: is_software, ..Situation::default() };
        Self { situation, sensors: sensors.map(SensorThread::start), ..Self::default() }
    }

    pub fn set_attention(&mut self, attention: Attention) {
        self.attention = attention;
        self.has_had_focus |= attention == Attention::Focused;
    }

    /// Makes the next report tell everything, for a DCC that has started again.
    pub fn forget_what_was_told(&mut self) {
        self.told = None;
    }

    /// Reads the window's state and the sensors.
    pub fn observe(&mut self, phase: ExecutionPhase, now: Duration, controls: &Controls) {
        let is_exempt = phase == ExecutionPhase::Simulation
            || controls.forces_anything()
            || !self.has_had_focus;
        self.situation.dragging = self.attention == Attention::Dragging;
        if matches!(self.attention, Attention::Focused | Attention::Dragging) || is_exempt {
            self.attended_at = now;
        }
        let is_away = self.attention == Attention::Minimised
            || now.saturating_sub(self.attended_at) > BACKGROUND_AFTER;
        self.situation.phase = if is_away { ExecutionPhase::Background } else { phase };
        if let Some(sensors) = &mut self.sensors {
            self.reading = sensors.latest();
        }
        (self.situation.thermal, self.situation.battery) =
            (self.reading.thermal, self.reading.battery);
    }

    /// Sends what has changed since the last report.
    pub fn report(
        &mut self,
        controls: &Controls,
        world: &World,
        names: Names<'_>,
        link: &mut DccLink,
    ) {
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let is_told = self.told.as_ref().is_some_and(|(_, told)| told == controls);
        if !is_told || world.has_changed::<Budget>(since) {
            let budget = world.query::<&Budget>().next();
            self.situation.scene_fps = budget.map(|budget| budget.target_fps);
            self.effective = with_rules_of(budget, controls.clone(), names);
            link.send(DccInput::Controls(Box::new(self.effective.clone())));
        }
        if !is_told || self.told.as_ref().is_none_or(|(told, _)| *told != self.situation) {
            link.send(DccInput::Situation(self.situation));
            self.told = Some((self.situation, controls.clone()));
        }
    }
}

fn with_rules_of(budget: Option<&Budget>, mut controls: Controls, names: Names<'_>) -> Controls {
    for asked in budget.into_iter().flat_map(|budget| &budget.rules) {
        let Some(agent) = or_warn(names.agent(&asked.agent)) else { continue };
        let known = |name: &str| or_warn(names.strategy(agent, name)).flatten();
        let rule = controls.rule_mut(agent);
        rule.weight = rule.weight.or(Some(asked.weight));
        rule.floor = rule.floor.or(known(&asked.floor));
        rule.pin = rule.pin.or(known(&asked.pin));
    }
    controls
}

fn or_warn<T>(found: Result<T, UnknownName>) -> Option<T> {
    if let Err(error) = &found {
        tracing::warn!("In the scene's Budget, {error}");
    }
    found.ok()
}
