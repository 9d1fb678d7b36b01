//! Bind groups that rebuild themselves when what they bind is replaced.

use std::num::NonZeroU64;

use super::Gpu;

/// What a shader expects at one binding.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Uniform,
    /// One of several of this size in a buffer, chosen by an offset.
    UniformAt(u64),
    Storage,
    WrittenStorage,
    Texture,
    /// Read texel by texel, as depth is.
    UnfilteredTexture,
    ShadowTexture,
    Sampler,
    ShadowSampler,
}

impl Kind {
    fn binding_type(self) -> wgpu::BindingType {
        use wgpu::{BindingType as Type, BufferBindingType as Buffer, TextureSampleType as Sample};
        let buffer = |ty, size| Type::Buffer {
            ty,
            has_dynamic_offset: size > 0,
            min_binding_size: NonZeroU64::new(size),
        };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture =
            |sample_type| Type::Texture { sample_type, view_dimension, multisampled: false };
        match self {
            Self::Uniform => buffer(Buffer::Uniform, 0),
            Self::UniformAt(size) => buffer(Buffer::Uniform, size),
            Self::Storage => buffer(Buffer::Storage { read_only: true }, 0),
            Self::WrittenStorage => buffer(Buffer::Storage { read_only: false }, 0),
            Self::Texture => texture(Sample::Float { filterable: true }),
            Self::UnfilteredTexture => texture(Sample::Float { filterable: false }),
            Self::ShadowTexture => texture(Sample::Depth),
            Self::Sampler => Type::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::ShadowSampler => Type::Sampler(wgpu::SamplerBindingType::Comparison),
        }
    }
}

/// What is bound at one binding.
#[derive(Clone, PartialEq)]
pub(crate) enum Bound {
    Buffer(wgpu::Buffer),
    /// This many bytes of it at a time.
    Window(wgpu::Buffer, u64),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl From<&super::Buffer> for Bound {
    fn from(buffer: &super::Buffer) -> Self {
        Self::Buffer(wgpu::Buffer::clone(buffer))
    }
}

impl From<&super::Texture> for Bound {
    fn from(texture: &super::Texture) -> Self {
        Self::View(texture.view.clone())
    }
}

impl From<&wgpu::Sampler> for Bound {
    fn from(sampler: &wgpu::Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

/// A layout, and the group that was last made for it.
#[derive(Clone)]
pub(crate) struct Bindings {
    pub layout: wgpu::BindGroupLayout,
    made: Option<(Vec<Bound>, wgpu::BindGroup)>,
}

impl Bindings {
    /// Each of `kinds` lies at the binding of its place.
    pub fn new(gpu: &Gpu, visibility: wgpu::ShaderStages, kinds: &[Kind]) -> Self {
        let entry = |(binding, kind): (u32, &Kind)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: kind.binding_type(),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        Self::over(gpu.device().create_bind_group_layout(&descriptor))
    }

    pub fn over(layout: wgpu::BindGroupLayout) -> Self {
        Self { layout, made: None }
    }

    pub fn group(&mut self, gpu: &Gpu, bound: &[Bound]) -> wgpu::BindGroup {
        if let Some((_, group)) = self.made.as_ref().filter(|(held, _)| held == bound) {
            return group.clone();
        }
        let entries = (0..).zip(bound).map(|(binding, bound)| {
            let resource = match bound {
                Bound::Buffer(buffer) => buffer.as_entire_binding(),
                Bound::Window(buffer, size) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: 0,
                    size: NonZeroU64::new(*size),
                }),
                Bound::View(view) => wgpu::BindingResource::TextureView(view),
                Bound::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            };
            wgpu::BindGroupEntry { binding, resource }
        });
        let entries: Vec<_> = entries.collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        self.made.insert((bound.to_vec(), gpu.device().create_bind_group(&descriptor))).1.clone()
    }
}
