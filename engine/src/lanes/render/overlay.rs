//! The grid, lines and the selection's outline, drawn at the picture's full size.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, UVec2, Vec2, Vec3};

use super::post::{Effect, Post};
use super::renderer::Recording;
use super::{OverlayLine, RenderView, grid};
use crate::assets::Bounds;
use crate::data::{Entity, World};
use crate::infra::gpu::{Buffer, GpuError, MemoryUse, Texture, TextureSpec, color_target};
use crate::lanes::drawing::{Culler, DepthPass, DepthUse, MASK_FORMAT};

/// Past this many outlined parts, finding their extent costs more than it saves.
const FEW_PARTS: usize = 256;

/// It matches `Line` in `post.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LineRow {
    pub from: Vec3,
    pub to: Vec3,
    pub color: [u8; 4],
    pub width: f32,
    pub fade: f32,
}

#[derive(Default)]
pub(super) struct Overlay {
    lines: Vec<LineRow>,
    line_buffer: Option<Buffer>,
    /// The entities and the instances' layout that `slots` was found for.
    slots_for: (Vec<Entity>, u64),
    slots: Vec<u32>,
    slot_buffer: Option<Buffer>,
    mask: Option<Texture>,
}

impl Overlay {
    pub fn draw_lines(
        &mut self,
        on: &mut Recording<'_>,
        post: &mut Post,
        picture: &wgpu::TextureView,
    ) -> Result<(), GpuError> {
        self.lines.clear();
        on.view.grid.inspect(|grid| grid::add_lines(grid, on.view, &mut self.lines));
        let row =
            |&OverlayLine { from, to, color, width }| LineRow { from, to, color, width, fade: 0.0 };
        self.lines.extend(on.view.lines.iter().map(row));
        if !self.lines.is_empty() {
            let buffer = on.gpu.fill(
                &mut self.line_buffer,
                "lines",
                wgpu::BufferUsages::VERTEX,
                &self.lines,
            )?;
            let mut pass = post.begin(on, (Effect::Lines, "overlays"), [None; 2], picture);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, 0..self.lines.len() as u32);
        }
        Ok(())
    }

    pub fn draw_outline(
        &mut self,
        on: &mut Recording<'_>,
        world: &World,
        (depth, post): (&mut DepthPass, &mut Post),
        picture: &wgpu::TextureView,
    ) -> Result<(), GpuError> {
        let Recording { gpu, view, instances, assets, .. } = *on;
        if self.slots_for.0 != view.outlined || self.slots_for.1 != instances.layout {
            self.slots.clear();
            self.slots
                .extend(view.outlined.iter().flat_map(|entity| instances.slots_of(world, *entity)));
            self.slots.sort_unstable_by_key(|slot| instances.batch_index(*slot));
            gpu.fill(
                &mut self.slot_buffer,
                "outlined instances",
                wgpu::BufferUsages::VERTEX,
                &self.slots,
            )?;
            self.slots_for.0.clone_from(&view.outlined);
            self.slots_for.1 = instances.layout;
        }
        let bounds = || {
            self.slots
                .iter()
                .map(|slot| instances.bounds_of(*slot))
                .fold(Bounds::EMPTY, Bounds::union)
        };
        let extent = (self.slots.len() <= FEW_PARTS).then(|| on_screen(bounds(), view)).flatten();
        let (corner, size) = extent.unwrap_or((UVec2::ZERO, view.size));
        let Some(list) =
            self.slot_buffer.as_ref().filter(|_| !self.slots.is_empty() && size.min_element() > 0)
        else {
            return Ok(());
        };
        let mask = match self.mask.take().filter(|mask| mask.extent() == view.size) {
            Some(mask) => mask,
            None => gpu.texture(
                MemoryUse::Render,
                TextureSpec::target("outline", view.size, MASK_FORMAT),
            )?,
        };
        let mask = self.mask.insert(mask);
        let mut pass = on.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color_target(&mask.view, true))],
            timestamp_writes: on.timer.render_pass("overlays"),
            ..Default::default()
        });
        pass.set_bind_group(0, &on.geometry, &[0]);
        let pipeline = |class| depth.pipeline(gpu, class, DepthUse::Mask);
        on.timer.count_draws(Culler::draw_list(
            &mut pass,
            (&self.slots, list),
            instances,
            assets,
            pipeline,
        ));
        drop(pass);
        let mut pass = post.begin(on, (Effect::Outline, "overlays"), [Some(mask), None], picture);
        pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

/// The corner and size of the pixels around `bounds`, unless it reaches behind the camera.
fn on_screen(bounds: Bounds, view: &RenderView) -> Option<(UVec2, UVec2)> {
    let (low, high) = (0..8).try_fold((Vec2::MAX, Vec2::MIN), |(low, high), corner: u8| {
        let side = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let pixel = view.project(Vec3::select(side, bounds.max, bounds.min))?;
        Some((low.min(pixel), high.max(pixel)))
    })?;
    let border = 4.0 * view.pixels_per_point;
    let [low, high] = [low - border, high + border].map(|pixel| pixel.as_uvec2().min(view.size));
    Some((low, high.saturating_sub(low)))
}
