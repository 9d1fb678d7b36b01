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

use crate::core::{Cost, FrameTime, Lane, LaneContext, LaneError, LaneKind, Offer, Progress};

/// Mixing a second of one voice: by itself, and for each sample that resampling reads.
const MIXING_MS: f32 = 0.3;
const TAP_MS: f32 = 0.04;
/// Placing one voice, mixed or not, in one frame.
const PLACING_MS: f32 = 0.0002;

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
        let mixed_seconds = sounds.voices().min(self.voices) as f32 * time.delta.as_secs_f32();
        mixed_seconds * (MIXING_MS + TAP_MS * self.resampling.taps() as f32)
            + PLACING_MS * sounds.voices() as f32
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let mut sounds = ctx.get_mut::<Sounds>()?;
        sounds.update(ctx, self.voices, self.resampling)?;
        let is_sounding = ctx.get::<FrameTime>()?.is_simulating() && sounds.voices() > 0;
        Ok(if is_sounding { Progress::Done } else { Progress::Idle })
    }
}
