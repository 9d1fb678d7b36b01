//! The grid and the view's lines, at the picture's full size.

use super::grid::{self, LineRow};
use crate::core::{LaneContext, LaneError};
use crate::infra::gpu::Buffer;
use crate::lanes::render::effects::Effect;
use crate::lanes::render::{ColorTarget, OverlayLine, Pass, PassStage, Recording, RenderView};

const ROWS: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<LineRow>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32x2],
};

#[derive(Default)]
pub(super) struct Lines {
    rows: Vec<LineRow>,
    buffer: Option<Buffer>,
}

impl Pass for Lines {
    fn name(&self) -> &'static str {
        "overlays"
    }

    fn stage(&self) -> PassStage {
        PassStage::Overlay
    }

    fn needs_depth(&self, view: &RenderView, _ctx: &LaneContext<'_>) -> bool {
        view.grid.is_some() || !view.lines.is_empty()
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.rows.clear();
        if let Some(grid) = &on.view.grid {
            grid::add_lines(grid, on.view, &mut self.rows);
        }
        let row =
            |&OverlayLine { from, to, color, width }| LineRow { from, to, color, width, fade: 0.0 };
        self.rows.extend(on.view.lines.iter().map(row));
        if self.rows.is_empty() {
            return Ok(());
        }
        let buffer =
            on.gpu.fill(&mut self.buffer, "lines", wgpu::BufferUsages::VERTEX, &self.rows)?;
        let mut effect =
            Effect::blended("stroke", ColorTarget::FORMAT, wgpu::BlendState::ALPHA_BLENDING);
        (effect.spec.vertex, effect.spec.buffers) = ("widen", &[Some(ROWS)]);
        effect.spec.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        if let Some(mut pass) = on.begin_effect(effect, [None; 2], on.picture) {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, 0..self.rows.len() as u32);
        }
        Ok(())
    }
}
