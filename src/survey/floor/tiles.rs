//! The parts of the floor that a player could stand on.

use std::collections::VecDeque;

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::solids::Solids;

/// In metres: the room that somebody needs above a floor, and the highest step that they take.
const HEADROOM: f32 = 1.8;
const STEP: f32 = 0.5;
/// In metres, of a floor that is more than a ledge.
const LEAST_WIDTH: f32 = 0.9;
/// In square metres: the least floor that counts, and the least that is no piece of furniture.
const LEAST_AREA: f32 = 2.0;
const LEAST_RAISED_AREA: f32 = 12.0;
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

/// One column's piece of one floor.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub cell: IVec2,
    pub height: f32,
    is_roofed: bool,
}

pub(super) struct Tiles<'a> {
    solids: &'a Solids,
    /// By column, and then upward.
    pub all: Vec<Tile>,
    starts: Vec<usize>,
}

impl<'a> Tiles<'a> {
    /// Without roofs, the tops of walls and furniture, unless one of the `cameras` is over them.
    pub fn of(solids: &'a Solids, cameras: &[Vec3]) -> Self {
        let mut all = Vec::new();
        for column in 0..solids.grid.size.element_product() as usize {
            let (cell, stretches) = (solids.grid.cell_of(column), solids.column(column));
            for (at, stretch) in stretches.iter().enumerate() {
                let above = stretches.get(at + 1);
                if stretch.is_floor() && above.is_none_or(|it| it.low - stretch.high >= HEADROOM) {
                    all.push(Tile { cell, height: stretch.high, is_roofed: above.is_some() });
                }
            }
        }
        let every = Self::indexed(solids, all);
        let manned: Vec<_> = cameras.iter().filter_map(|it| every.under(*it)).collect();
        let areas = every.areas().into_iter().filter(|area| every.is_for_players(area, &manned));
        let mut kept: Vec<_> = areas.flatten().collect();
        kept.sort_unstable();
        Self::indexed(solids, kept.into_iter().map(|at| every.all[at]).collect())
    }

    fn indexed(solids: &'a Solids, all: Vec<Tile>) -> Self {
        let starts = (0..=solids.grid.size.element_product() as usize)
            .map(|column| all.partition_point(|it| solids.grid.column_at(it.cell) < Some(column)))
            .collect();
        Self { solids, all, starts }
    }

    pub fn in_cell(&self, cell: IVec2) -> std::ops::Range<usize> {
        self.solids.grid.column_at(cell).map_or(0..0, |it| self.starts[it]..self.starts[it + 1])
    }

    /// The middle of a tile.
    pub fn point(&self, tile: usize) -> Vec3 {
        let (Tile { cell, height, .. }, grid) = (self.all[tile], &self.solids.grid);
        let middle = grid.corner_of(cell) + grid.side / 2.0;
        Vec3::new(middle.x, height, middle.y)
    }

    /// The one that somebody whose eyes are at `point` stands on.
    fn under(&self, point: Vec3) -> Option<usize> {
        let mut tiles = self.in_cell(self.solids.grid.cell_at(point.xz()));
        tiles.find(|it| (0.0..1.5 * HEADROOM).contains(&(point.y - self.all[*it].height)))
    }

    /// Those that are a step away.
    pub fn neighbours(&self, tile: usize) -> impl Iterator<Item = usize> {
        let (Tile { cell, height, .. }, step) = (self.all[tile], STEP.max(self.solids.grid.side));
        SIDES.into_iter().filter_map(move |side| {
            self.in_cell(cell + side).find(|it| (self.all[*it].height - height).abs() <= step)
        })
    }

    fn is_at_an_edge(&self, tile: usize) -> bool {
        self.neighbours(tile).count() < SIDES.len()
    }

    fn is_by_a_wall(&self, tile: usize) -> bool {
        let Tile { cell, height, .. } = self.all[tile];
        let columns = SIDES.into_iter().filter_map(|side| self.solids.grid.column_at(cell + side));
        let mut stretches = columns.flat_map(|column| self.solids.column(column));
        stretches.any(|it| (it.low..=it.high).contains(&(height + HEADROOM / 2.0)))
    }

    /// Gives each tile that has no value `next` of its nearest neighbour's.
    pub fn spread<T: Copy>(&self, values: &mut [Option<T>], next: impl Fn(T) -> T) {
        let known = values.iter().enumerate().filter_map(|(tile, it)| Some((tile, (*it)?)));
        let mut pending: VecDeque<_> = known.collect();
        while let Some((tile, value)) = pending.pop_front() {
            for neighbour in self.neighbours(tile) {
                if values[neighbour].is_none() {
                    values[neighbour] = Some(next(value));
                    pending.push_back((neighbour, next(value)));
                }
            }
        }
    }

    /// The steps from each tile to the nearest wall or drop.
    pub fn clearances(&self) -> Vec<Option<u32>> {
        let mut steps: Vec<_> =
            (0..self.all.len()).map(|it| self.is_at_an_edge(it).then_some(0)).collect();
        self.spread(&mut steps, |it| it + 1);
        steps
    }

    /// The sets of tiles within which one can walk, each sorted.
    fn areas(&self) -> Vec<Vec<usize>> {
        let (mut areas, mut is_taken) = (Vec::new(), vec![false; self.all.len()]);
        for first in 0..self.all.len() {
            let (mut area, mut pending) = (Vec::new(), vec![first]);
            while let Some(tile) = pending.pop() {
                if !std::mem::replace(&mut is_taken[tile], true) {
                    area.push(tile);
                    pending.extend(self.neighbours(tile));
                }
            }
            if !area.is_empty() {
                area.sort_unstable();
                areas.push(area);
            }
        }
        areas
    }

    fn is_for_players(&self, area: &[usize], manned: &[usize]) -> bool {
        let square_metres = area.len() as f32 * self.solids.grid.side.powi(2);
        let edge: Vec<_> = area.iter().filter(|it| self.is_at_an_edge(**it)).collect();
        let is_over_a_floor = |tile: &&&usize| {
            let Tile { cell, height, .. } = self.all[***tile];
            let near = (0..4).flat_map(|steps| SIDES.map(|side| cell + side * steps));
            // A floor that leads up onto a crate is not raised above itself.
            let is_below =
                |it: usize| self.all[it].height < height - STEP && area.binary_search(&it).is_err();
            near.flat_map(|it| self.in_cell(it)).any(is_below)
        };
        let is_raised = 3 * edge.iter().filter(is_over_a_floor).count() > edge.len();
        let is_indoors = 2 * area.iter().filter(|it| self.all[**it].is_roofed).count() > area.len();
        let is_walled =
            3 * edge.iter().filter(|it| self.is_by_a_wall(***it)).count() > 2 * edge.len();
        let is_a_ledge = edge.len() == area.len() && 2.0 * self.solids.grid.side < LEAST_WIDTH;
        square_metres >= LEAST_AREA
            && !is_a_ledge
            && (!is_raised
                || is_indoors && (is_walled || square_metres >= LEAST_RAISED_AREA)
                || area.iter().any(|it| manned.contains(it)))
    }
}
