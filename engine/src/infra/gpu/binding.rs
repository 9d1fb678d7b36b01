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
    StorageAt(u64),
    WrittenStorage,
    Texture,
    /// Read texel by texel, as depth is.
    UnfilteredTexture,
    /// The same, with several samples.
    Samples,
    /// A material's texture, which is one of many layers where the device has those.
    Map,
    WrittenTexture(wgpu::TextureFormat),
    ShadowTexture,
    Sampler,
    ShadowSampler,
}

impl Kind {
    fn binding_type(self, gpu: &Gpu) -> wgpu::BindingType {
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
            Self::StorageAt(size) => buffer(Buffer::Storage { read_only: true }, size),
            Self::WrittenStorage => buffer(Buffer::Storage { read_only: false }, 0),
            Self::Map if gpu.has_layered_textures() => Type::Texture {
                sample_type: Sample::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2Array,
                multisampled: false,
            },
            Self::Texture | Self::Map => texture(Sample::Float { filterable: true }),
            Self::Samples => Type::Texture {
                sample_type: Sample::Float { filterable: false },
                view_dimension,
                multisampled: true,
            },
            Self::WrittenTexture(format) => Type::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension,
            },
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

/// The shape of a bind group. Each of `kinds` lies at the binding of its place.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub stages: wgpu::ShaderStages,
    pub kinds: &'static [Kind],
}

impl Layout {
    /// For a group that a pipeline skips.
    pub const UNUSED: Self = Self { stages: wgpu::ShaderStages::NONE, kinds: &[] };

    /// wgpu takes equal layouts for one.
    pub(super) fn create(self, gpu: &Gpu) -> wgpu::BindGroupLayout {
        let entry = |(binding, kind): (u32, &Kind)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: self.stages,
            ty: kind.binding_type(gpu),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(self.kinds).map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        gpu.device().create_bind_group_layout(&descriptor)
    }
}

/// The group that was last made for one use.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    made: Option<(Vec<Bound>, wgpu::BindGroup)>,
}

impl Bindings {
    /// The latest group, and what it binds.
    pub fn made(&self) -> Option<(&wgpu::BindGroup, &[Bound])> {
        self.made.as_ref().map(|(bound, group)| (group, &bound[..]))
    }

    pub fn group(&mut self, gpu: &Gpu, layout: Layout, bound: &[Bound]) -> wgpu::BindGroup {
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
        let descriptor = wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout.create(gpu),
            entries: &entries,
        };
        self.made.insert((bound.to_vec(), gpu.device().create_bind_group(&descriptor))).1.clone()
    }
}
