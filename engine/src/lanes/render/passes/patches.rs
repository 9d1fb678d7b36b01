//! The view's patches, at the picture's full size.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::core::{LaneContext, LaneError};
use crate::infra::gpu::Buffer;
use crate::lanes::render::effects::Effect;
use crate::lanes::render::{ColorTarget, OverlayPatch, Pass, PassStage, Recording, RenderView};

const ROWS: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<PatchRow>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Unorm8x4],
};

/// It matches `Patch` in `post.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PatchRow {
    corner: Vec3,
    size: Vec2,
    color: [u8; 4],
}

#[derive(Default)]
pub(super) struct Patches {
    rows: Vec<PatchRow>,
    buffer: Option<Buffer>,
}

impl Pass for Patches {
    fn name(&self) -> &'static str {
        "overlays"
    }

    fn stage(&self) -> PassStage {
        PassStage::Overlay
    }

    fn needs_depth(&self, view: &RenderView, _ctx: &LaneContext<'_>) -> bool {
        !view.patches.is_empty()
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if on.view.patches.is_empty() {
            return Ok(());
        }
        let row = |&OverlayPatch { corner, size, color }| PatchRow { corner, size, color };
        self.rows.clear();
        self.rows.extend(on.view.patches.iter().map(row));
        let usage = wgpu::BufferUsages::VERTEX;
        let buffer = on.gpu.fill(&mut self.buffer, "patches", usage, &self.rows)?;
        let mut effect =
            Effect::blended("fill_patch", ColorTarget::FORMAT, wgpu::BlendState::ALPHA_BLENDING);
        (effect.spec.vertex, effect.spec.buffers) = ("lay", &[Some(ROWS)]);
        effect.spec.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        if let Some(mut pass) = on.begin_effect(effect, [None; 2], on.picture) {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, 0..self.rows.len() as u32);
        }
        Ok(())
    }
}
