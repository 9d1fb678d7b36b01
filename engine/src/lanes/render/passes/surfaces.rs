//! The lit pass: solid surfaces, the sky, then blended ones from far to near.

use super::blending::Blending;
use super::glass::Behind;
use super::lamps::LampBuffers;
use super::resolve::{ResolveBindings, Resolver};
use super::surface_pipelines::{LIGHTING_LAYOUT, Shading, SurfacePipelines};
use crate::core::{LaneContext, LaneError, Lifetime, Resources};
use crate::infra::gpu::{Bindings, Bound, GpuError, color_target, depth_target};
use crate::lanes::drawing::{DepthUse, Maps, OrderedDraws, ShadowAtlas};
use crate::lanes::render::recording::SEEN;
use crate::lanes::render::targets::LIGHT_FORMAT;
use crate::lanes::render::{Pass, PassStage, Recording, ViewMode};

/// It matches `NEARLY_OPAQUE` in `depth.wgsl`.
const NEARLY_OPAQUE: f32 = 0.99;

#[derive(Default)]
pub(super) struct Surfaces {
    pipelines: SurfacePipelines,
    resolver: Resolver,
    blending: Blending,
    slots: Vec<u32>,
    blended: OrderedDraws,
    /// Those of them that may have opaque parts, which hide their own far side.
    partly_opaque: OrderedDraws,
}

/// One view's.
#[derive(Default)]
struct SurfaceBindings {
    lighting: Bindings,
    resolve: ResolveBindings,
    behind: Behind,
}

impl Pass for Surfaces {
    fn name(&self) -> &'static str {
        "surfaces"
    }

    fn stage(&self) -> PassStage {
        PassStage::Surfaces
    }

    fn install(&mut self, resources: &mut Resources) {
        resources.insert_for(Lifetime::View, SurfaceBindings::default);
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let Recording { gpu, view, settings, targets, drawer, compiler, features, .. } = *on;
        let Recording { has_occluders, has_early_depth, .. } = *on;
        let is_wireframe = view.mode == ViewMode::Wireframe
            && gpu.device().features().contains(wgpu::Features::POLYGON_MODE_LINE);
        let (samples, is_detailed) = (settings.samples(), settings.detailed_shading);
        let (lighting, mut bindings) = (lighting_of(on, ctx)?, ctx.get_mut::<SurfaceBindings>()?);
        let shading = Shading {
            features,
            samples,
            is_detailed,
            is_wireframe,
            lighting: gpu.likeness(&lighting),
        };
        self.blending.sort(drawer.instances, view, &mut self.slots);
        self.blended.set(gpu, drawer.instances, &self.slots)?;
        let is_glass = |slot: &u32| {
            drawer.instances.batch_of(*slot).is_some_and(|it| it.class.maps == Maps::Glass)
        };
        let has_glass = self.slots.iter().any(is_glass);
        self.slots.retain(|slot| {
            !is_wireframe && !is_glass(slot) && drawer.instances.opacity_of(*slot) >= NEARLY_OPAQUE
        });
        self.partly_opaque.set(gpu, drawer.instances, &self.slots)?;

        // Blended surfaces need the sky behind them first.
        let resolve = self.resolver.pipeline(on).filter(|_| self.blended.is_empty());
        let attachments = |is_first: bool, is_last: bool| {
            let has_depth =
                !is_first || has_occluders || has_early_depth && samples == 1 && !is_wireframe;
            let mut depth = depth_target(&targets.surface_depth().view, !has_depth);
            // Every sample gets a surface or the sky, so clearing only helps a GPU that would load them.
            let colors = targets.multisampled.first().unwrap_or(&targets.light);
            let mut color = color_target(&colors.view, is_first && !gpu.keeps_targets_in_memory());
            if samples > 1 && resolve.is_none() {
                color.resolve_target = Some(&targets.light.view);
            }
            if samples > 1 && is_last && !gpu.keeps_targets_in_memory() {
                let store = wgpu::StoreOp::Discard;
                color.ops.store = store;
                depth.depth_ops = depth.depth_ops.map(|ops| wgpu::Operations { store, ..ops });
            }
            (Some(color), Some(depth))
        };

        let sky = self.pipelines.sky(compiler, shading, &lighting).filter(|_| resolve.is_none());
        let behind = bindings.behind.bound(on);
        let mut pipeline = |setting| {
            self.pipelines.get((compiler, drawer), (shading, &lighting, &behind), setting)
        };
        let (color, depth) = attachments(true, !has_glass);
        let (mut pass, mut drawing) = on.begin_shaded(color, depth);
        drawing.culler.look_from(&mut pass, 0);
        let lighting_group = bindings.lighting.group(gpu, LIGHTING_LAYOUT, &lighting);
        pass.set_bind_group(2, &lighting_group, &[]);
        let mut calls = drawing.culler.draw(&mut pass, drawer, SEEN, &mut pipeline);
        if let Some(sky) = sky {
            pass.set_pipeline(&sky);
            // Leaving out earlier groups moves a later one's slots, and wgpu does not bind it anew.
            pass.set_bind_group(2, None, &[]);
            pass.set_bind_group(2, &lighting_group, &[]);
            pass.draw(0..3, 0..1);
        }
        if has_glass {
            drop(pass);
            bindings.behind.record(on)?;
            let (behind, (color, depth)) = (bindings.behind.group(on), attachments(false, true));
            (pass, drawing) = on.begin_shaded(color, depth);
            drawing.culler.look_from(&mut pass, 0);
            pass.set_bind_group(2, &lighting_group, &[]);
            pass.set_bind_group(3, &behind, &[]);
        }
        let purpose = DepthUse::BehindBlending { samples, color: LIGHT_FORMAT };
        calls += self.partly_opaque.draw(&mut pass, drawer, |setting| {
            drawing.depth_pipelines.get(compiler, setting.class, purpose)
        });
        calls += self.blended.draw(&mut pass, drawer, &mut pipeline);
        drawing.timer.count_draws(calls + 1);
        drop(pass);
        if let Some(pipeline) = &resolve {
            Resolver::record(on, pipeline, &lighting, &mut bindings.resolve);
        }
        Ok(())
    }
}

/// What `lighting.wgsl` binds.
fn lighting_of(on: &Recording<'_>, ctx: &LaneContext<'_>) -> Result<[Bound; 10], LaneError> {
    let (buffers, atlas, stock) = (ctx.get::<LampBuffers>()?, ctx.get::<ShadowAtlas>()?, on.stock);
    let (lamps, cells) = buffers
        .lamps
        .as_ref()
        .zip(buffers.cells.as_ref())
        .ok_or(GpuError::OutOfMemory("lights"))?;
    let maps = atlas.maps.texture.as_ref().unwrap_or(&stock.no_shadows);
    Ok([
        on.frame.into(),
        lamps.into(),
        cells.into(),
        maps.into(),
        (&stock.comparing).into(),
        on.sky.panorama.as_ref().unwrap_or(&stock.white).into(),
        (&stock.wrapping).into(),
        on.targets.occlusion.last().unwrap_or(&stock.white).into(),
        (&stock.bilinear).into(),
        // A stand-in of another kind would make some drivers compile when a fade begins.
        atlas.fading.as_ref().and_then(|it| it.maps.texture.as_ref()).unwrap_or(maps).into(),
    ])
}
