//! The grid that a piece asks for, and the places on it that a stroke covers.

use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, Vec3Swizzles};
use khora_engine::assets::Bounds;

use crate::session::round_to;

/// Where on the grid a piece goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lies {
    InCells,
    OnEdges,
    OnCorners,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Figure {
    /// Wherever the pointer goes.
    Point,
    Line,
    Rectangle,
    Outline,
}

/// A place on the grid, in half cells: a cell's middle is odd both ways, and a corner even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub at: IVec2,
    /// Quarter turns about Y, by which an edge's piece lies along it.
    pub turns: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub cell: Vec2,
    pub lies: Lies,
    /// Where one of its corners is, in X and Z.
    pub origin: Vec2,
    /// From the piece to its slot.
    pub anchor: Affine3A,
}

/// `length`, or the multiple of half a metre that it is within `share` of.
pub(in crate::viewport) fn tidy(length: f32, share: f32) -> f32 {
    let round = round_to(length, 0.5);
    if (round - length).abs() <= share * length { round } else { round_to(length, 0.01).max(0.01) }
}

pub(super) fn is_flat(bounds: Bounds) -> bool {
    bounds.size().y < 0.3 * bounds.size().xz().min_element()
}

impl Grid {
    /// A piece of about the size of the cells of a grid in `before` stays on the first such.
    pub fn fitted(bounds: Bounds, before: &[Self]) -> Self {
        let (size, middle) = (bounds.size().xz(), bounds.center().xz());
        let (long, short) = (size.max_element(), size.min_element());
        let overhang = (-bounds.min.xz()).min(bounds.max.xz()) / size;
        let is_tall = !is_flat(bounds) && bounds.size().y > short;
        let (lies, cell) = match () {
            () if short < 0.4 * long && bounds.size().y > short => {
                (Lies::OnEdges, Vec2::splat(tidy(long, 0.03)))
            }
            () if is_tall && overhang.min_element() > 0.05 && overhang.max_element() < 0.3 => (
                Lies::OnCorners,
                Vec2::splat(tidy(2.0 * long * (1.0 - overhang.min_element()), 0.03)),
            ),
            () => {
                (Lies::InCells, size.map(|it| tidy(it, if is_flat(bounds) { 0.03 } else { 0.12 })))
            }
        };
        let is_near = |old: &&Self| {
            !is_flat(bounds)
                && lies == Lies::InCells
                && ((cell / old.cell) - 1.0).abs().max_element() < 0.3
        };
        let cell = before.iter().find(is_near).map_or(cell, |old| old.cell);
        // An origin near the middle is where the artist means it to be.
        let off = Vec2::select(middle.abs().cmplt(0.1 * cell), Vec2::ZERO, middle);
        let off = if lies == Lies::OnCorners { Vec2::ZERO } else { off };
        let is_centred =
            !is_flat(bounds) && (0.3..0.7).contains(&(-bounds.min.y / bounds.size().y));
        let shift = Vec3::new(-off.x, if is_centred { -bounds.min.y } else { 0.0 }, -off.y);
        let along_x =
            if lies == Lies::OnEdges && size.y > size.x { 90_f32.to_radians() } else { 0.0 };
        let anchor = Affine3A::from_rotation_y(along_x)
            * Affine3A::from_translation(shift.map(|it| round_to(it, 0.01)));
        Self { cell, lies, origin: before.first().map_or(Vec2::ZERO, |it| it.origin), anchor }
    }

    /// In cells.
    pub fn place_of(&self, point: Vec3) -> Vec2 {
        ((point.xz() - self.origin) / self.cell).clamp(Vec2::splat(-1e7), Vec2::splat(1e7))
    }

    pub fn point_at(&self, place: Vec2, height: f32) -> Vec3 {
        let flat = self.origin + place * self.cell;
        Vec3::new(flat.x, height, flat.y)
    }

    pub fn pose(&self, slot: Slot, height: f32, turns: u8) -> Affine3A {
        let turn = Quat::from_rotation_y(f32::from((slot.turns + turns) % 4) * 90_f32.to_radians());
        Affine3A::from_rotation_translation(turn, self.point_at(slot.at.as_vec2() / 2.0, height))
            * self.anchor
    }

    /// The slot nearest to `place`. Of edges, a stroke that is `heading` somewhere takes those along it.
    pub fn nearest(&self, place: Vec2, heading: Option<Vec2>) -> Slot {
        let (middle, corner) = (place.floor().as_ivec2() * 2 + 1, place.round().as_ivec2() * 2);
        let lean = heading.unwrap_or(place - place.round()).abs();
        match self.lies {
            Lies::InCells => Slot { at: middle, turns: 0 },
            Lies::OnCorners => Slot { at: corner, turns: 0 },
            Lies::OnEdges if lean.x >= lean.y => Slot { at: middle.with_y(corner.y), turns: 0 },
            Lies::OnEdges => Slot { at: middle.with_x(corner.x), turns: 1 },
        }
    }

    /// Those of a figure that is dragged between two places. They may be very many.
    pub fn covered(&self, figure: Figure, from: Vec2, to: Vec2) -> Box<dyn Iterator<Item = Slot>> {
        if self.lies == Lies::OnEdges {
            return self.edges(figure, from, to);
        }
        let [a, b] = [from, to].map(|place| self.nearest(place, None).at);
        let (least, count, slot) = (a.min(b), (a - b).abs() / 2, |at| Slot { at, turns: 0 });
        let row = move |z: i32, step: i32| {
            (0..=count.x)
                .step_by(step.max(1) as usize)
                .map(move |x| slot(least + 2 * IVec2::new(x, z)))
        };
        match figure {
            Figure::Rectangle => Box::new((0..=count.y).flat_map(move |z| row(z, 1))),
            Figure::Outline => Box::new(
                (0..=count.y)
                    .flat_map(move |z| row(z, if z == 0 || z == count.y { 1 } else { count.x })),
            ),
            Figure::Point | Figure::Line => {
                let (steps, way) = (count.max_element(), ((b - a) / 2).as_vec2());
                Box::new((0..=steps).map(move |at| {
                    slot(a + 2 * (way * at as f32 / steps.max(1) as f32).round().as_ivec2())
                }))
            }
        }
    }

    /// A room may be dragged between its corners, or between its corner cells.
    fn edges(&self, figure: Figure, from: Vec2, to: Vec2) -> Box<dyn Iterator<Item = Slot>> {
        let (extent, is_line) = ((to - from).abs(), matches!(figure, Figure::Point | Figure::Line));
        let (least, most) =
            ((from.min(to) + 0.3).floor().as_ivec2(), (from.max(to) - 0.3).ceil().as_ivec2());
        let run = move |axis: usize, across: i32, turns: u8| {
            (least[axis]..most[axis]).map(move |along| {
                let at = IVec2::new(2 * along + 1, 2 * across);
                Slot { at: if axis == 0 { at } else { IVec2::new(at.y, at.x) }, turns }
            })
        };
        let axis = usize::from(extent.y > extent.x);
        match () {
            () if extent.max_element() < 0.5 || least[axis] >= most[axis] => {
                Box::new(std::iter::once(self.nearest(from, None)))
            }
            () if is_line || extent.min_element() < 0.5 || least.cmpge(most).any() => {
                Box::new(run(axis, from[1 - axis].round() as i32, axis as u8))
            }
            // Each faces into the room.
            () => Box::new(
                run(0, least.y, 0)
                    .chain(run(1, least.x, 1))
                    .chain(run(0, most.y, 2))
                    .chain(run(1, most.x, 3)),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(min: [f32; 3], max: [f32; 3]) -> Grid {
        Grid::fitted(Bounds { min: min.into(), max: max.into() }, &[])
    }

    #[test]
    fn a_pieces_size_gives_its_grid() {
        let kit = [
            (grid([-2.0, -0.1, -2.0], [2.0, 0.05, 2.0]), Lies::InCells, 4.0),
            (grid([0.0, 0.0, 0.0], [1.8, 0.1, 1.8]), Lies::InCells, 1.8),
            (grid([-2.0, 0.0, -0.5], [2.0, 4.0, 0.5]), Lies::OnEdges, 4.0),
            (grid([-0.1, 0.0, 0.0], [0.1, 1.0, 3.0]), Lies::OnEdges, 3.0),
            (grid([-2.0, 0.0, -0.5], [0.5, 4.0, 2.0]), Lies::OnCorners, 4.0),
            (grid([-0.9, 0.0, -0.9], [0.9, 2.0, 0.9]), Lies::InCells, 2.0),
        ];
        for (grid, lies, cell) in kit {
            assert_eq!((grid.lies, grid.cell), (lies, Vec2::splat(cell)));
        }
        let fence = kit[3].0;
        let pose = fence.pose(fence.nearest(Vec2::new(0.5, 0.1), None), 0.0, 0);
        assert!(pose.transform_point3(Vec3::ZERO).length() < 1e-5);
        assert!(pose.transform_point3(Vec3::Z * 3.0).distance(Vec3::X * 3.0) < 1e-5);
    }

    #[test]
    fn each_figure_covers_its_slots_once() {
        let (floor, wall) =
            (grid([-1.0, 0.0, -1.0], [1.0, 0.1, 1.0]), grid([-1.0, 0.0, -0.1], [1.0, 2.0, 0.1]));
        let count = |grid: Grid, figure, from: [f32; 2], to: [f32; 2]| {
            let slots: Vec<_> =
                grid.covered(figure, from.into(), to.into()).map(|it| it.at).collect();
            assert_eq!(slots.iter().collect::<rustc_hash::FxHashSet<_>>().len(), slots.len());
            slots.len()
        };
        let figures = [Figure::Line, Figure::Rectangle, Figure::Outline];
        assert_eq!(figures.map(|it| count(floor, it, [3.5, -0.5], [-1.5, 2.5])), [6, 24, 16]);
        assert_eq!(figures.map(|it| count(wall, it, [3.5, -0.5], [-1.5, 2.5])), [6, 20, 20]);
        assert_eq!(count(wall, Figure::Outline, [-0.1, 0.1], [3.2, 1.9]), 10);
        assert_eq!(count(wall, Figure::Outline, [0.0, 0.1], [0.1, 3.0]), 3);
        assert_eq!(figures.map(|it| count(wall, it, [0.5, 0.1], [0.5, 0.1])), [1; 3]);
    }
}
