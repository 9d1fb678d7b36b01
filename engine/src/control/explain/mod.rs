//! A round's record, worded from the arbitrator's own figures.

mod cause;
mod wording;

use super::arbitrator::{ChosenPlan, PlanSpace};
use super::prospects::{Predictor, cost_of};
use super::{Balance, Grant, NextBetter, OfferRecord, Outlook, RoundRecord, Shortage, Trigger};
use crate::core::{AgentId, Cost, Cut, ResourceKind};
use crate::telemetry::MetricStore;

pub(super) struct Explainer<'a> {
    pub trigger: Trigger,
    pub has_new_settings: bool,
    pub outlook: Outlook,
    pub predictor: Predictor<'a>,
    pub store: &'a MetricStore,
    pub space: &'a PlanSpace<'a>,
    pub chosen: &'a ChosenPlan,
}

impl Explainer<'_> {
    pub fn write(&self) -> RoundRecord {
        let ids = || self.predictor.roster.0.iter().map(|known| known.id);
        // A round that seeks more is about its own plan, whatever the last would lack under its margins.
        let seeks_more = matches!(self.trigger, Trigger::Headroom | Trigger::Probe);
        let held = self.space.granted().filter(|_| !seeks_more);
        let shortage = held.as_ref().and_then(|it| self.space.relieved(it, &self.chosen.places));
        let balance = match held.zip(shortage) {
            Some((held, shortage)) => {
                let of_last_plan = held != self.chosen.places;
                Balance { of_last_plan, ..self.balance(&held, Some(shortage.resource)) }
            }
            None => self.balance(&self.chosen.places, None),
        };
        let mut record = RoundRecord {
            trigger: self.trigger,
            outlook: self.outlook,
            forced: self.predictor.controls.forced.clone(),
            unowned: cost_of(self.predictor.unowned_ms(), 0),
            shortage,
            balance: Some(balance),
            exact: self.chosen.is_exact,
            offers: ids().enumerate().map(|(at, id)| (id, self.offers(at))).collect(),
            grants: ids().enumerate().map(|(at, id)| (id, self.grant(at, id, shortage))).collect(),
            ..RoundRecord::default()
        };
        record.steps = self.steps(&record, balance);
        record.reason = self.reason(&record, balance);
        record
    }

    /// Each strategy at its own scale.
    fn offers(&self, agent: usize) -> Vec<OfferRecord> {
        let whole = self.space.agents[agent]
            .all
            .iter()
            .enumerate()
            .filter(|(_, it)| it.rung.cut == Cut::NONE);
        whole
            .map(|(place, it)| OfferRecord {
                reserved: self.space.reserved(agent, place),
                ..it.offer
            })
            .collect()
    }

    fn grant(&self, at: usize, agent: AgentId, shortage: Option<Shortage>) -> Grant {
        let (prospects, place) = (&self.space.agents[at], self.chosen.places[at]);
        let (given, previous) =
            (prospects.all[place], prospects.granted.map(|it| prospects.all[it]));
        let (strategy, level) = (given.offer.strategy, given.rung.level);
        let next = prospects.whole(level + 1).map(|better| {
            let mut raised = self.chosen.places.clone();
            raised[at] = better;
            let OfferRecord { strategy, barred, .. } = prospects.all[better].offer;
            NextBetter { strategy, needs: self.space.shortage(&raised), barred }
        });
        let what = match previous {
            _ if self.predictor.controls.rule(agent).pin == Some(strategy) => {
                format!("{agent} is pinned to {strategy}")
            }
            Some(old) if old.rung.level > level => {
                let cause = match (old.offer.barred, shortage) {
                    (Some(bar), _) => format!("because {}", bar.explanation()),
                    (None, Some(shortage)) => format!("because the frame was short of {shortage}"),
                    (None, None) => "to make room for what is worth more".to_owned(),
                };
                format!("{agent} fell from {} to {strategy} {cause}", old.offer.strategy)
            }
            Some(old) if old.rung.level < level => {
                format!("{agent} rose from {} to {strategy}", old.offer.strategy)
            }
            _ => format!("{agent} runs at {strategy}"),
        };
        let scaled = match given.scale.filter(|_| given.rung.cut != Cut::NONE) {
            Some(scale) => format!(", scaled down to {:.0}%", 100.0 * scale),
            None => String::new(),
        };
        let way_up = next.map_or_else(|| "that is its best".to_owned(), way_up);
        Grant {
            strategy,
            previous: previous.map(|old| old.offer.strategy),
            scale: given.scale,
            weight: prospects.weight as f32,
            predicted: given.offer.predicted,
            contract: self.contract(self.space.reserved(at, place), given.ms),
            next,
            reason: format!("{what}{scaled}; {way_up}."),
        }
    }

    /// What was set aside, with a share of what is left over. A small agent gets a little more,
    /// since any interruption is long beside its work.
    fn contract(&self, mut reserved: Cost, typical_ms: [f64; 2]) -> Cost {
        // An agent that mostly rests has little set aside, and breaks no contract when it works.
        reserved.cpu_ms = reserved.cpu_ms.max(typical_ms[0] as f32);
        reserved.gpu_ms = reserved.gpu_ms.max(typical_ms[1] as f32);
        let (load, limits) = (self.space.load(&self.chosen.places), self.space.limits);
        let spread = |at: usize| (limits[at] / load[at].max(1e-6)).clamp(1.0, 1e6) as f32;
        let frame_ms = self.outlook.target_ms();
        let limit = |ms: f32, at| (ms * spread(at).min(4.0) + 0.02 * frame_ms).min(frame_ms);
        // Memory that is left over is shared evenly, so that an agent which holds none can begin to.
        let spare = (limits[2] - load[2]).max(0.0) / self.space.agents.len() as f64;
        let vram_bytes = self
            .outlook
            .vram_cap_bytes
            .map_or(0, |_| reserved.vram_bytes.saturating_add((spare * f64::from(1 << 20)) as u64));
        let gpu_ms = if reserved.gpu_ms > 0.0 {
            limit(reserved.gpu_ms, usize::from(!self.outlook.software))
        } else {
            0.0
        };
        Cost { cpu_ms: limit(reserved.cpu_ms, 0), gpu_ms, vram_bytes }
    }

    /// The plan's sum for `resource`, or else for the one of which it takes the greatest share.
    fn balance(&self, places: &[usize], resource: Option<ResourceKind>) -> Balance {
        let (load, limits) = (self.space.load(places), self.space.limits);
        let share = |at: &usize| load[*at] / limits[*at].max(1e-9);
        // Memory is worth a word only when it is short.
        let counted = (0..3).filter(|at| *at < 2 || load[*at] > limits[*at]);
        let fullest = counted.rev().max_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(0);
        let at = ResourceKind::ALL.iter().position(|it| Some(*it) == resource).unwrap_or(fullest);
        let (resource, outlook) = (ResourceKind::ALL[at], self.outlook);
        let predicted =
            self.space.agents.iter().zip(places).map(|(it, at)| it.all[*at].offer.predicted);
        let (need, budget) = match resource {
            ResourceKind::Vram => (load[at] as f32, limits[at] as f32),
            ResourceKind::Gpu => (predicted.map(|it| it.gpu_ms).sum(), outlook.gpu_budget_ms),
            _ if outlook.software => {
                (predicted.map(|it| it.cpu_ms + it.gpu_ms).sum(), outlook.budget_ms)
            }
            _ => (predicted.map(|it| it.cpu_ms).sum(), outlook.budget_ms),
        };
        Balance {
            resource,
            shared: outlook.software && resource != ResourceKind::Vram,
            of_last_plan: false,
            need,
            margin: ((load[at] - limits[at]) as f32 + budget - need).max(0.0),
            budget,
        }
    }
}

fn way_up(NextBetter { strategy, needs, barred }: NextBetter) -> String {
    match (barred, needs) {
        (Some(bar), _) => format!("{strategy} is out while {}", bar.explanation()),
        (None, Some(needs)) => format!("{strategy} would need another {needs}"),
        (None, None) => format!("{strategy} would gain too little for a switch"),
    }
}

fn listed(mut items: Vec<String>) -> Option<String> {
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}
