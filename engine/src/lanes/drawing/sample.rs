//! A few instances that stand for all, to tell cheaply how many triangles lie ahead of a camera.

use super::Instances;
use crate::view::{Frustum, RenderView};

const SIZE: u64 = 256;
/// Choosing them visits every instance, so a scene that keeps changing keeps them for so many frames.
const KEPT_FRAMES: u32 = 60;

#[derive(Default)]
pub(super) struct Sample {
    /// Each stands for as many triangles, so a large mesh is here several times.
    slots: Vec<u32>,
    layout: u64,
    frames_left: u32,
}

impl Sample {
    /// The share of the scene's triangles that are in the view's frustum.
    pub fn share_ahead(&mut self, instances: &Instances, view: &RenderView) -> f32 {
        self.frames_left = self.frames_left.saturating_sub(1);
        if self.layout != instances.layout && (self.frames_left == 0 || self.slots.is_empty()) {
            self.choose(instances);
        }
        let frustum = Frustum::of(&view.view_projection());
        let ahead = self.slots.iter().filter(|slot| frustum.touches(instances.bounds_of(**slot)));
        // Finding none only shows that there are few.
        (ahead.count() + 1) as f32 / (self.slots.len() + 1) as f32
    }

    fn choose(&mut self, instances: &Instances) {
        (self.layout, self.frames_left) = (instances.layout, KEPT_FRAMES);
        self.slots.clear();
        let (all, mut passed) = (instances.batches.triangles.max(1), 0);
        for slot in 0..instances.slots() {
            passed += instances.batch_of(slot).map_or(0, |batch| batch.mesh.triangle_count());
            while (self.slots.len() as u64) < SIZE
                && (self.slots.len() as u64 + 1).saturating_mul(all) <= passed.saturating_mul(SIZE)
            {
                self.slots.push(slot);
            }
        }
    }
}
