//! Whether to find out what the camera sees before redrawing the cells in which things move.
//!
//! That costs a pass of depth, so it pays only where walls hide most of what would be redrawn.

use glam::{Vec3, Vec3Swizzles};

use super::kept::Stale;
use crate::infra::gpu::Gpu;
use crate::lanes::drawing::{Cells, Instances, Sight, Tile};
use crate::view::RenderView;

/// How many times the share of things that is seen must be at stake.
const LEAST_GAIN: f32 = 4.0;
/// About so many pixels of depth cost as much as a triangle.
const PIXELS_A_TRIANGLE: f32 = 16.0;
/// The depth is kept for so many frames after its last use.
const KEPT_FRAMES: u32 = 300;

/// It is a view's resource.
#[derive(Default)]
pub(crate) struct Doubt {
    sight: Option<Sight>,
    frames_unused: u32,
}

impl Doubt {
    pub(super) fn bytes(&self) -> u64 {
        self.sight.as_ref().map_or(0, |sight| 4 * sight.size().as_u64vec2().element_product())
    }

    /// What to look with, if that is worth it and there is room.
    pub(super) fn sight(
        &mut self,
        (gpu, view): (&Gpu, &RenderView),
        (instances, seen_share): (&Instances, f32),
        stale: &[Stale],
    ) -> Option<&mut Sight> {
        let area: f32 =
            stale.iter().map(|it| it.restless.count() as f32 * cell_area(&it.tile)).sum();
        let share = (area / instances.bounds.size().xz().element_product().max(1e-9)).min(1.0);
        let gain = (share - LEAST_GAIN * seen_share) * instances.batches.triangles as f32;
        let is_worth_it = gain * PIXELS_A_TRIANGLE > view.size.as_vec2().element_product();

        self.frames_unused = if is_worth_it { 0 } else { self.frames_unused.saturating_add(1) };
        self.sight.take_if(|sight| sight.size() != view.size || self.frames_unused > KEPT_FRAMES);
        if is_worth_it && self.sight.is_none() {
            self.sight = Sight::new(gpu, view.size).ok();
        }
        self.sight.as_mut().filter(|_| is_worth_it)
    }
}

/// In square metres; for a lamp, half way to its range.
fn cell_area(tile: &Tile) -> f32 {
    let farthest = || tile.view_projection.inverse().project_point3(Vec3::ZERO);
    let distance = tile.lamp_at.map_or(1.0, |lamp| lamp.distance(farthest()) / 2.0);
    (distance * tile.texel * tile.side as f32 / Cells::SIDE as f32).powi(2)
}
