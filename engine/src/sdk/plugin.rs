//! How a game extends the engine.

use std::any::Any;

use crate::core::{Agent, AgentId, Lane, Resources};

/// A bundle of components, systems, lanes and agents.
pub trait Plugin {
    /// Adds the plugin's parts to an engine that is being built.
    fn build(&self, setup: &mut Setup);
}

impl<F: Fn(&mut Setup)> Plugin for F {
    fn build(&self, setup: &mut Setup) {
        self(setup);
    }
}

/// An engine's parts, while plugins may still add to them.
pub struct Setup {
    pub(super) resources: Resources,
    pub(super) agents: Vec<Box<dyn Agent>>,
    pub(super) lanes: Vec<(AgentId, Box<dyn Lane>)>,
}

impl Setup {
    /// Adds an agent, which takes part in every round.
    pub fn agent(&mut self, agent: impl Agent + 'static) -> &mut Self {
        self.agents.push(Box::new(agent));
        self
    }

    /// Gives an agent, built in or not, one more strategy to offer.
    pub fn lane(&mut self, agent: AgentId, lane: impl Lane) -> &mut Self {
        self.lanes.push((agent, Box::new(lane)));
        self
    }

    /// Adds state that systems and lanes find by its type.
    pub fn resource(&mut self, value: impl Any) -> &mut Self {
        self.resources.insert(value);
        self
    }
}
