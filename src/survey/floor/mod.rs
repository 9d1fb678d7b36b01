//! Where a player could stand, found from what is drawn, and spots from which all of that is seen.

mod solids;
mod tiles;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use khora_engine::data::World;
use rustc_hash::FxHashMap;

use super::task::{Progress, pause};
pub(super) use solids::Grid;
use solids::Solids;
use tiles::Tiles;

const EYE_HEIGHT: f32 = 1.7;
/// In metres, how far the floor that a spot stands for reaches: in a tiny level and in a usual one.
const LEAST_REACH: f32 = 2.5;
const USUAL_REACH: f32 = 10.0;
/// In a level too large for that, the reach grows so that open ground needs about so many spots.
const SPOTS_IN_THE_OPEN: f32 = 600.0;
const MOST_SPOTS: usize = 1000;
/// A spot must see this share of a full circle that no other does, unless it is in a room of its own.
const LEAST_GAIN: f32 = 0.08;
const SMALLEST_ROOM: f32 = 2.0;
/// Tiles whose heights differ by less than this share of their side are painted as one.
const FLAT: f32 = 0.35;

/// A level rectangle of floor that one spot stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub cell: IVec2,
    /// In cells.
    pub size: IVec2,
    pub height: f32,
    pub spot: usize,
}

#[derive(Debug)]
pub(crate) struct Floor {
    pub grid: Grid,
    /// Where the eyes are.
    pub spots: Vec<Vec3>,
    pub patches: Vec<Patch>,
}

impl Floor {
    /// `None` if there is nowhere to stand.
    pub async fn find(world: &World, cameras: &[Vec3], progress: &Progress) -> Option<Self> {
        let solids = Solids::of(world, progress).await?;
        let tiles = Tiles::of(&solids, cameras);
        let (spots, owners) = choose_spots(&solids, &tiles, progress).await;
        let patches = patches(&tiles, &owners, solids.grid.side * FLAT);
        (!spots.is_empty()).then_some(Self { grid: solids.grid, spots, patches })
    }

    /// A patch's corner with the least X and Z, and its size along those.
    pub fn extent(&self, patch: &Patch) -> (Vec3, Vec2) {
        let corner = self.grid.corner_of(patch.cell);
        (Vec3::new(corner.x, patch.height, corner.y), patch.size.as_vec2() * self.grid.side)
    }

    /// The spot that stands for the floor at `point`.
    pub fn spot_at(&self, point: Vec3) -> Option<usize> {
        let cell = self.grid.cell_at(point.xz());
        let holds = |it: &&Patch| {
            (cell.cmpge(it.cell) & cell.cmplt(it.cell + it.size)).all()
                && (point.y - it.height).abs() < self.grid.side
        };
        self.patches.iter().find(holds).map(|it| it.spot)
    }
}

/// Takes the most open tile that no spot sees yet, again and again. Gives each tile's spot too.
async fn choose_spots(
    solids: &Solids,
    tiles: &Tiles<'_>,
    progress: &Progress,
) -> (Vec<Vec3>, Vec<Option<usize>>) {
    let (count, tile_area) = (tiles.all.len(), solids.grid.side.powi(2));
    let area = count as f32 * tile_area;
    let reach = (area.sqrt() / 2.5).clamp(LEAST_REACH, USUAL_REACH);
    let reach = reach.max((area / SPOTS_IN_THE_OPEN).sqrt());
    let (clearances, mut order) = (tiles.clearances(), Vec::from_iter(0..count));
    order.sort_by_key(|tile| std::cmp::Reverse(clearances[*tile]));

    let eyes = |tile: usize| tiles.point(tile) + Vec3::Y * EYE_HEIGHT;
    let (mut spots, mut owners, mut is_done) = (Vec::new(), vec![None; count], vec![false; count]);
    for (done, tile) in order.into_iter().enumerate() {
        if is_done[tile] || spots.len() == MOST_SPOTS {
            continue;
        }
        progress.set("Choosing places", done, count);
        pause().await;
        let (eye, cells) = (eyes(tile), (reach / solids.grid.side) as i32);
        let around = (-cells..=cells).flat_map(|z| (-cells..=cells).map(move |x| IVec2::new(x, z)));
        let near = around.flat_map(|offset| tiles.in_cell(tiles.all[tile].cell + offset));
        let is_seen =
            |it: &usize| eyes(*it).distance(eye) <= reach && solids.is_clear(eye, eyes(*it));
        let seen: Vec<_> = near.filter(is_seen).collect();
        let new: Vec<_> = seen.iter().copied().filter(|it| owners[*it].is_none()).collect();
        let gain = new.len() as f32 * tile_area;
        let is_own_room = gain >= SMALLEST_ROOM && 2 * new.len() > seen.len();
        for tile in new {
            is_done[tile] = true;
        }
        if !is_own_room && gain < LEAST_GAIN * std::f32::consts::PI * reach * reach {
            continue;
        }
        spots.push(eye);
        for tile in seen {
            let distance = |spot: usize| spots[spot].distance(eyes(tile));
            if owners[tile].is_none_or(|held| distance(spots.len() - 1) < distance(held)) {
                owners[tile] = Some(spots.len() - 1);
            }
        }
    }
    tiles.spread(&mut owners, |spot| spot);
    (spots, owners)
}

/// Joins tiles along X, and then equal rows along Z.
fn patches(tiles: &Tiles<'_>, owners: &[Option<usize>], flat: f32) -> Vec<Patch> {
    let owned = tiles.all.iter().zip(owners).filter_map(|(tile, spot)| {
        Some(Patch { cell: tile.cell, size: IVec2::ONE, height: tile.height, spot: (*spot)? })
    });
    let mut patches: Vec<_> = owned.collect();
    for along in [IVec2::X, IVec2::Y] {
        // By the cell at which each ends, its width and its spot.
        let (mut open, mut joined) = (FxHashMap::default(), Vec::<Patch>::new());
        for patch in patches {
            let width = patch.size * (IVec2::ONE - along);
            let before = open.remove(&(patch.cell, width, patch.spot));
            let at = match before
                .filter(|at: &usize| (joined[*at].height - patch.height).abs() < flat)
            {
                Some(at) => {
                    joined[at].size += along;
                    joined[at].height = joined[at].height.max(patch.height);
                    at
                }
                None => {
                    joined.push(patch);
                    joined.len() - 1
                }
            };
            open.insert((patch.cell + along, width, patch.spot), at);
        }
        patches = joined;
    }
    patches
}

#[cfg(test)]
mod tests {
    use khora_engine::sdk::Engine;

    use super::*;

    /// Each box is its middle and its size.
    fn spots_among(boxes: &[([f32; 3], [f32; 3])], more: &str) -> Vec<Vec3> {
        let entry = |(id, ([x, y, z], [width, height, depth])): (usize, &([f32; 3], [f32; 3]))| {
            format!(
                r#""{id}": (components: {{"Mesh": (shape: Cube), "Transform":
                    (translation: ({x}, {y}, {z}), scale: ({width}, {height}, {depth}))}}),"#
            )
        };
        let entries: String = boxes.iter().enumerate().map(entry).collect();
        let mut engine = Engine::builder().build();
        engine.load_text(&format!("Scene(entities: {{{entries}{more}}})")).unwrap();
        let progress = Progress::default();
        let mut task = crate::survey::Task::new(async move |_| {
            Ok(Floor::find(engine.world(), &[], &progress).await)
        });
        let floor = task.advance(std::time::Duration::MAX).unwrap().unwrap();
        floor.map(|it| it.spots).unwrap_or_default()
    }

    #[test]
    fn every_room_of_every_storey_has_a_spot_and_the_roof_has_none() {
        let mut boxes = Vec::new();
        for level in [0.0, 3.0, 6.0] {
            boxes.push(([10.0, level - 0.1, 0.0], [20.0, 0.2, 6.0]));
        }
        // The second room is a closet.
        let walls = [0.0, 8.0, 10.0, 20.0];
        boxes.extend(walls.map(|x| ([x, 3.0, 0.0], [0.1, 5.8, 6.0])));
        boxes.extend([-3.0, 3.0].map(|z| ([10.0, 3.0, z], [20.0, 5.8, 0.1])));
        let spots = spots_among(&boxes, "");
        for (level, room) in
            [0.0, 3.0].into_iter().flat_map(|it| walls.windows(2).map(move |r| (it, r)))
        {
            let is_in = |it: &Vec3| {
                (room[0]..room[1]).contains(&it.x) && (it.y - level - EYE_HEIGHT).abs() < 0.1
            };
            assert!(spots.iter().any(is_in), "{level} {room:?}: {spots:?}");
        }
        assert!(spots.len() <= 16 && spots.iter().all(|it| it.y < 6.0), "{spots:?}");
    }

    #[test]
    fn a_floor_that_steps_up_onto_clutter_is_still_a_floor() {
        let mut boxes = vec![([0.0, -0.1, 0.0], [12.0, 0.2, 12.0])];
        for (x, z) in
            [-4.0, 0.0, 4.0].into_iter().flat_map(|x| [-4.5, -1.5, 1.5, 4.5].map(|z| (x, z)))
        {
            boxes.push(([x - 1.0, 0.2, z], [0.7, 0.4, 0.7]));
            boxes.push(([x + 0.2, 0.4, z], [2.0, 0.8, 1.2]));
        }
        assert!(!spots_among(&boxes, "").is_empty());
    }

    #[test]
    fn nobody_stands_in_a_block_on_smoke_or_far_out_on_plain_ground() {
        let smoke = r#""smoke": (components: {"Mesh": (shape: Cube), "Material": (opacity: 0.1),
            "Transform": (translation: (0, 20, 0), scale: (9, 0.1, 9))}),"#;
        let (ground, block) =
            (([0.0, -0.5, 0.0], [9000.0, 1.0, 9000.0]), ([0.0, 2.0, 0.0], [8.0; 3]));
        let spots = spots_among(&[ground, block], smoke);
        let is_beside =
            |it: &Vec3| (4.0..15.0).contains(&it.xz().abs().max_element()) && it.y < 2.0;
        assert!(spots.len() >= 4 && spots.iter().all(is_beside), "{spots:?}");
        assert_eq!(spots_among(&[([0.0; 3], [1.0; 3])], smoke), []);
    }
}
