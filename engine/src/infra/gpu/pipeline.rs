//! Shaders, pipelines and attachments, with the usual settings filled in.

use super::Gpu;

/// A render pipeline. What is not named is wgpu's default.
#[derive(Clone, Default)]
pub(crate) struct PipelineSpec<'a> {
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub constants: &'a [(&'a str, f64)],
    pub target: Option<wgpu::ColorTargetState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
    pub multisample: wgpu::MultisampleState,
}

impl Gpu {
    /// One module from several files' text.
    pub(crate) fn shader(&self, label: &str, sources: &[&str]) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(sources.concat().into());
        self.device()
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        let descriptor =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        self.device().create_pipeline_layout(&descriptor)
    }

    pub(crate) fn render_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        groups: &[&wgpu::BindGroupLayout],
        spec: PipelineSpec<'_>,
    ) -> wgpu::RenderPipeline {
        let options =
            || wgpu::PipelineCompilationOptions { constants: spec.constants, ..Default::default() };
        let targets = Vec::from_iter(spec.target.map(Some));
        self.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: spec.fragment.or(Some(spec.vertex)),
            layout: Some(&self.pipeline_layout(groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(spec.vertex),
                compilation_options: options(),
                buffers: spec.buffers,
            },
            fragment: spec.fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: options(),
                targets: &targets,
            }),
            primitive: spec.primitive,
            depth_stencil: spec.depth,
            multisample: spec.multisample,
            multiview_mask: None,
            cache: None,
        })
    }

    pub(crate) fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        group: &wgpu::BindGroupLayout,
    ) -> wgpu::ComputePipeline {
        self.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.pipeline_layout(&[group])),
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

/// An attachment that is cleared first, or else drawn over.
pub(crate) fn color_target(
    view: &wgpu::TextureView,
    clear: bool,
) -> wgpu::RenderPassColorAttachment<'_> {
    let load =
        if clear { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// Likewise. Depth is reversed everywhere, so it clears to 0.
pub(crate) fn depth_target(
    view: &wgpu::TextureView,
    clear: bool,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = if clear { wgpu::LoadOp::Clear(0.0) } else { wgpu::LoadOp::Load };
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
