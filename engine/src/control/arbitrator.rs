//! Lays the offers out with their predicted costs, and picks a plan.

use super::knapsack::{self, Choice, Load, add, fits};
use super::model::{CostModel, Estimate};
use super::roster::{KnownAgent, Roster};
use super::{Controls, OfferRecord, Outlook, Shortage, rules};
use crate::core::{Cost, ResourceKind};

/// What a switch must gain, in utility points: under a steady load, and under a restless one,
/// where the gain will not last.
const SWITCH_PRICE: (f64, f64) = (0.8, 6.0);
/// A switch never costs more than this share of an agent's whole range.
const MOST_OF_RANGE: f64 = 0.45;
/// The deviations by which an untried strategy is taken to be cheaper than it seems. Without
/// them, one that was declared too dear would never be tried, and so never corrected.
const CURIOSITY: f32 = 0.35;
/// A greater doubt earns no more curiosity.
const MOST_DOUBT: f32 = 0.18;
/// When nothing fits, an agent is not cut for less than this share of the least load.
const NOT_WORTH_CUTTING: f64 = 0.02;
/// When nothing fits, a plan this near the least load is kept, since estimates swap places.
const WITHIN_NOISE: f64 = 0.08;
const MEGABYTE: f64 = (1 << 20) as f64;

/// How many deviations of noise a plan must have room for. The gap keeps plans from bouncing.
#[derive(Clone, Copy)]
pub(super) enum Stance {
    /// For a short while, since the estimates' own noise crosses the line for staying now and then.
    Linger,
    Stay,
    Retreat,
    Advance,
}

impl Stance {
    fn deviations(self, model: &CostModel) -> f64 {
        match self {
            Self::Linger => 2.36 + 0.15 * model.restlessness(),
            Self::Stay if model.is_settling() => 2.0,
            Self::Stay => 2.7,
            Self::Retreat => 3.05,
            Self::Advance => 3.05,
        }
    }
}

/// What one agent could be granted in a round.
pub(super) struct AgentOptions {
    pub offers: Vec<OfferRecord>,
    pub weight: f32,
    pub granted: Option<usize>,
    /// Its strategies differ mainly on the GPU, so it is not cut to relieve the CPU.
    is_gpu_bound: bool,
}

/// All that a plan is chosen from.
pub(super) struct PlanSpace {
    pub agents: Vec<AgentOptions>,
    pub limits: Load,
    software: bool,
    switch_price: f64,
}

pub(super) struct ChosenPlan {
    pub levels: Vec<usize>,
    pub fits: bool,
    pub is_exact: bool,
}

/// Prices strategies from what the DCC has learnt.
#[derive(Clone, Copy)]
pub(super) struct Predictor<'a> {
    pub roster: &'a Roster,
    pub models: &'a [CostModel; 2],
    pub controls: &'a Controls,
    pub emergency_ceiling: Option<usize>,
}

impl Predictor<'_> {
    /// The previewed device's CPU and GPU speeds, against this machine's.
    pub fn speeds(&self) -> [f32; 2] {
        let speeds = self
            .controls
            .forced
            .device
            .as_ref()
            .map_or([1.0; 2], |it| [it.cpu_speed, it.gpu_speed]);
        speeds.map(|speed| if speed.is_nan() { 1.0 } else { speed.clamp(1e-3, 1e3) })
    }

    /// A strategy's predicted and reserved costs, or with no `source` those of unowned time.
    pub fn price(&self, source: Option<(usize, usize)>, stance: Stance) -> OfferRecord {
        let known = source.map(|(agent, _)| &self.roster.0[agent]);
        let offer = known.zip(source).map(|(known, (_, level))| known.offers[level]);
        let declared = offer.map(|offer| offer.cost).unwrap_or_default();
        let [cpu, gpu] = [(0, declared.cpu_ms), (1, declared.gpu_ms)].map(|(at, declared_ms)| {
            let estimate = self.models[at].estimate(
                source,
                known.and_then(|known| known.granted),
                declared_ms,
            );
            let (Estimate { mean_ms, surge_ms, doubt, .. }, margin) =
                (estimate, self.models[at].margin(stance.deviations(&self.models[at])));
            let reserved = (mean_ms * margin.usual).max(surge_ms * margin.surge)
                * (1.0 - CURIOSITY * doubt.min(MOST_DOUBT));
            let speed = self.speeds()[at];
            (mean_ms / speed, reserved / speed, estimate)
        });
        let vram_bytes =
            (declared.vram_bytes as f64 * known.map_or(1.0, |known| known.vram_factor)) as u64;
        let main = if cpu.0 >= gpu.0 { cpu.2 } else { gpu.2 };
        OfferRecord {
            strategy: offer.map(|offer| offer.strategy_id).unwrap_or_default(),
            utility: offer.map_or(0.0, |offer| offer.utility),
            declared,
            predicted: Cost { cpu_ms: cpu.0, gpu_ms: gpu.0, vram_bytes },
            reserved: Cost { cpu_ms: cpu.1, gpu_ms: gpu.1, vram_bytes },
            uncertainty: main.doubt,
            measured: main.is_measured,
            barred: None,
        }
    }

    /// Whether the plan in force still fits.
    pub fn holds(&self, outlook: &Outlook, stance: Stance) -> bool {
        let granted =
            self.roster.0.iter().enumerate().map(|(agent, known)| Some((agent, known.granted?)));
        let loads = granted.map(|source| {
            Some(load_of(self.price(Some(source?), stance).reserved, outlook.software))
        });
        let total = loads.into_iter().try_fold([0.0; 3], |total, load| Some(add(total, load?)));
        total.is_some_and(|total| {
            fits(total, PlanSpace::new(Vec::new(), self.limits(outlook, stance), outlook).limits)
        })
    }

    /// The agents' CPU and GPU time.
    fn limits(&self, outlook: &Outlook, stance: Stance) -> [f64; 2] {
        let unowned = load_of(self.price(None, stance).reserved, outlook.software);
        let limit = |taken: f64| {
            (f64::from(outlook.target_ms()) - taken).max(0.0) * f64::from(outlook.multiplier)
        };
        [unowned[0], unowned[1]]
            .map(|taken| self.controls.forced.budget_ms.map_or_else(|| limit(taken), f64::from))
    }

    pub fn plan_space(&self, outlook: &Outlook, stance: Stance) -> PlanSpace {
        let options = |(agent, known): (usize, &KnownAgent)| {
            let levels = 0..known.offers.len();
            let mut offers: Vec<_> =
                levels.map(|level| self.price(Some((agent, level)), stance)).collect();
            let is_over_cap = |level: usize| {
                outlook.vram_cap_bytes.is_some_and(|cap| offers[level].predicted.vram_bytes > cap)
            };
            let rule = self.controls.rule(known.id);
            let bars = rules::bars(known, rule, outlook, self.emergency_ceiling, is_over_cap);
            for (offer, bar) in offers.iter_mut().zip(bars) {
                offer.barred = bar;
            }
            let own = rule
                .weight
                .filter(|weight| weight.is_finite())
                .map_or(1.0, |weight| weight.clamp(0.0, 1e4));
            AgentOptions::new(offers, own * known.weight(outlook.phase), known.granted)
        };
        let agents = self.roster.0.iter().enumerate().map(options).collect();
        let restlessness = self.models.iter().map(CostModel::restlessness).fold(0.0, f64::max);
        let switch_price = SWITCH_PRICE.0 + (SWITCH_PRICE.1 - SWITCH_PRICE.0) * restlessness;
        PlanSpace { switch_price, ..PlanSpace::new(agents, self.limits(outlook, stance), outlook) }
    }
}

impl AgentOptions {
    pub fn new(offers: Vec<OfferRecord>, weight: f32, granted: Option<usize>) -> Self {
        let [low, high] =
            [offers.first(), offers.last()].map(|it| it.map(|it| it.declared).unwrap_or_default());
        let is_gpu_bound = high.gpu_ms - low.gpu_ms > 4.0 * (high.cpu_ms - low.cpu_ms).max(0.0);
        Self { offers, weight, granted, is_gpu_bound }
    }
}

pub(super) fn load_of(cost: Cost, software: bool) -> Load {
    let (cpu, gpu, megabytes) =
        (f64::from(cost.cpu_ms), f64::from(cost.gpu_ms), cost.vram_bytes as f64 / MEGABYTE);
    if software { [cpu + gpu, 0.0, megabytes] } else { [cpu, gpu, megabytes] }
}

impl PlanSpace {
    pub fn new(agents: Vec<AgentOptions>, [cpu_ms, gpu_ms]: [f64; 2], outlook: &Outlook) -> Self {
        let megabytes = outlook.vram_cap_bytes.map_or(f64::MAX, |bytes| bytes as f64 / MEGABYTE);
        Self {
            agents,
            limits: [cpu_ms, gpu_ms, megabytes],
            software: outlook.software,
            switch_price: SWITCH_PRICE.0,
        }
    }

    /// The plan in force, if every agent has a grant.
    pub fn granted(&self) -> Option<Vec<usize>> {
        self.agents.iter().map(|options| options.granted).collect()
    }

    pub fn load(&self, levels: &[usize]) -> Load {
        let loads =
            self.agents.iter().zip(levels).map(|(options, level)| self.load_at(options, *level));
        loads.fold([0.0; 3], add)
    }

    fn load_at(&self, options: &AgentOptions, level: usize) -> Load {
        let mut cost = options.offers[level].reserved;
        if let Some(granted) = options.granted.filter(|_| options.is_gpu_bound && !self.software) {
            cost.cpu_ms = options.offers[granted].reserved.cpu_ms;
        }
        load_of(cost, self.software)
    }

    /// The resource that the plan overruns by the greatest share.
    pub fn shortage(&self, levels: &[usize]) -> Option<Shortage> {
        self.worst_of(self.load(levels), |_| true)
    }

    fn worst_of(&self, load: Load, counts: impl Fn(usize) -> bool) -> Option<Shortage> {
        let share = |at: &usize| load[*at] / self.limits[*at].max(1e-9);
        let short =
            (0..3).filter(|at| counts(*at) && load[*at] > self.limits[*at] + knapsack::SLACK);
        let worst = short.max_by(|a, b| share(a).total_cmp(&share(b)))?;
        Some(Shortage {
            resource: ResourceKind::ALL[worst],
            amount: (load[worst] - self.limits[worst]) as f32,
        })
    }

    /// What the plan `before` overruns and `after` has less of, or else what it overruns most.
    pub fn relieved(&self, before: &[usize], after: &[usize]) -> Option<Shortage> {
        let (old, new) = (self.load(before), self.load(after));
        self.worst_of(old, |at| new[at] < old[at]).or_else(|| self.shortage(before))
    }

    /// Whether `after` has less than `before` of something that `before` overruns.
    pub fn is_relief(&self, before: &[usize], after: &[usize]) -> bool {
        let (old, new) = (self.load(before), self.load(after));
        self.worst_of(old, |at| new[at] < old[at]).is_some()
    }

    /// The best plan within the limits. If there is none, the limits that cannot be met are raised
    /// just enough, so that only what relieves them is cut.
    pub fn arbitrate(&self) -> ChosenPlan {
        let groups: Vec<_> = self.agents.iter().map(|options| self.choices(options)).collect();
        // With room for everything there is nothing to trade, however little a switch would gain.
        let best: Vec<_> =
            groups.iter().map(|group| group.last().map_or(0, |it| it.level)).collect();
        if fits(self.load(&best), self.limits) {
            return ChosenPlan { levels: best, fits: true, is_exact: true };
        }
        if let Some(found) = knapsack::solve(&groups, self.limits) {
            return ChosenPlan { levels: found.levels, fits: true, is_exact: found.is_exact };
        }
        let lowest: Vec<_> =
            groups.iter().map(|group| group.first().map_or(0, |it| it.level)).collect();
        let held = self.granted().map(|levels| self.load(&levels));
        let raised = |to: Load| {
            let raise = |at: usize| {
                if to[at] > self.limits[at] {
                    let held =
                        held.map(|it| it[at]).filter(|it| *it < to[at] * (1.0 + WITHIN_NOISE));
                    (to[at] * (1.0 + NOT_WORTH_CUTTING)).max(held.unwrap_or(0.0))
                } else {
                    self.limits[at]
                }
            };
            knapsack::solve(&groups, [0, 1, 2].map(raise))
        };
        match raised(knapsack::least(&groups)).or_else(|| raised(self.load(&lowest))) {
            Some(found) => {
                ChosenPlan { levels: found.levels, fits: false, is_exact: found.is_exact }
            }
            None => ChosenPlan { levels: lowest, fits: false, is_exact: false },
        }
    }

    fn choices(&self, options: &AgentOptions) -> Vec<Choice> {
        let range = options
            .offers
            .iter()
            .map(|offer| f64::from(offer.utility * options.weight))
            .fold(0.0, f64::max);
        let price = self.switch_price.min(MOST_OF_RANGE * range);
        let open = options.offers.iter().enumerate().filter(|(_, offer)| offer.barred.is_none());
        let choice = |(level, offer): (usize, &OfferRecord)| {
            let is_switch = options.granted.is_some_and(|granted| granted != level);
            // An agent weighed at 0 still takes what nobody else wants.
            let worth = f64::from(offer.utility * options.weight.max(1e-4))
                - if is_switch { price } else { 0.0 };
            Choice { level, load: self.load_at(options, level), worth }
        };
        open.map(choice).collect()
    }
}
