//! Split views, and the small view through a selected camera.
//!
//! The pane under the pointer is the viewport's own view, with its camera and its tools. The others
//! are pictures that the engine draws beside that one.

use egui::{Rect, Ui, vec2};
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::RenderView;
use khora_engine::sdk::{Engine, ViewId};

use super::camera::OrbitCamera;
use super::composite::Composite;
use crate::actions::{Side, Split};

const GAP: f32 = 2.0;
/// What the second, third and fourth pane show at first.
const SIDES: [Side; 3] = [Side::Top, Side::Front, Side::Right];

/// A picture besides the main one.
struct Extra {
    composite: Composite,
    /// What this pass has asked for.
    wanted: Option<RenderView>,
    added: Option<ViewId>,
}

pub(super) struct Panes {
    pub split: Split,
    /// The one that is the main view.
    active: usize,
    /// The cameras of the others, by their places.
    cameras: [OrbitCamera; 4],
    extras: Vec<Extra>,
    shown: usize,
    format: wgpu::TextureFormat,
}

impl Panes {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self {
            split: Split::One,
            active: 0,
            cameras: Default::default(),
            extras: Vec::new(),
            shown: 0,
            format,
        }
    }

    /// The first pane's camera is the one that stays, and the one that is remembered.
    pub fn first_camera<'a>(&'a self, main: &'a OrbitCamera) -> &'a OrbitCamera {
        if self.active == 0 { main } else { &self.cameras[0] }
    }

    /// The others look at what the first one does, each from its side.
    pub fn set_split(&mut self, split: Split, main: &mut OrbitCamera) {
        self.activate(0, main);
        self.split = split;
        for (camera, side) in self.cameras[1..].iter_mut().zip(SIDES) {
            *camera = *main;
            camera.view_from(side);
        }
    }

    fn activate(&mut self, pane: usize, main: &mut OrbitCamera) {
        self.cameras[self.active] = *main;
        (self.active, *main) = (pane, self.cameras[pane]);
    }

    fn rects(&self, whole: Rect) -> Vec<Rect> {
        let (columns, rows) = match self.split {
            Split::One => (1, 1),
            Split::Two => (2, 1),
            Split::Four => (2, 2),
        };
        let count = vec2(columns as f32, rows as f32);
        let size = ((whole.size() - GAP * (count - vec2(1.0, 1.0))) / count).floor();
        let at = |pane: u8| vec2((pane % columns).into(), (pane / columns).into());
        let rect = |pane| Rect::from_min_size(whole.min + at(pane) * (size + vec2(GAP, GAP)), size);
        if self.split == Split::One { vec![whole] } else { (0..columns * rows).map(rect).collect() }
    }

    /// Returns the main view's rectangle, and the others' with their cameras. Unless `is_held`, the
    /// pane under the pointer becomes the main one.
    pub fn lay_out(
        &mut self,
        ui: &Ui,
        whole: Rect,
        main: &mut OrbitCamera,
        is_held: bool,
    ) -> (Rect, Vec<(Rect, OrbitCamera)>) {
        let rects = self.rects(whole);
        let is_free = !is_held && ui.input(|it| !it.pointer.any_down() || it.pointer.any_pressed());
        let is_dragging_in = egui::DragAndDrop::has_any_payload(ui.ctx());
        let under = rects.iter().position(|rect| ui.rect_contains_pointer(*rect));
        if let Some(pane) = under.filter(|_| is_free || is_dragging_in) {
            self.activate(pane, main);
        }
        let others = rects.iter().copied().zip(self.cameras).enumerate();
        (
            rects[self.active],
            others.filter(|(pane, _)| *pane != self.active).map(|it| it.1).collect(),
        )
    }

    pub fn begin_pass(&mut self) {
        self.shown = 0;
        for extra in &mut self.extras {
            extra.wanted = None;
        }
    }

    pub fn show(&mut self, ui: &Ui, gpu: &Gpu, rect: Rect, view: RenderView) {
        if self.shown == self.extras.len() {
            self.extras.push(Extra {
                composite: Composite::new(gpu, self.format),
                wanted: None,
                added: None,
            });
        }
        let extra = &mut self.extras[self.shown];
        extra.composite.queue(ui.painter(), rect);
        (extra.wanted, self.shown) = (Some(view), self.shown + 1);
    }

    /// Has the engine draw what this pass has shown. Says whether any of that has changed.
    pub fn feed(&mut self, engine: &mut Engine) -> bool {
        let mut has_changed = false;
        for Extra { wanted, added, .. } in &mut self.extras {
            match (&*wanted, added.and_then(|id| engine.view_mut(id))) {
                (Some(wanted), Some(view)) => {
                    has_changed |= view != wanted;
                    view.clone_from(wanted);
                }
                (Some(wanted), None) => {
                    (*added, has_changed) = (Some(engine.add_view(wanted.clone())), true)
                }
                (None, _) => {
                    if let Some(id) = added.take() {
                        engine.remove_view(id);
                    }
                }
            }
        }
        has_changed
    }

    pub fn present(&self, engine: &Engine, gpu: &Gpu) {
        for extra in &self.extras {
            if let Some(id) = extra.added {
                extra.composite.set_picture(gpu, &engine.picture_of(id));
            }
        }
    }
}
