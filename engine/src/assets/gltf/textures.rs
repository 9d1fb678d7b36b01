//! Textures, with their samplers and images.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::Vec2;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::Value;

use super::{File, Result, follow};
use crate::assets::{
    ColorSpace, Filter, Role, Sampler, TextureData, TextureSlot, UvTransform, Wrap, images,
};

/// A material's mention of a texture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mention {
    index: Index<json::Texture>,
    #[serde(default)]
    tex_coord: u32,
    #[serde(default)]
    extensions: Value,
}

type Decoded = OnceLock<Option<Arc<TextureData>>>;

/// Reads each image at most once as colours and once as data.
pub(super) struct Textures<'a, 'file> {
    file: &'a File<'file>,
    images: Vec<[Decoded; 2]>,
}

impl<'a, 'file> Textures<'a, 'file> {
    pub fn new(file: &'a File<'file>) -> Self {
        Self { file, images: file.root.images.iter().map(|_| Default::default()).collect() }
    }

    /// The slot for a mention of a texture, which may be null.
    pub fn slot(&self, mention: &Value, role: Role) -> Result<Option<TextureSlot>> {
        let mention = Option::deserialize(mention).map_err(|error| error.to_string())?;
        let Some(Mention { index, tex_coord, extensions }) = mention else { return Ok(None) };
        let texture = follow(&self.file.root.textures, index, "textures")?;
        let Some(source) = source_of(texture) else {
            let warning = format!("textures[{index}] has no image that is read, and is left out");
            self.file.import.warn(warning);
            return Ok(None);
        };
        let transform = TextureTransform::deserialize(&extensions["KHR_texture_transform"]).ok();
        let uv_set = transform.as_ref().and_then(|it| it.tex_coord).unwrap_or(tex_coord);
        if uv_set > 1 {
            self.file.import.warn(format!(
                "textures[{index}] uses TEXCOORD_{uv_set}, and is left out: only two sets are supported"
            ));
            return Ok(None);
        }
        let transform = transform.map_or(UvTransform::IDENTITY, |it| UvTransform {
            offset: Vec2::from(it.offset.0),
            rotation: it.rotation.0,
            scale: Vec2::from(it.scale.0),
        });
        if !transform.matrix().is_finite() {
            return Err("a texture transform is not finite".into());
        }
        let samplers = &self.file.root.samplers;
        let sampler = texture.sampler.map(|at| follow(samplers, at, "samplers")).transpose()?;
        let image = self.image(source, role.color_space())?;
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
        self.file.allowance.reserve(0, 0)?;
        let texture = images::decode_texture(name, &bytes, space)
            .map_err(|cause| path.map_or(cause.clone(), |path| format!("{path:?}: {cause}")))?;
        self.file.allowance.reserve(texture.bytes(), 1)?;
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

/// A PNG or JPEG comes first, since the others are made from it and lose more.
fn source_of(texture: &json::Texture) -> Option<Index<json::Image>> {
    // That is the crate's mark for none.
    let own = Some(texture.source).filter(|it| it.value() != u32::MAX as usize);
    own.or_else(|| {
        let others = &texture.extensions.as_ref()?.others;
        let named =
            ["EXT_texture_webp", "KHR_texture_basisu"].iter().find_map(|it| others.get(*it));
        Index::deserialize(&named?["source"]).ok()
    })
}
