//! Mixes sound.

use std::time::Duration;

use crate::core::{Agent, AgentId, Dispatcher, LaneContext, Resources};
use crate::lanes::audio::{AudioLane, Resampling, Sink, Sounds};

pub(super) struct AudioAgent {
    lanes: Dispatcher,
    sink: Sink,
}

impl AudioAgent {
    pub fn new(sink: Sink) -> Self {
        let lanes = [
            AudioLane::new("sparse", 8, Resampling::Linear, 0.0),
            AudioLane::new("balanced", 32, Resampling::Cubic, 6.0),
            AudioLane::new("full", 128, Resampling::Sinc, 10.0),
        ];
        Self { lanes: Dispatcher::new(AgentId::AUDIO, lanes.into_iter().collect()), sink }
    }
}

impl Agent for AudioAgent {
    super::works_in!(Present);

    fn install(&mut self, resources: &mut Resources) {
        resources.insert(Sounds::new(self.sink));
    }

    fn take_background_time(&mut self, ctx: &LaneContext<'_>) -> Duration {
        ctx.get::<Sounds>().map_or(Duration::ZERO, |sounds| sounds.take_device_time())
    }
}
