//! Decides how many of each emitter's particles are drawn. The renderer's `particles` pass draws them.

mod emitter;
mod emitters;

pub(crate) use emitter::Emitter;
pub(crate) use emitters::Emitters;

use glam::Affine3A;

use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer, Progress, StrategyId};
use crate::infra::gpu::Gpu;
use crate::view::{Presence, RenderView, Significance};

const EMITTER_MS: f32 = 0.000_2;
/// The GPU's time for one vertex, and for one pixel.
const ON_HARDWARE: [f32; 2] = [3e-7, 1.5e-7];
const IN_SOFTWARE: [f32; 2] = [1.5e-4, 1.5e-5];
/// So few are all drawn, since each of them is noticed.
const FEW: f32 = 8.0;
/// No emitter draws more vertices than this.
const MOST_VERTICES: f32 = 2e7;

pub(crate) struct ParticlesLane {
    pub name: &'static str,
    /// The shares that are drawn of what matters least, and of what matters most.
    pub shares: (f32, f32),
    /// From this significance on, an emitter has the greater share.
    pub ample: f32,
    pub utility: f32,
}

impl Emitter {
    pub fn vertices_each(&self) -> f32 {
        let model = self.model.as_ref().and_then(|model| model.get());
        model.map_or(4.0, |model| 3.0 * model.triangle_count() as f32)
    }

    fn presence(&self) -> Presence {
        Presence::of_box(self.bounds, &Affine3A::IDENTITY, self.importance)
    }
}

impl ParticlesLane {
    fn share(&self, emitter: &Emitter, significance: Option<f32>) -> f32 {
        let ((least, most), alive) = (self.shares, emitter.alive() as f32);
        let earned = most * significance.unwrap_or(0.0) / self.ample;
        let share = earned.max(least).min(most).max(FEW / alive).min(1.0);
        share.min(MOST_VERTICES / (alive * emitter.vertices_each()))
    }

    fn cost(&self, ctx: &LaneContext<'_>) -> Result<Cost, LaneError> {
        let (emitters, significance) = (ctx.get::<Emitters>()?, ctx.get::<Significance>()?);
        let (view, is_software) = (ctx.get::<RenderView>()?, ctx.get::<Gpu>()?.is_software());
        let [vertex_ms, pixel_ms] = if is_software { IN_SOFTWARE } else { ON_HARDWARE };
        let mut cost = Cost::default();
        for emitter in emitters.active() {
            cost.cpu_ms += EMITTER_MS;
            let presence = emitter.presence();
            let Some(seen) = significance.near_view(presence) else { continue };
            let ahead = view.position.distance(presence.center).max(presence.radius / 2.0);
            let across =
                emitter.widest() / view.pixel_size_at(view.position + view.forward() * ahead);
            let pixels = (across * across / 2.0).min(view.size.as_vec2().element_product());
            let drawn = emitter.alive() as f32 * self.share(emitter, Some(seen));
            cost.gpu_ms +=
                (drawn * (emitter.vertices_each() * vertex_ms + pixels * pixel_ms)).max(0.0);
        }
        Ok(cost)
    }
}

impl Lane for ParticlesLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Particles
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        self.cost(ctx).map_or(0.0, |cost| cost.cpu_ms + cost.gpu_ms)
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(self.cost(ctx).unwrap_or_default(), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let (mut emitters, significance) = (ctx.get_mut::<Emitters>()?, ctx.get::<Significance>()?);
        emitters.strategy = StrategyId::new(self.name);
        let mut progress = Progress::Idle;
        for emitter in emitters.all_mut().filter(|emitter| emitter.alive() > 0) {
            let seen = significance.near_view(emitter.presence());
            emitter.share = self.share(emitter, seen);
            if seen.is_some() {
                progress = Progress::Done;
            }
        }
        Ok(progress)
    }
}
