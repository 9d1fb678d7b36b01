//! The built-in agents.

mod asset;
mod audio;
mod ecs;
mod physics;
mod render;
mod scene;
mod shadow;

use crate::core::{Agent, Dispatcher, FrameTime, LaneContext, LaneError, Progress};
use crate::infra::gpu::{Gpu, GpuTimer, MemoryUse};
use crate::lanes::audio::Sink;
use crate::lanes::render::RenderView;

/// In the order in which they work within each stage.
pub(crate) fn builtin(sink: Sink) -> Vec<Box<dyn Agent>> {
    vec![
        Box::new(scene::SceneAgent::new()),
        Box::new(asset::AssetAgent::new()),
        Box::new(physics::PhysicsAgent::new()),
        Box::new(audio::AudioAgent::new(sink)),
        Box::new(shadow::ShadowAgent::new()),
        Box::new(render::RenderAgent::new()),
        Box::new(ecs::EcsAgent::new()),
    ]
}

/// The methods that tie an agent to its `lanes` field and to its stage.
macro_rules! works_in {
    ($stage:ident) => {
        fn dispatcher(&self) -> &Dispatcher {
            &self.lanes
        }

        fn dispatcher_mut(&mut self) -> &mut Dispatcher {
            &mut self.lanes
        }

        fn stage(&self) -> crate::core::Stage {
            crate::core::Stage::$stage
        }
    };
}
use works_in;

/// Runs the granted lane with its passes timed, if there is anything to draw to.
fn draw(lanes: &mut Dispatcher, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
    let has_pixels = ctx.get::<RenderView>().is_ok_and(|view| view.size.min_element() > 0);
    let Some(gpu) = ctx.get::<Gpu>().ok().filter(|_| has_pixels) else { return Ok(Progress::Idle) };
    ctx.get_mut::<GpuTimer>()?.begin(
        &gpu,
        ctx.get::<FrameTime>()?.frame,
        lanes.id(),
        lanes.strategy().unwrap_or_default(),
    );
    let outcome = lanes.run(ctx);
    let mut timer = ctx.get_mut::<GpuTimer>()?;
    if outcome.is_ok() {
        _ = timer.end(&gpu)
    } else {
        timer.abandon()
    }
    outcome
}

fn vram_for(purpose: MemoryUse, ctx: &LaneContext<'_>) -> u64 {
    ctx.get::<Gpu>().map_or(0, |gpu| gpu.vram_bytes_for(purpose))
}
