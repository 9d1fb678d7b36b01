//! Weighs what a plan is worth against the frames that it would miss, and so settles the margins.

use super::allowance::{Allowance, ByChannel, Line};
use super::arbitrator::{ChosenPlan, PlanSpace};
use super::learning::{Dangers, Margin};
use super::misses::Misses;
use super::prospects::{Predictor, Prospects};
use super::{Outlook, knapsack};
use crate::core::{Cut, FADING_COST};

/// A missed frame costs as much as so many perfect frames are worth. Under a calm load a margin
/// is cheap and saves nearly all; under a restless one it is dear, and `Misses` sets the limit.
const CALM_PRICE: f64 = 17.0;
const RESTLESS_PRICE: f64 = 0.8;
/// Fine steps can hold any margin exactly, so they need none to spare.
const FINE_PRICE: f64 = 5.0;
/// A load is half restless when this share of frames are surprises.
const UNREST: f64 = 0.003;
/// What each miss past the tolerated share costs besides.
const INTOLERANCE: f64 = 6.0;
/// The margins that are tried: deviations of noise, and shares of the surprises.
const DEVIATIONS: [f64; 4] = [2.8, 1.7, 2.25, 3.3];
const COVERED: [f64; 5] = [0.35, 0.6, 0.8, 0.93, 1.0];

pub(super) struct Judge {
    pub agents: Vec<Prospects>,
    pub has_fine_steps: bool,
    allowance: Allowance,
    unowned_ms: [f64; 2],
    /// Each line's, with the price of a miss on it.
    dangers: Vec<(Dangers, f64)>,
    /// The least times that each channel can have.
    least: ByChannel,
    /// The utility of every agent's best strategy: as it is, and with the weights.
    perfect: (f64, f64),
    switch_price: f64,
    misses: Misses,
}

/// A plan, with the margins under which it is the best.
pub(super) struct Verdict<'a> {
    pub space: PlanSpace<'a>,
    pub chosen: ChosenPlan,
}

/// A miss is dearer the more have been missed already.
fn intolerance(misses: Misses) -> f64 {
    INTOLERANCE * (1.0 + 2.0 * misses.debt().powi(2))
}

impl Judge {
    pub fn new(predictor: Predictor<'_>, outlook: &Outlook, misses: Misses) -> Self {
        let (mut agents, unowned_ms) = (predictor.prospects(outlook), predictor.unowned_ms());
        let mut allowance = Allowance::new(outlook, &predictor.controls.forced);
        if predictor.learning.frames == 0 {
            // Declared costs can be wrong many times over, so the first frames use a part only.
            allowance.deadline_ms /= 3.0;
        }
        let least = |prospects: &Prospects| {
            [0, 1].map(|at| prospects.open().map(|(_, it)| it.ms[at]).fold(f64::MAX, f64::min))
        };
        let least: ByChannel =
            std::iter::once(unowned_ms).chain(agents.iter().map(least)).collect();
        let (mut plain, mut weighted) = (0.0, 0.0);
        for prospects in &agents {
            let top = prospects
                .all
                .iter()
                .map(|it| f64::from(it.offer.utility.abs()))
                .fold(0.0, f64::max);
            (plain, weighted) = (plain + top, weighted + top * prospects.weight.max(1.0));
        }
        let frame_seconds = f64::from(outlook.target_ms()) / 1000.0;
        for prospects in &mut agents {
            // An agent that mostly rests must do all its work in the frame of a switch.
            let Some(held) = prospects.granted.map(|at| prospects.all[at]) else { continue };
            let spared = [
                held.ms[0] - f64::from(held.offer.predicted.cpu_ms),
                held.ms[1] - f64::from(held.offer.predicted.gpu_ms),
            ];
            let share = allowance.lines.iter().map(|line| line.of(spared)).fold(0.0, f64::max)
                / allowance.deadline_ms;
            prospects.stumble =
                intolerance(misses) * plain * frame_seconds * (4.0 * share).min(1.0);
        }
        let has_fine_steps =
            agents.iter().flat_map(Prospects::open).any(|(_, it)| it.rung.cut != Cut::NONE);
        let priced = |dangers: Dangers| {
            let calm = 1.0 / (1.0 + (dangers.unrest() / UNREST).powi(2));
            let is_fine = has_fine_steps && dangers.line != Line::Cpu;
            (
                dangers,
                if is_fine {
                    FINE_PRICE
                } else {
                    RESTLESS_PRICE + (CALM_PRICE - RESTLESS_PRICE) * calm
                },
            )
        };
        Self {
            dangers: predictor
                .learning
                .dangers(predictor.roster, allowance, &least)
                .into_iter()
                .map(priced)
                .collect(),
            perfect: (f64::max(plain, 1.0), f64::max(weighted, 1.0)),
            switch_price: predictor.patience.switch_price(),
            agents,
            has_fine_steps,
            allowance,
            unowned_ms,
            least,
            misses,
        }
    }

    /// With no margins.
    fn space(&self) -> PlanSpace<'_> {
        PlanSpace::new(&self.agents, self.allowance, self.switch_price)
    }

    fn times(&self, places: &[usize]) -> ByChannel {
        let owned =
            self.agents.iter().zip(places).map(|(prospects, place)| prospects.all[*place].ms);
        std::iter::once(self.unowned_ms).chain(owned).collect()
    }

    /// The plan in force, if no rule bars it and its memory fits or is no more than that of the one `beside` it.
    pub fn keepable(&self, beside: &[usize]) -> Option<Vec<usize>> {
        let space = self.space();
        let granted = space.granted()?;
        let [megabytes, other] = [granted.as_slice(), beside].map(|it| space.load(it)[2]);
        let is_allowed = megabytes <= self.allowance.megabytes.max(other) + knapsack::SLACK
            && self.agents.iter().zip(&granted).all(|(it, at)| it.all[*at].offer.barred.is_none());
        is_allowed.then_some(granted)
    }

    pub fn worth(&self, places: &[usize]) -> f64 {
        self.agents.iter().zip(places).map(|(prospects, place)| prospects.worth(*place)).sum()
    }

    /// As while shadows fade, when agents that shade pixels take longer.
    pub fn while_fading(mut self) -> Self {
        for prospect in self.agents.iter_mut().flat_map(|it| &mut it.all) {
            if prospect.scale.is_some() {
                prospect.ms[1] *= f64::from(FADING_COST);
            }
        }
        self
    }

    /// Whether most frames of the plan would be on time.
    pub fn is_usually_on_time(&self, places: &[usize]) -> bool {
        let times = self.times(places);
        self.dangers.iter().all(|(dangers, _)| dangers.risk_of_noise(&times) < 0.1)
    }

    /// The share of frames that surprises would make the plan miss, if its times were those of `other`.
    pub fn risk_with_times_of(&self, other: &Self, places: &[usize]) -> f64 {
        let times = other.times(places);
        self.dangers.iter().map(|(dangers, _)| dangers.risk_of_surprises(&times)).sum()
    }

    /// Its worth, less what its misses cost.
    pub fn value(&self, places: &[usize]) -> f64 {
        let (times, (plain, weighted)) = (self.times(places), self.perfect);
        let (mut priced, mut lasting, mut overrun) = (0.0, 0.0, 0.0);
        for (dangers, price) in &self.dangers {
            let noise = dangers.risk_of_noise(&times);
            let surprises = (1.0 - noise) * dangers.risk_of_surprises(&times);
            priced += price * (noise + surprises);
            // A little risk from noise may pass with the load.
            lasting += surprises + noise * noise;
            // Where every plan misses, what counts is by how much.
            let [own, least] = [&times, &self.least].map(|it| dangers.usual_share(it));
            overrun += (own / least.max(1.0) - 1.0 - PlanSpace::NOT_WORTH_CUTTING).max(0.0);
        }
        let past = |times: f64| (lasting - times * self.misses.tolerated()).max(0.0) + overrun;
        // Even an agent that is served first must yield to misses. That price dwarfs all other
        // utility, so it waits for a risk that a few unlucky frames cannot feign.
        let intolerable = plain * past(1.0) + (weighted - plain) * past(2.0);
        self.worth(places) - plain * priced - intolerance(self.misses) * intolerable
    }

    /// Tries margins one line at a time, and keeps those whose best plan has the greatest value.
    pub fn verdict(&self) -> Verdict<'_> {
        let mut margins: Vec<_> =
            self.dangers.iter().map(|(it, _)| it.margin_for_noise(DEVIATIONS[0])).collect();
        let (mut best, mut most) = self.under(&margins);
        let plain = best.space.clone();
        for (line, (dangers, _)) in self.dangers.iter().enumerate() {
            let times = self.times(&best.chosen.places);
            let is_safe = dangers.risk_of_surprises(&times) < 1e-4;
            if is_safe && best.chosen.fits && best.chosen.places == best.space.top() {
                continue;
            }
            let mut tried: Vec<_> =
                DEVIATIONS[1..].iter().map(|it| dangers.margin_for_noise(*it)).collect();
            if !is_safe {
                tried.extend(dangers.margins_for_surprises(&times, &COVERED));
            }
            for margin in tried {
                let kept = std::mem::replace(&mut margins[line], margin);
                let (verdict, value) = self.under(&margins);
                if (value, verdict.chosen.fits) > (most, best.chosen.fits) {
                    (best, most) = (verdict, value);
                } else {
                    margins[line] = kept;
                }
            }
        }
        // A margin that nothing fits may still lead to the best plan, whose usual frames are on time.
        if !best.chosen.fits && plain.shortage(&best.chosen.places).is_none() {
            (best.space, best.chosen.fits) = (plain, true);
        }
        best
    }

    /// The best plan under `margins`, and its value after the price of its switches.
    fn under(&self, margins: &[Margin]) -> (Verdict<'_>, f64) {
        let space = self.space().within(margins, self.unowned_ms);
        let chosen = space.arbitrate();
        let price: f64 =
            chosen.places.iter().enumerate().map(|(at, it)| space.price(at, *it)).sum();
        let value = self.value(&chosen.places) - price;
        (Verdict { space, chosen }, value)
    }
}
