//! Buffers and textures that are counted, because wgpu cannot say how much memory is in use.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::UVec2;

use super::{Gpu, GpuError};

/// What a piece of video memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryUse {
    /// Meshes and textures.
    Assets,
    /// Render targets, instances and lights.
    Render,
    /// Shadow maps.
    Shadow,
}

pub(super) struct Ledger {
    used: [AtomicU64; 3],
    limit: AtomicU64,
}

impl Default for Ledger {
    fn default() -> Self {
        Self { used: Default::default(), limit: AtomicU64::new(u64::MAX) }
    }
}

/// An entry in the ledger, which dropping it removes.
struct Entry {
    ledger: Arc<Ledger>,
    purpose: MemoryUse,
    bytes: u64,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.ledger.used[self.purpose as usize].fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// A counted buffer.
pub(crate) struct Buffer {
    raw: wgpu::Buffer,
    _entry: Entry,
}

impl Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.raw
    }
}

/// A counted two-dimensional texture, with a view of all of it.
pub(crate) struct Texture {
    pub view: wgpu::TextureView,
    raw: wgpu::Texture,
    _entry: Entry,
}

impl Deref for Texture {
    type Target = wgpu::Texture;

    fn deref(&self) -> &wgpu::Texture {
        &self.raw
    }
}

impl Texture {
    pub fn extent(&self) -> UVec2 {
        UVec2::new(self.raw.width(), self.raw.height())
    }

    /// Replaces the first rows of a mip level, as many as `texels` fills.
    pub fn write(&self, gpu: &Gpu, level: u32, texels: &[u8]) {
        let size = self.raw.size().mip_level_size(level, wgpu::TextureDimension::D2);
        let row = size.width * self.raw.format().block_copy_size(None).unwrap_or(4);
        gpu.queue().write_texture(
            wgpu::TexelCopyTextureInfo { mip_level: level, ..self.raw.as_image_copy() },
            texels,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() },
            wgpu::Extent3d { height: size.height.min(texels.len() as u32 / row), ..size },
        );
    }
}

/// The shape of a two-dimensional texture.
#[derive(Clone, Copy)]
pub(crate) struct TextureSpec {
    pub label: &'static str,
    pub size: UVec2,
    pub format: wgpu::TextureFormat,
    pub usage: wgpu::TextureUsages,
    pub mips: u32,
    pub samples: u32,
}

impl TextureSpec {
    /// One that is drawn to, then read.
    pub fn target(label: &'static str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        Self { label, size, format, usage, mips: 1, samples: 1 }
    }

    /// One that is filled by the CPU, then read.
    pub fn data(label: &'static str, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING;
        Self { usage, ..Self::target(label, size, format) }
    }

    pub fn bytes(&self) -> u64 {
        let texel = u64::from(self.format.block_copy_size(None).unwrap_or(4) * self.samples);
        let area = |level: u32| (self.size >> level).max(UVec2::ONE).as_u64vec2().element_product();
        (0..self.mips).map(area).sum::<u64>().saturating_mul(texel)
    }
}

impl Gpu {
    /// Video memory that the engine holds, in bytes.
    pub fn vram_bytes(&self) -> u64 {
        self.ledger.used.iter().map(|bytes| bytes.load(Ordering::Relaxed)).sum()
    }

    /// Video memory that the engine holds for one purpose, in bytes.
    pub(crate) fn vram_bytes_for(&self, purpose: MemoryUse) -> u64 {
        self.ledger.used[purpose as usize].load(Ordering::Relaxed)
    }

    /// Makes allocations past `bytes` fail as they would on a full device.
    pub fn set_vram_limit(&self, bytes: Option<u64>) {
        self.ledger.limit.store(bytes.unwrap_or(u64::MAX), Ordering::Relaxed);
    }

    /// The most texels along a side of a texture.
    pub(crate) fn max_texture_side(&self) -> u32 {
        self.device().limits().max_texture_dimension_2d
    }

    /// A zeroed buffer that the queue can write to.
    pub(crate) fn buffer(
        &self,
        purpose: MemoryUse,
        label: &'static str,
        usage: wgpu::BufferUsages,
        bytes: usize,
    ) -> Result<Buffer, GpuError> {
        let size = (bytes as u64).max(16).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        let limits = self.device().limits();
        let bound = usage.contains(wgpu::BufferUsages::STORAGE);
        if size > limits.max_buffer_size || bound && size > limits.max_storage_buffer_binding_size {
            return Err(GpuError::OutOfMemory(label));
        }
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.allocate(purpose, label, size, || self.device().create_buffer(&descriptor))
            .map(|(raw, _entry)| Buffer { raw, _entry })
    }

    /// The buffer in `held`, replaced by a larger, empty one if it has no room for `bytes`. Says
    /// whether it was replaced.
    pub(crate) fn reserve<'a>(
        &self,
        held: &'a mut Option<Buffer>,
        label: &'static str,
        usage: wgpu::BufferUsages,
        bytes: usize,
    ) -> Result<(&'a Buffer, bool), GpuError> {
        Ok(match held.take().filter(|buffer| buffer.size() >= bytes as u64) {
            Some(buffer) => (held.insert(buffer), false),
            None => {
                let make = |bytes| self.buffer(MemoryUse::Render, label, usage, bytes);
                (
                    held.insert(
                        make((bytes + bytes / 2).next_multiple_of(256).max(256))
                            .or_else(|_| make(bytes))?,
                    ),
                    true,
                )
            }
        })
    }

    /// Writes `contents` to the buffer in `held`, which grows to take them.
    pub(crate) fn fill<'a, T: bytemuck::NoUninit>(
        &self,
        held: &'a mut Option<Buffer>,
        label: &'static str,
        usage: wgpu::BufferUsages,
        contents: &[T],
    ) -> Result<&'a Buffer, GpuError> {
        let (buffer, _) = self.reserve(held, label, usage, size_of_val(contents))?;
        self.queue().write_buffer(buffer, 0, bytemuck::cast_slice(contents));
        Ok(buffer)
    }

    /// A buffer that holds `contents`.
    pub(crate) fn buffer_of<T: bytemuck::NoUninit>(
        &self,
        purpose: MemoryUse,
        label: &'static str,
        usage: wgpu::BufferUsages,
        contents: &[T],
    ) -> Result<Buffer, GpuError> {
        let buffer = self.buffer(purpose, label, usage, size_of_val(contents))?;
        self.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        Ok(buffer)
    }

    pub(crate) fn texture(
        &self,
        purpose: MemoryUse,
        spec: TextureSpec,
    ) -> Result<Texture, GpuError> {
        if spec.size.max_element() > self.max_texture_side() {
            return Err(GpuError::OutOfMemory(spec.label));
        }
        let UVec2 { x: width, y: height } = spec.size.max(UVec2::ONE);
        let descriptor = wgpu::TextureDescriptor {
            label: Some(spec.label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: spec.mips,
            sample_count: spec.samples,
            dimension: wgpu::TextureDimension::D2,
            format: spec.format,
            usage: spec.usage,
            view_formats: &[],
        };
        let create = || self.device().create_texture(&descriptor);
        let (raw, _entry) = self.allocate(purpose, spec.label, spec.bytes(), create)?;
        Ok(Texture { view: raw.create_view(&Default::default()), raw, _entry })
    }

    fn allocate<T>(
        &self,
        purpose: MemoryUse,
        label: &'static str,
        bytes: u64,
        create: impl FnOnce() -> T,
    ) -> Result<(T, Entry), GpuError> {
        self.check()?;
        if self.vram_bytes().saturating_add(bytes) > self.ledger.limit.load(Ordering::Relaxed) {
            return Err(GpuError::OutOfMemory(label));
        }
        let scope = self.device().push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = create();
        if pollster::block_on(scope.pop()).is_some() {
            return Err(GpuError::OutOfMemory(label));
        }
        self.ledger.used[purpose as usize].fetch_add(bytes, Ordering::Relaxed);
        Ok((made, Entry { ledger: Arc::clone(&self.ledger), purpose, bytes }))
    }
}
