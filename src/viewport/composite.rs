//! Shows the engine's picture through a wgpu paint callback.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::{PaintCallbackInfo, Painter, Rect};
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::{Blitter, ColorTarget};

/// The callback is queued before the engine draws and runs after, so the two share the blitter.
#[derive(Clone)]
pub(super) struct Composite(Arc<Mutex<Blitter>>);

impl Composite {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self(Arc::new(Mutex::new(Blitter::new(gpu, format))))
    }

    pub(super) fn queue(&self, painter: &Painter, rect: Rect) {
        painter.add(Callback::new_paint_callback(rect, self.clone()));
    }

    pub(super) fn set_picture(&self, gpu: &Gpu, picture: &ColorTarget) {
        self.blitter().set_picture(gpu, picture);
    }

    fn blitter(&self) -> MutexGuard<'_, Blitter> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CallbackTrait for Composite {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        self.blitter().draw(pass);
    }
}
