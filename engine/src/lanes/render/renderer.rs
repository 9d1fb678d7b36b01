//! Runs the list of passes, for each picture.

use glam::UVec2;
use rustc_hash::FxHashSet;

use super::effects::{EffectGroups, Effects};
use super::frame::{Features, Frame};
use super::pass_list::PassList;
use super::recording::Recording;
use super::sky::Sky;
use super::stock::Stock;
use super::targets::Targets;
use super::{ColorTarget, RenderSettings, RenderView};
use crate::assets::Assets;
use crate::assets::gpu::GpuAssets;
use crate::core::{FrameKind, LaneContext, LaneError, Progress, Ref, Slot};
use crate::infra::gpu::{Buffer, Gpu, GpuError, GpuTimer};
use crate::lanes::drawing::{Class, Culler, DepthPass, Instances, Lights, ShadowAtlas, Viewpoint};

/// The size of the pictures that warm pipelines. Like a real one, it has no side that is a power of
/// two.
const WARMING_SIZE: UVec2 = UVec2::new(52, 28);

/// The textures that one view's picture passes through. It is that view's resource.
#[derive(Default)]
pub(crate) struct ViewTargets {
    targets: Option<Targets>,
    effect_groups: EffectGroups,
}

/// What the render lanes share. It is a resource.
#[derive(Default)]
pub(crate) struct Renderer {
    common: Option<Common>,
    /// The settings of every lane, and the classes that have been drawn under all of them.
    strategies: Vec<RenderSettings>,
    warm: FxHashSet<(Class, Features)>,
    /// The instances' layout, the assets' generation and the lighting when that was last checked.
    checked: (u64, u64, Features),
}

impl Renderer {
    pub(super) fn keep_warm(&mut self, settings: RenderSettings) {
        self.strategies.push(settings);
        self.warm.clear();
    }

    pub(super) fn draw(
        &mut self,
        settings: &RenderSettings,
        ctx: &LaneContext<'_>,
    ) -> Result<Progress, LaneError> {
        let (gpu, lights) = (ctx.get::<Gpu>()?, ctx.get::<Lights>()?);
        gpu.check()?;
        let common = match &mut self.common {
            Some(common) => common,
            none => none.insert(Common::new(&gpu)?),
        };
        common.sky.refresh(&gpu, &lights.environment, &mut *ctx.get_mut::<Assets>()?)?;

        // Drivers compile a pipeline when it first draws. Drawing a few pixels under every strategy
        // as soon as a new kind of surface appears means that no later switch waits.
        let (instances, assets) = (ctx.get::<Instances>()?, ctx.get::<GpuAssets>()?);
        let features = Features::of(&lights, &common.sky, settings);
        let (now, known) = ((instances.layout, assets.generation(), features), self.warm.len());
        let may_switch = *ctx.get::<FrameKind>()? != FrameKind::Still;
        if may_switch && assets.pending() == 0 && self.checked != now {
            self.checked = now;
            self.warm.extend(instances.batches.iter().map(|batch| (batch.class, features)));
        }
        let compiles = self.warm.len() > known;
        if compiles {
            for other in self.strategies.iter().filter(|other| *other != settings) {
                common.warm(other, ctx)?;
            }
        }
        common.draw(settings, ctx)?;
        // A frame that compiles says nothing of its strategy's cost.
        Ok(if compiles { Progress::Idle } else { Progress::Done })
    }
}

/// What several passes use, in every view.
struct Common {
    stock: Stock,
    sky: Sky,
    frame: Option<Buffer>,
    culler: Culler,
    depth: DepthPass,
    effects: Effects,
}

impl Common {
    fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self {
            stock: Stock::new(gpu)?,
            sky: Sky::default(),
            frame: None,
            culler: Culler::new(gpu),
            depth: DepthPass::new(gpu),
            effects: Effects::new(gpu),
        })
    }

    /// Draws a tiny picture, untimed, and throws it away.
    fn warm(&mut self, settings: &RenderSettings, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let view = RenderView { size: WARMING_SIZE, ..ctx.get::<RenderView>()?.clone() };
        let (mut targets, mut picture, mut timer) =
            (ViewTargets::default(), ColorTarget::default(), GpuTimer::default());
        let mut ctx = ctx.child();
        ctx.insert(Ref::new(&view))?;
        ctx.insert(Slot::new(&mut targets))?;
        ctx.insert(Slot::new(&mut picture))?;
        ctx.insert(Slot::new(&mut timer))?;
        self.draw(settings, &ctx)
    }

    fn draw(&mut self, settings: &RenderSettings, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (gpu, view, assets) =
            (&*ctx.get::<Gpu>()?, &*ctx.get::<RenderView>()?, &*ctx.get::<GpuAssets>()?);
        let (instances, lights, atlas) =
            (&*ctx.get::<Instances>()?, &*ctx.get::<Lights>()?, &*ctx.get::<ShadowAtlas>()?);
        let (mut picture, mut timer) = (ctx.get_mut::<ColorTarget>()?, ctx.get_mut::<GpuTimer>()?);
        let ViewTargets { targets, effect_groups } = &mut *ctx.get_mut::<ViewTargets>()?;
        let mut passes = ctx.get_mut::<PassList>()?;
        picture.resize(gpu, view.size)?;
        let Some(picture) = picture.view() else { return Ok(()) };
        let targets = Targets::fit(targets, gpu, settings, view.size)?;
        let frame = Frame::new(view, settings, lights, atlas, &self.sky);
        let geometry =
            self.culler.prepare(gpu, instances, &[viewpoint(view, settings, instances)])?;

        let recording = Recording {
            gpu,
            view,
            settings,
            instances,
            assets,
            sky: &self.sky,
            features: Features::of(lights, &self.sky, settings),
            targets,
            picture,
            // Occlusion comes before the surfaces, and depth cannot be read from several samples.
            has_early_depth: settings.occlusion_samples > 0
                || settings.samples() > 1 && passes.needs_depth(view),
            stock: &self.stock,
            frame: gpu.fill(&mut self.frame, "frame", wgpu::BufferUsages::UNIFORM, &[frame])?,
            geometry: self.depth.bindings.group(gpu, &geometry),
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

fn viewpoint(view: &RenderView, settings: &RenderSettings, instances: &Instances) -> Viewpoint {
    let error = settings.mesh_error * 2.0 * view.half_extent_at(1.0).y / view.size.y as f32;
    let (at_eye, a_metre) = if view.is_perspective() { (0.0, error) } else { (error, 0.0) };
    let viewpoint = Viewpoint::new(view.view_projection(), instances).tolerating(
        view.position,
        at_eye,
        a_metre,
    );
    if settings.culling { viewpoint } else { viewpoint.seeing_everything() }
}
