//! Runs the list of passes, for each picture.

use glam::UVec2;

use super::effects::{EffectGroups, Effects};
use super::fades::Fades;
use super::frame::{Features, Fineness, Frame};
use super::pass_list::PassList;
use super::recording::{OCCLUDERS, Recording, SEEN};
use super::sky::Sky;
use super::stock::Stock;
use super::targets::Targets;
use super::warming::Warming;
use super::{ColorTarget, RenderSettings, RenderView, cost};
use crate::assets::Assets;
use crate::assets::gpu::GpuAssets;
use crate::core::{FrameTime, LaneContext, LaneError, Progress, Ref, ResourceBudget, Slot};
use crate::infra::gpu::{Buffer, Compiler, Gpu, GpuError, GpuTimer, Patience};
use crate::lanes::drawing::{
    Culler, DepthPipelines, Drawer, Instances, Lights, Pyramid, SeenShare, ShadowAtlas, Viewpoint,
    WholeScene,
};

/// The size of the pictures that warm pipelines. Like a real one, it has no side that is a power of
/// two.
pub(super) const WARMING_SIZE: UVec2 = UVec2::new(52, 28);

/// What one view's picture passes through. It is that view's resource.
#[derive(Default)]
pub(crate) struct ViewTargets {
    targets: Option<Targets>,
    effect_groups: EffectGroups,
    pyramid: Pyramid,
    fades: Fades,
}

/// What the render lanes share. It is a resource.
#[derive(Default)]
pub(crate) struct Renderer {
    common: Option<Common>,
    warming: Warming,
    /// How pictures are drawn, until what is wanted has its shaders.
    in_use: Option<(RenderSettings, Features)>,
    /// Whether the frame's picture lacked a shader, or some strategy does.
    pub is_unfinished: bool,
}

impl Renderer {
    pub(super) fn keep_warm(&mut self, settings: RenderSettings) {
        self.warming.add(settings);
    }

    pub(super) fn draw(
        &mut self,
        settings: &RenderSettings,
        ctx: &LaneContext<'_>,
    ) -> Result<Progress, LaneError> {
        let (gpu, compiler) = (ctx.get::<Gpu>()?, ctx.get::<Compiler>()?);
        let (instances, lights) = (ctx.get::<Instances>()?, ctx.get::<Lights>()?);
        gpu.check()?;
        let common = match &mut self.common {
            Some(common) => common,
            none => none.insert(Common::new(&gpu)?),
        };
        common.sky.refresh(&gpu, &lights.environment, &mut *ctx.get_mut::<Assets>()?)?;
        let wanted = (*settings, Features::of(&lights, &common.sky, settings));
        let assets = &*ctx.get::<GpuAssets>()?;
        self.warming.notice(Drawer { gpu: &gpu, instances: &instances, assets }, wanted.1);

        let setbacks = compiler.setbacks();
        let has_warmed = common.warm(&mut self.warming, settings, ctx)?;
        let is_ready = compiler.patience != Patience::None || !self.warming.is_cold(settings);
        let used = *self.in_use.insert(self.in_use.filter(|_| !is_ready).unwrap_or(wanted));
        let fineness = fineness_of(&used.0, self.warming.below(&used.0), ctx)?;
        common.draw(fineness, used.1, Contents::Scene, ctx)?;
        let headers = common.culler.headers(&instances, SEEN);
        let whole = WholeScene {
            triangles: instances.batches.triangles as f32 / cost::thinning(&used.0),
            instances: instances.batches.solid_instances as f32,
        };
        ctx.get_mut::<SeenShare>()?.measure(&gpu, headers, whole);

        let has_lacked = compiler.setbacks() != setbacks;
        self.is_unfinished |=
            compiler.patience == Patience::None && (has_lacked || !self.warming.is_done());
        // A frame that compiles says nothing of its strategy's cost.
        let is_slowed = has_lacked || has_warmed || gpu.is_software() && compiler.is_busy();
        Ok(if is_slowed || !is_ready { Progress::Idle } else { Progress::Done })
    }
}

/// `settings` at the scale that has been granted, with this view's effects a frame further in their fades.
fn fineness_of<'a>(
    settings: &'a RenderSettings,
    lower: Option<&RenderSettings>,
    ctx: &LaneContext<'_>,
) -> Result<Fineness<'a>, LaneError> {
    let budget = ctx.get::<ResourceBudget>().ok().filter(|budget| budget.may_fade);
    let scale = budget
        .as_ref()
        .and_then(|it| it.scale())
        .map_or(settings.scale, |it| it.min(settings.scale));
    let size = RenderSettings { scale, ..*settings }.shaded_size(ctx.get::<RenderView>()?.size);
    let (settled, fades) =
        (Fades::settled(settings, scale, lower), &mut ctx.get_mut::<ViewTargets>()?.fades);
    if budget.is_none() {
        *fades = settled;
    }
    fades.approach(settled, ctx.get::<FrameTime>()?.now);
    Ok(Fineness { settings, size, fades: *fades })
}

#[derive(Clone, Copy)]
enum Contents {
    Scene,
    /// It only asks for the scene's pipelines, which costs the same for any scene.
    Nothing,
}

/// What several passes use, in every view.
struct Common {
    stock: Stock,
    sky: Sky,
    frame: Option<Buffer>,
    culler: Culler,
    depth: DepthPipelines,
    effects: Effects,
}

impl Common {
    fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let (sky, frame, culler, depth, effects) = Default::default();
        Ok(Self { stock: Stock::new(gpu)?, sky, frame, culler, depth, effects })
    }

    /// A strategy is warm once a few pixels have been drawn under it with no shader missing.
    /// Says whether any were drawn.
    fn warm(
        &mut self,
        warming: &mut Warming,
        wanted: &RenderSettings,
        ctx: &LaneContext<'_>,
    ) -> Result<bool, LaneError> {
        let (compiler, mut has_drawn) = (ctx.get::<Compiler>()?, false);
        let may_draw = |has_drawn: bool| match compiler.patience {
            Patience::None => !has_drawn && !compiler.is_busy(),
            Patience::ForItsPicture => false,
            Patience::ForEverything => true,
        };
        while may_draw(has_drawn)
            && let Some(settings) = warming.take(wanted)
        {
            let setbacks = compiler.setbacks();
            self.draw_speck(&settings, ctx)?;
            has_drawn = true;
            if compiler.patience == Patience::None && compiler.setbacks() != setbacks {
                warming.put_back(settings);
            }
        }
        Ok(has_drawn)
    }

    /// Draws a tiny picture, untimed, and throws it away.
    fn draw_speck(
        &mut self,
        settings: &RenderSettings,
        ctx: &LaneContext<'_>,
    ) -> Result<(), LaneError> {
        let view = RenderView { size: WARMING_SIZE, ..ctx.get::<RenderView>()?.clone() };
        let features = Features::of(&*ctx.get::<Lights>()?, &self.sky, settings);
        let (mut targets, mut picture, mut timer) =
            (ViewTargets::default(), ColorTarget::default(), GpuTimer::default());
        let mut ctx = ctx.child();
        ctx.insert(Ref::new(&view))?;
        ctx.insert(Slot::new(&mut targets))?;
        ctx.insert(Slot::new(&mut picture))?;
        ctx.insert(Slot::new(&mut timer))?;
        let is_watched = ctx.get::<Compiler>()?.patience == Patience::None;
        self.draw(
            Fineness { settings, size: settings.shaded_size(view.size), fades: Fades::default() },
            features,
            if is_watched { Contents::Nothing } else { Contents::Scene },
            &ctx,
        )
    }

    fn draw(
        &mut self,
        fineness: Fineness<'_>,
        features: Features,
        contents: Contents,
        ctx: &LaneContext<'_>,
    ) -> Result<(), LaneError> {
        let (gpu, view, assets) =
            (&*ctx.get::<Gpu>()?, &*ctx.get::<RenderView>()?, &*ctx.get::<GpuAssets>()?);
        let (instances, lights, atlas) =
            (&*ctx.get::<Instances>()?, &*ctx.get::<Lights>()?, &*ctx.get::<ShadowAtlas>()?);
        let (mut picture, mut timer) = (ctx.get_mut::<ColorTarget>()?, ctx.get_mut::<GpuTimer>()?);
        let Fineness { settings, size: shaded, .. } = fineness;
        let ViewTargets { targets, effect_groups, pyramid, .. } =
            &mut *ctx.get_mut::<ViewTargets>()?;
        let (mut passes, compiler) = (ctx.get_mut::<PassList>()?, &*ctx.get::<Compiler>()?);
        picture.resize(gpu, view.size)?;
        let Some(picture) = picture.view() else { return Ok(()) };
        let targets = Targets::fit(targets, gpu, settings, (view.size, shaded))?;
        let metre = instances.metre(view.position);
        let frame = Frame::new(view, (fineness, features), (lights, atlas, &self.sky), metre);
        // Ambient occlusion comes before the surfaces, and overlays cannot read several samples.
        let has_early_depth = settings.occlusion_samples > 0
            || settings.samples() > 1 && passes.needs_depth(view, ctx);
        let rest = if has_early_depth && settings.samples() == 1 { OCCLUDERS } else { SEEN };
        let camera = match contents {
            Contents::Scene => viewpoint(view, fineness, instances),
            Contents::Nothing => viewpoint(view, fineness, instances).seeing_nothing(),
        };
        let viewpoints = [camera.filling(OCCLUDERS, OCCLUDERS), camera.filling(SEEN, rest)];
        self.culler.prepare(gpu, instances, &viewpoints)?;

        let recording = Recording {
            gpu,
            view,
            settings,
            shaded,
            drawer: Drawer { gpu, instances, assets },
            compiler,
            sky: &self.sky,
            features,
            targets,
            picture,
            has_early_depth,
            has_occluders: false,
            pyramid,
            stock: &self.stock,
            frame: gpu.fill(&mut self.frame, "frame", wgpu::BufferUsages::UNIFORM, &[frame])?,
            culler: &mut self.culler,
            depth_pipelines: &mut self.depth,
            effects: &mut self.effects,
            effect_groups,
            encoder: gpu.encoder("picture"),
            timer: &mut timer,
            name: "",
        };
        passes.run(recording, ctx)
    }
}

fn viewpoint(view: &RenderView, fineness: Fineness<'_>, instances: &Instances) -> Viewpoint {
    let Fineness { settings, size, .. } = fineness;
    let viewpoint = Viewpoint::through(view, size, settings.mesh_error, instances);
    if settings.culling { viewpoint } else { viewpoint.seeing_everything() }
}
