//! Cuts a large mesh into tiles for the simplifier, which visits vertices in no order and so slows
//! down once they outgrow the cache.

use glam::Vec3;

use super::{Bounds, Lod};

const MOST_TRIANGLES_IN_A_TILE: usize = 1 << 16;
/// What lies too close together to be parted by so many cuts stays one tile.
const MOST_CUTS: u32 = 24;
/// How many times the usual tile's error another may have.
const ERROR_SPREAD: f32 = 4.0;

/// Triangles that lie together.
pub(super) struct Tile {
    pub triangles: Vec<[u32; 3]>,
    /// The longest side of the box around them.
    pub size: f32,
}

/// About half of `triangles`. `halve` takes a tile and how far it may stray, and keeps its border.
pub(super) fn halve_by_tiles(
    triangles: &[[u32; 3]],
    positions: &[Vec3],
    most_error: f32,
    halve: impl Fn(&Tile, f32) -> Lod,
) -> Lod {
    let mut tiles = Vec::new();
    cut(triangles.to_vec(), positions, MOST_CUTS, &mut tiles);
    let mut halves: Vec<_> = tiles.iter().map(|tile| (tile, halve(tile, most_error))).collect();

    // A level is as far off as its worst tile, so one that is full of detail keeps more of it.
    let allowed = ERROR_SPREAD * median_error(&halves, triangles.len());
    for (tile, half) in &mut halves {
        if half.error > allowed {
            *half = halve(tile, allowed);
        }
    }
    Lod {
        error: halves.iter().map(|(_, half)| half.error).fold(0.0, f32::max),
        indices: halves.into_iter().flat_map(|(_, half)| half.indices).collect(),
    }
}

fn cut(triangles: Vec<[u32; 3]>, positions: &[Vec3], cuts_left: u32, tiles: &mut Vec<Tile>) {
    let position = |vertex: &u32| positions[*vertex as usize];
    let bounds = Bounds::around(triangles.as_flattened().iter().map(position));
    if triangles.len() > MOST_TRIANGLES_IN_A_TILE && cuts_left > 0 {
        let (axis, middle) = (bounds.size().max_position(), bounds.center());
        let (low, high) = triangles.iter().partition(|it| position(&it[0])[axis] < middle[axis]);
        drop(triangles);
        for side in [low, high] {
            cut(side, positions, cuts_left - 1, tiles);
        }
    } else if !triangles.is_empty() {
        tiles.push(Tile { triangles, size: bounds.size().max_element() });
    }
}

/// The error that the tiles with half of all the triangles stay within.
fn median_error(halves: &[(&Tile, Lod)], triangles: usize) -> f32 {
    let mut errors: Vec<_> = halves.iter().map(|it| (it.1.error, it.0.triangles.len())).collect();
    errors.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut covered = 0;
    for (error, count) in errors {
        covered += count;
        if 2 * covered >= triangles {
            return error;
        }
    }
    0.0
}
