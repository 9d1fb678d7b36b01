//! glTF 2.0 and GLB in.
//!
//! The `gltf` crate gives the schema. Its validation and its readers index with what the file says,
//! so every reference and range is followed here, and checked.

mod accessor;
mod animations;
mod buffers;
mod container;
mod draco;
mod extensions;
mod geometry;
mod layers;
mod lights;
mod materials;
mod meshopt;
mod nodes;
mod placing;
mod skin;
mod specular_glossiness;
mod textures;
mod vertices;

use gltf::json::validation::{Checked, USize64};
use gltf::json::{Index, Root};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::allowance::Allowance;
use super::import::{Import, Importer};
use super::{ModelData, ModelNode};
use crate::core::Diagnostic;

/// The error is the cause, with its place in the file.
type Result<T> = std::result::Result<T, String>;

pub(super) struct Gltf;

impl Importer for Gltf {
    type Asset = ModelData;

    fn extensions(&self) -> &'static [&'static str] {
        &["glb", "gltf"]
    }

    fn import(&self, import: &Import) -> std::result::Result<ModelData, Diagnostic> {
        let bytes = import.bytes()?;
        let container::Contents { root, binary, animations, cameras } = container::open(&bytes)?;
        extensions::warn_of_ignored(&root, import);
        let buffers = buffers::Buffers::new(&root, binary);
        let file = File { root: &root, import, buffers, allowance: Allowance::default() };
        file.note_files();
        placing::assemble(&file, &cameras, &animations).map_err(Diagnostic::error)
    }
}

pub(super) fn read_nodes(import: &Import) -> std::result::Result<Vec<ModelNode>, Diagnostic> {
    let bytes = import.bytes()?;
    let contents = container::open(&bytes)?;
    let tree = nodes::Tree::read(&contents.root, &contents.cameras);
    tree.map(|tree| tree.nodes).map_err(Diagnostic::error)
}

/// A parsed file, whose data is read as it is needed.
struct File<'a> {
    root: &'a Root,
    import: &'a Import,
    buffers: buffers::Buffers<'a>,
    allowance: Allowance,
}

/// The extension called `name`, among those that the crate has left unparsed.
fn extension<'a, T: Deserialize<'a>>(
    others: Option<&'a Map<String, Value>>,
    name: &str,
) -> Result<Option<T>> {
    let read = |value| T::deserialize(value).map_err(|error| format!("{name}: {error}"));
    others.and_then(|all| all.get(name)).map(read).transpose()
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
