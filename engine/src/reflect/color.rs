//! Colours as people pick them.

use glam::Vec3;

/// A colour in sRGB, each channel from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
}

impl Color {
    /// All channels at 1, and the default.
    pub const WHITE: Self = Self::new(1.0, 1.0, 1.0);
    /// All channels at 0.
    pub const BLACK: Self = Self::new(0.0, 0.0, 0.0);

    /// A colour from its sRGB channels.
    pub const fn new(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b }
    }

    /// Red, green and blue, in sRGB.
    pub const fn to_array(self) -> [f32; 3] {
        [self.r, self.g, self.b]
    }

    /// The colour in linear light, for shading.
    pub fn to_linear(self) -> Vec3 {
        let decode = |channel: f32| match channel {
            ..=0.04045 => channel.max(0.0) / 12.92,
            _ => ((channel + 0.055) / 1.055).powf(2.4),
        };
        self.to_array().map(decode).into()
    }

    /// To five decimals, which hides the error of the way there and back.
    pub(crate) fn from_linear(light: Vec3) -> Self {
        let encode = |channel: f32| match channel {
            ..=0.003_130_8 => channel * 12.92,
            _ => 1.055 * channel.min(f32::MAX).powf(2.4_f32.recip()) - 0.055,
        };
        light.to_array().map(|channel| (encode(channel) * 1e5).round() / 1e5).into()
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl From<[f32; 3]> for Color {
    fn from([r, g, b]: [f32; 3]) -> Self {
        Self { r, g, b }
    }
}
