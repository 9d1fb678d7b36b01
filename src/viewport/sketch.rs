//! What tools draw: lines in the world, previews of a piece, and notes beside the pointer.

use std::f32::consts::TAU;

use egui::{Color32, FontId, Painter, Pos2, Rect, vec2};
use glam::{Affine3A, BVec3, Vec3};
use khora_engine::assets::Bounds;
use khora_engine::lanes::render::OverlayLine;

use crate::theme::Theme;

/// What one pass has asked the engine to draw.
#[derive(Default)]
pub(super) struct Sketch {
    pub lines: Vec<OverlayLine>,
    /// Where the chosen piece is previewed.
    pub ghosts: Vec<Affine3A>,
}

pub(super) fn circle(center: Vec3, x: Vec3, y: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    let point = move |step: u8| (f32::from(step) / 48.0 * TAU).sin_cos();
    (0..48).map(move |step| {
        [point(step), point(step + 1)].map(|(sin, cos)| center + x * cos + y * sin)
    })
}

/// The twelve edges of a box that `pose` places.
pub(super) fn box_edges(bounds: Bounds, pose: Affine3A) -> impl Iterator<Item = [Vec3; 2]> {
    let corner = move |at: u8| {
        let side = BVec3::new(at & 1 != 0, at & 2 != 0, at & 4 != 0);
        pose.transform_point3(Vec3::select(side, bounds.max, bounds.min))
    };
    let from = move |at: u8| {
        [1, 2, 4].into_iter().filter(move |bit| at & bit == 0).map(move |bit| [at, at | bit])
    };
    (0..8).flat_map(from).map(move |ends| ends.map(corner))
}

/// Figures or words on a plate, which stays within the view.
pub(super) fn note(painter: &Painter, theme: &Theme, pointer: Pos2, text: String) {
    let (color, view) = (theme.viewport.overlay_text, painter.clip_rect());
    let text = painter.layout_no_wrap(text, FontId::monospace(12.0), color);
    let padding = vec2(8.0, 4.0);
    let size = text.size() + 2.0 * padding;
    let corner = (pointer + vec2(18.0, 18.0)).min(view.max - size).max(view.min);
    painter.rect_filled(Rect::from_min_size(corner, size), 4.0, theme.viewport.overlay);
    painter.galley(corner + padding, text, color);
}

/// A point that can be seen on any colour.
pub(super) fn dot(painter: &Painter, theme: &Theme, at: Pos2, radius: f32, color: Color32) {
    painter.circle(at, radius, color, (1.5, theme.viewport.overlay));
}
