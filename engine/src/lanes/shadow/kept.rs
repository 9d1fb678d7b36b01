//! What a view's atlas holds from earlier frames.

use glam::{UVec2, Vec2, Vec4Swizzles};

use super::ShadowSettings;
use super::hull::corners;
use crate::assets::Bounds;
use crate::lanes::drawing::{Cells, Instances, Tile};
use crate::view::Frustum;

/// The texels by which a caster's box is widened, for rounding.
const MARGIN: f32 = 2.0;

struct Kept {
    tile: Tile,
    /// The cells in which nothing has changed since they were drawn.
    valid: Cells,
    last_used: u64,
}

/// It is a view's resource.
#[derive(Default)]
pub(crate) struct KeptTiles {
    tiles: Vec<Kept>,
    /// With the assets' generation.
    drawn_under: Option<(ShadowSettings, u64)>,
    disturbances: u64,
    frame: u64,
}

impl KeptTiles {
    pub(super) fn forget(&mut self) {
        self.tiles.clear();
    }

    /// Begins a frame, and gives up the cells in which something has moved.
    pub(super) fn age(&mut self, settings: &ShadowSettings, uploads: u64, instances: &Instances) {
        self.frame += 1;
        let seen = std::mem::replace(&mut self.disturbances, instances.disturbances);
        let is_alike = self.drawn_under.replace((*settings, uploads)) == Some((*settings, uploads));
        let Some(disturbed) = instances.disturbed_since(seen).filter(|_| is_alike) else {
            return self.forget();
        };
        for Kept { tile, valid, .. } in self.tiles.iter_mut().filter(|_| !disturbed.is_empty()) {
            let frustum = Frustum::of(&tile.view_projection);
            for region in disturbed {
                if *valid == Cells::NONE {
                    break;
                }
                if frustum.touches(*region) {
                    *valid = *valid & !cells_of(*region, tile);
                }
            }
        }
    }

    pub(super) fn at(&self, corner: UVec2) -> Option<&Tile> {
        self.tiles.iter().map(|kept| &kept.tile).find(|tile| tile.corner == corner)
    }

    /// Gives each of `wanted` one of `corners`: that of its own map, or else the longest unused.
    pub(super) fn place(
        &mut self,
        wanted: &mut [Tile],
        corners: impl Iterator<Item = UVec2> + Clone,
    ) {
        let mut homeless = 0_u64;
        for (at, tile) in wanted.iter_mut().enumerate() {
            let is_own = |kept: &&mut Kept| kept.tile == Tile { corner: kept.tile.corner, ..*tile };
            match self.tiles.iter_mut().find(is_own) {
                Some(kept) => (tile.corner, kept.last_used) = (kept.tile.corner, self.frame),
                None => homeless |= 1 << at,
            }
        }
        for (_, tile) in wanted.iter_mut().enumerate().filter(|(at, _)| homeless >> at & 1 == 1) {
            let last_used = |corner: &UVec2| {
                self.tiles
                    .iter()
                    .find(|kept| kept.tile.corner == *corner)
                    .map(|kept| kept.last_used)
            };
            tile.corner = corners.clone().min_by_key(last_used).unwrap_or_default();
            self.valid(tile);
        }
    }

    /// The valid cells of `tile`, which takes the place of any other at its corner.
    pub(super) fn valid(&mut self, tile: &Tile) -> &mut Cells {
        let at = self.tiles.iter().position(|kept| kept.tile == *tile).unwrap_or_else(|| {
            self.tiles.retain(|kept| kept.tile.corner != tile.corner);
            self.tiles.push(Kept { tile: *tile, valid: Cells::NONE, last_used: self.frame });
            self.tiles.len() - 1
        });
        &mut self.tiles[at].valid
    }
}

fn cells_of(region: Bounds, tile: &Tile) -> Cells {
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    for corner in corners(region.min, region.max) {
        let clip = tile.view_projection * corner.extend(1.0);
        if clip.w < 1e-6 || !clip.is_finite() {
            return Cells::ALL;
        }
        (low, high) = (low.min(clip.xy() / clip.w), high.max(clip.xy() / clip.w));
    }
    let margin = 2.0 * MARGIN / tile.side as f32;
    Cells::within(low - margin, high + margin)
}
