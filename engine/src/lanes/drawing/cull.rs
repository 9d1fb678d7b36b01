//! Finds the instances that a view sees, on the GPU, and draws them indirectly.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::Instances;
use super::batch::{Batch, Class, DrawRow};
use crate::assets::gpu::GpuAssets;
use crate::infra::gpu::{Bindings, Bound, Buffer, Gpu, GpuError, GpuTimer, Kind};
use crate::view::Frustum;

const WORKGROUP: u32 = 128;
/// A dispatch has at most 65,535 workgroups along each side, so they are laid out in rows.
const GROUPS_A_ROW: u32 = 64;

/// It matches `Viewpoint` in `geometry.wgsl`, padded to the widest offset alignment.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Viewpoint {
    view_projection: Mat4,
    planes: [Vec4; 6],
    eye: Vec3,
    slots: u32,
    error_at_eye: f32,
    error_a_metre: f32,
    padding: [f32; 18],
}

impl Viewpoint {
    pub const SIZE: u64 = size_of::<Self>() as u64;

    /// One that takes every mesh at full detail.
    pub fn new(view_projection: Mat4, instances: &Instances) -> Self {
        let planes = Frustum::of(&view_projection).0;
        Self {
            view_projection,
            planes,
            slots: instances.slots(),
            error_at_eye: -1.0,
            ..Self::zeroed()
        }
    }

    /// Lets a mesh stray by `error_at_eye` metres, and by `error_a_metre` more for each from `eye`.
    pub fn tolerating(self, eye: Vec3, error_at_eye: f32, error_a_metre: f32) -> Self {
        Self { eye, error_at_eye, error_a_metre, ..self }
    }

    pub fn seeing_everything(self) -> Self {
        Self { planes: [Vec4::W; 6], ..self }
    }
}

pub(crate) struct Culler {
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
    viewpoints: Option<Buffer>,
    draws: Option<Buffer>,
    visible: Option<Buffer>,
    has_levels: bool,
}

impl Culler {
    pub fn new(gpu: &Gpu) -> Self {
        use Kind::{Storage, UniformAt, WrittenStorage};
        let kinds =
            [UniformAt(Viewpoint::SIZE), Storage, Storage, Storage, WrittenStorage, WrittenStorage];
        let bindings = Bindings::new(gpu, wgpu::ShaderStages::COMPUTE, &kinds);
        let module = gpu.shader("cull", &[super::GEOMETRY_WGSL, include_str!("cull.wgsl")]);
        let pipeline = gpu.compute_pipeline(&module, &bindings.layout);
        Self { pipeline, bindings, viewpoints: None, draws: None, visible: None, has_levels: false }
    }

    /// Sets the views of the next submission. Returns the bindings of `geometry.wgsl`.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        instances: &Instances,
        viewpoints: &[Viewpoint],
    ) -> Result<[Bound; 3], GpuError> {
        use wgpu::BufferUsages as Usage;
        let batches = &instances.batches;
        gpu.reserve(
            &mut self.draws,
            "draws",
            Usage::STORAGE | Usage::INDIRECT,
            size_of_val(batches.draws.as_slice()),
        )?;
        gpu.reserve(
            &mut self.visible,
            "visible instances",
            Usage::STORAGE | Usage::VERTEX,
            batches.visible_room as usize * 4,
        )?;
        self.has_levels = viewpoints.iter().any(|viewpoint| viewpoint.error_at_eye >= 0.0);
        let viewpoints =
            gpu.fill(&mut self.viewpoints, "viewpoints", Usage::UNIFORM, viewpoints)?;
        let [poses, looks, ..] = instances.buffers()?;
        Ok([
            Bound::Window(wgpu::Buffer::clone(viewpoints), Viewpoint::SIZE),
            poses.into(),
            looks.into(),
        ])
    }

    /// Fills the lists that [`Self::draw`] reads with what view number `view` sees.
    pub fn cull(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        instances: &Instances,
        view: usize,
        (timer, name): (&mut GpuTimer, &'static str),
    ) -> Result<(), GpuError> {
        let (Some(viewpoints), Some(draws), Some(visible)) =
            (&self.viewpoints, &self.draws, &self.visible)
        else {
            return Ok(());
        };
        let [poses, looks, batches, empty_draws] = instances.buffers()?;
        encoder.copy_buffer_to_buffer(
            empty_draws,
            0,
            draws,
            0,
            size_of_val(instances.batches.draws.as_slice()) as u64,
        );
        let window = Bound::Window(wgpu::Buffer::clone(viewpoints), Viewpoint::SIZE);
        let group = self.bindings.group(
            gpu,
            &[window, poses.into(), looks.into(), batches.into(), draws.into(), visible.into()],
        );
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes: timer.compute_pass(name),
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[view as u32 * Viewpoint::SIZE as u32]);
        let groups = instances.slots().div_ceil(WORKGROUP);
        pass.dispatch_workgroups(groups.min(GROUPS_A_ROW), groups.div_ceil(GROUPS_A_ROW), 1);
        Ok(())
    }

    /// Draws what was found, with the pipeline that `pipeline` gives each class. Counts the calls.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        instances: &Instances,
        assets: &GpuAssets,
        mut pipeline: impl FnMut(Class) -> wgpu::RenderPipeline,
    ) -> u32 {
        let (Some(draws), Some(visible)) = (&self.draws, &self.visible) else { return 0 };
        let (mut binder, mut calls) = (Binder::default(), 0);
        for batch in instances.batches.solid() {
            if !binder.bind(pass, batch, assets, &mut pipeline) {
                continue;
            }
            for level in 0..if self.has_levels { batch.levels() } else { 1 } {
                // An offset, because not every device takes a first instance in an indirect draw.
                pass.set_vertex_buffer(
                    1,
                    visible.slice(u64::from(batch.first_visible + level * batch.instances) * 4..),
                );
                pass.draw_indexed_indirect(
                    draws,
                    u64::from(batch.first_draw + level) * size_of::<DrawRow>() as u64,
                );
                calls += 1;
            }
        }
        calls
    }

    /// Draws `slots` in order, at full detail. `list` holds the same slots.
    pub fn draw_list(
        pass: &mut wgpu::RenderPass<'_>,
        (slots, list): (&[u32], &Buffer),
        instances: &Instances,
        assets: &GpuAssets,
        mut pipeline: impl FnMut(Class) -> wgpu::RenderPipeline,
    ) -> u32 {
        let (mut binder, mut calls, mut first) = (Binder::default(), 0, 0);
        for run in slots.chunk_by(|a, b| instances.batch_index(*a) == instances.batch_index(*b)) {
            if let Some(batch) = instances.batch_of(run[0])
                && binder.bind(pass, batch, assets, &mut pipeline)
            {
                pass.set_vertex_buffer(1, list.slice(first * 4..));
                pass.draw_indexed(0..batch.mesh.indices.len() as u32, 0, 0..run.len() as u32);
                calls += 1;
            }
            first += run.len() as u64;
        }
        calls
    }
}

#[derive(Default)]
struct Binder(Option<Class>);

impl Binder {
    /// Says whether the batch is resident, and so can be drawn.
    fn bind(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        batch: &Batch,
        assets: &GpuAssets,
        pipeline: &mut impl FnMut(Class) -> wgpu::RenderPipeline,
    ) -> bool {
        let Some((mesh, material)) =
            assets.mesh(batch.mesh.id).zip(assets.material(batch.material))
        else {
            return false;
        };
        if self.0.replace(batch.class) != Some(batch.class) {
            pass.set_pipeline(&pipeline(batch.class));
        }
        pass.set_bind_group(1, &material.bind_group, &[]);
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        true
    }
}
