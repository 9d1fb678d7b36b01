//! Textures that are made from others, where a file keeps its channels otherwise than shading does.

use std::sync::Arc;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::texture::{linear_to_srgb, srgb_to_linear};
use super::{ColorSpace, TextureData, TextureSlot};

impl TextureData {
    /// In linear terms.
    pub(crate) fn mean(&self) -> Vec4 {
        self.mips.last().map_or(Vec4::ONE, |mip| self.linear(mip.texel(0, 0)))
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.mips[0].rgba.iter().skip(3).step_by(4).any(|alpha| *alpha < u8::MAX)
    }

    fn linear(&self, [r, g, b, a]: [u8; 4]) -> Vec4 {
        let numbers = Vec4::from([r, g, b, a].map(f32::from)) / 255.0;
        match self.color_space {
            ColorSpace::Srgb => glam::Vec3::from([r, g, b].map(srgb_to_linear)).extend(numbers.w),
            ColorSpace::Linear => numbers,
        }
    }
}

impl TextureSlot {
    /// A slot that is read as the first of `sources` is, unless there is none. `mix` makes each
    /// texel from theirs, in linear terms; one that is absent is white.
    pub(crate) fn baked<const N: usize>(
        sources: [Option<&Self>; N],
        color_space: ColorSpace,
        mix: impl Fn([Vec4; N]) -> Vec4 + Sync,
    ) -> Option<Self> {
        let first = sources.into_iter().flatten().next()?;
        let sizes = sources.into_iter().flatten().map(|slot| UVec2::from(slot.texture.size()));
        // The largest one's, since the widest's width with the highest's height could be far more.
        let size = sizes.max_by_key(|size| size.element_product())?;
        let mut image = image::RgbaImage::new(size.x, size.y);
        image.par_chunks_mut(size.x as usize * 4).enumerate().for_each(|(y, row)| {
            for (x, texel) in (0..).zip(row.as_chunks_mut::<4>().0) {
                let read = |TextureSlot { texture, .. }: &Self| {
                    let at = UVec2::new(x, y as u32) * UVec2::from(texture.size()) / size;
                    texture.linear(texture.mips[0].texel(at.x, at.y))
                };
                let mixed = mix(sources.map(|slot| slot.map_or(Vec4::ONE, read)));
                *texel = (mixed * 255.0).round().as_u8vec4().to_array();
                if color_space == ColorSpace::Srgb {
                    texel[..3].copy_from_slice(&mixed.truncate().to_array().map(linear_to_srgb));
                }
            }
        });
        let texture = TextureData::new(first.texture.name.clone(), image, color_space);
        Some(Self { texture: Arc::new(texture), ..first.clone() })
    }

    /// Roughness from the green of one map and metalness from the blue of another, as glTF packs
    /// them. That suits grey maps, and one that is packed already.
    pub(crate) fn metallic_roughness(
        roughness: Option<&Self>,
        metallic: Option<&Self>,
    ) -> Option<Self> {
        match (roughness, metallic) {
            (Some(a), Some(b)) if a.texture.id == b.texture.id => Some(a.clone()),
            _ => Self::baked([roughness, metallic], ColorSpace::Linear, |[rough, metal]| {
                Vec4::new(1.0, rough.y, metal.z, 1.0)
            }),
        }
    }
}
