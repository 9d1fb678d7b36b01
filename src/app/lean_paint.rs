//! Paints the interface more cheaply on a software adapter.
//!
//! egui's shader chooses among several ways of filtering, and a software adapter runs them all for
//! each pixel. This takes over the meshes that use the font atlas, which is nearly all of them.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::epaint::{ClippedShape, ImageDelta, Primitive, Vertex};
use egui::{Context, FullOutput, ImageData, Mesh, PaintCallbackInfo, Shape, TextureId, pos2};
use khora_engine::infra::gpu::Gpu;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

pub(super) struct LeanPaint {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    atlas: Option<(wgpu::Texture, wgpu::BindGroup)>,
}

impl LeanPaint {
    /// `None` where egui's own painting serves: on a GPU, or for a target that encodes colours.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Option<Self> {
        if !gpu.is_software() || format.is_srgb() {
            return None;
        }
        let module = &gpu.device().create_shader_module(wgpu::include_wgsl!("lean_paint.wgsl"));
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("interface"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(vertices)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Some(Self { gpu: gpu.clone(), pipeline, atlas: None })
    }

    fn update_atlas(&mut self, delta: &ImageDelta) {
        let (ImageData::Color(image), device) = (&delta.image, self.gpu.device());
        let [width, height] = image.size.map(|side| side as u32);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if delta.is_whole() {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("font atlas"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            });
            let (view, linear) =
                (texture.create_view(&Default::default()), wgpu::FilterMode::Linear);
            let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            });
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &[
                    wgpu::BindGroupEntry {
                        binding: 0,
                        resource: wgpu::BindingResource::TextureView(&view),
                    },
                    wgpu::BindGroupEntry {
                        binding: 1,
                        resource: wgpu::BindingResource::Sampler(&sampler),
                    },
                ],
            });
            self.atlas = Some((texture, group));
        }
        let Some((texture, _)) = &self.atlas else { return };
        let [x, y] = delta.pos.unwrap_or_default().map(|at| at as u32);
        self.gpu.queue().write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..texture.as_image_copy()
            },
            bytemuck::cast_slice(&image.pixels),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            size,
        );
    }
}

impl egui::Plugin for LeanPaint {
    fn debug_name(&self) -> &'static str {
        "lean paint"
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        let deltas = output.textures_delta.set.get(&TextureId::default());
        for delta in deltas.into_iter().flatten() {
            self.update_atlas(delta);
        }
        let Some((_, atlas)) = &self.atlas else { return };

        let primitives =
            ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        let (screen, mut all) = (ctx.viewport_rect(), Mesh::default());
        let mut take = |primitive| match primitive {
            Primitive::Mesh(mesh) if mesh.texture_id == TextureId::default() => {
                let start = all.indices.len() as u32;
                all.append(mesh);
                Ok(start..all.indices.len() as u32)
            }
            Primitive::Mesh(mesh) => Err(Shape::mesh(mesh)),
            Primitive::Callback(callback) => Err(Shape::Callback(callback)),
        };
        let parts: Vec<_> =
            primitives.into_iter().map(|it| (it.clip_rect, take(it.primitive))).collect();

        // The viewport that egui gives a callback is a whole number of pixels.
        let size = (screen.size() * output.pixels_per_point).round() / output.pixels_per_point;
        for Vertex { pos, .. } in &mut all.vertices {
            *pos = pos2(2.0 * pos.x / size.x - 1.0, 1.0 - 2.0 * pos.y / size.y);
        }
        let buffer = |contents, usage| {
            self.gpu.device().create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let batch = Arc::new(Batch {
            pipeline: self.pipeline.clone(),
            atlas: atlas.clone(),
            vertices: buffer(bytemuck::cast_slice(&all.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&all.indices), wgpu::BufferUsages::INDEX),
        });
        let paint = |indices| {
            Callback::new_paint_callback(screen, Part { batch: batch.clone(), indices }).into()
        };
        output.shapes.extend(parts.into_iter().map(|(clip_rect, part)| {
            ClippedShape::new(clip_rect, part.map_or_else(|shape| shape, paint))
        }));
    }
}

/// One frame's triangles.
struct Batch {
    pipeline: wgpu::RenderPipeline,
    atlas: wgpu::BindGroup,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

/// Those of them that share a clipping rectangle, which egui applies.
struct Part {
    batch: Arc<Batch>,
    indices: Range<u32>,
}

impl CallbackTrait for Part {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        pass.set_pipeline(&self.batch.pipeline);
        pass.set_bind_group(0, &self.batch.atlas, &[]);
        pass.set_vertex_buffer(0, self.batch.vertices.slice(..));
        pass.set_index_buffer(self.batch.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(self.indices.clone(), 0, 0..1);
    }
}
