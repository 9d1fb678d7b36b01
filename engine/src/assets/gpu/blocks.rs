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
