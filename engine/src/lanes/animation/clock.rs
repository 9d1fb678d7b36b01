//! What no strategy may change: clips' time, their ends, and where they carry their entities.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use glam::Vec3;

use super::mix::Stride;
use super::playback::Playback;
use crate::components::{Animator, ClipEnded, Pose, Transform};
use crate::data::{Entity, World};

/// It is a scene's resource, and holds the strides that did more than pass time.
#[derive(Default)]
pub(crate) struct Clocks(Vec<(Entity, Stride)>);

impl Clocks {
    /// Moves every `Animator` on by `delta`, and calls `tell` of each clip that ends.
    pub fn advance(&mut self, world: &mut World, delta: Duration, mut tell: impl FnMut(ClipEnded)) {
        let Self(news) = self;
        let found = Mutex::new(&mut *news);
        let animated = world.query_mut::<(Entity, &mut Animator, &mut Playback, &Pose)>();
        animated.par_for_each(|(entity, animator, playback, pose)| {
            if !playback.knows(Some(animator)) {
                playback.follow(Some(animator), &pose.model, true);
            }
            let stride = playback.advance(animator, delta.as_secs_f64());
            if stride.has_ended || stride.travel != Vec3::ZERO {
                let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
                found.push((entity, stride));
            }
        });
        // Events come in the same order on any number of threads.
        news.sort_unstable_by_key(|(entity, ..)| *entity);
        for (entity, Stride { has_ended, travel }) in news.drain(..) {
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
