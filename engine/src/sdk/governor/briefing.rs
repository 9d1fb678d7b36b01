//! Keeps the DCC told of the situation and of what people have asked for.

use std::time::Duration;

use super::{Governor, UnknownName};
use crate::components::Budget;
use crate::control::{Controls, DccInput, Situation};
use crate::core::ExecutionPhase;
use crate::data::{Checkpoint, World};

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
pub(super) struct Briefing {
    pub attention: Attention,
    pub has_had_focus: bool,
    attended_at: Duration,
    pub situation: Situation,
    /// The user's controls, with the scene's `Budget` filling in what they leave open.
    pub effective: Controls,
    pub told: Option<(Situation, Controls)>,
    seen: Checkpoint,
}

impl Governor {
    pub(super) fn brief(&mut self, phase: ExecutionPhase, now: Duration, world: &World) {
        let briefing = &mut self.briefing;
        let is_exempt = phase == ExecutionPhase::Simulation
            || self.controls.forces_anything()
            || !briefing.has_had_focus;
        briefing.situation.dragging = briefing.attention == Attention::Dragging;
        if matches!(briefing.attention, Attention::Focused | Attention::Dragging) || is_exempt {
            briefing.attended_at = now;
        }
        let is_away = briefing.attention == Attention::Minimised
            || now.saturating_sub(briefing.attended_at) > BACKGROUND_AFTER;
        briefing.situation.phase = if is_away { ExecutionPhase::Background } else { phase };
        self.reading = self.sensors.as_mut().map_or(self.reading, |sensors| sensors.latest());
        (briefing.situation.thermal, briefing.situation.battery) =
            (self.reading.thermal, self.reading.battery);

        let since = std::mem::replace(&mut briefing.seen, world.checkpoint());
        let is_told =
            briefing.told.as_ref().is_some_and(|(_, controls)| *controls == self.controls);
        if !is_told || world.has_changed::<Budget>(since) {
            let budget = world.query::<&Budget>().next();
            self.briefing.situation.scene_fps = budget.map(|budget| budget.target_fps);
            self.briefing.effective = self.with_rules_of(budget);
            self.link.send(DccInput::Controls(Box::new(self.briefing.effective.clone())));
        }
        let Briefing { situation, told, .. } = &mut self.briefing;
        if !is_told || told.as_ref().is_none_or(|(told, _)| told != situation) {
            self.link.send(DccInput::Situation(*situation));
            *told = Some((*situation, self.controls.clone()));
        }
    }

    fn with_rules_of(&self, budget: Option<&Budget>) -> Controls {
        let mut controls = self.controls.clone();
        for asked in budget.into_iter().flat_map(|budget| &budget.rules) {
            let Some(agent) = or_warn(self.agent_named(&asked.agent)) else { continue };
            let known = |name: &str| or_warn(self.strategy_named(agent, name)).flatten();
            let rule = controls.rule_mut(agent);
            rule.weight = rule.weight.or(Some(asked.weight));
            rule.floor = rule.floor.or(known(&asked.floor));
            rule.pin = rule.pin.or(known(&asked.pin));
        }
        controls
    }
}

fn or_warn<T>(found: Result<T, UnknownName>) -> Option<T> {
    if let Err(error) = &found {
        tracing::warn!("In the scene's Budget, {error}");
    }
    found.ok()
}
