//! What is drawn flat: pictures for sprites and the screen, and fonts.

use std::sync::Arc;

use skrifa::MetadataProvider;

use super::import::{Asset, Import, Importer};
use super::{ColorSpace, TextureData, images};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

const MOST_FONT_BYTES: u64 = 64 << 20;

/// An image by itself, and not as a material's map.
pub(crate) struct Sprite(pub Arc<TextureData>);

impl Asset for Sprite {
    const KIND: AssetKind = AssetKind::Texture;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(Arc::as_ptr(&self.0).addr(), self.0.bytes());
    }
}

pub(super) struct Sprites;

impl Importer for Sprites {
    type Asset = Sprite;

    /// It is given whichever image is asked for as a sprite.
    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn import(&self, file: &Import) -> Result<Sprite, Diagnostic> {
        let name = file.path().to_string_lossy();
        let texture = images::decode_texture(&name, &file.bytes()?, ColorSpace::Srgb);
        texture.map(Sprite).map_err(Diagnostic::error)
    }
}

/// A TrueType or OpenType file that is known to be one.
pub(crate) struct Font(pub Vec<u8>);

impl Asset for Font {
    const KIND: AssetKind = AssetKind::Font;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(self.0.as_ptr().addr(), self.0.len());
    }
}

pub(super) struct Fonts;

impl Importer for Fonts {
    type Asset = Font;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Font.extensions()
    }

    fn import(&self, file: &Import) -> Result<Font, Diagnostic> {
        let bytes = file.bytes_up_to(MOST_FONT_BYTES)?.into_owned();
        let font = skrifa::FontRef::from_index(&bytes, 0).map_err(|cause| {
            Diagnostic::error(format!("this is no TrueType or OpenType font: {cause}"))
        })?;
        let unscaled = skrifa::instance::Size::unscaled();
        let metrics = font.metrics(unscaled, skrifa::instance::LocationRef::default());
        if metrics.units_per_em == 0 || !font.charmap().has_map() {
            return Err(Diagnostic::error("the font is damaged, or has no letters"));
        }
        Ok(Font(bytes))
    }
}
