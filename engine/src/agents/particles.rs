//! Sends particles out, and trades how many of them are drawn.

use std::time::Duration;

use crate::assets::Assets;
use crate::components::Particles;
use crate::core::{
    Agent, AgentId, Diagnostic, Dispatcher, FrameKind, FrameTime, LaneContext, LaneError, Lifetime,
    Stage,
};
use crate::data::World;
use crate::game::{GameState, Setup};
use crate::lanes::particles::{Emitters, ParticlesLane};
use crate::view::RenderView;

/// After a longer gap between two frames of an editor, its preview does not try to catch up.
const LONGEST_PREVIEW_STEP: Duration = Duration::from_millis(100);

pub(super) fn plugin(setup: &mut Setup) {
    let lane = |name, shares, ample, utility| ParticlesLane { name, shares, ample, utility };
    let lanes = [
        lane("minimal", (0.02, 0.08), 0.8, 0.0),
        lane("low", (0.06, 0.25), 0.6, 3.5),
        lane("medium", (0.2, 0.6), 0.3, 5.5),
        lane("full", (1.0, 1.0), 1.0, 6.5),
    ];
    setup.resource_for(Lifetime::Scene, Emitters::default);
    let lanes = Dispatcher::new(AgentId::PARTICLES, lanes.into_iter().collect());
    setup.agent(ParticlesAgent { lanes, previewed_at: None });
}

struct ParticlesAgent {
    lanes: Dispatcher,
    /// The engine's clock at the last frame, while the preview moves.
    previewed_at: Option<Duration>,
}

impl ParticlesAgent {
    /// An editor draws only when something changes, so its particles move only while one is selected
    /// or the view asks for it.
    fn preview_step(
        &mut self,
        world: &World,
        ctx: &LaneContext<'_>,
    ) -> Result<Duration, LaneError> {
        let (Ok(view), FrameKind::Budgeted) = (ctx.get::<RenderView>(), *ctx.get::<FrameKind>()?)
        else {
            return Ok(Duration::ZERO);
        };
        let is_selected = || view.outlined.iter().any(|entity| world.has::<Particles>(*entity));
        let is_moving =
            world.query::<&Particles>().next().is_some() && (view.moves_particles || is_selected());
        let now = Some(ctx.get::<FrameTime>()?.now).filter(|_| is_moving);
        let span = now.zip(std::mem::replace(&mut self.previewed_at, now));
        Ok(span.map_or(Duration::ZERO, |(now, then)| {
            now.saturating_sub(then).min(LONGEST_PREVIEW_STEP)
        }))
    }
}

impl Agent for ParticlesAgent {
    super::works_in!(Extract);

    /// Some vanish at once, among many that come and go.
    fn switch_visibility(&self) -> f32 {
        0.7
    }

    fn is_busy(&self, _: &LaneContext<'_>) -> bool {
        self.previewed_at.is_some()
    }

    fn preload(&mut self, ctx: &LaneContext<'_>) -> Result<Vec<Diagnostic>, LaneError> {
        Ok(ctx.get::<Emitters>()?.problems())
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if stage != Stage::Extract {
            return Ok(());
        }
        let (world, mut assets) = (ctx.get::<World>()?, ctx.get_mut::<Assets>()?);
        let mut emitters = ctx.get_mut::<Emitters>()?;
        if ctx.get::<GameState>().is_ok() {
            self.previewed_at = None;
            emitters.advance(&world, &mut assets, ctx.get::<FrameTime>()?.delta.as_secs_f64());
        } else {
            emitters.preview(&world, &mut assets, self.preview_step(&world, ctx)?.as_secs_f64());
        }
        Ok(())
    }
}
