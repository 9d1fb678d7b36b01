//! The views that colour the picture by cost, by overdraw or by lamps.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use super::lamps::LampBuffers;
use crate::core::{LaneContext, LaneError, Lifetime, Resources};
use crate::data::World;
use crate::infra::gpu::{
    Bindings, Buffer, GpuError, Kind, Layout, MemoryUse, PipelineSpec, Pipelines, Shader, Texture,
    TextureSpec, color_target, depth_target,
};
use crate::lanes::drawing::{
    Alpha, BEND_WGSL, Class, GEOMETRY_LAYOUT, GEOMETRY_WGSL, Maps, OrderedDraws, Setting,
    depth_test,
};
use crate::lanes::render::effects::Effect;
use crate::lanes::render::frame::FRAME_WGSL;
use crate::lanes::render::recording::SEEN;
use crate::lanes::render::targets::LIGHT_FORMAT;
use crate::lanes::render::{ColorTarget, Pass, PassStage, Recording, RenderView};

const SHADER: Shader = Shader {
    label: "heat",
    sources: &[GEOMETRY_WGSL, BEND_WGSL, FRAME_WGSL, include_str!("../shaders/heat.wgsl")],
};
const LAYOUT: Layout = Layout {
    stages: wgpu::ShaderStages::FRAGMENT,
    kinds: &[Kind::Uniform, Kind::Storage, Kind::Storage, Kind::Storage],
};

#[derive(Default)]
pub(super) struct Heat {
    pipelines: Pipelines<Class, PipelineSpec>,
    blended: OrderedDraws,
    heats: Option<Buffer>,
}

/// One view's.
#[derive(Default)]
struct Tally {
    target: Option<Texture>,
    bindings: Bindings,
}

impl Pass for Heat {
    fn name(&self) -> &'static str {
        "overlays"
    }

    fn stage(&self) -> PassStage {
        PassStage::Overlay
    }

    fn needs_depth(&self, view: &RenderView, _ctx: &LaneContext<'_>) -> bool {
        view.mode.is_heat()
    }

    fn install(&mut self, resources: &mut Resources) {
        resources.insert_for(Lifetime::View, Tally::default);
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let Recording { gpu, view, drawer, compiler, targets, picture, .. } = *on;
        let (Tally { target, bindings }, size) = (&mut *ctx.get_mut()?, targets.depth.extent());
        target.take_if(|it| it.extent() != size || !view.mode.is_heat());
        if !view.mode.is_heat() {
            return Ok(());
        }
        let spec = TextureSpec::target("heat", size, LIGHT_FORMAT);
        let target = match target {
            Some(target) => target,
            none => none.insert(gpu.texture(MemoryUse::Render, spec)?),
        };
        let (world, instances) = (ctx.get::<World>()?, drawer.instances);
        let mut heats = vec![0.0_f32; instances.slots() as usize];
        for (entity, heat) in view.heat.iter() {
            for slot in instances.slots_of(&world, *entity) {
                heats[slot as usize] = *heat;
            }
        }
        let heats = gpu.fill(&mut self.heats, "heat", wgpu::BufferUsages::STORAGE, &heats)?;
        self.blended.set(gpu, instances, &Vec::from_iter(instances.blended.iter().copied()))?;
        let buffers = ctx.get::<LampBuffers>()?;
        let (Some(lamps), Some(cells)) = (&buffers.lamps, &buffers.cells) else {
            return Err(GpuError::OutOfMemory("lights").into());
        };
        let bound = [on.frame.into(), lamps.into(), cells.into(), heats.into()];

        let depth = depth_target(&targets.depth.view, false);
        let (mut pass, drawing) =
            on.begin_shaded(Some(color_target(&target.view, true)), Some(depth));
        drawing.culler.look_from(&mut pass, 0);
        pass.set_bind_group(2, &bindings.group(gpu, LAYOUT, &bound), &[]);
        let mut pipeline = |setting: Setting| {
            let class =
                Class { alpha: Alpha::Opaque, maps: Maps::None, is_splat: false, ..setting.class };
            self.pipelines.get(compiler, class, || tallying(class))
        };
        let calls = drawing.culler.draw(&mut pass, drawer, SEEN, &mut pipeline);
        drawing.timer.count_draws(calls + self.blended.draw(&mut pass, drawer, &mut pipeline));
        drop(pass);

        let effect = Effect::blended("show_heat", ColorTarget::FORMAT, BlendState::ALPHA_BLENDING);
        if let Some(mut pass) = on.begin_effect(effect, [Some(target), None], picture) {
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }
}

/// It adds up the colours, and keeps the greatest alpha.
fn tallying(class: Class) -> PipelineSpec {
    let (src_factor, dst_factor) = (BlendFactor::One, BlendFactor::One);
    let [color, alpha] = [BlendOperation::Add, BlendOperation::Max]
        .map(|operation| BlendComponent { src_factor, dst_factor, operation });
    let blend = Some(BlendState { color, alpha });
    PipelineSpec {
        shader: SHADER,
        groups: &[GEOMETRY_LAYOUT, crate::assets::gpu::MAPS_LAYOUT, LAYOUT],
        vertex: "place",
        fragment: Some("tally"),
        buffers: class.buffers(),
        constants: [("BENDS", class.bends().into())][..].into(),
        target: Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() }),
        depth: Some(depth_test(false, wgpu::CompareFunction::GreaterEqual)),
        primitive: class.primitive(),
        ..Default::default()
    }
}
