//! The picture that top quality would give, beside the one that the plan does.

use super::Engine;
use crate::core::{FrameKind, Lifetime, Ref, Slot};
use crate::infra::gpu::GpuTimer;
use crate::lanes::render::{ColorTarget, RenderView};

impl Engine {
    /// Draws the world as the latest frame left it, with every agent that draws at its best, whatever
    /// is pinned or forced. It is no frame: no time passes, and the DCC and the records hear nothing.
    /// Its targets are kept until [`Engine::drop_best`].
    pub fn draw_best(&mut self, view: &RenderView) -> ColorTarget {
        let best = self.best.take().unwrap_or_else(|| self.resources.fresh(Lifetime::View));
        let own = self.resources.replace(best);
        self.set_patience(FrameKind::Still, false);
        self.between_frames(|governor, ctx| {
            let mut untimed = GpuTimer::default();
            let lent = [Ref::new(view).into(), Slot::new(&mut untimed).into()];
            governor.run_at_best(&ctx.child().lending(lent.map(Some)), |agent| agent.draws());
        });
        let picture = self.picture();
        self.best = Some(self.resources.replace(own));
        picture
    }

    /// Has the agents whose work can wait catch up at their best, so that [`Engine::draw_best`] finds
    /// textures at their full size. The next frames take that back, if their plan is lower.
    pub fn load_best(&mut self) {
        self.between_frames(|governor, ctx| governor.run_at_best(ctx, |it| it.is_deferrable()));
    }

    /// Frees what [`Engine::draw_best`] holds.
    pub fn drop_best(&mut self) {
        self.best = None;
    }
}
