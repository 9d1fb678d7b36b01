//! Spatial sound. The most significant voices are mixed; the rest stay virtual, in time.

mod link;
mod mixer;
mod resample;
mod sounds;
mod stream;
mod voice;

pub use resample::Resampling;
pub(crate) use sounds::{Sink, Sounds};
pub(crate) use voice::Origin;

use crate::core::{Cost, FrameTime, Lane, LaneContext, LaneError, LaneKind, Offer};

/// Mixes so many voices, at one quality.
pub struct AudioLane {
    name: &'static str,
    voices: usize,
    resampling: Resampling,
    utility: f32,
}

impl AudioLane {
    /// The built-in ones are worth from 0 to 10.
    pub fn new(name: &'static str, voices: usize, resampling: Resampling, utility: f32) -> Self {
        Self { name, voices, resampling, utility }
    }
}

impl Lane for AudioLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Audio
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let (Ok(sounds), Ok(time)) = (ctx.get::<Sounds>(), ctx.get::<FrameTime>()) else {
            return 0.0;
        };
        let a_voice_second = 0.3 + 0.04 * self.resampling.taps() as f32;
        sounds.voices().min(self.voices) as f32 * a_voice_second * time.delta.as_secs_f32()
            + 0.0002 * sounds.voices() as f32
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        ctx.get_mut::<Sounds>()?.conduct(ctx, self.voices, self.resampling)
    }
}
