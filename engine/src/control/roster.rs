//! The agents, as the DCC knows them from their messages.

use crate::core::{
    AgentId, Cost, ExecutionPhase, NegotiationResponse, PhaseWeights, StrategyId, StrategyOption,
    released, within,
};

const MOST_WEIGHT: f32 = 1e4;

pub(super) struct KnownAgent {
    pub id: AgentId,
    /// From the lowest quality to the highest, and never empty.
    pub offers: Vec<StrategyOption>,
    /// The index of the offer in force.
    pub granted: Option<usize>,
    /// What it was expected to cost when its contract was drawn.
    pub contracted: Cost,
    /// The video memory that its contract allows, if there is a cap.
    pub memory_limit: Option<u64>,
    weights: PhaseWeights,
    pub is_stalled: bool,
    pub health: f32,
    /// Video memory that it really held, over what it declared.
    pub vram_factor: f64,
}

impl KnownAgent {
    /// Above 1 if the phase holds it critical.
    pub fn weight(&self, phase: ExecutionPhase) -> f32 {
        let stated = self.weights.get(phase);
        stated.map_or_else(|| released::weight(self.id, phase), |it| within(it, 0.0, MOST_WEIGHT))
    }
    pub fn level_of(&self, strategy: StrategyId) -> Option<usize> {
        self.offers.iter().position(|offer| offer.strategy_id == strategy)
    }
}

/// What a response changed, besides costs.
#[derive(PartialEq, Eq)]
pub(super) enum OfferChange {
    None,
    Strategies,
    Failures,
}

#[derive(Default)]
pub(super) struct Roster(pub Vec<KnownAgent>);

impl Roster {
    pub fn find(&mut self, id: AgentId) -> Option<(usize, &mut KnownAgent)> {
        self.0.iter_mut().enumerate().find(|(_, known)| known.id == id)
    }

    pub fn hear(&mut self, response: &NegotiationResponse) -> OfferChange {
        let (id, mut offers) = (response.agent_id, response.strategies().to_vec());
        if offers.is_empty() {
            return OfferChange::None;
        }
        let usable = |number: f32| if number.is_finite() { number.clamp(0.0, 1e6) } else { 0.0 };
        for StrategyOption { cost, utility, .. } in &mut offers {
            (cost.cpu_ms, cost.gpu_ms) = (usable(cost.cpu_ms), usable(cost.gpu_ms));
            *utility = usable(utility.abs()).copysign(*utility);
        }
        let Some((_, known)) = self.find(id) else {
            let (granted, contracted) = (None, Cost::default());
            self.0.push(KnownAgent {
                id,
                offers,
                granted,
                contracted,
                memory_limit: None,
                weights: response.weights,
                is_stalled: false,
                health: 1.0,
                vram_factor: 1.0,
            });
            return OfferChange::Strategies;
        };
        known.weights = response.weights;
        let old = std::mem::replace(&mut known.offers, offers);
        known.granted = known.granted.and_then(|level| known.level_of(old[level].strategy_id));
        let pairs = || old.iter().zip(&known.offers);
        if old.len() != known.offers.len() || pairs().any(|(a, b)| a.strategy_id != b.strategy_id) {
            OfferChange::Strategies
        } else if pairs().any(|(a, b)| a.failing != b.failing) {
            OfferChange::Failures
        } else {
            OfferChange::None
        }
    }
}
