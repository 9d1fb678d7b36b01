//! What happens when a plugin's agent has the name of another.

use std::time::Duration;

use crate::core::{
    Agent, AgentId, Diagnostic, Dispatcher, ExecutionPhase, LaneContext, LaneError, Progress,
    Resources, Stage, released,
};

/// One list, in which no name is twice. A plugin's agent takes the place of its namesake. But a
/// name that the first release left free stays free: the built-in `script` becomes `khora.script`.
pub(super) fn merge(
    built_in: Vec<Box<dyn Agent>>,
    added: Vec<Box<dyn Agent>>,
) -> Vec<Box<dyn Agent>> {
    let mut agents = built_in;
    for agent in &mut agents {
        let id = agent.dispatcher().id();
        if !released::AGENTS.contains(&id) && added.iter().any(|it| it.dispatcher().id() == id) {
            agent.dispatcher_mut().rename(AgentId::from_text(&format!("khora.{id}")));
        }
    }
    for agent in added {
        match agents.iter().position(|held| held.dispatcher().id() == agent.dispatcher().id()) {
            Some(place) => {
                let replaced = agents.remove(place);
                agents.insert(place, Box::new(Replacement { agent, replaced }));
            }
            None => agents.push(agent),
        }
    }
    agents
}

/// An agent, with the one whose lanes it has replaced. The rest of the engine still needs that
/// one's resources, files and essential work.
struct Replacement {
    agent: Box<dyn Agent>,
    replaced: Box<dyn Agent>,
}

impl Agent for Replacement {
    fn dispatcher(&self) -> &Dispatcher {
        self.agent.dispatcher()
    }

    fn dispatcher_mut(&mut self) -> &mut Dispatcher {
        self.agent.dispatcher_mut()
    }

    fn stage(&self) -> Stage {
        self.agent.stage()
    }

    fn is_deferrable(&self) -> bool {
        self.agent.is_deferrable()
    }

    fn draws(&self) -> bool {
        self.agent.draws()
    }

    fn weight(&self, phase: ExecutionPhase) -> Option<f32> {
        self.agent.weight(phase)
    }

    fn preload(&mut self, ctx: &LaneContext<'_>) -> Result<Vec<Diagnostic>, LaneError> {
        Ok([self.replaced.preload(ctx)?, self.agent.preload(ctx)?].concat())
    }

    fn is_busy(&self, ctx: &LaneContext<'_>) -> bool {
        self.replaced.is_busy(ctx) || self.agent.is_busy(ctx)
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.replaced.run_essential(stage, ctx)?;
        self.agent.run_essential(stage, ctx)
    }

    fn install(&mut self, resources: &mut Resources) {
        self.replaced.install(resources);
        self.agent.install(resources);
    }

    fn take_background_time(&mut self, ctx: &LaneContext<'_>) -> Duration {
        self.agent.take_background_time(ctx)
    }

    fn vram_bytes(&self, ctx: &LaneContext<'_>) -> u64 {
        self.agent.vram_bytes(ctx)
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        self.agent.update(ctx)
    }
}
