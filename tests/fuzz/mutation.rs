//! Random damage, for text and binary files alike.

use std::ops::Range;

use fastrand::Rng;

/// A bar stands between each two.
const TOKENS: &str = "(|)|[|]|{|}|,|:|\"|'|\\|//|/*|*/|\n|\r\n|\u{feff}|\0|é|\u{2028}|r#\"|\"#|r#|b\"|b'|\
    \\u{|\\x|Some(|None|null|-|+|*|/|.|_|e|1e39|0x|0b1|f32|u8|inf|NaN|#![enable(implicit_some)]|\
    parent: \"box\",|order: 1e38,|name: \"\",|components: {},|\"a/b\": (),|..";
const NUMBERS: &str = "0 0 1 1 2 3 4 5 8 16 -1 -2 0.5 255 256 65535 65536 99999999 2147483647 \
    4294967295 4294967296 9223372036854775807 18446744073709551615 1e-45 1e-20 1e20 3e38 -3e38 1e308";
/// Extremes of whole numbers, and of floats: the greatest, infinity and not a number.
const WORDS: [u32; 9] =
    [0, 1, 0xffff, 1 << 24, 1 << 31, u32::MAX, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000];

/// `seed` after a few changes, some of which take pieces from `corpus`.
pub fn mutated(seed: &[u8], corpus: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..random.u8(1..4) {
        let (place, new) = change(&bytes, &corpus[random.usize(..corpus.len())], random);
        bytes.splice(place, new);
    }
    if random.u8(..16) > 0 {
        mend_glb(&mut bytes);
    }
    bytes
}

/// A place in `bytes`, and what to put there.
fn change(bytes: &[u8], other: &[u8], random: &mut Rng) -> (Range<usize>, Vec<u8>) {
    let span = |length: usize, random: &mut Rng| {
        let (start, most) = (random.usize(..=length), 1 << random.u8(..8));
        start..length.min(start + random.usize(..=most))
    };
    let one_of = |list: &str, between, random: &mut Rng| {
        random.choice(Vec::from_iter(list.split(between))).unwrap().into()
    };
    let Range { start, end } = span(bytes.len(), random);
    let (place, word) = (start..if random.bool() { start } else { end }, start & !3);
    match random.u8(..14) {
        0 => (start..end, Vec::new()),
        1 | 2 => (start..bytes.len().min(start + 1), vec![random.u8(..)]),
        3 => (word..bytes.len().min(word + 4), random.choice(WORDS).unwrap().to_le_bytes().into()),
        4 | 5 => (place, other[span(other.len(), random)].to_vec()),
        6 => (place, bytes[span(bytes.len(), random)].repeat(1 << random.u8(..9))),
        7..=9 => (place, one_of(TOKENS, '|', random)),
        _ => (number_from(bytes, start), one_of(NUMBERS, ' ', random)),
    }
}

/// The first number in text at or after `start`.
fn number_from(bytes: &[u8], start: usize) -> Range<usize> {
    let start = start + bytes[start..].iter().position(u8::is_ascii_digit).unwrap_or(0);
    let is_part = |byte: &&u8| byte.is_ascii_digit() || **byte == b'.';
    start..start + bytes[start..].iter().take_while(is_part).count()
}

/// Makes a GLB's lengths true again, or few cases would get past its header.
fn mend_glb(bytes: &mut [u8]) {
    let mark = bytes.windows(4).position(|it| it == b"BIN\0");
    if let Some(mark) = mark.filter(|at| *at >= 24 && bytes.starts_with(b"glTF")) {
        for (at, length) in [(8, bytes.len()), (12, mark - 24), (mark - 4, bytes.len() - mark - 4)]
        {
            bytes[at..at + 4].copy_from_slice(&(length as u32).to_le_bytes());
        }
    }
}
