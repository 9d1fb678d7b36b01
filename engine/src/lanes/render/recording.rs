//! What a pass records into.

use glam::UVec2;

use super::effects::{Effect, EffectGroups, Effects};
use super::frame::Features;
use super::sky::Sky;
use super::stock::Stock;
use super::targets::{LIGHT_FORMAT, Targets};
use super::{RenderSettings, RenderView};
use crate::assets::gpu::GpuAssets;
use crate::infra::gpu::{Buffer, Gpu, GpuTimer, Texture, color_target, depth_target};
use crate::lanes::drawing::{Culler, DEPTH_FORMAT, DepthPass, Instances};

/// One picture, while its passes are being recorded. What a pass begins here is timed under its name.
pub struct Recording<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// The camera, and the picture's size.
    pub view: &'a RenderView,
    /// The quality that has been granted.
    pub settings: &'a RenderSettings,
    pub(super) instances: &'a Instances,
    pub(super) assets: &'a GpuAssets,
    pub(super) sky: &'a Sky,
    pub(super) features: Features,
    pub(super) targets: &'a Targets,
    pub(super) picture: &'a wgpu::TextureView,
    /// Whether depth is drawn by itself, before the surfaces.
    pub(super) has_early_depth: bool,
    pub(super) stock: &'a Stock,
    /// The uniforms of `frame.wgsl`, and the bindings of `geometry.wgsl`.
    pub(super) frame: &'a Buffer,
    pub(super) geometry: wgpu::BindGroup,
    pub(super) culler: &'a mut Culler,
    pub(super) depth_pipelines: &'a mut DepthPass,
    pub(super) effects: &'a mut Effects,
    pub(super) effect_groups: &'a mut EffectGroups,
    pub(super) encoder: wgpu::CommandEncoder,
    pub(super) timer: &'a mut GpuTimer,
    /// That of the pass being recorded.
    pub(super) name: &'static str,
}

impl Recording<'_> {
    /// The format of [`Self::draw_light`]'s colour. Where alpha is 1, it is shown with no tone mapping.
    pub const LIGHT_FORMAT: wgpu::TextureFormat = LIGHT_FORMAT;
    /// The format of its depth, which is reversed: nearer is greater.
    pub const DEPTH_FORMAT: wgpu::TextureFormat = DEPTH_FORMAT;

    /// The size of the light and the depth, which a cheap strategy makes less than the picture's.
    pub fn shaded_size(&self) -> UVec2 {
        self.targets.light.extent()
    }

    /// The surfaces' depth, for reading. See [`Pass::needs_depth`](super::Pass::needs_depth).
    pub fn depth(&self) -> &wgpu::TextureView {
        &self.targets.depth.view
    }

    /// Begins a compute pass.
    pub fn compute(&mut self) -> wgpu::ComputePass<'_> {
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(self.name),
            timestamp_writes: self.timer.compute_pass(self.name),
        })
    }

    /// Begins to draw over the lit surfaces, with their depth and one sample a pixel.
    pub fn draw_light(&mut self) -> wgpu::RenderPass<'_> {
        let Targets { light, depth, .. } = self.targets;
        self.timer.count_draws(1);
        self.begin(Some(color_target(&light.view, false)), Some(depth_target(&depth.view, false))).0
    }

    /// Begins to draw over the finished picture, in `ColorTarget::FORMAT` and with no depth.
    pub fn draw_picture(&mut self) -> wgpu::RenderPass<'_> {
        self.timer.count_draws(1);
        self.begin(Some(color_target(self.picture, false)), None).0
    }

    /// All that has been recorded since the last call.
    pub(super) fn take_commands(&mut self) -> wgpu::CommandBuffer {
        std::mem::replace(&mut self.encoder, self.gpu.encoder("picture")).finish()
    }

    /// Begins a pass, and lends what it takes to draw instances in it.
    pub(super) fn begin(
        &mut self,
        color: Option<wgpu::RenderPassColorAttachment<'_>>,
        depth: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
    ) -> (wgpu::RenderPass<'_>, InstanceDrawing<'_>) {
        let colors = [color];
        let pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(self.name),
            color_attachments: if colors[0].is_some() { &colors } else { &[] },
            depth_stencil_attachment: depth,
            timestamp_writes: self.timer.render_pass(self.name),
            ..Default::default()
        });
        let Self { geometry, culler, depth_pipelines, timer, .. } = self;
        (pass, InstanceDrawing { geometry, culler, depth_pipelines, timer })
    }

    /// Begins a pass onto `target` that is ready to draw `effect`, which reads `sources`.
    pub(super) fn begin_effect(
        &mut self,
        effect: Effect,
        sources: [Option<&Texture>; 2],
        target: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'_> {
        let [source, extra] = sources.map(|texture| texture.unwrap_or(&self.stock.white).into());
        let (depth, sampler) = ((&self.targets.depth).into(), (&self.stock.bilinear).into());
        let bound = [self.frame.into(), source, extra, depth, sampler];
        let (pipeline, group) = self.effects.prepare(self.gpu, &effect, self.effect_groups, &bound);
        self.timer.count_draws(1);
        let (mut pass, _) = self.begin(Some(color_target(target, !effect.blends())), None);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass
    }

    /// Covers `target` with `effect` of `source`.
    pub(super) fn apply(&mut self, effect: Effect, source: &Texture, target: &wgpu::TextureView) {
        self.begin_effect(effect, [Some(source), None], target).draw(0..3, 0..1);
    }
}

/// The parts of a [`Recording`] that are still needed while a pass holds its encoder.
pub(super) struct InstanceDrawing<'a> {
    pub geometry: &'a wgpu::BindGroup,
    pub culler: &'a Culler,
    pub depth_pipelines: &'a mut DepthPass,
    pub timer: &'a mut GpuTimer,
}
