//! Buffer views that meshoptimizer has compressed.

use gltf::json::{Buffer, Index};
use serde::Deserialize;

use super::{File, Result};

/// The second adds a newer codec, which the data names itself, and a filter for colours.
pub(super) const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// The newer codec takes two bits for a run of 256 equal bytes, and none takes less.
const BEST_RATIO: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer: Index<Buffer>,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// The bytes of a compressed view. The decoders trust their sizes, so only valid ones reach them.
pub(super) fn expand(file: &File<'_>, extension: &serde_json::Value) -> Result<Vec<u8>> {
    let packed =
        Packed::deserialize(extension).map_err(|error| format!("its compression: {error}"))?;
    let bytes = file.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
    let (count, stride) = (packed.count, packed.byte_stride);
    if file.allowance.reserve(count, stride)? / BEST_RATIO > bytes.len() {
        return Err(format!("its {} compressed bytes cannot hold {count} elements", bytes.len()));
    }
    let expanded = match (packed.mode, stride) {
        (Mode::Attributes, _) => vertices(bytes, count, stride)
            .and_then(|words| unfilter(words, packed.filter, stride))
            .map(flatten),
        (Mode::Triangles, _) if !count.is_multiple_of(3) => None,
        (Mode::Triangles, 2) => meshopt::decode_index_buffer::<u16>(bytes, count).ok().map(flatten),
        (Mode::Triangles, 4) => meshopt::decode_index_buffer::<u32>(bytes, count).ok().map(flatten),
        (Mode::Indices, 2) => meshopt::decode_index_sequence::<u16>(bytes, count).ok().map(flatten),
        (Mode::Indices, 4) => meshopt::decode_index_sequence::<u32>(bytes, count).ok().map(flatten),
        _ => None,
    };
    expanded.ok_or_else(|| "its compressed data is damaged".into())
}

fn flatten<T: bytemuck::Pod>(values: Vec<T>) -> Vec<u8> {
    bytemuck::cast_slice(&values).to_vec()
}

/// A vertex of `WORDS` words: the crate takes the stride from a type.
#[derive(Clone)]
#[repr(transparent)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices(bytes: &[u8], count: usize, stride: usize) -> Option<Vec<u32>> {
    fn decode<const WORDS: usize>(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count).ok()?;
        let mut words = Vec::with_capacity(count * WORDS);
        for vertex in &vertices {
            words.extend_from_slice(&vertex.0);
        }
        Some(words)
    }
    macro_rules! by_words {
        ($($words:literal)*) => {
            match (stride / 4, stride % 4) {
                $(($words, 0) => decode::<$words>(bytes, count),)*
                _ => None,
            }
        };
    }
    by_words!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}

fn unfilter(mut words: Vec<u32>, filter: Filter, stride: usize) -> Option<Vec<u32>> {
    use bytemuck::cast_slice_mut as cast;
    match (filter, stride) {
        (Filter::None, _) => {}
        (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast(&mut words)),
        (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast(&mut words)),
        (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast(&mut words)),
        (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast(&mut words)),
        (Filter::Color, 4) => meshopt::decode_filter_color::<i8>(cast(&mut words)),
        (Filter::Color, 8) => meshopt::decode_filter_color::<i16>(cast(&mut words)),
        _ => return None,
    }
    Some(words)
}
