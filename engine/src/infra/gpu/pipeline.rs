//! Pipelines and attachments, with the usual settings filled in.

use smallvec::SmallVec;

use super::{Bound, Gpu, Layout, Shader};

/// All that it takes to build a pipeline, on any thread.
pub(crate) trait Recipe: Send + 'static {
    type Pipeline: Clone + Send + Sync + 'static;

    fn build(&self, gpu: &Gpu) -> Self::Pipeline;

    /// Itself, if its first draw can be rehearsed.
    fn for_rehearsal(&self) -> Option<PipelineSpec> {
        None
    }
}

/// Values for a shader's overrides.
type Constants = SmallVec<[(&'static str, f64); 4]>;

/// A render pipeline. What is not named is wgpu's default.
#[derive(Clone, Default)]
pub(crate) struct PipelineSpec {
    pub shader: Shader,
    pub groups: &'static [Layout],
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub constants: Constants,
    pub target: Option<wgpu::ColorTargetState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
    pub multisample: wgpu::MultisampleState,
    /// What its groups will bind, for a rehearsal. Buffers may be left out.
    pub bound: Vec<Bound>,
}

impl Recipe for PipelineSpec {
    type Pipeline = wgpu::RenderPipeline;

    fn for_rehearsal(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn build(&self, gpu: &Gpu) -> wgpu::RenderPipeline {
        let module = &gpu.module(self.shader);
        let targets = Vec::from_iter(self.target.clone().map(Some));
        gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.or(Some(self.vertex)),
            layout: Some(&pipeline_layout(gpu, self.groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: options(&self.constants),
                buffers: self.buffers,
            },
            fragment: self.fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: options(&self.constants),
                targets: &targets,
            }),
            primitive: self.primitive,
            depth_stencil: self.depth.clone(),
            multisample: self.multisample,
            multiview_mask: None,
            cache: gpu.pipeline_cache(),
        })
    }
}

/// A compute pipeline.
#[derive(Clone, Default)]
pub(crate) struct KernelSpec {
    pub shader: Shader,
    pub groups: &'static [Layout],
    pub entry: &'static str,
    pub constants: Constants,
}

impl Recipe for KernelSpec {
    type Pipeline = wgpu::ComputePipeline;

    fn build(&self, gpu: &Gpu) -> wgpu::ComputePipeline {
        gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.entry),
            layout: Some(&pipeline_layout(gpu, self.groups)),
            module: &gpu.module(self.shader),
            entry_point: Some(self.entry),
            compilation_options: options(&self.constants),
            cache: gpu.pipeline_cache(),
        })
    }
}

fn options(constants: &Constants) -> wgpu::PipelineCompilationOptions<'_> {
    wgpu::PipelineCompilationOptions { constants, ..Default::default() }
}

fn pipeline_layout(gpu: &Gpu, groups: &[Layout]) -> wgpu::PipelineLayout {
    let create = |group: &Layout| (!group.kinds.is_empty()).then(|| group.create(gpu));
    let groups: Vec<_> = groups.iter().map(create).collect();
    let groups: Vec<_> = groups.iter().map(Option::as_ref).collect();
    let descriptor =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
    gpu.device().create_pipeline_layout(&descriptor)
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
