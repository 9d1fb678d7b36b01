//! Keeps the share of a cut-out that is solid the same at every mip level. Averaging alone would
//! thin leaves away in the distance, as their alpha sinks below the cutoff.

use crate::assets::Mip;

/// A larger level is judged by about this many texels along each side.
const SAMPLED_SIDE: u32 = 256;
/// A level whose cover cannot be brought this near, by scaling its alpha, is too even, and is dithered.
const TOLERANCE: f32 = 0.03;
/// Of the thresholds that miss the cover by less than this share of it, the least change is taken.
const UNNOTICED: f32 = 0.01;
/// What is wholly solid stays clear of the cutoff, though compression moves it a little.
const HIGHEST_THRESHOLD: u8 = 235;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// For each cutoff, the share of `mip` that stays once it is filtered.
pub(super) fn covers(mip: &Mip) -> [f32; 256] {
    let along = |side: u32| (0..side).step_by((side / SAMPLED_SIDE) as usize | 1);
    let mut counts = [0_u32; 256];
    for (x, y) in along(mip.height).flat_map(|y| along(mip.width).map(move |x| (x, y))) {
        let (right, below) = ((x + 1) % mip.width, (y + 1) % mip.height);
        let [a, b, c, d] = [(x, y), (right, y), (x, below), (right, below)]
            .map(|(x, y)| usize::from(mip.texel(x, y)[3]));
        for across in [1, 3, 5, 7] {
            let (upper, lower) = (a * (8 - across) + b * across, c * (8 - across) + d * across);
            for down in [1, 3, 5, 7] {
                counts[(upper * (8 - down) + lower * down + 32) / 64] += 1;
            }
        }
    }
    let all: u32 = counts.iter().sum();
    let mut left = all;
    counts.map(|count| {
        left -= count;
        (left + count) as f32 / all as f32
    })
}

/// Changes `mip`'s alpha so that `cover` of it reaches `cutoff`.
pub(super) fn restore(mip: &mut Mip, cutoff: u8, cover: f32) {
    let (mut threshold, error) = nearest(mip, cutoff, cover);
    if error > TOLERANCE {
        dither(mip);
        threshold = nearest(mip, cutoff, cover).0;
    }
    let gain = (f32::from(cutoff) - 0.5) / (f32::from(threshold) - 0.5);
    for [_, _, _, alpha] in mip.rgba.as_chunks_mut().0 {
        *alpha = (f32::from(*alpha) * gain).round() as u8;
    }
}

/// The threshold that gives most nearly `cover`, and by how much it misses.
fn nearest(mip: &Mip, cutoff: u8, cover: f32) -> (u8, f32) {
    let covers = covers(mip);
    let errors = (1..=HIGHEST_THRESHOLD.max(cutoff))
        .map(|it| (it, (covers[it as usize] - cover).abs().max(cover * UNNOTICED)));
    let closer = |a: &(u8, f32), b: &(u8, f32)| {
        a.1.total_cmp(&b.1).then(a.0.abs_diff(cutoff).cmp(&b.0.abs_diff(cutoff)))
    };
    errors.min_by(closer).unwrap_or((cutoff, 0.0))
}

fn dither(mip: &mut Mip) {
    let width = mip.width as usize;
    for (at, [_, _, _, alpha]) in mip.rgba.as_chunks_mut().0.iter_mut().enumerate() {
        let shift = f32::from(BAYER[at / width % 4][at % width % 4]) / 7.5 - 1.0;
        *alpha = (f32::from(*alpha) + shift * f32::from((*alpha).min(u8::MAX - *alpha))) as u8;
    }
}
