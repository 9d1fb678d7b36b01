//! Buffers, their views, and the URIs that they come from.

use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;

use super::{File, Result, follow, meshopt, size};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Each buffer and each compressed view, once it has been asked for.
pub(super) struct Buffers<'a> {
    binary: Option<&'a [u8]>,
    whole: Vec<OnceLock<Result<Cow<'a, [u8]>>>>,
    expanded: Vec<OnceLock<Result<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(root: &Root, binary: Option<&'a [u8]>) -> Self {
        let whole = root.buffers.iter().map(|_| OnceLock::new()).collect();
        Self {
            binary,
            whole,
            expanded: root.buffer_views.iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

impl File<'_> {
    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = follow(&self.root.buffer_views, index, "bufferViews")?;
        let extensions = view.extensions.as_ref();
        let bytes = match meshopt::NAMES.iter().find_map(|name| extensions?.others.get(*name)) {
            Some(packed) => self.buffers.expanded[index.value()]
                .get_or_init(|| meshopt::expand(self, packed))
                .as_deref()
                .map_err(String::clone),
            None => {
                self.range(view.buffer, view.byte_offset.map_or(0, size), size(view.byte_length))
            }
        };
        let bytes = bytes.map_err(|cause| format!("bufferViews[{index}]: {cause}"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|stride| *stride > 0)))
    }

    pub(super) fn range(
        &self,
        index: Index<Buffer>,
        offset: usize,
        length: usize,
    ) -> Result<&[u8]> {
        let buffer = follow(&self.root.buffers, index, "buffers")?;
        let read = || match (&buffer.uri, self.buffers.binary) {
            (Some(uri), _) => self.fetch(uri).map_err(|cause| format!("buffers[{index}]: {cause}")),
            (None, Some(binary)) => Ok(Cow::Borrowed(binary)),
            (None, None) => {
                Err(format!("buffers[{index}] has no URI, and the file no binary chunk"))
            }
        };
        let bytes = self.buffers.whole[index.value()].get_or_init(read).as_deref();
        let bytes = bytes.map_err(String::clone)?;
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let (held, end) = (bytes.len(), offset.saturating_add(length));
            format!("buffers[{index}] is cut short: it has {held} bytes, and {end} are needed")
        })
    }

    /// The bytes behind a URI: its own, or a file's. Nothing comes from a network.
    pub(super) fn fetch(&self, uri: &str) -> Result<Cow<'static, [u8]>> {
        let (scheme, rest) = split_scheme(uri);
        if scheme.eq_ignore_ascii_case("data") {
            return decode_data(rest)
                .map(Cow::Owned)
                .ok_or_else(|| "its data URI is damaged".into());
        }
        let decoded = path_in(uri).ok_or_else(|| {
            format!("{uri:?} is not a path, and nothing is fetched from a network")
        })?;
        // Some exporters write a name that holds a % without escaping it.
        let bytes = (self.import.read_beside(&decoded))
            .or_else(|error| self.import.read_beside(uri).or(Err(error)))
            .map_err(|error| format!("{decoded:?} cannot be read: {error}"))?;
        self.allowance.reserve(bytes.len(), 1)?;
        Ok(bytes)
    }

    /// Notes the buffers and images that are files, those that nothing here reads included.
    pub(super) fn note_files(&self) {
        let buffers = self.root.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
        let images = self.root.images.iter().filter_map(|image| image.uri.as_deref());
        for path in buffers.chain(images).filter_map(path_in) {
            self.import.note_beside(&path);
        }
    }
}

/// The file that a URI names, unless it has a scheme or a host.
fn path_in(uri: &str) -> Option<Cow<'_, str>> {
    let path =
        split_scheme(uri).0.is_empty().then(|| percent_decode_str(uri).decode_utf8_lossy())?;
    let names_host = path.replace('\\', "/").starts_with("//");
    (!names_host).then_some(path)
}

/// The scheme, which is empty for a path, and what follows it. One letter is a Windows drive.
fn split_scheme(uri: &str) -> (&str, &str) {
    let is_scheme = |text: &str| {
        text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    uri.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", uri))
}

fn decode_data(uri: &str) -> Option<Vec<u8>> {
    let (kind, data) = uri.split_once(',')?;
    let data = Cow::from(percent_decode_str(data));
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Some(data.into_owned());
    }
    BASE64.decode(&data).ok().or_else(|| {
        let unwrapped: Vec<_> = data.iter().copied().filter(|c| !c.is_ascii_whitespace()).collect();
        BASE64.decode(unwrapped).ok()
    })
}
