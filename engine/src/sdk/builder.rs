//! Putting an engine together.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use super::frame::PATIENT_FRAMES;
use super::{Engine, Governor, Pace, Plugin, Setup, namesakes};
use crate::agents;
use crate::assets::Assets;
use crate::control::Target;
use crate::infra::gpu::{Compiler, Gpu, GpuTimer};
use crate::infra::sensors::{Sensors, SystemSensors};
use crate::reflect::ComponentRegistry;
use crate::scene::Document;

/// Chooses an [`Engine`]'s device, pace and plugins.
#[derive(Default)]
#[must_use]
pub struct EngineBuilder {
    gpu: Option<Gpu>,
    pace: Pace,
    simulation_step: Option<Duration>,
    sensors: Option<Box<dyn Sensors>>,
    plugins: Vec<Rc<dyn Plugin>>,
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

    /// Moves the simulation by `step` in each frame at any pace and rate, so that every run has the
    /// same frames.
    #[doc(hidden)]
    pub fn simulation_step(mut self, step: Duration) -> Self {
        self.simulation_step = Some(step);
        self
    }

    /// Reads `sensors` in place of the machine's own.
    pub fn sensors(mut self, sensors: impl Sensors) -> Self {
        self.sensors = Some(Box::new(sensors));
        self
    }

    /// Adds a plugin.
    pub fn plugin(mut self, plugin: impl Plugin + 'static) -> Self {
        self.plugins.push(Rc::new(plugin));
        self
    }

    /// Adds several plugins, in order.
    pub fn plugins(mut self, plugins: impl IntoIterator<Item = Box<dyn Plugin>>) -> Self {
        self.plugins.extend(plugins.into_iter().map(Rc::from));
        self
    }

    /// A builder with the same plugins and the same device, for a second engine beside the first.
    /// Each counts only its own video memory.
    #[doc(hidden)]
    pub fn sibling(&self) -> Self {
        let gpu = self.gpu.as_ref().map(Gpu::with_new_ledger);
        Self { gpu, plugins: self.plugins.clone(), ..Self::default() }
    }

    /// The components that the engine would know, for reading scenes without starting one.
    pub fn registry(&self) -> Arc<ComponentRegistry> {
        Arc::new(self.setup().registry)
    }

    /// Starts the engine, with an empty scene.
    pub fn build(self) -> Engine {
        let Setup { registry, mut resources, systems, passes, mut agents, lanes } = self.setup();
        resources.insert(self.pace);
        resources.insert(systems);
        resources.insert(passes);
        resources.insert(GpuTimer::default());
        if let Some(gpu) = &self.gpu {
            resources.insert(Compiler::new(gpu.clone()));
        }
        for agent in &mut agents {
            agent.install(&mut resources);
        }
        let (sensors, target) = match self.pace {
            Pace::RealTime => {
                (self.sensors.or_else(|| Some(Box::new(SystemSensors::default()))), Target::Auto)
            }
            Pace::Stepped { fps } => (self.sensors, Target::Fps(fps)),
        };
        let mut governor =
            Governor::new(agents, self.pace == Pace::RealTime, self.gpu.as_ref(), sensors);
        governor.controls_mut().target = target;
        for (agent, lane) in lanes {
            if let Err(error) = governor.add_lane(agent, lane) {
                tracing::error!("A plugin's lane was left out: {error}");
            }
        }

        let registry = Arc::new(registry);
        Engine {
            document: Document::new(&registry),
            edited: Default::default(),
            play: None,
            ended: None,
            assets: Assets::new(),
            gpu: self.gpu,
            patient_frames: PATIENT_FRAMES,
            views: Default::default(),
            best: None,
            input: Default::default(),
            clock: Clock::new(self.pace, self.simulation_step),
            significance: Default::default(),
            registry,
            resources,
            governor,
        }
    }

    fn setup(&self) -> Setup {
        let mut setup = Setup::new();
        for plugin in agents::BUILT_IN {
            plugin.build(&mut setup);
        }
        let built_in = std::mem::take(&mut setup.agents);
        for plugin in &self.plugins {
            plugin.build(&mut setup);
        }
        setup.agents = namesakes::merge(built_in, setup.agents);
        setup
    }
}
