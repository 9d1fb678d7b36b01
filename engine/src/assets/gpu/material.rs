//! A material's bind group, and the textures and samplers in it.

use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::assets::{
    AlphaMode, ColorSpace, Filter, MaterialData, Sampler, TextureData, TextureSlot, Wrap,
};
use crate::infra::gpu::{Bindings, Buffer, Gpu, GpuError, Kind, MemoryUse, Texture, TextureSpec};

const SLOTS: u32 = 5;

/// What instances cannot override. It matches `Material` in `surface.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct MaterialUniform {
    /// For each slot, the rows that give U and V from both sets of coordinates, then the offset.
    uv: [[[f32; 4]; 3]; SLOTS as usize],
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    padding: f32,
}

fn uv_rows(slot: Option<&TextureSlot>) -> [[f32; 4]; 3] {
    let Some(slot) = slot else { return Default::default() };
    let [[a, b], [c, d], [x, y]] = slot.transform.matrix().to_cols_array_2d();
    let row = |u, v| if slot.uv_set == 0 { [u, v, 0.0, 0.0] } else { [0.0, 0.0, u, v] };
    [row(a, c), row(b, d), [x, y, 0.0, 0.0]]
}

/// A resident material.
pub(crate) struct GpuMaterial {
    pub bind_group: wgpu::BindGroup,
    _uniform: Buffer,
}

/// The shape of `texture` with no side longer than `max_side`.
pub(super) fn texture_spec(texture: &TextureData, max_side: u32) -> TextureSpec {
    let too_large = texture.mips.iter().take_while(|mip| mip.width.max(mip.height) > max_side);
    let first = too_large.count().min(texture.mips.len().saturating_sub(1));
    let size = texture.mips.get(first).map_or(UVec2::ONE, |mip| UVec2::new(mip.width, mip.height));
    let format = match texture.color_space {
        ColorSpace::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => wgpu::TextureFormat::Rgba8Unorm,
    };
    let mips = (texture.mips.len() - first).max(1) as u32;
    TextureSpec { mips, ..TextureSpec::data("texture", size, format) }
}

/// Uploads as large a version of `texture` as `max_side` and the free memory allow.
pub(super) fn upload_texture(
    gpu: &Gpu,
    texture: &TextureData,
    max_side: u32,
) -> Result<Texture, GpuError> {
    let spec = texture_spec(texture, max_side.min(gpu.max_texture_side()));
    let resident = match gpu.texture(MemoryUse::Assets, spec) {
        Err(GpuError::OutOfMemory(_)) if spec.mips > 1 => {
            return upload_texture(gpu, texture, spec.size.max_element() / 2);
        }
        made => made?,
    };
    for (level, mip) in (0..spec.mips).rev().zip(texture.mips.iter().rev()) {
        resident.write(gpu, level, &mip.rgba);
    }
    Ok(resident)
}

/// What all materials have in common.
pub(super) struct MaterialFactory {
    layout: wgpu::BindGroupLayout,
    white: Texture,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
}

impl GpuMaterial {
    /// One with no textures, for a draw whose layout has a material that it does not read.
    pub fn blank(gpu: &Gpu) -> Result<Self, GpuError> {
        MaterialFactory::new(gpu)?.build(gpu, &MaterialData::default(), |_| None)
    }
    /// A uniform, then a texture and a sampler for each slot.
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let slots = (0..SLOTS).flat_map(|_| [Kind::Texture, Kind::Sampler]);
        let kinds: Vec<_> = std::iter::once(Kind::Uniform).chain(slots).collect();
        Bindings::new(gpu, wgpu::ShaderStages::VERTEX_FRAGMENT, &kinds).layout
    }
}

impl MaterialFactory {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let spec = TextureSpec::data("texture", UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm);
        let white = gpu.texture(MemoryUse::Assets, spec)?;
        white.write(gpu, 0, &[255; 4]);
        Ok(Self { layout: GpuMaterial::layout(gpu), white, samplers: FxHashMap::default() })
    }

    /// A slot that is empty, or whose texture `find` lacks, reads as white.
    pub fn build<'a>(
        &mut self,
        gpu: &Gpu,
        material: &MaterialData,
        find: impl Fn(&TextureData) -> Option<&'a Texture>,
    ) -> Result<GpuMaterial, GpuError> {
        let slots = material.slots();
        let views = slots.map(|slot| slot.and_then(|slot| find(&slot.texture)));
        let values = MaterialUniform {
            uv: slots.map(uv_rows),
            normal_scale: if views[2].is_some() { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            padding: 0.0,
        };
        let uniform =
            gpu.buffer_of(MemoryUse::Assets, "material", wgpu::BufferUsages::UNIFORM, &[values])?;
        let samplers = slots.map(|slot| {
            let wanted = slot.map(|slot| slot.sampler).unwrap_or_default();
            self.samplers.entry(wanted).or_insert_with(|| create_sampler(gpu, wanted)).clone()
        });
        let pairs = views
            .iter()
            .zip(&samplers)
            .flat_map(|(texture, sampler)| [texture.unwrap_or(&self.white).into(), sampler.into()]);
        let bound: Vec<_> = std::iter::once((&uniform).into()).chain(pairs).collect();
        let bind_group = Bindings::over(self.layout.clone()).group(gpu, &bound);
        Ok(GpuMaterial { bind_group, _uniform: uniform })
    }
}

fn create_sampler(gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [sampler.magnify, sampler.minify].map(|filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    });
    let smooth = Sampler { wrap: sampler.wrap, ..Sampler::default() } == sampler;
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: match sampler.mipmap {
            Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
            Some(Filter::Nearest) | None => wgpu::MipmapFilterMode::Nearest,
        },
        // Above zero, or every texel would count as magnified.
        lod_max_clamp: if sampler.mipmap.is_some() { 32.0 } else { 0.25 },
        // A software adapter pays for anisotropy many times over.
        anisotropy_clamp: if smooth && !gpu.is_software() { 8 } else { 1 },
        ..Default::default()
    })
}
