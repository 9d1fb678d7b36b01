//! Images in: textures, and panoramas for the sky.

use std::hash::BuildHasher;
use std::io::Cursor;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use image::error::LimitErrorKind;
use image::{DynamicImage, ImageError, ImageFormat, ImageReader, Limits, Rgba, RgbaImage};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::import::{Import, Importer};
use super::texture::srgb_to_linear;
use super::{ColorSpace, DataId, HdrImage, TextureData};
use crate::core::Diagnostic;

const MAX_SIDE: u32 = 16_384;
const MAX_DECODED_BYTES: u64 = 2 << 30;
const KTX2_MARK: &[u8] = b"\xabKTX 20\xbb";

type SharedTexture = Arc<Mutex<Weak<TextureData>>>;

/// Every piece of a kit tends to embed the same atlas, which is then decoded and uploaded once.
static DECODED: LazyLock<Mutex<FxHashMap<(u64, ColorSpace), SharedTexture>>> =
    LazyLock::new(Mutex::default);

/// The texture in an image's file, shared with whoever already holds it.
pub(crate) fn decode_texture(
    name: &str,
    bytes: &[u8],
    color_space: ColorSpace,
) -> Result<Arc<TextureData>, String> {
    let key = (FxBuildHasher.hash_one(bytes), color_space);
    let shared = {
        let mut known = DECODED.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() == known.capacity() {
            known.retain(|_, shared| {
                Arc::strong_count(shared) > 1
                    || shared.lock().is_ok_and(|held| held.strong_count() > 0)
            });
        }
        Arc::clone(known.entry(key).or_default())
    };
    let mut held = shared.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(texture) = held.upgrade().filter(|held| held.encoded.as_deref() == Some(bytes)) {
        return Ok(texture);
    }
    let image = decode(name, bytes)?.into_rgba8();
    let texture = TextureData::new(name.to_owned(), image, color_space);
    let texture = Arc::new(TextureData { encoded: Some(bytes.into()), ..texture });
    *held = Arc::downgrade(&texture);
    Ok(texture)
}

pub(super) struct Panoramas;

impl Importer for Panoramas {
    type Asset = HdrImage;

    /// It is given PNG and JPEG too, when a sky names one. By their endings alone those are textures.
    fn extensions(&self) -> &'static [&'static str] {
        &["hdr", "exr"]
    }

    fn import(&self, import: &Import) -> Result<HdrImage, Diagnostic> {
        let name = import.path().to_string_lossy();
        let image = decode(&name, &import.bytes()?).map_err(Diagnostic::error)?;
        let (width, height) = (image.width(), image.height());
        if u64::from(width) * u64::from(height) * size_of::<[f32; 3]>() as u64 > MAX_DECODED_BYTES {
            return Err(Diagnostic::error(TOO_MANY_BYTES));
        }
        let pixels = match image {
            DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) => {
                let finite = |light: f32| if light > 0.0 { light.min(f32::MAX) } else { 0.0 };
                image.into_rgb32f().pixels().map(|pixel| pixel.0.map(finite)).collect()
            }
            _ => image.into_rgb8().pixels().map(|pixel| pixel.0.map(srgb_to_linear)).collect(),
        };
        Ok(HdrImage { id: DataId::fresh(), width, height, pixels })
    }
}

const TOO_MANY_BYTES: &str = "the image takes more than the limit of 2 GiB once decoded";

fn too_wide() -> String {
    format!("the image is larger than the limit of {MAX_SIDE} pixels a side")
}

pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<DynamicImage, String> {
    if bytes.starts_with(KTX2_MARK) {
        return transcode(bytes).map(DynamicImage::from);
    }
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // A TGA has no mark of its own, and a Radiance file may name any program after its `#?`.
    match ImageFormat::from_path(name) {
        _ if bytes.starts_with(b"#?") => reader.set_format(ImageFormat::Hdr),
        Ok(ImageFormat::Tga) => reader.set_format(ImageFormat::Tga),
        _ => {}
    }
    let mut reader = reader.with_guessed_format().map_err(|error| error.to_string())?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        return Err("this is no PNG, JPEG, WebP, KTX2, TGA, BMP, EXR or Radiance image".into());
    }
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    reader.limits(limits);
    match reader.decode() {
        Ok(image) if image.width() == 0 || image.height() == 0 => Err("the image is empty".into()),
        Ok(image) => Ok(image),
        Err(ImageError::Limits(error)) if error.kind() == LimitErrorKind::DimensionError => {
            Err(too_wide())
        }
        Err(ImageError::Limits(_)) => Err(TOO_MANY_BYTES.into()),
        Err(error) => Err(format!("the image is damaged: {error}")),
    }
}

/// The largest level of a Basis texture.
fn transcode(bytes: &[u8]) -> Result<RgbaImage, String> {
    const DAMAGED: &str = "the KTX2 image is damaged, or does not hold Basis data";
    // The transcoder takes the memory that the header asks for, so that is read first.
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let [Some(width), Some(height), Some(layers), Some(faces), Some(low), Some(high)] =
        [20, 24, 32, 36, 96, 100].map(word)
    else {
        return Err(DAMAGED.into());
    };
    if width.max(height) > MAX_SIDE {
        return Err(too_wide());
    }
    let unpacked = u64::from(high) << 32 | u64::from(low);
    if unpacked > MAX_DECODED_BYTES {
        return Err(TOO_MANY_BYTES.into());
    }
    // Basis takes at most a byte a pixel, in whole blocks of up to 12 pixels a side.
    let factors = [width + 12, height + 12, layers.max(1), faces.max(1)].map(u128::from);
    if u128::from(unpacked) > factors.iter().product() {
        return Err("the KTX2 image is damaged: it claims more data than its size can hold".into());
    }
    let texels = || {
        let file = basisu::Transcoder::new(bytes).ok()?;
        file.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).ok()
    };
    // A fault in the transcoder should cost one texture, and not the model.
    let texels = crate::core::contain(|| Ok(texels())).ok().flatten();
    let image = texels.and_then(|texels| RgbaImage::from_raw(width, height, texels));
    image.filter(|_| width.min(height) > 0).ok_or_else(|| DAMAGED.into())
}

/// The magenta chequers that stand for whatever is missing.
pub(super) fn chequers() -> Arc<TextureData> {
    static CHEQUERS: LazyLock<Arc<TextureData>> = LazyLock::new(|| {
        let colors = [Rgba([235, 50, 200, 255]), Rgba([60, 20, 70, 255])];
        let image = RgbaImage::from_fn(64, 64, |x, y| colors[(x / 16 + y / 16) as usize % 2]);
        Arc::new(TextureData::new("missing".into(), image, ColorSpace::Srgb))
    });
    Arc::clone(&CHEQUERS)
}

/// A texture of one texel.
pub(super) fn plain(rgba: [u8; 4], color_space: ColorSpace) -> Arc<TextureData> {
    let image = RgbaImage::from_pixel(1, 1, Rgba(rgba));
    Arc::new(TextureData::new("missing".into(), image, color_space))
}
