//! The lit pass: solid surfaces, the sky, then blended ones from far to near.

use super::blending::Blending;
use super::lamps::LampBuffers;
use super::surface_pipelines::{LIGHTING_LAYOUT, Shading, SurfacePipelines};
use crate::core::{LaneContext, LaneError, Lifetime, Resources};
use crate::infra::gpu::{Bindings, GpuError, color_target, depth_target};
use crate::lanes::drawing::{DepthUse, OrderedDraws, Setting, ShadowAtlas};
use crate::lanes::render::recording::SEEN;
use crate::lanes::render::targets::LIGHT_FORMAT;
use crate::lanes::render::{Pass, PassStage, Recording, ViewMode};

/// It matches `NEARLY_OPAQUE` in `depth.wgsl`.
const NEARLY_OPAQUE: f32 = 0.99;

#[derive(Default)]
pub(super) struct Surfaces {
    pipelines: SurfacePipelines,
    blending: Blending,
    slots: Vec<u32>,
    blended: OrderedDraws,
    /// Those of them that may have opaque parts, which hide their own far side.
    partly_opaque: OrderedDraws,
}

/// One view's bindings of `lighting.wgsl`.
#[derive(Default)]
struct Lighting(Bindings);

impl Pass for Surfaces {
    fn name(&self) -> &'static str {
        "surfaces"
    }

    fn stage(&self) -> PassStage {
        PassStage::Surfaces
    }

    fn install(&mut self, resources: &mut Resources) {
        resources.insert_for(Lifetime::View, Lighting::default);
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let Recording { gpu, view, settings, targets, drawer, compiler, features, .. } = *on;
        let is_wireframe = view.mode == ViewMode::Wireframe
            && gpu.device().features().contains(wgpu::Features::POLYGON_MODE_LINE);
        let (samples, is_detailed) = (settings.samples(), settings.detailed_shading);
        let shading = Shading { features, samples, is_detailed, is_wireframe };
        let lighting = bind_lighting(on, ctx)?;
        self.blending.sort(drawer.instances, view, &mut self.slots);
        self.blended.set(gpu, drawer.instances, &self.slots)?;
        self.slots
            .retain(|slot| !is_wireframe && drawer.instances.opacity_of(*slot) >= NEARLY_OPAQUE);
        self.partly_opaque.set(gpu, drawer.instances, &self.slots)?;

        let has_depth = on.has_occluders || on.has_early_depth && samples == 1 && !is_wireframe;
        let mut depth = depth_target(&targets.surface_depth().view, !has_depth);
        let mut color =
            color_target(&targets.multisampled.first().unwrap_or(&targets.light).view, true);
        if samples > 1 {
            let store = wgpu::StoreOp::Discard;
            (color.resolve_target, color.ops.store) = (Some(&targets.light.view), store);
            depth.depth_ops = depth.depth_ops.map(|ops| wgpu::Operations { store, ..ops });
        }

        let sky = self.pipelines.sky(compiler, shading);
        let mut pipeline = |setting: Setting| self.pipelines.get(compiler, shading, setting.class);
        let (mut pass, drawing) = on.begin(Some(color), Some(depth));
        drawing.culler.look_from(&mut pass, 0);
        pass.set_bind_group(2, &lighting, &[]);
        let mut calls = drawing.culler.draw(&mut pass, drawer, SEEN, &mut pipeline);
        if let Some(sky) = sky {
            pass.set_pipeline(&sky);
            pass.draw(0..3, 0..1);
        }
        let purpose = DepthUse::BehindBlending { samples, color: LIGHT_FORMAT };
        calls += self.partly_opaque.draw(&mut pass, drawer, |setting| {
            drawing.depth_pipelines.get(compiler, setting.class, purpose)
        });
        calls += self.blended.draw(&mut pass, drawer, &mut pipeline);
        drawing.timer.count_draws(calls + 1);
        Ok(())
    }
}

fn bind_lighting(on: &Recording<'_>, ctx: &LaneContext<'_>) -> Result<wgpu::BindGroup, LaneError> {
    let (buffers, atlas, stock) = (ctx.get::<LampBuffers>()?, ctx.get::<ShadowAtlas>()?, on.stock);
    let (lamps, cells) = buffers
        .lamps
        .as_ref()
        .zip(buffers.cells.as_ref())
        .ok_or(GpuError::OutOfMemory("lights"))?;
    let bound = [
        on.frame.into(),
        lamps.into(),
        cells.into(),
        atlas.texture.as_ref().unwrap_or(&stock.no_shadows).into(),
        (&stock.comparing).into(),
        on.sky.panorama.as_ref().unwrap_or(&stock.white).into(),
        (&stock.wrapping).into(),
        on.targets.occlusion.last().unwrap_or(&stock.white).into(),
        (&stock.bilinear).into(),
    ];
    Ok(ctx.get_mut::<Lighting>()?.0.group(on.gpu, LIGHTING_LAYOUT, &bound))
}
