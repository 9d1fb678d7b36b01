//! The `.glb` being written. Its JSON is held as text, which takes a tenth of what a tree would.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::core::Diagnostic;

const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The file's top-level arrays and its binary chunk.
#[derive(Default)]
pub(super) struct File {
    arrays: Vec<Array>,
    pub binary: Vec<u8>,
    pub extensions: BTreeSet<&'static str>,
}

struct Array {
    name: &'static str,
    /// The items, with commas between them.
    text: Vec<u8>,
    count: usize,
}

/// `bytes` as a `.glb` states a length.
pub(super) fn length_of(bytes: usize) -> Result<u32, Diagnostic> {
    u32::try_from(bytes)
        .map_err(|_| Diagnostic::error("the scene is larger than the 4 GiB that a .glb can hold"))
}

impl File {
    /// Returns the item's index.
    pub fn push(&mut self, array: &'static str, item: Value) -> usize {
        self.push_text(array, &item.to_string())
    }

    /// Adds an item that is JSON already, and returns its index.
    pub fn push_text(&mut self, name: &'static str, item: &str) -> usize {
        let known = self.arrays.iter().position(|array| array.name == name);
        if known.is_none() {
            self.arrays.push(Array { name, text: Vec::new(), count: 0 });
        }
        let at = known.unwrap_or(self.arrays.len() - 1);
        let Array { text, count, .. } = &mut self.arrays[at];
        text.extend((*count > 0).then_some(b','));
        text.extend_from_slice(item.as_bytes());
        *count += 1;
        *count - 1
    }

    /// Fails once it has grown past what the format can hold.
    pub fn check_size(&self) -> Result<(), Diagnostic> {
        let text: usize = self.arrays.iter().map(|array| array.text.len()).sum();
        length_of(text + self.binary.len()).map(drop)
    }

    /// The whole file, with a scene of `roots`.
    pub fn finish(mut self, roots: &[usize]) -> Result<Vec<u8>, Diagnostic> {
        // A list of numbers prints as JSON, but for the spaces.
        let scene = format!(r#"{{"nodes":{roots:?}}}"#).replace(' ', "");
        self.push_text("scenes", if roots.is_empty() { "{}" } else { &scene });
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        if !self.binary.is_empty() {
            self.push("buffers", json!({ "byteLength": self.binary.len() }));
        }
        let binary = std::mem::take(&mut self.binary);
        let mut pieces = self.into_json();
        let text_bytes: usize = pieces.iter().map(Vec::len).sum();
        let padded = text_bytes.next_multiple_of(4);
        pieces.push(vec![b' '; padded - text_bytes]);

        let mut length = HEADER_BYTES + CHUNK_HEADER_BYTES + padded;
        if !binary.is_empty() {
            length += CHUNK_HEADER_BYTES + binary.len();
            pieces.push([length_of(binary.len())?.to_le_bytes(), *b"BIN\0"].concat());
            pieces.push(binary);
        }
        let [version, length, padded] =
            [2, length_of(length)?, length_of(padded)?].map(u32::to_le_bytes);
        pieces.insert(0, [*b"glTF", version, length, padded, *b"JSON"].concat());
        Ok(join(pieces))
    }

    /// The JSON chunk, in pieces.
    fn into_json(mut self) -> Vec<Vec<u8>> {
        let mut pieces =
            vec![br#"{"asset":{"version":"2.0","generator":"Khora"},"scene":0"#.into()];
        for Array { name, text, .. } in self.arrays {
            let (opening, closing) = if name == "lights" {
                self.extensions.insert("KHR_lights_punctual");
                (r#","extensions":{"KHR_lights_punctual":{"lights":["#.to_owned(), "]}}")
            } else {
                (format!(r#","{name}":["#), "]")
            };
            pieces.extend([opening.into(), text, closing.into()]);
        }
        if !self.extensions.is_empty() {
            pieces.push(format!(r#","extensionsUsed":{}"#, json!(self.extensions)).into());
        }
        pieces.push("}".into());
        pieces
    }
}

/// Builds on the largest piece, and frees each other one once it is in, so that the file is never
/// held twice.
fn join(mut pieces: Vec<Vec<u8>>) -> Vec<u8> {
    let total: usize = pieces.iter().map(Vec::len).sum();
    let largest = (0..pieces.len()).max_by_key(|at| pieces[*at].len()).unwrap_or_default();
    let after = pieces.split_off(largest + 1);
    let mut whole = pieces.pop().unwrap_or_default();
    let (own, before) = (whole.len(), pieces.iter().map(Vec::len).sum());
    whole.reserve_exact(total - own);
    whole.resize(before + own, 0);
    whole.copy_within(..own, before);
    let mut at = 0;
    for piece in pieces {
        whole[at..][..piece.len()].copy_from_slice(&piece);
        at += piece.len();
    }
    for piece in after {
        whole.extend_from_slice(&piece);
    }
    whole
}
