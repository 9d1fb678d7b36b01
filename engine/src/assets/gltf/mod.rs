//! glTF 2.0 and GLB in.
//!
//! The `gltf` crate gives the schema. Its validation and its readers index with what the file says,
//! so every reference and range is followed here, and checked.

mod accessor;
mod buffers;
mod compression;
mod container;
mod geometry;
mod materials;
mod nodes;
mod skin;
mod vertices;

use std::sync::atomic::{AtomicUsize, Ordering};

use gltf::json::validation::{Checked, USize64};
use gltf::json::{Index, Root};

use super::ModelData;
use super::import::{Import, Importer};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

/// The memory that one model may take once decoded.
const MAX_DECODED_BYTES: usize = 4 << 30;

const EXTENSIONS: [&str; 6] = [
    "EXT_meshopt_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// The error is the cause, with its place in the file.
type Result<T> = std::result::Result<T, String>;

pub(super) struct Gltf;

impl Importer for Gltf {
    type Asset = ModelData;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Model.extensions()
    }

    fn import(&self, import: &Import) -> std::result::Result<ModelData, Diagnostic> {
        decode(&import.bytes()?, import)
    }
}

fn decode(bytes: &[u8], import: &Import) -> std::result::Result<ModelData, Diagnostic> {
    let (root, binary) = container::open(bytes)?;
    for name in root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())) {
        import.warn(format!(
            "the extension {} is not supported, and is ignored",
            name.escape_debug()
        ));
    }
    let buffers = buffers::Buffers::new(&root, binary);
    let file = File { root: &root, import, buffers, decoded: AtomicUsize::new(0) };
    file.note_files();
    nodes::assemble(&file).map_err(Diagnostic::error)
}

/// A parsed file, whose data is read as it is needed.
struct File<'a> {
    root: &'a Root,
    import: &'a Import,
    buffers: buffers::Buffers<'a>,
    decoded: AtomicUsize,
}

impl File<'_> {
    /// Counts memory that is about to be taken, since a few bytes can declare any amount.
    fn reserve(&self, count: usize, bytes_each: usize) -> Result<usize> {
        let bytes = count.saturating_mul(bytes_each).min(MAX_DECODED_BYTES + 1);
        if self.decoded.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_DECODED_BYTES {
            return Err("the model takes more than the limit of 4 GiB once decoded".into());
        }
        Ok(bytes)
    }
}

/// Follows a reference into the list called `name`.
fn follow<'a, T>(list: &'a [T], index: Index<T>, name: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| {
        format!("{name}[{index}] does not exist; the file has {} of them", list.len())
    })
}

fn known<T>(value: Checked<T>, name: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("its {name} is not one that glTF defines")),
    }
}

fn size(number: USize64) -> usize {
    usize::try_from(number.0).unwrap_or(usize::MAX)
}
