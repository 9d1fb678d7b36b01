//! Quality against budget.

use super::arbitrator::{AgentOptions, PlanSpace};
use super::{Bar, ByAgent, OfferRecord, RoundRecord};
use crate::core::StrategyId;

/// No curve has more points than this.
const MOST_POINTS: usize = 200;

/// An agent that is served first would otherwise flatten all that the others give up.
const MOST_WEIGHT: f32 = 4.0;

/// The best plan that one budget buys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The least budget that buys it, in milliseconds.
    pub budget_ms: f32,
    /// Its weighted utility over that of every agent's top strategy.
    pub quality: f32,
    /// Each agent's strategy.
    pub plan: ByAgent<StrategyId>,
}

impl RoundRecord {
    /// What this round would have granted under each budget, cheapest first. Pins, floors, weights
    /// and the VRAM cap hold; heat and other passing rules do not.
    pub fn quality_curve(&self) -> Vec<CurvePoint> {
        let options = |(agent, offers): (_, &Vec<OfferRecord>)| {
            let holds = |bar: &Bar| matches!(bar, Bar::Pin | Bar::Floor | Bar::Failing | Bar::Vram);
            let offers = offers
                .iter()
                .map(|offer| OfferRecord { barred: offer.barred.filter(holds), ..*offer });
            AgentOptions::new(
                offers.collect(),
                self.grants.get(agent).map_or(1.0, |grant| grant.weight),
                None,
            )
        };
        let mut space =
            PlanSpace::new(self.offers.iter().map(options).collect(), [f64::MAX; 2], &self.outlook);
        if space
            .agents
            .iter()
            .any(|options| options.offers.iter().all(|offer| offer.barred.is_some()))
        {
            return Vec::new();
        }
        let worth = |options: &AgentOptions, level: usize| {
            options.offers[level].utility * options.weight.min(MOST_WEIGHT)
        };
        let top: f32 =
            space.agents.iter().map(|options| worth(options, options.offers.len() - 1)).sum();
        let next = || {
            let levels = Some(space.arbitrate()).filter(|chosen| chosen.fits)?.levels;
            let [cpu_ms, gpu_ms, _] = space.load(&levels);
            let budget_ms = cpu_ms.max(gpu_ms);
            // Plans within a hundredth of each other differ by less than the noise.
            space.limits[..2].fill(budget_ms * 0.99 - 1e-4);
            let total: f32 = space
                .agents
                .iter()
                .zip(&levels)
                .map(|(options, level)| worth(options, *level))
                .sum();
            let chosen = self.offers.iter().zip(&levels);
            Some(CurvePoint {
                budget_ms: budget_ms as f32,
                quality: total / top.max(f32::MIN_POSITIVE),
                plan: chosen
                    .map(|((agent, offers), level)| (agent, offers[*level].strategy))
                    .collect(),
            })
        };
        let mut points: Vec<_> = std::iter::from_fn(next).take(MOST_POINTS).collect();
        points.reverse();
        points
    }
}
