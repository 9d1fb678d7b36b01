//! What no strategy may change: clips' time, their ends, and where they carry their entities.

use std::time::Duration;

use glam::Vec3;

use super::mix::Stride;
use super::playback::Playback;
use crate::components::{Animator, ClipEnded, Pose, Transform};
use crate::data::{Checkpoint, Entity, World};

/// It is a scene's resource.
#[derive(Default)]
pub(crate) struct Clocks {
    /// After its own writes, so that it knows when nobody else has touched an `Animator`.
    seen: Checkpoint,
    /// The strides that did more than pass time.
    news: Vec<(Entity, Stride)>,
}

impl Clocks {
    /// Moves every `Animator` on by `delta`, and calls `tell` of each clip that ends.
    pub fn advance(&mut self, world: &mut World, delta: Duration, mut tell: impl FnMut(ClipEnded)) {
        let (is_touched, seconds) = (world.has_changed::<Animator>(self.seen), delta.as_secs_f64());
        for (entity, animator, playback, pose) in
            world.query_mut::<(Entity, &mut Animator, &mut Playback, &Pose)>()
        {
            if is_touched && !playback.knows(Some(animator)) {
                playback.follow(Some(animator), &pose.model, true);
            }
            let stride = playback.advance(animator, seconds);
            if stride.has_ended || stride.travel != Vec3::ZERO {
                self.news.push((entity, stride));
            }
        }
        self.seen = world.checkpoint();
        for (entity, Stride { has_ended, travel }) in self.news.drain(..) {
            if travel != Vec3::ZERO
                && let Some(local) = world.get_mut::<Transform>(entity)
            {
                local.translation += local.orientation() * (local.scale * travel);
            }
            if let Some(mix) =
                world.get::<Playback>(entity).and_then(|it| it.mix.as_ref()).filter(|_| has_ended)
            {
                tell(ClipEnded { entity, clip: mix.first.clip.name.clone() });
            }
        }
    }
}
