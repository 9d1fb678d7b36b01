//! Eight-bit images with their mip chains, and high-range ones.

use std::sync::{Arc, LazyLock};

use super::{Asset, DataId};
use crate::reflect::AssetKind;

/// What a texture's numbers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours; alpha is linear.
    Srgb,
    /// Data, such as normals or roughness.
    Linear,
}

/// One level of a texture.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mip {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// RGBA, row by row from the top, with no padding.
    pub rgba: Vec<u8>,
}

/// An image, ready to upload.
#[derive(Debug)]
#[non_exhaustive]
pub struct TextureData {
    /// Its identity. Models that hold the same image share one texture.
    pub id: DataId,
    /// The name in its file.
    pub name: String,
    /// What its numbers mean.
    pub color_space: ColorSpace,
    /// From full size down to one texel, each level half the last, rounded down. Never empty.
    pub mips: Vec<Mip>,
    /// The file that it came from. An export writes a PNG or a JPEG back unchanged.
    pub(crate) encoded: Option<Arc<[u8]>>,
}

impl TextureData {
    /// Builds the mip chain of `image`.
    pub(crate) fn new(name: String, image: image::RgbaImage, color_space: ColorSpace) -> Self {
        let (width, height) = image.dimensions();
        let full = Mip { width, height, rgba: image.into_raw() };
        let mips = std::iter::successors(Some(full), |mip| mip.halved(color_space)).collect();
        Self { id: DataId::fresh(), name, color_space, mips, encoded: None }
    }

    /// The width and height of the largest level.
    pub fn size(&self) -> (u32, u32) {
        self.mips.first().map_or((0, 0), |mip| (mip.width, mip.height))
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.mips.iter().map(|mip| mip.rgba.len()).sum::<usize>()
            + self.encoded.as_ref().map_or(0, |file| file.len())
    }
}

/// Tables between sRGB bytes and 14-bit linear light, four of which still add up in a `u16`.
struct Gamma {
    to_linear: [u16; 256],
    to_srgb: Vec<u8>,
}

const LINEAR_WHITE: u16 = (1 << 14) - 1;

static GAMMA: LazyLock<Gamma> = LazyLock::new(|| {
    let white = f32::from(LINEAR_WHITE);
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    let encode =
        |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    Gamma {
        to_linear: std::array::from_fn(|byte| (decode(byte as f32 / 255.0) * white).round() as u16),
        to_srgb: (0..=LINEAR_WHITE)
            .map(|level| (encode(f32::from(level) / white) * 255.0).round() as u8)
            .collect(),
    }
});

pub(super) fn srgb_to_linear(byte: u8) -> f32 {
    f32::from(GAMMA.to_linear[usize::from(byte)]) / f32::from(LINEAR_WHITE)
}

pub(super) fn linear_to_srgb(light: f32) -> u8 {
    GAMMA.to_srgb[(light.clamp(0.0, 1.0) * f32::from(LINEAR_WHITE)).round() as usize]
}

impl Mip {
    /// The next level. Colours are averaged as light, or distant textures would darken.
    pub(super) fn halved(&self, color_space: ColorSpace) -> Option<Self> {
        if self.width <= 1 && self.height <= 1 || self.rgba.is_empty() {
            return None;
        }
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let stride = self.width as usize * 4;
        let across = if self.width > 1 { 4 } else { 0 };
        let down = if self.height > 1 { stride } else { 0 };
        let colors = if color_space == ColorSpace::Srgb { 3 } else { 0 };
        let (from, linear, srgb) = (&self.rgba[..], &GAMMA.to_linear, &GAMMA.to_srgb[..]);
        let mut rgba = vec![0; width as usize * height as usize * 4];
        for (y, row) in rgba.chunks_exact_mut(width as usize * 4).enumerate() {
            for (x, byte) in row.iter_mut().enumerate() {
                let at = 2 * y * stride + 2 * (x & !3) + (x & 3);
                let (a, b) = (from[at] as usize, from[at + across] as usize);
                let (c, d) = (from[at + down] as usize, from[at + down + across] as usize);
                *byte = if x & 3 < colors {
                    srgb[(linear[a] + linear[b] + linear[c] + linear[d] + 2) as usize / 4]
                } else {
                    ((a + b + c + d + 2) / 4) as u8
                };
            }
        }
        Some(Self { width, height, rgba })
    }

    /// The next level of a cut-out's colours, to which what is cut away adds nearly nothing.
    pub(super) fn halved_by_alpha(&self) -> Self {
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let texel = |at: u32| {
            let (x, y) = (at % width * 2, at / width * 2);
            let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| self.texel(x + dx, y + dy));
            let alpha: u32 = four.iter().map(|it| u32::from(it[3])).sum();
            let [r, g, b] = [0, 1, 2].map(|channel| {
                let light = |it: &[u8; 4]| u32::from(GAMMA.to_linear[it[channel] as usize]);
                let sum: u32 = four.iter().map(|it| light(it) * (u32::from(it[3]) + 1)).sum();
                GAMMA.to_srgb[(sum / (alpha + 4)) as usize]
            });
            [r, g, b, ((alpha + 2) / 4) as u8]
        };
        Self { width, height, rgba: (0..width * height).flat_map(texel).collect() }
    }

    /// Past an edge, the texel on it.
    pub(super) fn texel(&self, x: u32, y: u32) -> [u8; 4] {
        let (x, y) = (x.min(self.width - 1) as usize, y.min(self.height - 1) as usize);
        self.rgba.as_chunks().0[y * self.width as usize + x]
    }
}

/// A panorama, in equirectangular projection.
#[derive(Debug)]
#[non_exhaustive]
pub struct HdrImage {
    /// Its identity.
    pub id: DataId,
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// Linear, finite RGB, row by row from the top.
    pub pixels: Vec<[f32; 3]>,
}

impl Asset for HdrImage {
    const KIND: AssetKind = AssetKind::Environment;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(self.pixels.as_ptr().addr(), size_of_val(self.pixels.as_slice()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(width: u32, height: u32) -> image::RgbaImage {
        image::RgbaImage::from_fn(width, height, |x, _| image::Rgba([(x % 2 * 255) as u8; 4]))
    }

    #[test]
    fn colours_average_as_light_and_data_as_numbers() {
        let mean =
            |space| TextureData::new(String::new(), stripes(2, 2), space).mips[1].rgba.clone();
        assert_eq!(mean(ColorSpace::Srgb), [188, 188, 188, 128]);
        assert_eq!(mean(ColorSpace::Linear), [128; 4]);
    }

    #[test]
    fn an_odd_oblong_chain_ends_in_one_texel() {
        let texture = TextureData::new(String::new(), stripes(11, 3), ColorSpace::Srgb);
        let sizes: Vec<_> = texture.mips.iter().map(|mip| (mip.width, mip.height)).collect();
        assert_eq!(sizes, [(11, 3), (5, 1), (2, 1), (1, 1)]);
    }

    #[test]
    fn a_flat_colour_keeps_its_value_at_every_level() {
        for value in 0..=255 {
            let flat = image::RgbaImage::from_pixel(4, 4, image::Rgba([value; 4]));
            assert_eq!(
                TextureData::new(String::new(), flat, ColorSpace::Srgb).mips[2].rgba,
                [value; 4]
            );
        }
    }
}
