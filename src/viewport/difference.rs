//! Shows how two of the engine's pictures differ, through a wgpu paint callback.

use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::{PaintCallbackInfo, Painter, Rect};
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::ColorTarget;

/// It matches `GAIN` in `difference.wgsl`.
pub(super) const DIFFERENCE_GAIN: u32 = 4;

#[derive(Clone)]
pub(super) struct Difference {
    pipeline: wgpu::RenderPipeline,
    pictures: Arc<Mutex<Option<wgpu::BindGroup>>>,
}

impl Difference {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.device().create_shader_module(wgpu::include_wgsl!("difference.wgsl"));
        let constants = [("DECODES", format.is_srgb().into())];
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("difference"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options,
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, pictures: Arc::default() }
    }

    pub fn queue(&self, painter: &Painter, rect: Rect) {
        painter.add(Callback::new_paint_callback(rect, self.clone()));
    }

    pub fn set_pictures(&self, gpu: &Gpu, pictures: [&ColorTarget; 2]) {
        let entry = |binding: u32| {
            let resource = wgpu::BindingResource::TextureView(pictures[binding as usize].view()?);
            Some(wgpu::BindGroupEntry { binding, resource })
        };
        let group = entry(0).zip(entry(1)).map(|(first, second)| {
            let layout = &self.pipeline.get_bind_group_layout(0);
            gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &[first, second],
            })
        });
        *self.pictures.lock().unwrap_or_else(PoisonError::into_inner) = group;
    }
}

impl CallbackTrait for Difference {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        if let Some(group) = &*self.pictures.lock().unwrap_or_else(PoisonError::into_inner) {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
