//! The form that a texture takes on the GPU, and the slow work of making it.

use glam::UVec2;
use image::imageops::{FilterType, resize};
use wgpu::TextureFormat;
use xxhash_rust::xxh3::Xxh3;

use super::{blocks, cover};
use crate::assets::{AlphaMode, ColorSpace, DataId, Filter, MaterialData, Mip, TextureData};
use crate::infra::cache::Cache;
use crate::infra::gpu::TextureSpec;

/// Raise it when the same texture would come out differently.
const CACHE_VERSION: u32 = 2;
/// A texture no wider or no higher than this may be a palette, where each texel counts.
pub(super) const PALETTE_SIDE: u32 = 32;
/// Up to this size, one that is not filtered is pixel art, and each texel counts too.
const PIXEL_ART_SIDE: u32 = 256;
/// A cut-out has no levels with a longer side below this, which could not hold its cover.
const LEAST_CUT_SIDE: u32 = 8;

/// A texture, as some materials need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TextureKey {
    pub id: DataId,
    /// The alpha below which it is cut away.
    cutoff: Option<u8>,
    is_pixel_art: bool,
}

/// How textures are compressed for a device. Both ways take a byte a texel.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Compression {
    #[default]
    None,
    Bc7,
    /// It is coarser, but a software adapter reads it several times as fast.
    Bc3,
}

impl TextureKey {
    /// For each of `material`'s slots.
    pub fn all_of(material: &MaterialData) -> [Option<Self>; MaterialData::SHADED_SLOTS] {
        let mut keys = material.shaded_slots().map(|slot| {
            let (texture, is_sharp) = (&slot?.texture, slot?.sampler.magnify == Filter::Nearest);
            let is_pixel_art =
                is_sharp && UVec2::from(texture.size()).max_element() <= PIXEL_ART_SIDE;
            Some(Self { id: texture.id, cutoff: None, is_pixel_art })
        });
        if let (AlphaMode::Mask(cutoff), Some(key)) = (material.alpha, &mut keys[0]) {
            let share = cutoff / material.base_color.w;
            key.cutoff = (share > 0.0 && share <= 1.0).then(|| (share * 255.0).ceil() as u8);
        }
        keys
    }

    /// Its form with no side longer than `max_side`.
    pub fn spec(
        self,
        texture: &TextureData,
        max_side: u32,
        compression: Compression,
    ) -> TextureSpec {
        let fitting = texture.mips.iter().find(|mip| mip.width.max(mip.height) <= max_side);
        let size = fitting.map_or(UVec2::ONE, |mip| UVec2::new(mip.width, mip.height));
        let is_exact = self.is_pixel_art || size.min_element() <= PALETTE_SIDE;
        let format = match compression {
            Compression::Bc7 if !is_exact => TextureFormat::Bc7RgbaUnorm,
            Compression::Bc3 if !is_exact => TextureFormat::Bc3RgbaUnorm,
            _ => TextureFormat::Rgba8Unorm,
        };
        let size = size.map(|side| side.next_multiple_of(format.block_dimensions().0));
        let format = match texture.color_space {
            ColorSpace::Srgb => format.add_srgb_suffix(),
            ColorSpace::Linear => format,
        };
        let least_side = if self.cutoff.is_some() { LEAST_CUT_SIDE } else { 1 };
        let mips = (size.max_element() / least_side).max(1).ilog2() + 1;
        TextureSpec { mips, ..TextureSpec::data("texture", size, format) }
    }

    /// Whether the texture's own levels will do, so that nothing need be made.
    pub fn is_plain(self, spec: TextureSpec) -> bool {
        self.cutoff.is_none() && !spec.format.is_compressed()
    }

    /// The bytes of all levels, the largest first.
    pub fn make(self, texture: &TextureData, spec: TextureSpec) -> Vec<u8> {
        let encode = |mip: Mip| {
            if spec.format.is_compressed() { blocks::compress(&mip, spec.format) } else { mip.rgba }
        };
        self.levels(texture, spec).flat_map(encode).collect()
    }

    /// Compressed textures are cached between runs.
    pub fn load_or_make(self, texture: &TextureData, spec: TextureSpec) -> Vec<u8> {
        if !spec.format.is_compressed() {
            return self.make(texture, spec);
        }
        let name = self.cache_name(texture, spec);
        if let Some(cached) = Cache::load(&name).filter(|it| it.len() as u64 == spec.bytes()) {
            return cached;
        }
        let made = self.make(texture, spec);
        Cache::store(&name, &made);
        made
    }

    fn cache_name(self, texture: &TextureData, spec: TextureSpec) -> String {
        let (mut hash, (width, height)) = (Xxh3::new(), texture.size());
        let (is_srgb, cutoff) = (spec.format.is_srgb().into(), self.cutoff.unwrap_or(0).into());
        let ending = if blocks::is_bc7(spec.format) { "bc7" } else { "bc3" };
        let facts = [CACHE_VERSION, width, height, spec.size.x, spec.size.y, is_srgb, cutoff];
        hash.update(bytemuck::cast_slice(&facts));
        hash.update(texture.mips.first().map_or(&[], |mip| &mip.rgba));
        format!("{:032x}.{ending}", hash.digest128())
    }

    fn levels(self, texture: &TextureData, spec: TextureSpec) -> impl Iterator<Item = Mip> {
        let halve = move |mip: &Mip| match self.cutoff {
            Some(_) => Some(mip.halved_by_alpha()),
            None => mip.halved(texture.color_space),
        };
        let largest = own_levels(texture, spec).next().map(|mip| stretched(mip, spec.size));
        let cut = self.cutoff.zip(texture.mips.first());
        let cut = cut.map(|(cutoff, full)| (cutoff, cover::covers(full)[cutoff as usize]));
        let mut levels: Vec<_> =
            std::iter::successors(largest, halve).take(spec.mips as usize).collect();
        for mip in levels.iter_mut().filter(|mip| mip.width * mip.height < texels(texture)) {
            if let Some((cutoff, cover)) = cut {
                cover::restore(mip, cutoff, cover);
            }
        }
        levels.into_iter()
    }
}

fn texels(texture: &TextureData) -> u32 {
    UVec2::from(texture.size()).element_product()
}

/// The texture's levels, from the largest that fits in `spec`.
pub(super) fn own_levels(texture: &TextureData, spec: TextureSpec) -> impl Iterator<Item = &Mip> {
    texture.mips.iter().skip_while(move |mip| mip.width > spec.size.x || mip.height > spec.size.y)
}

/// A compressed texture's sides are whole blocks.
fn stretched(mip: &Mip, UVec2 { x: width, y: height }: UVec2) -> Mip {
    let image =
        image::ImageBuffer::<image::Rgba<u8>, _>::from_raw(mip.width, mip.height, &mip.rgba[..]);
    let rgba = match image.filter(|image| image.dimensions() != (width, height)) {
        Some(image) => resize(&image, width, height, FilterType::CatmullRom).into_raw(),
        None => mip.rgba.clone(),
    };
    Mip { width, height, rgba }
}
