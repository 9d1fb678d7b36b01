//! Samplers, and stand-ins for what a picture lacks.

use glam::UVec2;

use super::ColorTarget;
use crate::infra::gpu::{Gpu, GpuError, MemoryUse, Texture, TextureSpec};
use crate::lanes::drawing::DEPTH_FORMAT;

/// Small things that stand in where a binding has nothing better.
pub(super) struct Stock {
    pub white: Texture,
    pub no_shadows: Texture,
    pub bilinear: wgpu::Sampler,
    pub wrapping: wgpu::Sampler,
    pub comparing: wgpu::Sampler,
}

impl Stock {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let white = gpu.texture(
            MemoryUse::Render,
            TextureSpec::data("texture", UVec2::ONE, ColorTarget::FORMAT),
        )?;
        white.write(gpu, (0, 0), &[255; 4]);
        let linear = wgpu::FilterMode::Linear;
        let smooth = || wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        let sampler = |descriptor| gpu.sampler(descriptor);
        let (address_mode_u, mipmap_filter) =
            (wgpu::AddressMode::Repeat, wgpu::MipmapFilterMode::Linear);
        Ok(Self {
            white,
            no_shadows: gpu.texture(
                MemoryUse::Render,
                TextureSpec::target("shadow maps", UVec2::ONE, DEPTH_FORMAT),
            )?,
            bilinear: sampler(smooth()),
            wrapping: sampler(wgpu::SamplerDescriptor {
                address_mode_u,
                mipmap_filter,
                ..smooth()
            }),
            comparing: sampler(wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..smooth()
            }),
        })
    }
}
