//! How a game extends the engine.

use std::any::Any;

use super::GameWorld;
use crate::core::{Agent, AgentId, Lane, Resources};
use crate::reflect::{ComponentRegistry, Reflected};

/// A bundle of components, systems, lanes and agents. A function that takes a [`Setup`] is one.
pub trait Plugin {
    /// Adds the plugin's parts to an engine that is being built.
    fn build(&self, setup: &mut Setup);
}

impl<F: Fn(&mut Setup)> Plugin for F {
    fn build(&self, setup: &mut Setup) {
        self(setup);
    }
}

pub(super) type System = Box<dyn FnMut(&mut GameWorld<'_>)>;

/// Game code, in the order in which it was added.
#[derive(Default)]
pub(super) struct Systems {
    pub(super) on_start: Vec<System>,
    pub(super) each_frame: Vec<System>,
}

/// An engine's parts, while plugins may still add to them.
pub struct Setup {
    pub(super) registry: ComponentRegistry,
    pub(super) resources: Resources,
    pub(super) systems: Systems,
    pub(super) agents: Vec<Box<dyn Agent>>,
    pub(super) lanes: Vec<(AgentId, Box<dyn Lane>)>,
}

impl Setup {
    /// Lets scenes hold a component, and the inspector show it.
    pub fn component<T: Reflected>(&mut self) -> &mut Self {
        self.registry.register::<T>();
        self
    }

    /// Runs `system` once each time a scene begins to play.
    pub fn on_start(&mut self, system: impl FnMut(&mut GameWorld<'_>) + 'static) -> &mut Self {
        self.systems.on_start.push(Box::new(system));
        self
    }

    /// Runs `system` in every simulated frame, before physics.
    pub fn system(&mut self, system: impl FnMut(&mut GameWorld<'_>) + 'static) -> &mut Self {
        self.systems.each_frame.push(Box::new(system));
        self
    }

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
