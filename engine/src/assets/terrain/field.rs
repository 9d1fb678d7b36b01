//! A square of heights and paint. It is held in tiles, which copies share, so that an edit and its
//! undo step cost only what they touch.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};
use image::imageops::{FilterType, resize};

use crate::assets::Asset;
use crate::reflect::AssetKind;

/// Points along a tile's side.
pub(super) const TILE: i32 = 32;
/// Cells along the side of one mesh. A field has a whole number of those.
pub(super) const CHUNK: i32 = 64;
pub(super) const MOST_CELLS: i32 = 2048;
/// In metres, up and down.
pub(super) const HIGHEST: f32 = 10_000.0;

pub(crate) type TileHash = u64;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Point {
    pub height: f32,
    /// Of each of the four materials. They add up to 255.
    pub shares: [u8; 4],
}

impl Point {
    const FLAT: Self = Self { height: 0.0, shares: [255, 0, 0, 0] };
}

#[derive(Debug)]
pub(super) struct Tile {
    /// Row by row. Those past the field's edge are flat.
    pub points: Box<[Point]>,
    pub hash: TileHash,
    /// As the file holds it. Saves and the journal so compress only what has changed.
    pub packed: OnceLock<Box<[u8]>>,
}

impl Tile {
    pub fn new(points: Box<[Point]>) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&points));
        Self { points, hash, packed: OnceLock::new() }
    }
}

/// A point's place is its column along X and its row along Z.
#[derive(Clone, Debug)]
pub(crate) struct HeightField {
    pub(super) cells: i32,
    pub(super) tiles: Vec<Arc<Tile>>,
}

impl HeightField {
    /// With the allowed number of cells that is nearest to `cells`.
    pub fn flat(cells: u32) -> Self {
        let cells = ((cells.min(MOST_CELLS as u32) as i32 + CHUNK / 2) / CHUNK).max(1) * CHUNK;
        let tile = Arc::new(Tile::new(vec![Point::FLAT; (TILE * TILE) as usize].into()));
        Self { cells, tiles: vec![tile; Self::tiles_a_side(cells).pow(2) as usize] }
    }

    /// With the image's brightness as its heights, from 0 to `highest`, and with this one's paint.
    pub fn with_heights_of(&self, image: &image::DynamicImage, highest: f32) -> Self {
        let mut field = Self::flat(image.width().max(image.height()));
        let (cells, side) = (field.cells, field.cells as u32 + 1);
        let heights = resize(&image.to_luma32f(), side, side, FilterType::Triangle);
        field.change(IVec2::ZERO, IVec2::splat(cells), |at, _| Point {
            height: heights.get_pixel(at.x as u32, at.y as u32)[0] * highest,
            ..self.point((at * self.cells + cells / 2) / cells)
        });
        field
    }

    pub(super) fn tiles_a_side(cells: i32) -> i32 {
        cells / TILE + 1
    }

    /// Past an edge, the point on it.
    pub(super) fn point(&self, at: IVec2) -> Point {
        let (x, z) = (at.x.clamp(0, self.cells), at.y.clamp(0, self.cells));
        let tile = &self.tiles[(z / TILE * Self::tiles_a_side(self.cells) + x / TILE) as usize];
        tile.points[(z % TILE * TILE + x % TILE) as usize]
    }

    /// From a terrain's own X and Z, given its side in metres, to columns and rows.
    pub(super) fn place_of(&self, at: Vec2, size: f32) -> Vec2 {
        (at / size + 0.5) * self.cells as f32
    }

    /// Replaces each point from `first` to `last`, both included.
    pub(super) fn change(
        &mut self,
        first: IVec2,
        last: IVec2,
        new: impl Fn(IVec2, Point) -> Point,
    ) {
        let (first, last) = (first.max(IVec2::ZERO), last.min(IVec2::splat(self.cells)));
        for tile in square(first / TILE, last.div_euclid(IVec2::splat(TILE))) {
            let Some(index) = self.tile_index(tile) else { continue };
            let (mut points, corner) = (self.tiles[index].points.clone(), tile * TILE);
            for at in square(first.max(corner), last.min(corner + TILE - 1)) {
                let held = &mut points[((at.y - corner.y) * TILE + at.x - corner.x) as usize];
                let Point { height, shares } = new(at, *held);
                *held = Point { height: crate::core::within(height, -HIGHEST, HIGHEST), shares };
            }
            if points != self.tiles[index].points {
                self.tiles[index] = Arc::new(Tile::new(points));
            }
        }
    }

    pub(super) fn tile_index(&self, tile: IVec2) -> Option<usize> {
        let side = Self::tiles_a_side(self.cells);
        (tile.min_element() >= 0 && tile.max_element() < side)
            .then(|| (tile.y * side + tile.x) as usize)
    }

    /// Two fields with the same hashes are the same.
    pub fn hashes(&self) -> impl ExactSizeIterator<Item = TileHash> {
        self.tiles.iter().map(|tile| tile.hash)
    }

    /// Whether it has the same size and points.
    pub fn is_same(&self, other: &Self) -> bool {
        self.hashes().eq(other.hashes())
    }

    /// Lays the tiles that `mine` has changed since `base` over this field. Where this one has
    /// changed too, `mine_stands` decides.
    pub fn merged(
        &self,
        mine: &Self,
        base: &[TileHash],
        mut mine_stands: impl FnMut() -> bool,
    ) -> Self {
        if self.hashes().eq(base.iter().copied()) {
            return mine.clone();
        }
        if [mine.tiles.len(), base.len()] != [self.tiles.len(); 2] {
            return if mine_stands() { mine.clone() } else { self.clone() };
        }
        let (mut merged, mut verdict) = (self.clone(), None);
        for ((theirs, own), base) in merged.tiles.iter_mut().zip(&mine.tiles).zip(base) {
            let is_my_change = own.hash != *base && own.hash != theirs.hash;
            if is_my_change
                && (theirs.hash == *base || *verdict.get_or_insert_with(&mut mine_stands))
            {
                *theirs = Arc::clone(own);
            }
        }
        merged
    }
}

impl Asset for HeightField {
    const KIND: AssetKind = AssetKind::Terrain;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        for tile in &self.tiles {
            count(tile.points.as_ptr().addr(), size_of_val(&*tile.points));
        }
    }
}

/// Each place from `first` to `last`, both included, row by row.
pub(super) fn square(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}
