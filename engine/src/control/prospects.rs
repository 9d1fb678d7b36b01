//! Every agent's rungs, with what each is expected to cost and what bars it.

use super::learning::Learning;
use super::patience::Patience;
use super::roster::{KnownAgent, MOST_WEIGHT, Roster, Rung};
use super::{Controls, OfferRecord, Outlook, rules};
use crate::core::{Cost, Cut, offer_under};

/// The deviations by which an untried strategy is taken to be cheaper than it seems. Without
/// them, one that was declared too dear would never be tried, and so never corrected.
const CURIOSITY: f64 = 0.9;
const MOST_DOUBT: f64 = 0.18;

/// One rung of one agent.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    pub rung: Rung,
    pub scale: Option<f32>,
    /// Nothing is reserved in it yet.
    pub offer: OfferRecord,
    /// The CPU and GPU time of a typical frame, as it is weighed.
    pub ms: [f64; 2],
}

/// What one agent could be granted.
pub(super) struct Prospects {
    /// From the lowest to the highest.
    pub all: Vec<Prospect>,
    /// The place in them of the one in force.
    pub granted: Option<usize>,
    pub weight: f64,
    pub switch_visibility: f64,
    /// What the frame that a switch would miss costs, in points times seconds, if it would.
    pub stumble: f64,
}

impl Prospects {
    pub fn open(&self) -> impl DoubleEndedIterator<Item = (usize, &Prospect)> {
        self.all.iter().enumerate().filter(|(_, it)| it.offer.barred.is_none())
    }

    pub fn is_switch(&self, to: usize) -> bool {
        self.granted.is_some_and(|from| self.all[from].rung.level != self.all[to].rung.level)
    }

    pub fn is_lower(&self, to: usize) -> bool {
        self.granted.is_some_and(|from| self.all[to].rung.level < self.all[from].rung.level)
    }

    /// An agent weighed at 0 still takes what nobody else wants.
    pub fn worth(&self, at: usize) -> f64 {
        f64::from(self.all[at].offer.utility) * self.weight.max(1e-4)
    }

    /// The place of a strategy at its own scale.
    pub fn whole(&self, level: usize) -> Option<usize> {
        self.all.iter().position(|it| it.rung == Rung::whole(level))
    }
}

/// Prices strategies from what the DCC has learnt. Under a preview its times are that device's.
#[derive(Clone, Copy)]
pub(super) struct Predictor<'a> {
    pub roster: &'a Roster,
    pub learning: &'a Learning,
    pub controls: &'a Controls,
    pub patience: &'a Patience,
    pub emergency_ceiling: Option<usize>,
}

pub(super) fn cost_of([cpu_ms, gpu_ms]: [f64; 2], vram_bytes: u64) -> Cost {
    Cost { cpu_ms: cpu_ms as f32, gpu_ms: gpu_ms as f32, vram_bytes }
}

impl Predictor<'_> {
    fn on_device(&self, ms: [f64; 2]) -> [f64; 2] {
        let speeds = self.controls.forced.speeds();
        [0, 1].map(|at| ms[at] / f64::from(speeds[at]))
    }

    pub fn unowned_ms(&self) -> [f64; 2] {
        self.on_device(self.learning.unowned_ms())
    }

    pub fn prospect(&self, agent: usize, rung: Rung) -> Prospect {
        let known = &self.roster.0[agent];
        let option = offer_under(&known.offers, rung.level, rung.cut);
        let estimate = self.learning.estimate(agent, (rung, option.cost), known.granted);
        let mut ms = estimate.ms;
        if let Some(held) = known.granted.filter(|held| held.level != rung.level) {
            let declared = offer_under(&known.offers, held.level, held.cut).cost;
            let now = self.learning.estimate(agent, (held, declared), None);
            let shares =
                [option.cost.cpu_ms / declared.cpu_ms, option.cost.gpu_ms / declared.gpu_ms];
            let bound = |at: usize| now.ms[at] * f64::from(shares[at]).sqrt();
            // A spike in its first few frames must not make a lower strategy seem no relief: neither
            // from above, for good, nor while it is held, or the two would take turns.
            if rung.level < held.level && !estimate.is_familiar {
                ms = [0, 1].map(|at| ms[at].min(bound(at)));
            } else if rung.level > held.level && !now.is_familiar {
                ms = [0, 1]
                    .map(|at| if bound(at).is_finite() { ms[at].max(bound(at)) } else { ms[at] });
            }
        }
        let ms = self.on_device(ms);
        let main = usize::from(ms[1] > ms[0]);
        let offer = OfferRecord {
            strategy: option.strategy_id,
            utility: option.utility,
            declared: option.cost,
            predicted: cost_of(
                [0, 1].map(|at| ms[at] * estimate.duty[at]),
                (option.cost.vram_bytes as f64 * known.vram_factor) as u64,
            ),
            uncertainty: estimate.doubt[main] as f32,
            measured: estimate.is_measured[main],
            ..OfferRecord::default()
        };
        let hope = if offer.measured { 0.0 } else { CURIOSITY };
        let ms = [0, 1].map(|at| ms[at] * (1.0 - hope * estimate.doubt[at].min(MOST_DOUBT)));
        Prospect { rung, scale: option.scale(), offer, ms }
    }

    pub fn prospects(&self, outlook: &Outlook) -> Vec<Prospects> {
        self.roster.0.iter().enumerate().map(|it| self.prospects_of(it, outlook)).collect()
    }

    fn prospects_of(&self, (agent, known): (usize, &KnownAgent), outlook: &Outlook) -> Prospects {
        let rule = self.controls.rule(known.id);
        let is_over_cap = |level: usize| {
            let bytes = known.offers[level].cost.vram_bytes as f64 * known.vram_factor;
            outlook.vram_cap_bytes.is_some_and(|cap| bytes as u64 > cap)
        };
        let bars = rules::bars(
            known,
            rule,
            outlook,
            (self.emergency_ceiling, self.patience.backed_off(known)),
            is_over_cap,
        );
        let prospect = |rung: Rung| {
            let mut prospect = self.prospect(agent, rung);
            let cut_bar =
                rules::bar_on_cuts(known, rule, rung.level).filter(|_| rung.cut != Cut::NONE);
            prospect.offer.barred = bars[rung.level].or(cut_bar);
            prospect
        };
        let own =
            rule.weight.filter(|it| it.is_finite()).map_or(1.0, |it| it.clamp(0.0, MOST_WEIGHT));
        Prospects {
            all: known.rungs().map(prospect).collect(),
            granted: known.rungs().position(|rung| Some(rung) == known.granted),
            weight: f64::from(own * known.weight(outlook.phase)),
            switch_visibility: known.switch_visibility.into(),
            stumble: 0.0,
        }
    }
}
