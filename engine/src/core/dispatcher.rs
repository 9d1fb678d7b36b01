//! The part that every agent has in common: its lanes, and which of them is in force.

use super::{AgentId, LaneContext, LaneError, LaneRegistry, StrategyId};

/// Holds an agent's lanes, and runs the granted one.
pub struct Dispatcher {
    id: AgentId,
    lanes: LaneRegistry,
    strategy: Option<StrategyId>,
}

impl Dispatcher {
    /// Until its first grant, the agent uses the lane that was registered first.
    pub fn new(id: AgentId, lanes: LaneRegistry) -> Self {
        let strategy = lanes.all().next().map(|lane| StrategyId::new(lane.strategy_name()));
        Self { id, lanes, strategy }
    }

    /// The agent's name.
    pub fn id(&self) -> AgentId {
        self.id
    }

    /// The agent's lanes.
    pub fn lanes(&self) -> &LaneRegistry {
        &self.lanes
    }

    /// The strategy in force, unless there is no lane.
    pub fn strategy(&self) -> Option<StrategyId> {
        self.strategy
    }

    /// Puts a strategy in force.
    pub fn select(&mut self, strategy: StrategyId) {
        self.strategy = Some(strategy);
    }

    /// Initialises every lane.
    pub fn initialize(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.lanes.all_mut().try_for_each(|lane| lane.on_initialize(ctx))
    }

    /// Runs the lane in force.
    pub fn dispatch(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.strategy
            .and_then(|strategy| self.lanes.get_mut(strategy.as_str()))
            .ok_or_else(|| LaneError::Failed(format!("{} has no lane to run", self.id)))?
            .execute(ctx)
    }
}
