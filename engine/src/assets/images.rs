//! PNG, JPEG and Radiance images in.

use std::hash::BuildHasher;
use std::io::Cursor;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use image::error::LimitErrorKind;
use image::{DynamicImage, ImageError, ImageFormat, ImageReader, Limits, Rgba, RgbaImage};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::import::{Import, Importer};
use super::{ColorSpace, DataId, HdrImage, TextureData};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

const MAX_SIDE: u32 = 16_384;
const MAX_DECODED_BYTES: u64 = 2 << 30;

type SharedTexture = Arc<Mutex<Weak<TextureData>>>;

/// Every piece of a kit tends to embed the same atlas, which is then decoded and uploaded once.
static DECODED: LazyLock<Mutex<FxHashMap<(u64, ColorSpace), SharedTexture>>> =
    LazyLock::new(Mutex::default);

/// The texture in a PNG or JPEG, shared with whoever already holds it.
pub(super) fn decode_texture(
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
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        _ => return Err("it is neither a PNG nor a JPEG".into()),
    };
    let texture =
        TextureData::new(name.to_owned(), decode(bytes, format)?.into_rgba8(), color_space);
    let texture = Arc::new(TextureData { encoded: Some(bytes.into()), ..texture });
    *held = Arc::downgrade(&texture);
    Ok(texture)
}

pub(super) struct Radiance;

impl Importer for Radiance {
    type Asset = HdrImage;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Environment.extensions()
    }

    fn import(&self, import: &Import) -> Result<HdrImage, Diagnostic> {
        decode_panorama(&import.bytes()?).map_err(Diagnostic::error)
    }
}

fn decode_panorama(bytes: &[u8]) -> Result<HdrImage, String> {
    if !bytes.starts_with(b"#?") {
        return Err("this is not a Radiance .hdr image".into());
    }
    let image = decode(bytes, ImageFormat::Hdr)?.into_rgb32f();
    let pixels =
        image.pixels().map(|pixel| pixel.0.map(|light| light.clamp(0.0, f32::MAX))).collect();
    Ok(HdrImage { id: DataId::fresh(), width: image.width(), height: image.height(), pixels })
}

fn decode(bytes: &[u8], format: ImageFormat) -> Result<DynamicImage, String> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    match reader.decode() {
        Ok(image) if image.width() == 0 || image.height() == 0 => Err("the image is empty".into()),
        Ok(image) => Ok(image),
        Err(ImageError::Limits(error)) if error.kind() == LimitErrorKind::DimensionError => {
            Err(format!("the image is larger than the limit of {MAX_SIDE} pixels a side"))
        }
        Err(ImageError::Limits(_)) => {
            Err("the image takes more than the limit of 2 GiB once decoded".into())
        }
        Err(error) => Err(format!("the image is damaged: {error}")),
    }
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
