//! Picks the best plan within the limits, once the margins are settled.

use super::Shortage;
use super::allowance::{Allowance, ByChannel, Line, megabytes};
use super::knapsack::{self, Choice, Load, add, fits};
use super::learning::Margin;
use super::prospects::{Prospect, Prospects, cost_of};
use crate::core::{Cost, ResourceKind};

/// A switch never costs more than this share of an agent's whole range.
const MOST_OF_RANGE: f64 = 0.45;

/// A frame that a switch misses must be paid back within so many seconds.
const PAYBACK: f64 = 30.0;

/// All that a plan is chosen from. A plan is a place among each agent's prospects.
#[derive(Clone)]
pub(super) struct PlanSpace<'a> {
    pub agents: &'a [Prospects],
    pub limits: Load,
    /// What unowned time takes besides.
    taken: Load,
    allowance: Allowance,
    /// On each channel's times.
    factors: ByChannel,
    /// What a switch of the usual visibility must gain.
    switch_price: f64,
}

#[derive(Clone)]
pub(super) struct ChosenPlan {
    pub places: Vec<usize>,
    pub fits: bool,
    pub is_exact: bool,
}

impl<'a> PlanSpace<'a> {
    /// When nothing fits, an agent is not cut for less than this share of the shortest frame.
    pub const NOT_WORTH_CUTTING: f64 = 0.02;

    /// It has no margins, and no limit on time.
    pub fn new(agents: &'a [Prospects], allowance: Allowance, switch_price: f64) -> Self {
        let (limits, factors) =
            ([f64::MAX, f64::MAX, allowance.megabytes], vec![[1.0; 2]; agents.len() + 1]);
        Self { agents, limits, taken: [0.0; 3], allowance, factors, switch_price }
    }

    /// With a margin for each line, and the limits that `unowned_ms` then leaves.
    pub fn within(mut self, margins: &[Margin], unowned_ms: [f64; 2]) -> Self {
        for (line, margin) in self.allowance.lines.iter().zip(margins) {
            for (own, factors) in self.factors.iter_mut().zip(&margin.factors) {
                own[line.resources()].copy_from_slice(&factors[line.resources()]);
            }
            let unowned = [0, 1].map(|at| unowned_ms[at] * self.factors[0][at]);
            let left = self.allowance.budget_ms(*line, unowned)
                - margin.extra * self.allowance.deadline_ms;
            self.limits[line.index()] = left.max(0.0);
            self.taken[line.index()] = line.of(unowned_ms);
        }
        self
    }

    /// The plan in force, if every agent has a grant.
    pub fn granted(&self) -> Option<Vec<usize>> {
        self.agents.iter().map(|prospects| prospects.granted).collect()
    }

    pub fn reserved(&self, agent: usize, place: usize) -> Cost {
        cost_of(
            self.reserved_ms(agent, place),
            self.agents[agent].all[place].offer.predicted.vram_bytes,
        )
    }

    fn reserved_ms(&self, agent: usize, place: usize) -> [f64; 2] {
        let Prospect { ms, offer, .. } = self.agents[agent].all[place];
        // Hope for an untried strategy may eat its margin, and no more.
        let least = [offer.predicted.cpu_ms, offer.predicted.gpu_ms];
        [0, 1].map(|at| (ms[at] * self.factors[agent + 1][at]).max(least[at].into()))
    }

    pub fn load(&self, places: &[usize]) -> Load {
        places
            .iter()
            .enumerate()
            .map(|(agent, place)| self.load_at(agent, *place))
            .fold([0.0; 3], add)
    }

    fn load_at(&self, agent: usize, place: usize) -> Load {
        let mut load =
            [0.0, 0.0, megabytes(self.agents[agent].all[place].offer.predicted.vram_bytes)];
        for line in self.allowance.lines {
            load[line.index()] = line.of(self.reserved_ms(agent, place));
        }
        load
    }

    /// The resource that the plan overruns by the greatest share.
    pub fn shortage(&self, places: &[usize]) -> Option<Shortage> {
        self.worst_of(self.load(places), |_| true)
    }

    fn worst_of(&self, load: Load, counts: impl Fn(usize) -> bool) -> Option<Shortage> {
        let share = |at: &usize| load[*at] / self.limits[*at].max(1e-9);
        let short =
            (0..3).filter(|at| counts(*at) && load[*at] > self.limits[*at] + knapsack::SLACK);
        let worst = short.max_by(|a, b| share(a).total_cmp(&share(b)))?;
        Some(Shortage {
            resource: ResourceKind::ALL[worst],
            amount: (load[worst] - self.limits[worst]) as f32,
            shared: worst < 2 && self.allowance.lines == [Line::Both],
        })
    }

    /// What the plan `before` overruns and `after` has less of, or else what it overruns most.
    pub fn relieved(&self, before: &[usize], after: &[usize]) -> Option<Shortage> {
        let (old, new) = (self.load(before), self.load(after));
        self.worst_of(old, |at| new[at] < old[at]).or_else(|| self.shortage(before))
    }

    /// What a switch to `place` must gain.
    pub fn price(&self, agent: usize, place: usize) -> f64 {
        let prospects = &self.agents[agent];
        if !prospects.is_switch(place) {
            return 0.0;
        }
        let range = prospects.worth(prospects.all.len() - 1) - prospects.worth(0);
        let price = self.switch_price * prospects.switch_visibility;
        price.min(MOST_OF_RANGE * range.abs()) + prospects.stumble / PAYBACK
    }

    /// Each agent's best.
    pub fn top(&self) -> Vec<usize> {
        self.agents.iter().map(|it| it.open().next_back().map_or(0, |(place, _)| place)).collect()
    }

    /// The best plan within the limits. If there is none, it is the one that passes them by least.
    pub fn arbitrate(&self) -> ChosenPlan {
        // With room for everything there is nothing to trade, however little a switch would gain.
        let top = self.top();
        if fits(self.load(&top), self.limits) {
            return ChosenPlan { places: top, fits: true, is_exact: true };
        }
        let groups: Vec<_> = (0..self.agents.len()).map(|agent| self.choices(agent)).collect();
        if let Some(found) = knapsack::solve(&groups, self.limits) {
            return ChosenPlan { places: found.levels, fits: true, is_exact: found.is_exact };
        }
        let lowest: Vec<_> =
            groups.iter().map(|group| group.first().map_or(0, |it| it.level)).collect();
        let raised = |to: Load| {
            let raise = |at: usize| match to[at] > self.limits[at] {
                true => to[at] + Self::NOT_WORTH_CUTTING / 2.0 * (to[at] + self.taken[at]),
                false => self.limits[at],
            };
            knapsack::solve(&groups, [0, 1, 2].map(raise))
        };
        match raised(knapsack::least(&groups)).or_else(|| raised(self.load(&lowest))) {
            Some(found) => {
                ChosenPlan { places: found.levels, fits: false, is_exact: found.is_exact }
            }
            None => ChosenPlan { places: lowest, fits: false, is_exact: false },
        }
    }

    fn choices(&self, agent: usize) -> Vec<Choice> {
        let prospects = &self.agents[agent];
        let choice = |(place, _)| Choice {
            level: place,
            load: self.load_at(agent, place),
            worth: prospects.worth(place) - self.price(agent, place),
        };
        prospects.open().map(choice).collect()
    }
}
