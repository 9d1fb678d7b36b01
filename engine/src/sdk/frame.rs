//! The order of a frame, and what its context lends.

use super::clock::Motion;
use super::play::Projected;
use super::views::AddedViews;
use super::{Engine, Governor, Pace, PlayState};
use crate::core::{ExecutionPhase, FrameKind, FrameTime, LaneContext, Ref, Slot, Stage};
use crate::infra::gpu::{Compiler, Patience};
use crate::view::RenderView;

/// Frames at each level before the boot round: one to settle, and two that are measured.
const TRIAL_FRAMES: usize = 3;
/// The frames that wait for their shaders at the start, and once assets have been waited for: one
/// asks for meshes, and the next draws them.
pub(super) const PATIENT_FRAMES: u8 = 2;

impl Engine {
    /// Runs one frame under the budget. With a view and a GPU, it draws [`Engine::picture`].
    pub fn frame(&mut self, view: Option<&RenderView>) {
        let stands_still =
            self.governor.controls().forced.phase.is_some_and(|it| it.pauses_simulation());
        let motion = match &mut self.play {
            Some(play) if play.takes_one_step => {
                play.takes_one_step = false;
                Motion::SingleStep
            }
            Some(play) if !play.is_paused && !stands_still => Motion::WithTheClock,
            _ => Motion::None,
        };
        self.clock.tick(motion);
        if self.play.as_ref().is_some_and(|play| play.game.is_paused()) {
            self.clock.give_to_menus();
        }
        self.run(view, self.clock.time, FrameKind::Budgeted);
        if self.clock.time.runs_logic() {
            self.input.end_frame();
        }
        self.grant_request();
        self.follow_options();
    }

    /// Draws one frame with every agent at its best unless pinned. It is no overrun.
    pub fn still_frame(&mut self, view: &RenderView) {
        self.clock.tick(Motion::None);
        self.run(Some(view), self.clock.time, FrameKind::Still);
    }

    /// Loads everything and measures each strategy out of sight, so that the boot round, with which
    /// the next frame begins, decides on real costs.
    pub fn boot(&mut self, view: Option<&RenderView>) {
        self.wait_for_assets();
        let draws = self.gpu.is_some() && (view.is_some() || self.views.cameras().next().is_some());
        let levels = if draws { self.governor.levels_to_try() } else { 1 };
        for level in (0..levels).flat_map(|level| [level; TRIAL_FRAMES]) {
            self.run(view, self.clock.standing_still(), FrameKind::Trial(level));
        }
        if draws {
            // The first frame then finds its targets made and its shadows drawn.
            self.governor.boot();
            self.run(view, self.clock.standing_still(), FrameKind::REHEARSAL);
        }
        self.governor.boot();
        self.clock.restart();
    }

    /// Whether frames should go on though nothing moves: assets, edits or a round are under way.
    pub fn is_busy(&self) -> bool {
        let ctx = self.resources.context().lending([
            Some(Ref::new(&self.assets).into()),
            Some(Ref::new(&self.document).into()),
            self.play.is_none().then(|| Ref::new(&self.edited.projection).into()),
        ]);
        self.play_state() == PlayState::Playing || self.governor.is_busy(&ctx)
    }

    /// Waits for the GPU, so that every frame so far has its record.
    pub fn flush(&mut self) {
        let ctx =
            self.resources.context().lending([self.gpu.as_ref().map(|it| Ref::new(it).into())]);
        self.governor.collect_all(&ctx);
    }

    fn run(&mut self, view: Option<&RenderView>, time: FrameTime, kind: FrameKind) {
        let phase = match &self.play {
            Some(play) if play.game.is_paused() => ExecutionPhase::Menu,
            Some(_) => ExecutionPhase::Simulation,
            None if self.assets.progress().is_some() => ExecutionPhase::Boot,
            None => ExecutionPhase::Editing,
        };
        self.set_patience(kind, view.is_some() || self.views.cameras().next().is_some());
        self.significance.look_through(view.into_iter().chain(self.views.cameras()));
        self.with_context(time, kind, |governor, ctx, views| {
            let ctx = ctx
                .child()
                .lending([view.map(|view| Ref::new(view).into()), Some(Ref::new(views).into())]);
            governor.begin_frame(&ctx, time, phase, kind);
            for stage in Stage::ALL {
                governor.run_stage(stage, &ctx);
            }
            governor.end_frame(&ctx);
        });
    }

    pub(super) fn set_patience(&mut self, kind: FrameKind, draws: bool) {
        let is_watched = self.resources.get::<Pace>().is_some_and(|pace| *pace == Pace::RealTime);
        let Some(compiler) = self.resources.get_mut::<Compiler>() else { return };
        compiler.patience = match kind {
            FrameKind::Budgeted if is_watched && self.patient_frames == 0 => Patience::None,
            FrameKind::Budgeted if is_watched => Patience::ForItsPicture,
            FrameKind::Still => Patience::ForItsPicture,
            FrameKind::Budgeted | FrameKind::Trial(_) => Patience::ForEverything,
        };
        self.patient_frames = self.patient_frames.saturating_sub(draws.into());
    }

    /// Lends what a frame does, but for its views.
    pub(super) fn between_frames<T>(
        &mut self,
        work: impl FnOnce(&mut Governor, &LaneContext<'_>) -> T,
    ) -> T {
        let time = self.clock.standing_still();
        self.with_context(time, FrameKind::Still, |governor, ctx, _| work(governor, ctx))
    }

    fn with_context<T>(
        &mut self,
        time: FrameTime,
        kind: FrameKind,
        work: impl FnOnce(&mut Governor, &LaneContext<'_>, &AddedViews) -> T,
    ) -> T {
        // A played world takes no edits, so it has game code's state in place of a projection.
        let (world, own) = match &mut self.play {
            Some(play) => (&mut play.projected.world, Slot::new(&mut play.game).into()),
            None => {
                let Projected { world, projection } = &mut self.edited;
                (world, Slot::new(projection).into())
            }
        };
        let ctx = self.resources.context().lending([
            Some(Slot::new(world).into()),
            Some(Ref::new(&time).into()),
            Some(own),
            Some(Slot::new(&mut self.assets).into()),
            Some(Ref::new(&self.document).into()),
            Some(Ref::new(&kind).into()),
            Some(Ref::new(&self.input).into()),
            Some(Ref::new(&self.significance).into()),
            self.gpu.as_ref().map(|gpu| Ref::new(gpu).into()),
        ]);
        work(&mut self.governor, &ctx, &self.views)
    }
}
