//! Materials, with their samplers and images.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Deserialize;

use super::{File, Result, follow};
use crate::assets::{
    AlphaMode, ColorSpace, DataId, Filter, MaterialData, Sampler, TextureData, TextureSlot,
    UvTransform, Wrap, images,
};

/// Brighter than this would overflow a half-float target.
const MAX_EMISSIVE_STRENGTH: f32 = 60_000.0;

#[derive(Clone, Copy)]
enum Role {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

impl Role {
    fn color_space(self) -> ColorSpace {
        match self {
            Self::BaseColor | Self::Emissive => ColorSpace::Srgb,
            Self::MetallicRoughness | Self::Normal | Self::Occlusion => ColorSpace::Linear,
        }
    }

    /// Stands in for an image that cannot be read. Only a missing colour shouts.
    fn placeholder(self) -> Arc<TextureData> {
        let texel = match self {
            Self::BaseColor => return images::chequers(),
            Self::MetallicRoughness => [255, 255, 0, 255],
            Self::Normal => [128, 128, 255, 255],
            Self::Occlusion => [255; 4],
            Self::Emissive => [0, 0, 0, 255],
        };
        images::plain(texel, self.color_space())
    }
}

/// A material's mention of a texture.
struct TextureUse {
    texture: Index<json::Texture>,
    uv_set: u32,
    transform: Option<TextureTransform>,
}

impl TextureUse {
    fn of(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        Self { texture: info.index, uv_set: info.tex_coord, transform }
    }

    /// The crate leaves the transform of a normal or occlusion map unparsed.
    fn untyped(
        texture: Index<json::Texture>,
        uv_set: u32,
        extensions: Option<&serde_json::Map<String, serde_json::Value>>,
    ) -> Self {
        let transform = extensions.and_then(|all| all.get("KHR_texture_transform"));
        let transform = transform.and_then(|value| TextureTransform::deserialize(value).ok());
        Self { texture, uv_set, transform }
    }
}

type Decoded = OnceLock<Option<Arc<TextureData>>>;

/// Reads materials, and each image at most once as colours and once as data.
pub(super) struct Materials<'a, 'file> {
    file: &'a File<'file>,
    images: Vec<[Decoded; 2]>,
}

impl<'a, 'file> Materials<'a, 'file> {
    pub(super) fn new(file: &'a File<'file>) -> Self {
        Self { file, images: file.root.images.iter().map(|_| Default::default()).collect() }
    }

    pub(super) fn read(&self, index: Option<Index<json::Material>>) -> Result<MaterialData> {
        let Some(index) = index else { return self.convert(&json::Material::default()) };
        self.convert(follow(&self.file.root.materials, index, "materials")?)
            .map_err(|cause| format!("materials[{index}]: {cause}"))
    }

    fn convert(&self, material: &json::Material) -> Result<MaterialData> {
        let pbr = &material.pbr_metallic_roughness;
        let extensions = material.extensions.as_ref();
        let strength = extensions.and_then(|all| all.emissive_strength.as_ref());
        let strength = strength.map_or(1.0, |strength| strength.emissive_strength.0);
        let emissive = Vec3::from(material.emissive_factor.0).clamp(Vec3::ZERO, Vec3::ONE);
        let (normal, occlusion) =
            (material.normal_texture.as_ref(), material.occlusion_texture.as_ref());
        let slot =
            |mention: Option<TextureUse>, role| mention.map_or(Ok(None), |it| self.slot(it, role));
        let typed = |info: &Option<Info>, role| slot(info.as_ref().map(TextureUse::of), role);
        let normal_map = normal.map(|it| {
            TextureUse::untyped(
                it.index,
                it.tex_coord,
                it.extensions.as_ref().map(|all| &all.others),
            )
        });
        let occlusion_map = occlusion.map(|it| {
            TextureUse::untyped(
                it.index,
                it.tex_coord,
                it.extensions.as_ref().map(|all| &all.others),
            )
        });
        Ok(MaterialData {
            id: DataId::fresh(),
            name: material.name.clone().unwrap_or_default(),
            base_color: Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            emissive: emissive * strength.clamp(0.0, MAX_EMISSIVE_STRENGTH),
            normal_scale: normal.map_or(1.0, |normal| normal.scale.clamp(-1e3, 1e3)),
            occlusion_strength: occlusion.map_or(1.0, |it| it.strength.0.clamp(0.0, 1.0)),
            alpha: match material.alpha_mode {
                Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
                Valid(json::material::AlphaMode::Mask) => {
                    AlphaMode::Mask(material.alpha_cutoff.map_or(0.5, |it| it.0.clamp(0.0, 2.0)))
                }
                _ => AlphaMode::Opaque,
            },
            double_sided: material.double_sided,
            unlit: extensions.is_some_and(|all| all.unlit.is_some()),
            base_color_texture: typed(&pbr.base_color_texture, Role::BaseColor)?,
            metallic_roughness_texture: typed(
                &pbr.metallic_roughness_texture,
                Role::MetallicRoughness,
            )?,
            normal_texture: slot(normal_map, Role::Normal)?,
            occlusion_texture: slot(occlusion_map, Role::Occlusion)?,
            emissive_texture: typed(&material.emissive_texture, Role::Emissive)?,
        })
    }

    fn slot(&self, mention: TextureUse, role: Role) -> Result<Option<TextureSlot>> {
        let (root, index) = (self.file.root, mention.texture);
        let texture = follow(&root.textures, index, "textures")?;
        // The crate's mark for a texture whose image only an extension names.
        if texture.source.value() == u32::MAX as usize {
            self.file.import.warn(format!("textures[{index}] has no PNG or JPEG, and is left out"));
            return Ok(None);
        }
        let uv_set =
            mention.transform.as_ref().and_then(|it| it.tex_coord).unwrap_or(mention.uv_set);
        if uv_set > 1 {
            self.file.import.warn(format!(
                "textures[{index}] uses TEXCOORD_{uv_set}, and is left out: only two sets are supported"
            ));
            return Ok(None);
        }
        let transform = mention.transform.map_or(UvTransform::IDENTITY, |it| UvTransform {
            offset: Vec2::from(it.offset.0),
            rotation: it.rotation.0,
            scale: Vec2::from(it.scale.0),
        });
        if !transform.matrix().is_finite() {
            return Err("a texture transform is not finite".into());
        }
        let sampler =
            texture.sampler.map(|at| follow(&root.samplers, at, "samplers")).transpose()?;
        let image = self.image(texture.source, role.color_space())?;
        Ok(Some(TextureSlot {
            texture: image.unwrap_or_else(|| role.placeholder()),
            sampler: sampler.map(convert_sampler).unwrap_or_default(),
            uv_set: uv_set as u8,
            transform,
        }))
    }

    fn image(
        &self,
        index: Index<json::Image>,
        space: ColorSpace,
    ) -> Result<Option<Arc<TextureData>>> {
        let image = follow(&self.file.root.images, index, "images")?;
        let decoded = self.images[index.value()][space as usize].get_or_init(|| {
            let decoded = self.decode(image, space);
            if let Err(cause) = &decoded {
                self.file
                    .import
                    .warn_of_gap(format!("images[{index}] is replaced by a placeholder: {cause}"));
            }
            decoded.ok()
        });
        Ok(decoded.clone())
    }

    fn decode(&self, image: &json::Image, space: ColorSpace) -> Result<Arc<TextureData>> {
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::Borrowed(self.file.view(view)?.0),
            (None, Some(uri)) => self.file.fetch(uri)?,
            (None, None) => return Err("it has neither a URI nor a buffer view".into()),
        };
        let path = image.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
        let name = image.name.as_deref().or(path).unwrap_or_default();
        // A size is known only after decoding, so the next image is the one that is refused.
        self.file.reserve(0, 0)?;
        let texture = images::decode_texture(name, &bytes, space)
            .map_err(|cause| path.map_or(cause.clone(), |path| format!("{path:?}: {cause}")))?;
        self.file.reserve(texture.bytes(), 1)?;
        Ok(texture)
    }
}

fn convert_sampler(sampler: &json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let (minify, mipmap) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify =
        if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    Sampler { wrap, magnify, minify, mipmap }
}
