//! Quality against budget.

use super::arbitrator::{Market, Stall};
use super::{Bar, ByAgent, OfferRecord, RoundRecord};
use crate::core::StrategyId;

/// No curve has more points than this.
const MOST_POINTS: usize = 200;

/// The best plan that one budget buys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The least budget that buys it, in milliseconds.
    pub budget_ms: f32,
    /// Its utility over that of every agent's top strategy.
    pub quality: f32,
    /// Each agent's strategy.
    pub plan: ByAgent<StrategyId>,
}

impl RoundRecord {
    /// What this round would have granted under each budget, cheapest first. Pins, floors, weights
    /// and the VRAM cap hold; heat and other passing rules do not.
    pub fn quality_curve(&self) -> Vec<CurvePoint> {
        let stall = |(agent, offers): (_, &Vec<OfferRecord>)| {
            let holds = |bar: &Bar| matches!(bar, Bar::Pin | Bar::Floor | Bar::Failing | Bar::Vram);
            let offers = offers
                .iter()
                .map(|offer| OfferRecord { barred: offer.barred.filter(holds), ..*offer });
            Stall::new(
                offers.collect(),
                self.grants.get(agent).map_or(1.0, |grant| grant.weight),
                None,
            )
        };
        let mut market =
            Market::new(self.offers.iter().map(stall).collect(), [f64::MAX; 2], &self.outlook);
        if market.stalls.iter().any(|stall| stall.offers.iter().all(|offer| offer.barred.is_some()))
        {
            return Vec::new();
        }
        let top: f32 =
            self.offers.values().filter_map(|offers| offers.last()).map(|it| it.utility).sum();
        let next = || {
            let levels = Some(market.arbitrate()).filter(|verdict| verdict.fits)?.levels;
            let [cpu_ms, gpu_ms, _] = market.load(&levels);
            let budget_ms = cpu_ms.max(gpu_ms);
            // Plans within a hundredth of each other differ by less than the noise.
            market.limits[..2].fill(budget_ms * 0.99 - 1e-4);
            let chosen = || {
                self.offers
                    .iter()
                    .zip(&levels)
                    .map(|((agent, offers), level)| (agent, offers[*level]))
            };
            Some(CurvePoint {
                budget_ms: budget_ms as f32,
                quality: chosen().map(|(_, offer)| offer.utility).sum::<f32>()
                    / top.max(f32::MIN_POSITIVE),
                plan: chosen().map(|(agent, offer)| (agent, offer.strategy)).collect(),
            })
        };
        let mut points: Vec<_> = std::iter::from_fn(next).take(MOST_POINTS).collect();
        points.reverse();
        points
    }
}
