//! The part that every agent has in common: its lanes, and which of them is in force.

use std::time::{Duration, Instant};

use super::{AgentId, Lane, LaneContext, LaneError, LaneRegistry, Progress, StrategyId};

/// Holds an agent's lanes, and runs the granted one.
pub struct Dispatcher {
    id: AgentId,
    lanes: LaneRegistry,
    strategy: Option<StrategyId>,
    initialized: Vec<StrategyId>,
    lane_time: Duration,
}

impl Dispatcher {
    /// Until its first grant, the agent uses the lane that was registered first.
    pub fn new(id: AgentId, lanes: LaneRegistry) -> Self {
        let strategy = lanes.all().next().map(|lane| StrategyId::new(lane.strategy_name()));
        Self { id, lanes, strategy, initialized: Vec::new(), lane_time: Duration::ZERO }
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

    /// Initialises every lane that has not been.
    pub fn initialize(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let names: Vec<_> = self.lanes.all().map(|lane| lane.strategy_name()).collect();
        for name in names {
            self.ready(StrategyId::new(name), ctx)?;
        }
        Ok(())
    }

    /// [`Self::run`], for an agent that decides for itself what came of it.
    pub fn dispatch(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    /// Runs the lane in force, and times it.
    pub fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let lane = self.ready(self.strategy.unwrap_or_default(), ctx)?;
        let start = Instant::now();
        let result = lane.run(ctx);
        self.lane_time += start.elapsed();
        result
    }

    /// The lane of `strategy`, initialised.
    pub(crate) fn ready(
        &mut self,
        strategy: StrategyId,
        ctx: &LaneContext<'_>,
    ) -> Result<&mut dyn Lane, LaneError> {
        let missing = || LaneError::Failed(format!("{} has no lane to run", self.id));
        let lane = self.lanes.get_mut(strategy.as_str()).ok_or_else(missing)?;
        if !self.initialized.contains(&strategy) {
            lane.on_initialize(ctx)?;
            self.initialized.push(strategy);
        }
        Ok(lane)
    }

    /// Adds a lane, in place of any other of its name.
    pub(crate) fn register(&mut self, lane: Box<dyn Lane>) {
        let strategy = StrategyId::new(lane.strategy_name());
        self.initialized.retain(|&known| known != strategy);
        self.strategy.get_or_insert(strategy);
        self.lanes.register(lane);
    }

    pub(crate) fn rename(&mut self, id: AgentId) {
        self.id = id;
    }

    /// The time spent in lanes since the last call.
    pub(crate) fn take_lane_time(&mut self) -> Duration {
        std::mem::take(&mut self.lane_time)
    }

    /// Shuts down the lanes that were initialised.
    pub(crate) fn shutdown(&mut self, ctx: &LaneContext<'_>) {
        for strategy in self.initialized.drain(..) {
            if let Some(lane) = self.lanes.get_mut(strategy.as_str()) {
                lane.on_shutdown(ctx);
            }
        }
    }
}
