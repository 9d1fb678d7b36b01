//! A `.terrain` file: a mark, the version, the cells along a side, and then each tile's length and
//! its points in zlib's form. Numbers are little-endian.

use std::io::Read;
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};

use super::field::{CHUNK, HIGHEST, HeightField, MOST_CELLS, Point, TILE, Tile};
use crate::assets::{Import, Importer};
use crate::core::Diagnostic;
use crate::reflect::AssetKind;

const MARK: &[u8] = b"Khora terrain\0";
const VERSION: u32 = 1;
/// The largest field takes 35 MB uncompressed.
const MOST_BYTES: u64 = 64 << 20;
const TILE_BYTES: usize = (TILE * TILE) as usize * size_of::<Point>();

pub(crate) struct TerrainFiles;

impl Importer for TerrainFiles {
    type Asset = HeightField;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Terrain.extensions()
    }

    fn import(&self, import: &Import) -> Result<HeightField, Diagnostic> {
        HeightField::decode(&import.bytes_up_to(MOST_BYTES)?).map_err(Diagnostic::error)
    }
}

impl HeightField {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = [MARK, &VERSION.to_le_bytes(), &self.cells.to_le_bytes()].concat();
        for tile in &self.tiles {
            let packed = tile.packed.get_or_init(|| pack(&tile.points));
            bytes.extend((packed.len() as u32).to_le_bytes());
            bytes.extend_from_slice(packed);
        }
        bytes
    }

    /// The error is the place and the cause.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let mut rest = bytes.strip_prefix(MARK).ok_or("this is not a terrain's file")?;
        let (version, cells) =
            number(&mut rest).zip(number(&mut rest)).ok_or("the file is cut short")?;
        if version > VERSION {
            return Err(format!("this is version {version}, and this Khora reads up to {VERSION}"));
        }
        if !(1..=MOST_CELLS as u32).contains(&cells) || !cells.is_multiple_of(CHUNK as u32) {
            return Err(format!(
                "it has {cells} cells a side, which must be a multiple of {CHUNK} up to the limit \
                 of {MOST_CELLS}"
            ));
        }
        let mut tiles = Vec::<Arc<Tile>>::new();
        for index in 0..Self::tiles_a_side(cells as i32).pow(2) {
            let offset = bytes.len() - rest.len();
            let fault = |cause| format!("tile {index}, at byte {offset}, is {cause}");
            let packed = number(&mut rest).and_then(|length| rest.split_off(..length as usize));
            let packed = packed.ok_or_else(|| fault("cut short"))?;
            let same = tiles.last().filter(|it| it.packed.get().is_some_and(|it| **it == *packed));
            tiles.push(same.cloned().or_else(|| unpack(packed)).ok_or_else(|| fault("damaged"))?);
        }
        Ok(Self { cells: cells as i32, tiles })
    }
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?))
}

fn pack(points: &[Point]) -> Box<[u8]> {
    let mut packed = Vec::new();
    // Memory takes any write.
    ZlibEncoder::new(bytemuck::cast_slice(points), Compression::fast())
        .read_to_end(&mut packed)
        .ok();
    packed.into()
}

fn unpack(packed: &[u8]) -> Option<Arc<Tile>> {
    let mut bytes = Vec::with_capacity(TILE_BYTES + 1);
    ZlibDecoder::new(packed).take(TILE_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    let points: Vec<Point> = bytemuck::pod_collect_to_vec(&bytes);
    let is_sound = bytes.len() == TILE_BYTES && points.iter().all(|it| it.height.abs() <= HIGHEST);
    is_sound.then(|| {
        Arc::new(Tile { packed: Box::<[u8]>::from(packed).into(), ..Tile::new(points.into()) })
    })
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;

    #[test]
    fn any_field_reads_back_and_a_damaged_file_is_refused_or_the_same() {
        let mut random = fastrand::Rng::with_seed(2);
        for cells in [64, 128] {
            let (mut field, seed) = (HeightField::flat(cells), random.f32());
            let corner = IVec2::new(random.i32(-9..60), random.i32(-9..60));
            field.change(corner, corner + 50, |at, _| Point {
                height: (at.x * at.y) as f32 * seed,
                shares: [0, at.x as u8, 255 - at.x as u8, 0],
            });
            let bytes = field.encode();
            assert!(HeightField::decode(&bytes).unwrap().is_same(&field));
            for _ in 0..150 {
                let (mut damaged, at) = (bytes.clone(), random.usize(MARK.len() + 8..bytes.len()));
                assert!(HeightField::decode(&bytes[..at]).unwrap_err().contains("cut short"));
                damaged[at] ^= 1 << random.u8(..8);
                assert!(HeightField::decode(&damaged).ok().is_none_or(|it| it.is_same(&field)));
            }
        }
    }
}
