//! Keeps the GPU's copy of the world, and draws the picture.

use crate::assets::gpu::{GpuAssets, Meanwhile};
use crate::assets::{Assets, HdrImage};
use crate::components::Environment;
use crate::core::{
    Agent, AgentId, Diagnostic, Dispatcher, ExecutionPhase, FrameKind, LaneContext, LaneError,
    Lifetime, Stage,
};
use crate::data::World;
use crate::game::Setup;
use crate::infra::gpu::{Compiler, Gpu, MemoryUse};
use crate::lanes::drawing::{Instances, Lights, SeenShare};
use crate::lanes::render::{
    ColorTarget, PassOrigin, RenderLane, RenderSettings, RenderView, Renderer, ViewTargets,
    built_in_passes,
};

/// The utilities follow the measured image error; see `docs/rendering.md`.
pub(super) fn plugin(setup: &mut Setup) {
    let lanes = [
        RenderLane::new("minimal", RenderSettings::MINIMAL, 0.0),
        RenderLane::new("low", RenderSettings::LOW, 17.0),
        RenderLane::new("medium", RenderSettings::MEDIUM, 25.0),
        RenderLane::new("high", RenderSettings::HIGH, 33.0),
        RenderLane::new("ultra", RenderSettings::ULTRA, 40.0),
    ];
    setup.resource(Instances::default()).resource(Renderer::default());
    setup
        .resource_for(Lifetime::View, Lights::default)
        .resource_for(Lifetime::View, ColorTarget::default);
    setup.resource_for(Lifetime::View, ViewTargets::default);
    setup.resource_for(Lifetime::View, SeenShare::default);
    for pass in built_in_passes() {
        setup.boxed_pass(pass, PassOrigin::BuiltIn);
    }
    let lanes = Dispatcher::new(AgentId::RENDER, lanes.into_iter().collect());
    setup.agent(RenderAgent { lanes });
}

struct RenderAgent {
    lanes: Dispatcher,
}

impl Agent for RenderAgent {
    super::works_in!(Present);

    fn draws(&self) -> bool {
        true
    }

    /// Effects and the detail of meshes change all over the picture.
    fn switch_visibility(&self) -> f32 {
        1.5
    }

    fn weight(&self, phase: ExecutionPhase) -> Option<f32> {
        (phase == ExecutionPhase::Editing).then_some(1.5)
    }

    fn preload(&mut self, ctx: &LaneContext<'_>) -> Result<Vec<Diagnostic>, LaneError> {
        let (world, mut assets) = (ctx.get::<World>()?, ctx.get_mut::<Assets>()?);
        let mut problems = Vec::new();
        for sky in world.query::<&Environment>().filter(|sky| !sky.panorama.is_empty()) {
            problems.extend(assets.load::<HdrImage>(sky.panorama.as_str()).diagnostics());
        }
        Ok(problems)
    }

    fn is_busy(&self, ctx: &LaneContext<'_>) -> bool {
        ctx.get::<Compiler>().is_ok_and(|compiler| compiler.is_busy())
            || ctx.get::<Renderer>().is_ok_and(|renderer| renderer.is_unfinished)
    }

    fn vram_bytes(&self, ctx: &LaneContext<'_>) -> u64 {
        ctx.get::<Gpu>().map_or(0, |gpu| gpu.vram_bytes_for(MemoryUse::Render))
    }

    /// Extracts for the shadow and render lanes alike. A second view finds the instances up to date.
    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if stage != Stage::Extract {
            return Ok(());
        }
        let (Ok(gpu), Ok(view)) = (ctx.get::<Gpu>(), ctx.get::<RenderView>()) else {
            return Ok(());
        };
        ctx.get_mut::<Renderer>()?.is_unfinished = false;
        let (world, mut instances, mut resident) =
            (ctx.get::<World>()?, ctx.get_mut::<Instances>()?, ctx.get_mut::<GpuAssets>()?);
        instances.refresh(&gpu, &world, &mut resident);
        resident.upload_generated(&gpu);
        if *ctx.get::<FrameKind>()? != FrameKind::Budgeted {
            resident.memory_limit = None;
            // What finds no room is left out of the picture, and the store has said so.
            resident.upload_while(&gpu, Meanwhile::Wait, || true).ok();
        }
        // What finds no room here fails the lanes that need it, and they report it.
        instances.upload((&gpu, &*ctx.get::<Compiler>()?), &world, &resident).ok();
        ctx.get_mut::<Lights>()?.refresh(&world, &instances, &view);
        ctx.get_mut::<SeenShare>()?.look(&instances, &view);
        Ok(())
    }
}
