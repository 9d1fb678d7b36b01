//! glTF's metallic-roughness material.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{DataId, TextureData};

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is below this.
    Mask(f32),
    /// The surface is blended over what lies behind.
    Blend,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture again, mirrored each time.
    Mirror,
    /// The edge's texels.
    Clamp,
}

/// How texels, or mip levels, are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend of the neighbours.
    #[default]
    Linear,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// When a texel covers several pixels.
    pub magnify: Filter,
    /// When a pixel covers several texels.
    pub minify: Filter,
    /// Between mip levels; `None` reads the largest level only.
    pub mipmap: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        let filter = Filter::Linear;
        Self { wrap: [Wrap::Repeat; 2], magnify: filter, minify: filter, mipmap: Some(filter) }
    }
}

/// A scale, then a rotation, then an offset of texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// In radians, in the sense of `KHR_texture_transform`.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl UvTransform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// The matrix that takes a mesh's coordinates to the texture's.
    pub fn matrix(self) -> Affine2 {
        // V points down, so glTF's counter-clockwise angle is a negative one here.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

/// A texture as one material uses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureSlot {
    /// The image.
    pub texture: Arc<TextureData>,
    /// How it is read.
    pub sampler: Sampler,
    /// Which of the mesh's two sets of coordinates is used: 0 or 1.
    pub uv_set: u8,
    /// Applied to those coordinates.
    pub transform: UvTransform,
}

/// A surface. Colours are linear, and each factor multiplies its texture.
#[derive(Debug)]
#[non_exhaustive]
pub struct MaterialData {
    /// Its identity.
    pub id: DataId,
    /// The name in its file.
    pub name: String,
    /// RGBA.
    pub base_color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// With the emissive strength multiplied in, so it may pass 1.
    pub emissive: Vec3,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// What alpha does.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn, with their normals reversed.
    pub double_sided: bool,
    /// Whether the base colour is shown with no lighting.
    pub unlit: bool,
    /// sRGB, with alpha.
    pub base_color_texture: Option<TextureSlot>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<TextureSlot>,
    /// In tangent space.
    pub normal_texture: Option<TextureSlot>,
    /// In red.
    pub occlusion_texture: Option<TextureSlot>,
    /// sRGB.
    pub emissive_texture: Option<TextureSlot>,
}

impl MaterialData {
    /// Base colour, metallic-roughness, normal, occlusion and emissive, in that order.
    pub fn slots(&self) -> [Option<&TextureSlot>; 5] {
        [
            self.base_color_texture.as_ref(),
            self.metallic_roughness_texture.as_ref(),
            self.normal_texture.as_ref(),
            self.occlusion_texture.as_ref(),
            self.emissive_texture.as_ref(),
        ]
    }
}

/// A white, opaque, half-rough dielectric.
impl Default for MaterialData {
    fn default() -> Self {
        Self {
            id: DataId::fresh(),
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.5,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}
