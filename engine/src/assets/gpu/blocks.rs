//! Block compression, to a byte a texel.

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use rayon::prelude::*;

use crate::assets::Mip;

const BLOCK_BYTES: usize = 16;
const BLOCKS_A_THREAD: usize = 1024;
/// Out of 255. A block with a texel that strays further is tried again, twenty times as slowly.
const TOLERATED_ERROR: u8 = 12;

type Texels = [u8; 64];

pub(super) fn is_bc7(format: wgpu::TextureFormat) -> bool {
    format.remove_srgb_suffix() == wgpu::TextureFormat::Bc7RgbaUnorm
}

/// BC7's or BC3's blocks, row by row. Those on an edge are filled out with its texels.
pub(super) fn compress(mip: &Mip, format: wgpu::TextureFormat) -> Vec<u8> {
    let compress_block = if is_bc7(format) { to_bc7 } else { to_bc3 };
    let across = mip.width.div_ceil(4) as usize;
    let mut blocks = vec![0; across * mip.height.div_ceil(4) as usize * BLOCK_BYTES];
    blocks
        .par_chunks_mut(across * BLOCK_BYTES)
        .with_min_len(BLOCKS_A_THREAD.div_ceil(across))
        .enumerate()
        .for_each(|(row, blocks)| {
            for (column, block) in (0..).zip(blocks.as_chunks_mut().0) {
                let texel =
                    |at: usize| mip.texel(column * 4 + at as u32 % 4, (row * 4 + at / 4) as u32);
                *block = compress_block(&bytemuck::cast(std::array::from_fn::<_, 16, _>(texel)));
            }
        });
    blocks
}

fn to_bc3(texels: &Texels) -> [u8; BLOCK_BYTES] {
    let mut block = [0; BLOCK_BYTES];
    compress_rgba8(CompressionVariant::BC3, texels, &mut block, 4, 4, 16);
    let error = |block: &[u8; BLOCK_BYTES]| {
        let mut decoded = [0; 64];
        decompress_blocks_as_rgba8(CompressionVariant::BC3, 4, 4, block, &mut decoded);
        texels.iter().zip(decoded).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    std::cmp::min_by_key(block, with_mean_colour(block, texels), error)
}

/// The encoder rounds a flat block to 5 or 6 bits, which shows as tinted bands on a soft gradient.
/// A colour a third of the way between two such ends is three times as exact.
fn with_mean_colour(mut block: [u8; BLOCK_BYTES], texels: &Texels) -> [u8; BLOCK_BYTES] {
    let (mut near, mut far) = (0_u16, 0_u16);
    for (channel, bits) in [5, 6, 5].into_iter().enumerate() {
        let sum: u32 = texels.iter().skip(channel).step_by(4).map(|it| u32::from(*it)).sum();
        let thirds = (sum as f32 / 16.0 / 255.0 * 3.0 * ((1 << bits) - 1) as f32).round() as u16;
        // Twice the first end and once the second make so many thirds.
        let first = (thirds + 1) / 3;
        (near, far) = (near << bits | first, far << bits | (thirds - 2 * first));
    }
    block[8..10].copy_from_slice(&near.to_le_bytes());
    block[10..12].copy_from_slice(&far.to_le_bytes());
    block[12..].fill(0b1010_1010);
    block
}

fn to_bc7(texels: &Texels) -> [u8; BLOCK_BYTES] {
    let is_opaque = texels.as_chunks().0.iter().all(|[_, _, _, alpha]| *alpha == u8::MAX);
    let (quick, careful) = match is_opaque {
        true => (BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_very_fast()),
        false => (BC7Settings::alpha_ultrafast(), BC7Settings::alpha_very_fast()),
    };
    let encode = |settings| {
        let mut block = [0; BLOCK_BYTES];
        compress_rgba8(CompressionVariant::BC7(settings), texels, &mut block, 4, 4, 16);
        block
    };
    let (block, mut decoded) = (encode(quick), [0; 64]);
    decompress_blocks_as_rgba8(CompressionVariant::BC7(quick), 4, 4, &block, &mut decoded);
    let is_near = texels.iter().zip(decoded).all(|(a, b)| a.abs_diff(b) <= TOLERATED_ERROR);
    if is_near { block } else { encode(careful) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bc3_keeps_any_flat_colour_to_within_two_of_255() {
        for shade in 0..=u8::MAX {
            let colour = [shade, shade.wrapping_mul(7), !shade, shade];
            let (block, mut decoded) = (to_bc3(&bytemuck::cast([colour; 16])), [0; 64]);
            decompress_blocks_as_rgba8(CompressionVariant::BC3, 4, 4, &block, &mut decoded);
            let mut errors = decoded.iter().zip(colour.iter().cycle()).map(|(a, b)| a.abs_diff(*b));
            assert!(errors.all(|error| error <= 2), "{colour:?} became {decoded:?}");
        }
    }
}
