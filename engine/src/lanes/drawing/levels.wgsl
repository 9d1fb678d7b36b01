// The depth pyramid: the farthest depth in each square of 4, of 16 and of 64 pixels.

struct Level {
    start: u32,
    width: u32,
    // In pixels.
    cell: u32,
}

fn pyramid_level(pixels: vec2u, level: u32) -> Level {
    let tiles = (pixels + 63u) / 64u;
    let before = select(0u, 256u, level > 0u) + select(0u, 16u, level > 1u);
    return Level(tiles.x * tiles.y * before, tiles.x * (16u >> (2u * level)), 4u << (2u * level));
}
