//! glTF's metallic-roughness material.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::layers::Layers;
use super::{Asset, ColorSpace, DataId, TextureData, images};
use crate::reflect::AssetKind;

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

impl TextureSlot {
    /// It repeats, over the first set of coordinates.
    pub(crate) fn plain(texture: Arc<TextureData>) -> Self {
        Self { texture, sampler: Sampler::default(), uv_set: 0, transform: UvTransform::IDENTITY }
    }
}

/// What a texture is to its material.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    BaseColor,
    MetallicRoughness,
    Normal,
    Emissive,
    /// It multiplies something, such as the light from the sky.
    Factor(ColorSpace),
}

impl Role {
    pub fn color_space(self) -> ColorSpace {
        match self {
            Self::BaseColor | Self::Emissive => ColorSpace::Srgb,
            Self::MetallicRoughness | Self::Normal => ColorSpace::Linear,
            Self::Factor(space) => space,
        }
    }

    /// Stands in for an image that cannot be read. Only a missing colour shouts.
    pub fn placeholder(self) -> Arc<TextureData> {
        let texel = match self {
            Self::BaseColor => return images::chequers(),
            Self::MetallicRoughness => [255, 255, 0, 255],
            Self::Normal => [128, 128, 255, 255],
            Self::Factor(_) => [255; 4],
            Self::Emissive => [0, 0, 0, 255],
        };
        images::plain(texel, self.color_space())
    }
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
    pub(crate) layers: Option<Box<Layers>>,
    /// Whether its coordinates are metres of the world, along the two axes that a face spans most.
    pub(crate) is_world_mapped: bool,
    /// For a terrain, the colour and roughness of four materials. Its first four slots are their
    /// colour maps, laid on from above, and a mesh's colours are their shares.
    pub(crate) splat: Option<Box<[Vec4; 4]>>,
}

impl MaterialData {
    pub(crate) const SHADED_SLOTS: usize = 6;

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

    /// All that shading reads: [`Self::slots`], then the strengths of its layers.
    pub(crate) fn shaded_slots(&self) -> [Option<&TextureSlot>; Self::SHADED_SLOTS] {
        let [a, b, c, d, e] = self.slots();
        [a, b, c, d, e, self.layers.as_ref().and_then(|layers| layers.packed.as_ref())]
    }

    /// Those that only an export reads too.
    pub(crate) fn all_slots(&self) -> impl Iterator<Item = &TextureSlot> {
        let maps = self.layers.iter().flat_map(|layers| &layers.maps);
        self.shaded_slots().into_iter().flatten().chain(maps.map(|(_, slot)| slot))
    }

    /// Whether light passes through it.
    pub(crate) fn is_glass(&self) -> bool {
        !self.unlit && self.layers.as_ref().is_some_and(|it| it.shaded.transmission > 0.0)
    }
}

impl Asset for MaterialData {
    const KIND: AssetKind = AssetKind::Material;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(std::ptr::from_ref(self).addr(), size_of_val(self));
        for TextureSlot { texture, .. } in self.all_slots() {
            count(Arc::as_ptr(texture).addr(), texture.bytes());
        }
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
            layers: None,
            is_world_mapped: false,
            splat: None,
        }
    }
}
