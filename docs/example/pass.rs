//! A render pass: darkens the picture toward its corners.

use khora_engine::core::{LaneContext, LaneError};
use khora_engine::lanes::render::{ColorTarget, Pass, PassStage, Recording};
use khora_engine::wgpu;

const SHADER: &str = "
struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_middle: vec2f,
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let at = vec2f(f32(index / 2u), f32(index % 2u)) * 4.0 - 1.0;
    return Corner(vec4f(at, 0.0, 1.0), at);
}

@fragment fn darken(corner: Corner) -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, 0.7 * smoothstep(0.6, 1.4, length(corner.from_middle)));
}";

#[derive(Default)]
pub struct Vignette {
    pipeline: Option<wgpu::RenderPipeline>,
}

impl Pass for Vignette {
    fn name(&self) -> &'static str {
        "vignette"
    }

    fn stage(&self) -> PassStage {
        PassStage::Picture
    }

    fn record(&mut self, on: &mut Recording<'_>, _: &LaneContext<'_>) -> Result<(), LaneError> {
        let pipeline = self.pipeline.get_or_insert_with(|| pipeline(on.gpu.device()));
        let mut pass = on.draw_picture();
        pass.set_pipeline(pipeline);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("vignette"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..ColorTarget::FORMAT.into() })],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
