//! Mixes sound.

use std::time::Duration;

use crate::assets::{Assets, SoundHandle};
use crate::components::AudioSource;
use crate::core::{
    Agent, AgentId, Diagnostic, Dispatcher, ExecutionPhase, LaneContext, LaneError, Lifetime, Pace,
    Resources,
};
use crate::data::World;
use crate::game::Setup;
use crate::lanes::audio::{AudioLane, Resampling, Sink, Sounds};

pub(super) fn plugin(setup: &mut Setup) {
    let lanes = [
        AudioLane::new("sparse", 8, Resampling::Linear, 0.0),
        AudioLane::new("balanced", 32, Resampling::Cubic, 6.0),
        AudioLane::new("full", 128, Resampling::Sinc, 10.0),
    ];

    let lanes = Dispatcher::new(AgentId::AUDIO, lanes.into_iter().collect());
    setup.agent(AudioAgent { lanes });
}

struct AudioAgent {
    lanes: Dispatcher,
}

impl Agent for AudioAgent {
    super::works_in!(Present);

    fn weight(&self, phase: ExecutionPhase) -> Option<f32> {
        (phase == ExecutionPhase::Menu).then_some(4.0)
    }

    fn install(&mut self, resources: &mut Resources) {
        let is_heard = resources.get::<Pace>().is_some_and(|pace| *pace == Pace::RealTime);
        let sink = if is_heard { Sink::Device } else { Sink::Memory };
        resources.insert_for(Lifetime::Scene, move || Sounds::new(sink));
    }

    fn preload(&mut self, ctx: &LaneContext<'_>) -> Result<Vec<Diagnostic>, LaneError> {
        let (world, mut assets) = (ctx.get::<World>()?, ctx.get_mut::<Assets>()?);
        let mut problems = Vec::new();
        for source in world.query::<&AudioSource>().filter(|source| !source.path.is_empty()) {
            problems.extend(SoundHandle::load(&mut assets, source.path.as_str()).diagnostics());
        }
        Ok(problems)
    }

    fn take_background_time(&mut self, ctx: &LaneContext<'_>) -> Duration {
        ctx.get::<Sounds>().map_or(Duration::ZERO, |sounds| sounds.take_device_time())
    }
}
