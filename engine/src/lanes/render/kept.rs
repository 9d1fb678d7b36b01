//! The GPU's copies of the few assets that a pass draws by itself, and not from the pools.

use std::any::Any;
use std::sync::{Arc, Weak};

use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::assets::TextureData;
use crate::infra::gpu::{Bindings, Gpu, GpuError, Kind, Layout, MemoryUse, Texture, TextureSpec};

/// Larger pictures are drawn from a smaller level.
const LONGEST_SIDE: u32 = 4096;

/// What has been made from each asset, for as long as that asset lasts.
pub(super) struct Kept<T>(FxHashMap<usize, (Weak<dyn Any + Send + Sync>, T)>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> Kept<T> {
    pub fn get<A: Any + Send + Sync>(
        &mut self,
        asset: &Arc<A>,
        make: impl FnOnce() -> Result<T, GpuError>,
    ) -> Result<&T, GpuError> {
        // The weak reference keeps the address from being given to another.
        let address = Arc::as_ptr(asset).addr();
        if !self.0.contains_key(&address) {
            self.0.retain(|_, (source, _)| source.strong_count() > 0);
            self.0.insert(address, (Arc::downgrade(asset) as _, make()?));
        }
        Ok(&self.0[&address].1)
    }
}

/// A texture with its sampler. Its bytes are sRGB, and are read as they are.
pub(super) struct BoundImage {
    _texture: Option<Texture>,
    pub group: wgpu::BindGroup,
}

impl BoundImage {
    pub const LAYOUT: Layout =
        Layout { stages: wgpu::ShaderStages::FRAGMENT, kinds: &[Kind::Texture, Kind::Sampler] };

    pub fn upload(gpu: &Gpu, image: &TextureData) -> Result<Self, GpuError> {
        let longest = LONGEST_SIDE.min(gpu.max_texture_side());
        let mips =
            &image.mips[image.mips.partition_point(|it| it.width.max(it.height) > longest)..];
        let size = mips.first().map_or(UVec2::ONE, |it| UVec2::new(it.width, it.height));
        let spec = TextureSpec::data("sprite", size, wgpu::TextureFormat::Rgba8Unorm);
        let texture =
            gpu.texture(MemoryUse::Render, TextureSpec { mips: mips.len().max(1) as u32, ..spec })?;
        for (level, mip) in (0..).zip(mips) {
            texture.write(gpu, (level, 0), &mip.rgba);
        }
        Ok(Self { group: Self::over(gpu, &texture).group, _texture: Some(texture) })
    }

    /// For a texture that somebody else keeps.
    pub fn over(gpu: &Gpu, texture: &Texture) -> Self {
        let sampler = gpu.sampler(wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let group =
            Bindings::default().group(gpu, Self::LAYOUT, &[texture.into(), (&sampler).into()]);
        Self { _texture: None, group }
    }
}
