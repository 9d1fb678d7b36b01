//! The lit pass: solid surfaces, the sky, then blended ones from far to near.

use super::lamps::LampBuffers;
use super::surface_pipelines::{Pipelines, Variant};
use crate::core::{LaneContext, LaneError, Lifetime, Resources};
use crate::infra::gpu::{Bindings, Buffer, GpuError, color_target, depth_target};
use crate::lanes::drawing::{Culler, ShadowAtlas};
use crate::lanes::render::{Pass, PassStage, Recording, ViewMode};
use crate::view::Frustum;

#[derive(Default)]
pub(super) struct Surfaces {
    pipelines: Option<Pipelines>,
    blended: Vec<u32>,
    blended_list: Option<Buffer>,
}

/// One view's bindings of `lighting.wgsl`.
#[derive(Default)]
struct Lighting(Option<Bindings>);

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
        let Recording { gpu, view, settings, targets, instances, assets, stock, features, .. } =
            *on;
        let pipelines = self
            .pipelines
            .get_or_insert_with(|| Pipelines::new(gpu, &on.depth_pipelines.bindings.layout));
        let lighting = bind_lighting(on, pipelines, ctx)?;
        sort_blended(on, &mut self.blended);
        let list = gpu.fill(
            &mut self.blended_list,
            "blended instances",
            wgpu::BufferUsages::VERTEX,
            &self.blended,
        )?;

        let is_wireframe = view.mode == ViewMode::Wireframe
            && gpu.device().features().contains(wgpu::Features::POLYGON_MODE_LINE);
        let (color, depth) = match &targets.multisampled[..] {
            [light, depth] => {
                let mut color = color_target(&light.view, true);
                (color.resolve_target, color.ops.store) =
                    (Some(&targets.light.view), wgpu::StoreOp::Discard);
                (color, depth_target(&depth.view, true))
            }
            _ => (
                color_target(&targets.light.view, true),
                depth_target(&targets.depth.view, is_wireframe || !on.has_early_depth),
            ),
        };
        let (samples, is_detailed) = (settings.samples(), settings.detailed_shading);
        let mut pipeline = |class| {
            pipelines.get(gpu, Variant { class, features, samples, is_detailed, is_wireframe })
        };

        let (mut pass, drawing) = on.begin(Some(color), Some(depth));
        pass.set_bind_group(0, drawing.geometry, &[0]);
        pass.set_bind_group(2, &lighting, &[]);
        let solid =
            drawing.culler.draw(&mut pass, instances, assets, |class| pipeline(Some(class)));
        pass.set_bind_group(1, &stock.no_material.bind_group, &[]);
        pass.set_pipeline(&pipeline(None));
        pass.draw(0..3, 0..1);
        let blended =
            Culler::draw_list(&mut pass, (&self.blended, list), instances, assets, |class| {
                pipeline(Some(class))
            });
        drawing.timer.count_draws(solid + 1 + blended);
        Ok(())
    }
}

fn bind_lighting(
    on: &Recording<'_>,
    pipelines: &Pipelines,
    ctx: &LaneContext<'_>,
) -> Result<wgpu::BindGroup, LaneError> {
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
    let Lighting(bindings) = &mut *ctx.get_mut::<Lighting>()?;
    Ok(bindings.get_or_insert_with(|| pipelines.lighting()).group(on.gpu, &bound))
}

/// Fills `slots` with the blended instances in view, the farthest first.
fn sort_blended(on: &Recording<'_>, slots: &mut Vec<u32>) {
    let (instances, frustum) = (on.instances, Frustum::of(&on.view.view_projection()));
    let is_drawn =
        |slot: &&u32| !on.settings.culling || frustum.touches(instances.bounds_of(**slot));
    slots.clear();
    slots.extend(instances.blended.iter().filter(is_drawn));
    let ahead = |slot: &u32| instances.bounds_of(*slot).center().dot(on.view.forward());
    slots.sort_unstable_by(|a, b| ahead(b).total_cmp(&ahead(a)).then(a.cmp(b)));
}
