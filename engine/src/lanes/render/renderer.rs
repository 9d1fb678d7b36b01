//! The order of a picture's passes.

use glam::UVec2;
use rustc_hash::FxHashSet;

use super::frame::{Features, Frame};
use super::overlay::Overlay;
use super::post::Post;
use super::sky::Sky;
use super::surfaces::Surfaces;
use super::targets::Targets;
use super::{ColorTarget, RenderSettings, RenderView};
use crate::assets::Assets;
use crate::assets::gpu::{GpuAssets, GpuMaterial};
use crate::core::{FrameKind, LaneContext, LaneError, Progress};
use crate::data::World;
use crate::infra::gpu::{
    Buffer, Gpu, GpuError, GpuTimer, MemoryUse, Texture, TextureSpec, depth_target,
};
use crate::lanes::drawing::{
    Class, Culler, DEPTH_FORMAT, DepthPass, DepthUse, Instances, Lights, ShadowAtlas, Viewpoint,
};

/// The view that warms pipelines. Like a real one, it has no side that is a power of two.
const SPECK: UVec2 = UVec2::new(52, 28);

/// Small things that stand in where a binding has nothing better.
pub(super) struct Stock {
    pub white: Texture,
    pub no_shadows: Texture,
    pub no_material: GpuMaterial,
    pub bilinear: wgpu::Sampler,
    pub wrapping: wgpu::Sampler,
    pub comparing: wgpu::Sampler,
}

impl Stock {
    fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let white = gpu.texture(
            MemoryUse::Render,
            TextureSpec::data("texture", UVec2::ONE, ColorTarget::FORMAT),
        )?;
        white.write(gpu, 0, &[255; 4]);
        let linear = wgpu::FilterMode::Linear;
        let smooth = || wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        let sampler = |descriptor| gpu.device().create_sampler(&descriptor);
        let (address_mode_u, mipmap_filter) =
            (wgpu::AddressMode::Repeat, wgpu::MipmapFilterMode::Linear);
        Ok(Self {
            white,
            no_shadows: gpu.texture(
                MemoryUse::Render,
                TextureSpec::target("shadow maps", UVec2::ONE, DEPTH_FORMAT),
            )?,
            no_material: GpuMaterial::blank(gpu)?,
            bilinear: sampler(smooth()),
            wrapping: sampler(wgpu::SamplerDescriptor {
                address_mode_u,
                mipmap_filter,
                ..smooth()
            }),
            comparing: sampler(wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..smooth()
            }),
        })
    }
}

/// One picture, while its passes are being recorded.
pub(super) struct Recording<'a> {
    pub gpu: &'a Gpu,
    pub view: &'a RenderView,
    pub settings: &'a RenderSettings,
    pub instances: &'a Instances,
    pub assets: &'a GpuAssets,
    pub targets: &'a Targets,
    pub stock: &'a Stock,
    pub frame: &'a Buffer,
    /// The bindings of `geometry.wgsl`.
    pub geometry: wgpu::BindGroup,
    pub encoder: wgpu::CommandEncoder,
    pub timer: &'a mut GpuTimer,
}

struct Passes {
    stock: Stock,
    sky: Sky,
    frame: Option<Buffer>,
    culler: Culler,
    depth: DepthPass,
    surfaces: Surfaces,
    post: Post,
    overlay: Overlay,
}

/// What the render lanes share. It is a resource.
#[derive(Default)]
pub(crate) struct Renderer {
    passes: Option<Passes>,
    targets: Option<Targets>,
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
        let (gpu, view) = (ctx.get::<Gpu>()?, ctx.get::<RenderView>()?);
        gpu.check()?;
        let passes = match &mut self.passes {
            Some(passes) => passes,
            none => none.insert(Passes::new(&gpu)?),
        };
        passes.sky.refresh(
            &gpu,
            &ctx.get::<Lights>()?.environment,
            &mut *ctx.get_mut::<Assets>()?,
        )?;

        // Drivers compile a pipeline when it first draws. Drawing a few pixels under every strategy
        // as soon as a new kind of surface appears means that no later switch waits.
        let (instances, assets) = (ctx.get::<Instances>()?, ctx.get::<GpuAssets>()?);
        let features = Features::of(&*ctx.get::<Lights>()?, &passes.sky, settings);
        let now = (instances.layout, assets.generation(), features);
        let mut has_compiled = false;
        if *ctx.get::<FrameKind>()? != FrameKind::Still
            && assets.pending() == 0
            && std::mem::replace(&mut self.checked, now) != now
        {
            let known = self.warm.len();
            self.warm.extend(instances.batches.iter().map(|batch| (batch.class, features)));
            has_compiled = self.warm.len() > known;
            for other in self.strategies.iter().filter(|other| has_compiled && *other != settings) {
                let speck = RenderView { size: SPECK, ..RenderView::clone(&view) };
                passes.record(
                    ctx,
                    &speck,
                    other,
                    (&mut None, &mut ColorTarget::default()),
                    &mut GpuTimer::default(),
                )?;
            }
        }
        let mut picture = ctx.get_mut::<ColorTarget>()?;
        passes.record(
            ctx,
            &view,
            settings,
            (&mut self.targets, &mut picture),
            &mut *ctx.get_mut::<GpuTimer>()?,
        )?;
        // A frame that compiled says nothing of its strategy's cost.
        Ok(if has_compiled { Progress::Idle } else { Progress::Done })
    }
}

impl Passes {
    fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let depth = DepthPass::new(gpu);
        Ok(Self {
            stock: Stock::new(gpu)?,
            sky: Sky::default(),
            frame: None,
            culler: Culler::new(gpu),
            surfaces: Surfaces::new(gpu, &depth.bindings.layout),
            depth,
            post: Post::new(gpu),
            overlay: Overlay::default(),
        })
    }

    fn record(
        &mut self,
        ctx: &LaneContext<'_>,
        view: &RenderView,
        settings: &RenderSettings,
        (targets, picture): (&mut Option<Targets>, &mut ColorTarget),
        timer: &mut GpuTimer,
    ) -> Result<(), LaneError> {
        let (gpu, world, assets) =
            (&*ctx.get::<Gpu>()?, &*ctx.get::<World>()?, &*ctx.get::<GpuAssets>()?);
        let (instances, lights, atlas) =
            (&*ctx.get::<Instances>()?, &*ctx.get::<Lights>()?, &*ctx.get::<ShadowAtlas>()?);
        picture.resize(gpu, view.size)?;
        let Some(picture) = picture.view() else { return Ok(()) };
        let targets = Targets::fit(targets, gpu, settings, view.size)?;
        let frame = Frame::new(view, settings, lights, atlas, &self.sky);

        let error = settings.mesh_error * 2.0 * view.half_extent_at(1.0).y / view.size.y as f32;
        let (at_eye, a_metre) = if view.is_perspective() { (0.0, error) } else { (error, 0.0) };
        let viewpoint = Viewpoint::new(view.view_projection(), instances).tolerating(
            view.position,
            at_eye,
            a_metre,
        );
        let viewpoint = if settings.culling { viewpoint } else { viewpoint.seeing_everything() };
        let mut recording = Recording {
            geometry: self
                .depth
                .bindings
                .group(gpu, &self.culler.prepare(gpu, instances, &[viewpoint])?),
            frame: gpu.fill(&mut self.frame, "frame", wgpu::BufferUsages::UNIFORM, &[frame])?,
            encoder: gpu.encoder("picture"),
            stock: &self.stock,
            gpu,
            view,
            settings,
            instances,
            assets,
            targets,
            timer,
        };
        let on = &mut recording;
        self.culler.cull(gpu, &mut on.encoder, instances, 0, (on.timer, "cull"))?;
        if settings.has_early_depth(view) {
            let mut pass = on.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depth_target(&targets.depth.view, true)),
                timestamp_writes: on.timer.render_pass("depth"),
                ..Default::default()
            });
            pass.set_bind_group(0, &on.geometry, &[0]);
            let pipeline = |class| self.depth.pipeline(gpu, class, DepthUse::Camera);
            on.timer.count_draws(self.culler.draw(&mut pass, instances, assets, pipeline));
        }
        self.post.occlude(on);
        let lighting = self.surfaces.light(
            on,
            (lights, atlas),
            self.sky.panorama.as_ref(),
            frame.cell_words,
        )?;
        self.surfaces.draw(
            on,
            &self.culler,
            &lighting,
            Features::of(lights, &self.sky, settings),
        )?;
        self.post.develop(on, picture);
        self.overlay.draw_lines(on, &mut self.post, picture)?;
        self.overlay.draw_outline(on, world, (&mut self.depth, &mut self.post), picture)?;
        gpu.submit(recording.encoder);
        Ok(())
    }
}
