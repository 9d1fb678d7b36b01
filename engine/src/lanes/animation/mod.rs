//! Poses models. The less a character matters, the less often that is done, and the GPU fills in.

mod clock;
mod mix;
mod parts;
mod playback;
mod rigging;
mod sampler;
mod schedule;

pub(crate) use clock::Clocks;
pub(crate) use rigging::Rigging;
pub(crate) use schedule::Pacing;

use rayon::prelude::*;
use smallvec::SmallVec;

use crate::components::{GlobalTransform, Pose};
use crate::core::{Cost, FrameTime, Lane, LaneContext, LaneError, LaneKind, Offer, Progress};
use crate::data::World;
use crate::view::Significance;
use playback::Playback;
use schedule::Tick;

/// Posing one node once, and looking at one character in one frame.
const NODE_MS: f32 = 0.000_03;
const CHARACTER_MS: f32 = 0.000_04;
/// So many characters stand for all in an estimate.
const SAMPLED: usize = 64;
/// With fewer keys than this to make, waking other threads costs more than it saves.
const LEAST_KEYS_TO_SHARE: usize = 256;
const CHARACTERS_A_TASK: usize = 128;

type Task<'a> = ((&'a mut [Pose], &'a mut [Playback]), &'a [GlobalTransform]);

pub(crate) struct AnimationLane {
    pub name: &'static str,
    pub pacing: Pacing,
    pub utility: f32,
    /// In its last frame.
    pub keys_made: usize,
}

impl Lane for AnimationLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Animation
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let (Ok(world), Ok(significance)) = (ctx.get::<World>(), ctx.get::<Significance>()) else {
            return 0.0;
        };
        let all = || world.query::<(&Pose, &Playback, &GlobalTransform)>();
        let stride = all().count() / SAMPLED + 1;
        let cost = |(pose, playback, at): (&Pose, &Playback, _)| {
            let size = schedule::size_seen(&significance, pose, playback, at);
            let share = f32::from(playback.is_moving()) / self.pacing.period(size) as f32;
            CHARACTER_MS + NODE_MS * pose.model.nodes.len() as f32 * share
        };
        let threads = (stride * SAMPLED / CHARACTERS_A_TASK).clamp(1, rayon::current_num_threads());
        all().step_by(stride).map(cost).sum::<f32>() * stride as f32 / threads as f32
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let (mut world, time) = (ctx.get_mut::<World>()?, *ctx.get::<FrameTime>()?);
        let significance = &*ctx.get::<Significance>()?;
        let mut tasks = SmallVec::<[Task<'_>; 32]>::new();
        let characters = world.query_mut::<(&mut Pose, &mut Playback, &GlobalTransform)>();
        characters.for_each_slice(|(poses, playbacks, places)| {
            let both =
                poses.chunks_mut(CHARACTERS_A_TASK).zip(playbacks.chunks_mut(CHARACTERS_A_TASK));
            tasks.extend(both.zip(places.chunks(CHARACTERS_A_TASK)));
        });
        let tick = Tick { frame: time.frame as u32, delta: time.delta.as_secs_f32() };
        let step = |((poses, playbacks), places): &mut Task<'_>| {
            let mut keys = 0;
            for ((pose, playback), at) in poses.iter_mut().zip(&mut **playbacks).zip(*places) {
                keys += usize::from(self.pacing.step((pose, playback, at), significance, tick));
            }
            keys
        };
        self.keys_made = match self.keys_made < LEAST_KEYS_TO_SHARE {
            true => tasks.iter_mut().map(step).sum(),
            false => tasks.par_iter_mut().map(step).sum(),
        };
        let progress = if tasks.is_empty() { Progress::Idle } else { Progress::Done };
        drop(tasks);
        ctx.get_mut::<Rigging>()?.parts.drive(&mut world);
        Ok(progress)
    }
}
