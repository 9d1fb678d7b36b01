//! Putting an engine together.

use std::sync::Arc;
use std::time::Duration;

use super::frame::Clock;
use super::play::Projected;
use super::plugin::Systems;
use super::{Engine, Governor, Input, Plugin, Setup};
use crate::agents;
use crate::assets::Assets;
use crate::components::builtin_registry;
use crate::control::Target;
use crate::core::Resources;
use crate::infra::gpu::Gpu;
use crate::infra::sensors::{Sensors, SystemSensors};
use crate::lanes::audio::Sink;
use crate::reflect::ComponentRegistry;
use crate::scene::Document;

/// How an engine's clock runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// With the wall clock. The DCC has its own thread, and sound goes to the output device.
    #[default]
    RealTime,
    /// By `1 / fps` a frame, however long the frame took. Each frame waits for the GPU and steps
    /// the DCC, and nothing is heard.
    Stepped {
        /// Frames a simulated second, which is also the rate that the DCC aims for.
        fps: f32,
    },
}

/// Chooses an [`Engine`]'s device, pace and plugins.
#[derive(Default)]
#[must_use]
pub struct EngineBuilder {
    gpu: Option<Gpu>,
    pace: Pace,
    sensors: Option<Box<dyn Sensors>>,
    plugins: Vec<Box<dyn Plugin>>,
}

impl EngineBuilder {
    /// Draws on `gpu`. Without one, the engine simulates and draws nothing.
    pub fn gpu(mut self, gpu: Gpu) -> Self {
        self.gpu = Some(gpu);
        self
    }

    /// Sets how the clock runs.
    pub fn pace(mut self, pace: Pace) -> Self {
        self.pace = pace;
        self
    }

    /// Reads `sensors` in place of the machine's own.
    pub fn sensors(mut self, sensors: impl Sensors) -> Self {
        self.sensors = Some(Box::new(sensors));
        self
    }

    /// Adds a plugin.
    pub fn plugin(mut self, plugin: impl Plugin + 'static) -> Self {
        self.plugins.push(Box::new(plugin));
        self
    }

    /// Adds several plugins, in order.
    pub fn plugins(mut self, plugins: impl IntoIterator<Item = Box<dyn Plugin>>) -> Self {
        self.plugins.extend(plugins);
        self
    }

    /// The components that the engine would know, for reading scenes without starting one.
    pub fn registry(&self) -> Arc<ComponentRegistry> {
        Arc::new(self.setup().registry)
    }

    /// Starts the engine, with an empty scene.
    pub fn build(self) -> Engine {
        let Setup { registry, mut resources, systems, agents: added, lanes } = self.setup();
        let software = self.gpu.as_ref().is_some_and(Gpu::is_software);
        let (sink, step) = match self.pace {
            Pace::RealTime => (Sink::Device, None),
            Pace::Stepped { fps } => (Sink::Memory, Some(fps)),
        };
        let mut agents = agents::builtin(sink);
        for agent in added {
            // A plugin's agent takes the place of any other of its name, whose resources stay.
            let id = agent.dispatcher().id();
            match agents.iter_mut().find(|held| held.dispatcher().id() == id) {
                Some(held) => std::mem::replace(held, agent).install(&mut resources),
                None => agents.push(agent),
            }
        }
        agents.iter_mut().for_each(|agent| agent.install(&mut resources));
        let sensors = self
            .sensors
            .or_else(|| step.is_none().then(|| Box::new(SystemSensors::default()) as _));
        let mut governor = Governor::new(agents, step.is_none(), software, sensors);
        governor.controls_mut().target = step.map_or(Target::Auto, Target::Fps);
        for (agent, lane) in lanes {
            if let Err(error) = governor.add_lane(agent, lane) {
                tracing::error!("A plugin's lane was left out: {error}");
            }
        }

        let registry = Arc::new(registry);
        let step =
            step.map(|fps| Duration::try_from_secs_f64(1.0 / f64::from(fps)).unwrap_or_default());
        Engine {
            document: Document::new(&registry),
            edited: Projected::default(),
            play: None,
            ended: None,
            assets: Assets::new(),
            gpu: self.gpu,
            input: Input::default(),
            clock: Clock::new(step),
            significance: Default::default(),

            registry,
            resources,
            governor,
            systems,
        }
    }

    fn setup(&self) -> Setup {
        let mut setup = Setup {
            registry: builtin_registry(),
            resources: Resources::default(),
            systems: Systems::default(),
            agents: Vec::new(),
            lanes: Vec::new(),
        };
        for plugin in &self.plugins {
            plugin.build(&mut setup);
        }
        setup
    }
}
