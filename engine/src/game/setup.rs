//! How a game extends the engine.

use std::any::Any;

use super::systems::{FlexibleSystem, Systems, Tempo};
use super::world::GameWorld;
use crate::assets::{Importer, importers};
use crate::components::builtin_registry;
use crate::core::{Agent, AgentId, Lane, Lifetime, Resources};
use crate::lanes::render::{Pass, PassList, PassOrigin};
use crate::reflect::{ComponentRegistry, ComponentType, Reflected};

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

/// An engine's parts, while plugins may still add to them.
pub struct Setup {
    pub(crate) registry: ComponentRegistry,
    pub(crate) resources: Resources,
    pub(crate) systems: Systems,
    pub(crate) passes: PassList,
    pub(crate) agents: Vec<Box<dyn Agent>>,
    pub(crate) lanes: Vec<(AgentId, Box<dyn Lane>)>,
}

impl Setup {
    pub(crate) fn new() -> Self {
        Self {
            registry: builtin_registry(),
            resources: Resources::default(),
            systems: Systems::default(),
            passes: PassList::default(),
            agents: Vec::new(),
            lanes: Vec::new(),
        }
    }
    /// Lets scenes hold a component, and the inspector show it. It takes the place of any of its name.
    pub fn component<T: Reflected>(&mut self) -> &mut Self {
        self.registry.register::<T>();
        self
    }

    /// The same for a component that is [described](ComponentType::described) at run time.
    pub fn component_type(&mut self, kind: ComponentType) -> &mut Self {
        self.registry.add(kind);
        self
    }

    /// Runs `system` once each time a scene begins to play.
    pub fn on_start(&mut self, system: impl FnMut(&mut GameWorld<'_>) + 'static) -> &mut Self {
        self.systems.on_start.push(Box::new(system));
        self
    }

    /// Runs `system` in every simulated frame, before physics.
    pub fn system(&mut self, system: impl FnMut(&mut GameWorld<'_>) + 'static) -> &mut Self {
        self.systems.each_frame.push((Box::new(system), Tempo::Simulated));
        self
    }

    /// The same, and also while the game has paused itself. Only such a system sees every signal and use.
    pub fn menu_system(&mut self, system: impl FnMut(&mut GameWorld<'_>) + 'static) -> &mut Self {
        self.systems.each_frame.push((Box::new(system), Tempo::PausedToo));
        self
    }

    /// Runs `system` after the others, and lets the `script` agent leave it out of frames when time
    /// is short. Its `delta` is the time since it last ran. It sees the events, collisions and key
    /// presses only of the frames in which it runs.
    pub fn flexible_system(
        &mut self,
        system: impl FnMut(&mut GameWorld<'_>) + 'static,
    ) -> &mut Self {
        self.systems.flexible.push(FlexibleSystem::new(Box::new(system)));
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

    /// Lets the whole program read one more format of file, wherever it reads that kind of asset.
    pub fn importer(&mut self, importer: impl Importer) -> &mut Self {
        importers::register(importer);
        self
    }

    /// Adds a pass to every picture.
    pub fn pass(&mut self, pass: impl Pass + 'static) -> &mut Self {
        self.boxed_pass(Box::new(pass), PassOrigin::Plugin)
    }

    pub(crate) fn boxed_pass(&mut self, mut pass: Box<dyn Pass>, origin: PassOrigin) -> &mut Self {
        pass.install(&mut self.resources);
        self.passes.add(pass, origin);
        self
    }

    /// Adds state that systems and lanes find by its type. It lasts as long as the engine.
    pub fn resource(&mut self, value: impl Any) -> &mut Self {
        self.resources.insert(value);
        self
    }

    /// Adds state that `make` makes anew whenever `lifetime` begins.
    pub fn resource_for<T: Any>(
        &mut self,
        lifetime: Lifetime,
        make: impl Fn() -> T + 'static,
    ) -> &mut Self {
        self.resources.insert_for(lifetime, make);
        self
    }
}
