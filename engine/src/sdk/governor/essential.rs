//! An agent's work that cannot be traded: it is timed, and never held back.

use std::sync::Arc;

use super::calls;

use crate::control::AgentFrame;
use crate::core::{Agent, LaneContext, Stage, contain};

/// With less of it than this, and nothing for its lane to do, an agent counts as idle.
const NOTICEABLE_MS: f32 = 0.1;
/// How far one frame moves what is expected of the next.
const LEARNING_RATE: f32 = 0.2;

#[derive(Default)]
pub(super) struct EssentialWork {
    /// In the frame under way.
    pub spent_ms: f32,
    usual_ms: f32,
    /// The stage in which it is failing, and why.
    failure: Option<(Stage, Arc<str>)>,
}

impl EssentialWork {
    pub fn begin_frame(&mut self) {
        self.spent_ms = 0.0;
    }

    pub fn run(&mut self, agent: &mut dyn Agent, stage: Stage, ctx: &LaneContext<'_>) {
        match contain(|| calls::run_essential(agent, stage, ctx)) {
            Ok(()) => {
                self.failure.take_if(|(failing, _)| *failing == stage);
            }
            Err(error) if self.failure.is_none() => {
                let id = agent.dispatcher().id();
                tracing::error!("The {id} agent's essential work failed: {error}");
                self.failure = Some((stage, format!("its essential work failed: {error}").into()));
            }
            // It is tried in every frame, and told of once.
            Err(_) => {}
        }
    }

    pub fn problem(&self) -> Option<&Arc<str>> {
        self.failure.as_ref().map(|(_, cause)| cause)
    }

    /// Counts the frame's work into the agent's record of it.
    pub fn add_to(&mut self, part: &mut AgentFrame) {
        part.essential_ms = self.spent_ms;
        part.cpu_ms += self.spent_ms;
        part.predicted.cpu_ms += self.usual_ms;
        if let Some(contract) = &mut part.contract {
            contract.cpu_ms += self.spent_ms;
        }
        part.idle &= self.usual_ms.min(self.spent_ms) < NOTICEABLE_MS;
        if part.message.is_none() {
            part.message = self.problem().cloned();
        }
        self.usual_ms += LEARNING_RATE * (self.spent_ms - self.usual_ms);
    }
}
