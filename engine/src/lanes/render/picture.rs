//! The finished picture, and the ways out for it.

use std::sync::Arc;

use glam::UVec2;

use crate::infra::gpu::{
    Bindings, Gpu, GpuError, Kind, Layout, MemoryUse, PipelineSpec, Recipe, Shader, Texture,
    TextureSpec,
};

/// What a filter writes, where a compute pass runs it.
pub(super) const COMPUTED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The picture at the view's full size. It is that view's resource, and clones share the texture.
#[derive(Clone, Default)]
pub struct ColorTarget(Option<Arc<Texture>>);

impl ColorTarget {
    /// Its bytes are sRGB, encoded by whoever draws to it, as egui expects.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// In pixels; zero until a frame has been drawn.
    pub fn size(&self) -> UVec2 {
        self.0.as_ref().map_or(UVec2::ZERO, |texture| texture.extent())
    }

    /// The texture, once a frame has been drawn. A lane may draw to it and sample it.
    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.0.as_ref().map(|texture| &texture.view)
    }

    /// Waits for the GPU and copies the picture out.
    pub fn read(&self, gpu: &Gpu) -> Result<image::RgbaImage, GpuError> {
        let Some(texture) = &self.0 else { return Ok(image::RgbaImage::default()) };
        let UVec2 { x: width, y: height } = texture.extent();
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = stride as usize * height as usize;
        let buffer =
            gpu.buffer(MemoryUse::Render, "picture", wgpu::BufferUsages::MAP_READ, bytes)?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = gpu.encoder("read picture");
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        gpu.submit(encoder);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait()?;
        let padded = buffer.get_mapped_range(..).map_err(|_| GpuError::Lost)?;
        let mut image = image::RgbaImage::new(width, height);
        for (row, from) in image.chunks_mut(width as usize * 4).zip(padded.chunks(stride as usize))
        {
            row.copy_from_slice(&from[..row.len()]);
        }
        Ok(image)
    }

    /// Makes the texture `size` large, keeping it if it already is. A render lane calls it first.
    pub fn resize(&mut self, gpu: &Gpu, size: UVec2) -> Result<(), GpuError> {
        if self.size() != size {
            self.0 = None;
            let mut spec = filter_target(gpu, TextureSpec::target("picture", size, Self::FORMAT));
            spec.usage |= wgpu::TextureUsages::COPY_SRC;
            self.0 = Some(Arc::new(gpu.texture(MemoryUse::Render, spec)?));
        }
        Ok(())
    }
}

/// `spec`, made fit for a filter to fill.
pub(super) fn filter_target(gpu: &Gpu, spec: TextureSpec) -> TextureSpec {
    let usage = spec.usage | wgpu::TextureUsages::STORAGE_BINDING;
    if gpu.computes_pixels() {
        TextureSpec { format: COMPUTED_FORMAT, usage, ..spec }
    } else {
        spec
    }
}

/// Copies a [`ColorTarget`] into somebody else's render pass, such as egui's or a window's.
/// Clones are cheap, and can be moved into a paint callback.
#[derive(Clone)]
pub struct Blitter {
    pipeline: wgpu::RenderPipeline,
    bindings: Bindings,
    source: Option<wgpu::BindGroup>,
}

impl Blitter {
    const LAYOUT: Layout = Layout { stages: wgpu::ShaderStages::FRAGMENT, kinds: &[Kind::Texture] };

    /// For passes that draw to `format`, with one sample and no depth.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let fragment = Some(if format.is_srgb() { "decode" } else { "copy" });
        let spec = PipelineSpec {
            shader: Shader { label: "blit", sources: &[include_str!("shaders/blit.wgsl")] },
            groups: &[Self::LAYOUT],
            vertex: "corner",
            fragment,
            target: Some(format.into()),
            ..Default::default()
        };
        Self { pipeline: spec.build(gpu), bindings: Bindings::default(), source: None }
    }

    /// Chooses the picture to draw. This costs nothing while the picture keeps its texture.
    pub fn set_picture(&mut self, gpu: &Gpu, picture: &ColorTarget) {
        self.source = picture
            .0
            .as_deref()
            .map(|texture| self.bindings.group(gpu, Self::LAYOUT, &[texture.into()]));
    }

    /// Fills the pass's viewport with the picture, if there is one.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(group) = &self.source {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
