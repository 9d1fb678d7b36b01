//! A scene as one self-contained glTF binary.

mod buffer;
mod material;
mod nodes;

use serde_json::{Map, Value, json};

use crate::core::Diagnostic;
use crate::data::World;
use crate::scene::{Document, Projection};

/// A finished `.glb`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The file's contents.
    pub bytes: Vec<u8>,
    /// What glTF could not carry.
    pub notes: Vec<Diagnostic>,
}

/// Exports the scene as `world` shows it. Its assets must have loaded.
pub fn glb(
    document: &Document,
    world: &World,
    projection: &Projection,
) -> Result<Exported, Diagnostic> {
    let mut nodes = nodes::Nodes::default();
    let roots = nodes.add_scene(document, world, projection);
    let (notes, mut file) = (nodes.notes(), nodes.file);
    file.push("scenes", if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) });
    Ok(Exported { bytes: file.finish()?, notes })
}

/// The file's top-level arrays and its binary chunk.
#[derive(Default)]
struct File {
    arrays: Map<String, Value>,
    binary: Vec<u8>,
    extensions: std::collections::BTreeSet<&'static str>,
}

impl File {
    /// Returns the item's index.
    fn push(&mut self, array: &str, item: Value) -> usize {
        let items = self.arrays.entry(array).or_insert(json!([])).as_array_mut();
        items.map_or(0, |items| {
            items.push(item);
            items.len() - 1
        })
    }

    fn finish(mut self) -> Result<Vec<u8>, Diagnostic> {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        if !self.binary.is_empty() {
            self.push("buffers", json!({ "byteLength": self.binary.len() }));
        }
        let mut root = Value::from(self.arrays);
        root["asset"] = json!({ "version": "2.0", "generator": "Khora" });
        root["scene"] = 0.into();
        if let Some(lights) = root.as_object_mut().and_then(|root| root.remove("lights")) {
            root["extensions"] = json!({ "KHR_lights_punctual": { "lights": lights } });
            self.extensions.insert("KHR_lights_punctual");
        }
        if !self.extensions.is_empty() {
            root["extensionsUsed"] = json!(self.extensions);
        }
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)];
        let chunks = || chunks.iter().filter(|(_, data)| !data.is_empty());
        let length = u32::try_from(12 + chunks().map(|(_, data)| 8 + data.len()).sum::<usize>());
        let length = length.map_err(|_| {
            Diagnostic::error("the scene is larger than the 4 GiB that a .glb can hold")
        })?;
        let mut bytes = [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (kind, data) in chunks() {
            [&(data.len() as u32).to_le_bytes(), *kind, data.as_slice()]
                .iter()
                .for_each(|part| bytes.extend_from_slice(part));
        }
        Ok(bytes)
    }
}
