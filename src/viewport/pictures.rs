//! What the engine is asked to draw: the main picture's overlays, and the pictures beside it.

use egui::{Align2, FontId, Rect, StrokeKind, Ui, vec2};
use glam::{UVec2, Vec3};
use khora_engine::components::Camera;
use khora_engine::data::{Entity, With};
use khora_engine::lanes::render::{Grid, OverlayLine, RenderView};
use khora_engine::sdk::Engine;

use super::toolbar::caption;
use super::{OrbitCamera, Viewport, findings};
use crate::actions::ViewOption;
use crate::session::{Ghost, round_to};
use crate::widgets::EditorContext;

/// In pixels, of a picture that every adapter can hold.
const LONGEST_SIDE: f32 = 8192.0;
/// The share of the view's width that a selected camera's picture takes.
const CAMERA_SHARE: f32 = 0.28;

impl Viewport {
    pub(super) fn add_overlays(
        &mut self,
        view: &mut RenderView,
        cx: &EditorContext<'_>,
        pixels_per_point: f32,
        is_game: bool,
    ) {
        let colors = &cx.theme.viewport;
        (view.mode, view.pixels_per_point, view.outline_color) =
            (self.mode, pixels_per_point, colors.outline.to_array());
        if !is_game {
            view.outlined = match cx.session.previewed() {
                Some(preview) => cx.session.engine.world().subtree(preview),
                None => self.selected.outlined.clone(),
            };
            view.outlined
                .extend(cx.engine().world().query::<(Entity, With<Ghost>)>().map(|it| it.0));
            view.outlined.sort_unstable();
            view.grid = self.is_on(ViewOption::Grid).then(Grid::default);
        }
        if view.mode.is_heat() || !is_game && self.beside_best().is_none() {
            findings::add_to(view, cx);
        }
        if let Some(grid) = &mut view.grid {
            (grid.normal, grid.axis_colors) =
                (self.camera.grid_normal(), [0, 1, 2].map(|axis| cx.theme.axis(axis).to_array()));
            grid.step = Some(cx.session.preferences.state.snap.metres);
        }
        if self.is_on(ViewOption::Colliders) {
            let line = |[from, to]: [Vec3; 2]| {
                view.lines.push(OverlayLine::new(from, to, colors.collider.to_array()))
            };
            self.colliders.each_edge(cx.session.engine.world(), line);
        }
    }

    /// They show what the main view does, each through its own camera.
    pub(super) fn show_other_panes(
        &mut self,
        ui: &Ui,
        cx: &EditorContext<'_>,
        (own, others): (Rect, &[(Rect, OrbitCamera)]),
        main: &RenderView,
    ) {
        let Some(gpu) = cx.engine().gpu().filter(|_| !others.is_empty()) else { return };
        let label = |rect: Rect, camera: &OrbitCamera| {
            let at = rect.center_bottom() - vec2(0.0, 6.0);
            caption(
                &ui.painter_at(rect),
                cx,
                (at, Align2::CENTER_BOTTOM),
                camera.label().into(),
                cx.theme.viewport.overlay_text,
            );
        };
        for (rect, camera) in others {
            let (rect, size) = in_pixels(ui, *rect);
            let mut view = camera.view(size);
            (view.mode, view.pixels_per_point, view.outline_color) =
                (main.mode, ui.ctx().pixels_per_point(), main.outline_color);
            (view.outlined, view.heat, view.grid) =
                (main.outlined.clone(), main.heat.clone(), main.grid);
            if let Some(grid) = &mut view.grid {
                grid.normal = camera.grid_normal();
            }
            self.panes.show(ui, gpu, rect, view);
            label(rect, camera);
        }
        label(own, &self.camera);
        ui.painter().rect_stroke(own, 0, (1.5, cx.accent()), StrokeKind::Inside);
    }

    /// What the selected camera sees, in a corner.
    pub(super) fn show_camera_view(&mut self, ui: &Ui, cx: &EditorContext<'_>, view: Rect) {
        let session = cx.session;
        let camera = session.selection.primary().filter(|id| session.live::<Camera>(*id).is_some());
        let Some((id, gpu)) = camera.zip(session.engine.gpu()) else { return };
        let width = (view.width() * CAMERA_SHARE).min(view.height() * 0.7);
        let corner = view.right_bottom() - vec2(8.0, 30.0);
        let (rect, size) = in_pixels(
            ui,
            Align2::RIGHT_BOTTOM.anchor_size(corner, vec2(width, width * 9.0 / 16.0)),
        );
        let Some(seen) = session.entity(id).and_then(|it| session.engine.view_through(it, size))
        else {
            return;
        };
        self.panes.show(ui, gpu, rect, seen);
        ui.painter().rect_stroke(rect, 0, (2.0, cx.theme.viewport.overlay), StrokeKind::Outside);
        let name = session.document().label(id).to_owned();
        caption(
            &ui.painter_at(rect),
            cx,
            (rect.min + vec2(3.0, 3.0), Align2::LEFT_TOP),
            name,
            cx.theme.viewport.overlay_text,
        );
    }
}

/// How far apart the grid's lines are.
pub(super) fn grid_label(ui: &Ui, cx: &EditorContext<'_>, rect: Rect, view: &RenderView) {
    let Some(grid) = view.grid else { return };
    let (painter, colors) = (ui.painter_at(rect), &cx.theme.viewport);
    let text = format!("Grid {} m", round_to(grid.spacing(view), 0.001));
    let text = painter.layout_no_wrap(text, FontId::proportional(11.0), colors.overlay_text);
    let plate = Align2::RIGHT_BOTTOM
        .anchor_size(rect.right_bottom() - vec2(8.0, 8.0), text.size() + vec2(10.0, 3.0));
    painter.rect_filled(plate, 4, colors.overlay.gamma_multiply(0.7));
    painter.galley(plate.min + vec2(5.0, 1.5), text, colors.overlay_text);
}

/// The rectangle on whole pixels, and how many those are.
pub(super) fn in_pixels(ui: &Ui, rect: Rect) -> (Rect, UVec2) {
    let scale = ui.ctx().pixels_per_point();
    let rect = egui::emath::GuiRounding::round_to_pixels(rect, scale);
    (rect, (glam::vec2(rect.width(), rect.height()) * scale).round().as_uvec2())
}

/// The view's size with as many pixels as a previewed device draws, so that its times are that
/// device's, and by how much that enlarges it.
pub(super) fn as_on_device(size: UVec2, engine: &Engine) -> (UVec2, f32) {
    let device = engine.governor().controls().forced.device.as_ref();
    let Some(own) = device.and_then(|it| it.size).map(UVec2::from) else { return (size, 1.0) };
    let factor = (own.as_vec2().element_product() / size.as_vec2().element_product()).sqrt();
    let factor = factor.min(LONGEST_SIDE / size.max_element() as f32);
    ((size.as_vec2() * factor).round().as_uvec2().max(UVec2::ONE), factor)
}
