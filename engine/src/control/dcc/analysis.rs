//! Phase B: whether the costs themselves call for a round, and the fine steps between rounds.

use std::time::Duration;

use super::Dcc;
use crate::control::judge::{Judge, Verdict};
use crate::control::learning::RESTING;
use crate::control::patience::{Better, Change};
use crate::control::roster::Rung;
use crate::control::{Outlook, Trigger};
use crate::core::AgentId;

/// Between searches for a better plan, while frames are on time. A scale rises a step in as long.
const SEARCH_INTERVAL: Duration = Duration::from_millis(60);
const REVIEW_INTERVAL: Duration = Duration::from_secs(2);
/// A fine step must gain this many points, so that the scale does not tremble.
const LEAST_FINE_GAIN: f64 = 0.3;

impl Dcc {
    pub(super) fn analyse(&mut self) -> Option<Trigger> {
        let elapsed = self.now.saturating_sub(self.last_search);
        if elapsed < SEARCH_INTERVAL && self.misses.latest != Some(self.now) {
            return None;
        }
        self.last_search = self.now;
        let judge = self.judge();
        let Verdict { space, chosen } = judge.verdict();
        let Some(granted) = judge.keepable(&chosen.places) else {
            return Some(self.cause_of_retreat());
        };
        let held = finest(&judge, &granted);
        self.glide(&judge, &held, elapsed);

        let better = change(&judge, &held, &chosen.places);
        // A pause between frames is no time spent waiting.
        let frame = Duration::from_secs_f32(self.outlook().target_ms() / 1000.0);
        let waited = elapsed.min(4 * frame.max(SEARCH_INTERVAL));
        match self.patience.endure(waited.as_secs_f64(), better) {
            Some(Change::Retreat) => return Some(self.cause_of_retreat()),
            Some(Change::Upgrade) => return Some(Trigger::Headroom),
            None => {}
        }
        if held != space.top() && self.tries_a_probe(&judge, &chosen.places) {
            return Some(Trigger::Probe);
        }
        let is_stale = chosen.fits != self.outlook().fits || self.has_drifted(&judge, &held);
        let is_due = self.now.saturating_sub(self.last_round) >= REVIEW_INTERVAL;
        (better.is_none() && is_stale && is_due).then_some(Trigger::Review)
    }

    /// Moves each scale toward `wanted`: down at once, and up a step at a time.
    fn glide(&mut self, judge: &Judge, wanted: &[usize], elapsed: Duration) {
        let steps = elapsed.div_duration_f32(SEARCH_INTERVAL).min(3.0) as u8;
        for ((known, prospects), place) in self.roster.0.iter_mut().zip(&judge.agents).zip(wanted) {
            if let Some(Rung { cut, .. }) = &mut known.granted {
                *cut = prospects.all[*place].rung.cut.max(cut.eased(steps));
            }
        }
    }

    /// Believes that the GPU is quicker than it seems, if that is likely and would buy more than the
    /// `best` plan of the `sober` judge. Until one has succeeded, a probe must be harmless if it
    /// fails: it risks no more frames, and takes no strategy away.
    fn tries_a_probe(&mut self, sober: &Judge, best: &[usize]) -> bool {
        let Some(hopeful) = self.learning.probe() else { return false };
        let known = std::mem::replace(&mut self.learning, hopeful);
        let judge = self.judge();
        let places = judge.verdict().chosen.places;
        let keeps_all = judge.agents.iter().zip(&places).all(|(it, at)| !it.is_lower(*at));
        // Whole strategies may be too far apart to keep the GPU busy and be on time, but scales are not.
        let is_on_time = !sober.has_fine_steps || sober.is_usually_on_time(&places);
        let is_harmless = keeps_all
            && is_on_time
            && judge.risk_with_times_of(sober, &places) <= self.misses.tolerated();
        let is_safe = known.knows_the_clock_falls() || is_harmless;
        let is_worth_it = is_safe && judge.worth(&places) > sober.worth(best);
        if !is_worth_it {
            self.learning = known;
        }
        is_worth_it
    }

    /// Lowers the scales in `places` to pay for a cross-fade of shadows, if the plan begins one.
    /// Returns the agent that must switch without it, because no scale is low enough.
    pub(super) fn pay_for_a_fade(&self, judge: &Judge, places: &mut Vec<usize>) -> Option<AgentId> {
        let mut agents = self.roster.0.iter().zip(&judge.agents).zip(&*places);
        let ((fader, _), _) =
            agents.find(|((known, prospects), at)| known.rests() && prospects.is_switch(**at))?;
        if self.outlook().software || self.controls.rule(fader.id).pin.is_some() {
            return None;
        }
        let dearer = self.judge().while_fading();
        let lowered = finest(&dearer, places);
        if !dearer.is_usually_on_time(&lowered) {
            return Some(fader.id);
        }
        *places = lowered;
        None
    }

    fn cause_of_retreat(&self) -> Trigger {
        let (Outlook { multiplier, thermal, .. }, wanted) =
            (self.outlook(), self.heuristics.wanted_multiplier());
        let has_missed =
            self.misses.latest.is_some_and(|at| self.now.saturating_sub(at) < REVIEW_INTERVAL);
        match thermal.map(|thermal| thermal.multiplier()) {
            Some(heat) if multiplier > heat && heat == wanted => Trigger::Thermal,
            _ if multiplier > wanted => Trigger::Battery,
            _ if has_missed => Trigger::Overload,
            _ => Trigger::Forecast,
        }
    }

    fn has_drifted(&self, judge: &Judge, places: &[usize]) -> bool {
        let noticeable = 0.03 * self.outlook().target_ms();
        let differs = |a: f32, b: f32| (a - b).abs() > noticeable.max(0.4 * a.min(b));
        self.roster.0.iter().zip(&judge.agents).zip(places).any(|((known, prospects), place)| {
            let now = prospects.all[*place].offer.predicted;
            // What is expected of a lane that rests moves with each waking.
            let is_steady = f64::from(now.gpu_ms) >= RESTING * prospects.all[*place].ms[1];
            differs(now.cpu_ms, known.contracted.cpu_ms)
                || is_steady && differs(now.gpu_ms, known.contracted.gpu_ms)
                || known.memory_limit.is_some_and(|limit| now.vram_bytes > limit)
        })
    }
}

/// `granted` with each agent's scale where it has most value, its strategy staying as it is.
fn finest(judge: &Judge, granted: &[usize]) -> Vec<usize> {
    let mut places = granted.to_vec();
    for (agent, prospects) in judge.agents.iter().enumerate() {
        let mut best = None;
        let level = prospects.all[granted[agent]].rung.level;
        for (place, _) in
            prospects.open().filter(|(at, it)| *at != granted[agent] && it.rung.level == level)
        {
            let (_, most) = *best
                .get_or_insert_with(|| (granted[agent], judge.value(&places) + LEAST_FINE_GAIN));
            places[agent] = place;
            let value = judge.value(&places);
            if value > most {
                best = Some((place, value));
            }
        }
        places[agent] = best.map_or(granted[agent], |(place, _)| place);
    }
    places
}

/// What `plan` has over `held`, unless no strategy changes.
fn change(judge: &Judge, held: &[usize], plan: &[usize]) -> Option<Better> {
    let switches = || judge.agents.iter().zip(plan).filter(|(it, place)| it.is_switch(**place));
    let visibility = switches().map(|(it, _)| it.switch_visibility).reduce(|a, b| a + b)?;
    let gain = judge.value(plan) - judge.value(held);
    let is_mostly_utility = 2.0 * (judge.worth(plan) - judge.worth(held)) >= gain;
    let change = if is_mostly_utility { Change::Upgrade } else { Change::Retreat };
    Some(Better { change, gain, visibility, stumble: switches().map(|(it, _)| it.stumble).sum() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::{Controls, DccInput, DccOutput, Target};
    use crate::core::{Cost, Cut, NegotiationResponse, Scaling, StrategyId, StrategyOption};
    use crate::telemetry::{FrameCost, TelemetryEvent};

    /// Render's cut and whether shadows switch abruptly, when render takes `gpu_ms` of 10 and its
    /// lower strategy has `least_scale`. Shadows rise from a pin at low, to the `pin` if there is one.
    fn after_a_shadow_switch(
        gpu_ms: f32,
        least_scale: f32,
        pin: Option<&'static str>,
    ) -> (Cut, bool) {
        let option = |name, gpu_ms, utility| {
            StrategyOption::new(StrategyId::new(name), Cost { gpu_ms, ..Cost::default() }, utility)
        };
        let render = [("low", least_scale, 0.5, 0.0), ("high", 1.0, gpu_ms, 30.0)].map(
            |(name, scale, gpu_ms, utility)| StrategyOption {
                scaling: Some(Scaling { scale, gpu_ms }),
                ..option(name, gpu_ms, utility)
            },
        );
        let shadows = [("low", 0.0), ("high", 10.0)]
            .map(|(name, utility)| StrategyOption { rests: true, ..option(name, 0.01, utility) });
        let (mut dcc, mut controls) = (Dcc::new(), Controls::default());
        controls.target = Target::Fps(100.0);
        let mut plan = None;
        for (frame, pin) in [(0, Some("low")), (1, pin)] {
            controls.rule_mut(AgentId::SHADOW).pin = pin.map(StrategyId::new);
            let news = [
                DccInput::Controls(Box::new(controls.clone())),
                DccInput::Telemetry(TelemetryEvent::Frame(FrameCost::new(frame, 0.1, 0.01))),
            ];
            dcc.step(Duration::ZERO, news);
            let offers = [(AgentId::RENDER, render), (AgentId::SHADOW, shadows)]
                .map(|(id, options)| DccInput::Offers(NegotiationResponse::new(id, options)));
            plan = dcc.step(Duration::ZERO, offers.into_iter().chain([DccInput::Answered]));
        }
        let Some(DccOutput::Plan(plan)) = plan else { panic!("no round has ended") };
        assert!(plan.budgets.iter().all(|it| it.strategy_id.as_str() == "high"));
        (plan.budgets[0].cut, plan.budgets[1].is_abrupt)
    }

    #[test]
    fn a_fade_is_paid_for_with_scale_or_else_left_out() {
        assert_eq!(after_a_shadow_switch(5.0, 0.5, None), (Cut::NONE, false));
        let (cut, is_abrupt) = after_a_shadow_switch(8.2, 0.5, None);
        assert!(cut > Cut::NONE && !is_abrupt);
        assert_eq!(after_a_shadow_switch(8.2, 1.0, None), (Cut::NONE, true));
    }

    #[test]
    fn a_pinned_switch_has_no_fade_to_pay_for() {
        assert_eq!(after_a_shadow_switch(8.2, 0.5, Some("high")), (Cut::NONE, false));
    }
}
