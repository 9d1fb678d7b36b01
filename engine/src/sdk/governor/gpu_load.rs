//! Real extra work for the GPU, to see how the engine answers it.

use crate::core::within;
use crate::core::{AgentId, StrategyId};
use crate::infra::gpu::{
    Bindings, Buffer, Gpu, GpuError, GpuTimer, KernelSpec, Kind, Layout, MemoryUse, Recipe, Shader,
};

const LAYOUT: Layout =
    Layout { stages: wgpu::ShaderStages::COMPUTE, kinds: &[Kind::WrittenStorage] };

/// Keeps the GPU busy for about as long as is asked, by learning what its work takes.
pub(super) struct GpuLoad {
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
    sink: Buffer,
    workgroups: f32,
}

impl GpuLoad {
    /// No agent has this name, so its time counts as unowned.
    pub const OWNER: AgentId = AgentId::new("added load");

    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let shader = Shader { label: "load", sources: &[include_str!("gpu_load.wgsl")] };
        let kernel = KernelSpec { shader, groups: &[LAYOUT], entry: "burn", ..Default::default() };
        let sink = gpu.buffer(MemoryUse::Render, "added load", wgpu::BufferUsages::STORAGE, 16)?;
        Ok(Self {
            pipeline: kernel.build(gpu),
            bindings: Bindings::default(),
            sink,
            workgroups: 16.0,
        })
    }

    /// Corrects the amount gently, since measurements come a few frames late.
    pub fn adjust(&mut self, measured_ms: f32, wanted_ms: f32) {
        let correction = (wanted_ms / measured_ms.max(1e-3)).clamp(0.2, 8.0).powf(0.25);
        self.workgroups = within(self.workgroups * correction, 1.0, 1e7);
    }

    pub fn submit(&mut self, gpu: &Gpu, timer: &mut GpuTimer, frame: u64) {
        timer.begin(gpu, frame, Self::OWNER, StrategyId::default());
        let mut encoder = gpu.encoder("added load");
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: timer.compute_pass("load"),
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings.group(gpu, LAYOUT, &[(&self.sink).into()]), &[]);
        let rows = (self.workgroups / 30_000.0).ceil();
        pass.dispatch_workgroups((self.workgroups / rows) as u32, rows as u32, 1);
        drop(pass);
        gpu.submit(encoder);
        timer.end(gpu);
    }
}
