//! The order of a frame.

use std::time::{Duration, Instant};

use super::game_world::run_systems;
use super::governor::FrameKind;
use super::play::Projected;
use super::{Engine, PlayState};
use crate::assets::Assets;
use crate::assets::gpu::GpuAssets;
use crate::core::{AgentId, ExecutionPhase, FrameTime, LaneContext, LaneError, Ref, Slot, Stage};
use crate::data::World;
use crate::infra::gpu::Gpu;
use crate::lanes::drawing::{Instances, Lights};
use crate::lanes::render::{RenderView, Renderer};
use crate::lanes::shadow::ShadowMapper;
use crate::scene::Journal;

/// After a longer pause than this, the simulation does not try to catch up.
const LONGEST_DELTA: Duration = Duration::from_millis(250);
const SINGLE_STEP: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Frames at each level before the boot round: one to settle, and two that are measured.
const TRIAL_FRAMES: usize = 3;

pub(super) struct Clock {
    pub time: FrameTime,
    step: Option<Duration>,
    last_tick: Option<Instant>,
    has_ticked: bool,
}

impl Clock {
    pub fn new(step: Option<Duration>) -> Self {
        Self { time: FrameTime::default(), step, last_tick: None, has_ticked: false }
    }

    /// Leaves the time since the last frame out of the next one.
    pub fn restart(&mut self) {
        self.last_tick = None;
    }

    fn tick(&mut self, simulated: impl FnOnce(Duration) -> Duration) {
        let real =
            self.last_tick.replace(Instant::now()).map_or(SINGLE_STEP, |last| last.elapsed());
        let delta = simulated(self.step.unwrap_or(real.min(LONGEST_DELTA)));
        let next = self.time.next(self.step.unwrap_or(real), delta);
        let is_first = !std::mem::replace(&mut self.has_ticked, true);
        self.time =
            if is_first { FrameTime { frame: 0, now: Duration::ZERO, ..next } } else { next };
    }
}

impl Engine {
    /// Runs one frame under the budget. With a view and a GPU, it draws [`Engine::picture`].
    pub fn frame(&mut self, view: Option<&RenderView>) {
        let runs =
            self.play_state() == PlayState::Playing && !self.governor.phase().pauses_simulation();
        let takes_one_step =
            self.play.as_mut().is_some_and(|play| std::mem::take(&mut play.takes_one_step));
        self.clock.tick(|delta| {
            if takes_one_step {
                SINGLE_STEP
            } else if runs {
                delta
            } else {
                Duration::ZERO
            }
        });
        self.run(view, self.clock.time, FrameKind::Budgeted);
        self.grant_request();
    }

    /// Draws one frame with every agent at its best unless pinned. It is no overrun.
    pub fn still_frame(&mut self, view: &RenderView) {
        // An engine that makes nothing but single pictures never switches strategy.
        let is_alone = self.clock.step.is_some() && !self.clock.has_ticked;
        self.resources
            .get_mut::<Renderer>()
            .into_iter()
            .for_each(|renderer| renderer.skips_warming |= is_alone);
        self.clock.tick(|_| Duration::ZERO);
        self.run(Some(view), self.clock.time, FrameKind::Still);
    }

    /// Loads everything and measures each strategy out of sight, so that the boot round, with which
    /// the next frame begins, decides on real costs.
    pub fn boot(&mut self, view: Option<&RenderView>) {
        self.wait_for_assets();
        let time = FrameTime { delta: Duration::ZERO, ..self.clock.time };
        let is_free = |agent| {
            self.gpu.is_some()
                && view.is_some()
                && self.governor.controls().rule(agent).pin.is_none()
        };
        let drawing =
            [AgentId::RENDER, AgentId::SHADOW].into_iter().filter(|agent| is_free(*agent));
        let levels =
            drawing.map(|agent| self.governor.strategies(agent).count()).max().unwrap_or(1);
        for level in (0..levels).flat_map(|level| [level; TRIAL_FRAMES]) {
            self.resources.get_mut::<ShadowMapper>().into_iter().for_each(ShadowMapper::forget);
            self.run(view, time, FrameKind::Trial(level));
        }
        self.governor.boot();
        self.clock.restart();
    }

    /// Whether frames should go on though nothing moves: assets, edits or a round are under way.
    pub fn is_busy(&self) -> bool {
        self.play_state() == PlayState::Playing
            || self.assets.progress().is_some()
            || self.resources.get::<GpuAssets>().is_some_and(|resident| resident.pending() > 0)
            || self.play.is_none() && !self.edited.projection.is_current(&self.document)
            || self.governor.is_negotiating()
    }

    /// Waits for the GPU, so that every frame so far has its record.
    pub fn flush(&mut self) {
        let mut ctx = self.resources.context();
        self.gpu
            .iter()
            .filter(|gpu| gpu.wait().is_ok())
            .for_each(|gpu| _ = ctx.insert(Ref::new(gpu)));
        self.governor.collect(&ctx);
    }

    fn run(&mut self, view: Option<&RenderView>, time: FrameTime, kind: FrameKind) {
        if let Err(error) = self.try_run(view, time, kind) {
            tracing::error!("The frame was cut short: {error}");
        }
    }

    fn try_run(
        &mut self,
        view: Option<&RenderView>,
        time: FrameTime,
        kind: FrameKind,
    ) -> Result<(), LaneError> {
        let phase = match self.play {
            Some(_) => ExecutionPhase::Simulation,
            None if self.assets.progress().is_some() => ExecutionPhase::Boot,
            None => ExecutionPhase::Editing,
        };
        let (Projected { world, projection, derivation }, game) = match &mut self.play {
            Some(play) => (&mut play.projected, Some(&mut play.game)),
            None => (&mut self.edited, None),
        };
        self.significance.look_through(view);
        let (governor, mut ctx) = (&mut self.governor, self.resources.context());
        ctx.insert(Ref::new(&self.significance))?;
        ctx.insert(Slot::new(world))?;
        ctx.insert(Slot::new(&mut self.assets))?;
        ctx.insert(Ref::new(&self.document))?;
        ctx.insert(Ref::new(&time))?;
        if game.is_none() {
            ctx.insert(Slot::new(projection))?;
        }
        self.gpu.iter().try_for_each(|gpu| ctx.insert(Ref::new(gpu)))?;
        view.into_iter().try_for_each(|view| ctx.insert(Ref::new(view)))?;
        let mut derive = || {
            derivation.run(&mut *ctx.get_mut::<World>()?, &mut *ctx.get_mut::<Assets>()?);
            Ok::<_, LaneError>(())
        };

        governor.begin_frame(&ctx, time, phase, kind);
        governor.run_stage(Stage::Prepare, &ctx);
        // The scene agent has done this unless it is stalled, which must not put work at risk.
        ctx.get_mut::<Journal>().into_iter().for_each(|mut it| it.follow(&self.document));
        if let Some(game) = game.filter(|_| time.is_simulating()) {
            run_systems(&mut self.systems, game, &self.input, &ctx)?;
            self.input.end_frame();
            derive()?;
        }
        governor.run_stage(Stage::Simulate, &ctx);
        derive()?;
        if view.is_some() {
            extract(&ctx, kind)?;
        }
        governor.run_stage(Stage::Present, &ctx);
        governor.run_stage(Stage::Upkeep, &ctx);
        governor.end_frame(&ctx);
        Ok(())
    }
}

/// Brings the GPU's copy of the world up to date, for the shadow and render lanes alike.
fn extract(ctx: &LaneContext<'_>, kind: FrameKind) -> Result<(), LaneError> {
    let Ok(gpu) = ctx.get::<Gpu>() else { return Ok(()) };
    let (world, mut instances, mut resident) =
        (ctx.get::<World>()?, ctx.get_mut::<Instances>()?, ctx.get_mut::<GpuAssets>()?);
    // What finds no room here fails the lanes that need it, and they report it.
    instances.refresh(&gpu, &world, &mut resident).ok();
    if kind != FrameKind::Budgeted {
        resident.upload_while(&gpu, || true).ok();
    }
    ctx.get_mut::<Lights>()?.refresh(&world, &instances, &*ctx.get::<RenderView>()?);
    Ok(())
}
