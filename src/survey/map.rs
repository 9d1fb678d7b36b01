//! A survey as colours: on the floor, and from above.

use glam::{Vec2, Vec3, Vec3Swizzles};
use khora_engine::lanes::render::{OverlayPatch, ViewMode};

use super::level::Survey;
use super::places::Source;

/// The scale spans at least this ratio, so that noise does not look like a hot spot.
const LEAST_RATIO: f32 = 1.5;
/// Patches float this far above their floor, in metres.
const LIFT: f32 = 0.04;
const PATCH_ALPHA: u8 = 150;

/// The times that are shown as coldest and as hottest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeatScale {
    pub cold_ms: f32,
    pub hot_ms: f32,
}

impl HeatScale {
    pub fn color(self, ms: f32) -> [u8; 3] {
        // By ratios, so that one very slow room does not make all the others look alike.
        let ratio = |ms: f32| (ms / self.cold_ms.max(1e-6)).ln();
        ViewMode::heat_color(ratio(ms) / ratio(self.hot_ms).max(1e-6))
    }
}

/// The part of the level that a map shows, with X to the right and Z downward.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MapFrame {
    corner: Vec2,
    pub size: Vec2,
}

impl MapFrame {
    /// From 0 to 1 across the map.
    pub fn locate(self, point: Vec2) -> Vec2 {
        (point - self.corner) / self.size
    }
}

impl Survey {
    /// For each of the floor's spots, the worst of its places.
    pub fn worst_at_spots(&self) -> Vec<usize> {
        let mut worst = Vec::<usize>::new();
        for (at, measured) in self.places.iter().enumerate() {
            let Source::Spot(spot) = measured.place.source else { continue };
            match worst.get_mut(spot) {
                Some(held) if self.places[*held].times.frame_ms < measured.times.frame_ms => {
                    *held = at
                }
                Some(_) => {}
                None => worst.push(at),
            }
        }
        worst
    }

    /// Those, and the places that are at no spot.
    pub fn marked_places(&self) -> Vec<usize> {
        let is_apart = |at: &usize| !matches!(self.places[*at].place.source, Source::Spot(_));
        self.worst_at_spots().into_iter().chain((0..self.places.len()).filter(is_apart)).collect()
    }

    pub fn heat_scale(&self) -> HeatScale {
        let times = self.marked_places().into_iter().map(|at| self.places[at].times.frame_ms);
        let cold_ms = times.fold(f32::MAX, f32::min);
        HeatScale { cold_ms, hot_ms: self.worst_place().times.frame_ms.max(LEAST_RATIO * cold_ms) }
    }

    fn spot_times(&self) -> Vec<f32> {
        self.worst_at_spots().into_iter().map(|at| self.places[at].times.frame_ms).collect()
    }

    /// Each part of the floor, in the colour of the worst way to face there.
    pub fn patches(&self) -> Vec<OverlayPatch> {
        let (Some(floor), scale, times) = (&self.floor, self.heat_scale(), self.spot_times())
        else {
            return Vec::new();
        };
        let paint = |patch| {
            let ((corner, size), [r, g, b]) = (floor.extent(patch), scale.color(times[patch.spot]));
            OverlayPatch::new(corner + Vec3::Y * LIFT, size, [r, g, b, PATCH_ALPHA])
        };
        floor.patches.iter().map(paint).collect()
    }

    pub fn map_frame(&self) -> MapFrame {
        let floor = self.floor_extent().into_iter().flatten();
        let points =
            || self.places.iter().map(|it| it.place.view.position.xz()).chain(floor.clone());
        let (low, high) =
            (points().fold(Vec2::MAX, Vec2::min), points().fold(Vec2::MIN, Vec2::max));
        let margin = 0.05 * (high - low).max_element() + 0.5;
        MapFrame { corner: low - margin, size: high - low + 2.0 * margin }
    }

    /// The least and the greatest X and Z of [`Self::floor_picture`].
    pub fn floor_extent(&self) -> Option<[Vec2; 2]> {
        let grid = self.floor.as_ref()?.grid;
        Some([grid.corner, grid.corner + grid.size.as_vec2() * grid.side])
    }

    /// The floor from above, clear where nobody can stand. Of several storeys it shows the worst.
    pub fn floor_picture(&self) -> Option<image::RgbaImage> {
        let (floor, scale, times) = (self.floor.as_ref()?, self.heat_scale(), self.spot_times());
        let mut picture = image::RgbaImage::new(floor.grid.size.x, floor.grid.size.y);
        let mut patches: Vec<_> = floor.patches.iter().collect();
        patches.sort_by(|a, b| times[a.spot].total_cmp(&times[b.spot]));
        for patch in patches {
            let (from, to) = (patch.cell.as_uvec2(), (patch.cell + patch.size).as_uvec2());
            let [r, g, b] = scale.color(times[patch.spot]);
            for (x, y) in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y))) {
                picture.put_pixel(x, y, [r, g, b, 255].into());
            }
        }
        Some(picture)
    }
}
