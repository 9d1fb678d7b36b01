//! Sets of the cells that a shadow map is divided into, so that only those need be redrawn.

use std::ops::{BitAnd, BitOr, Not};

use glam::{UVec2, Vec2};

/// A row of bits for each of 16 rows, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cells(pub [u16; Self::SIDE as usize]);

impl Cells {
    /// It matches `CELLS_A_SIDE` in `geometry.wgsl`.
    pub const SIDE: u32 = 16;
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u16::MAX; _]);

    /// Those that a rectangle in clip space touches.
    pub fn within(low: Vec2, high: Vec2) -> Self {
        if low.cmpgt(Vec2::ONE).any() || high.cmplt(Vec2::NEG_ONE).any() {
            return Self::NONE;
        }
        let cell = |at: Vec2| {
            ((at * Vec2::new(0.5, -0.5) + 0.5) * Self::SIDE as f32)
                .as_uvec2()
                .map(|it| it.min(Self::SIDE - 1))
        };
        let (first, last) = (cell(Vec2::new(low.x, high.y)), cell(Vec2::new(high.x, low.y)));
        let row = (u16::MAX << first.x) & (u16::MAX >> (Self::SIDE - 1 - last.x));
        Self(std::array::from_fn(
            |y| if (first.y..=last.y).contains(&(y as u32)) { row } else { 0 },
        ))
    }

    /// Those within `margin` of the convex hull of points in clip space, and a few more.
    pub fn around(points: &[Vec2], margin: f32) -> Self {
        /// How far the hull's sides may lean, as X for each Y.
        const SLOPES: [f32; 9] = [-6.0, -2.0, -1.0, -0.4, 0.0, 0.4, 1.0, 2.0, 6.0];
        let span = |along: Vec2| {
            let reach = margin * along.abs().element_sum();
            let ends = points.iter().map(|it| it.dot(along));
            ends.fold((f32::MAX, f32::MIN), |(low, high), it| {
                (low.min(it - reach), high.max(it + reach))
            })
        };
        let (spans, (bottom, top)) =
            (SLOPES.map(|slope| span(Vec2::new(1.0, -slope))), span(Vec2::Y));
        Self(std::array::from_fn(|row| {
            let edge = |row: usize| 1.0 - 2.0 * row as f32 / Self::SIDE as f32;
            let (upper, lower) = (edge(row).min(top), edge(row + 1).max(bottom));
            let (mut left, mut right) = (f32::MIN, f32::MAX);
            for (slope, (low, high)) in SLOPES.into_iter().zip(spans) {
                left = left.max(low + (slope * upper).min(slope * lower));
                right = right.min(high + (slope * upper).max(slope * lower));
            }
            let across = Self::within(Vec2::new(left, -1.0), Vec2::new(right, 1.0)).0[row];
            if lower <= upper { across } else { 0 }
        }))
    }

    /// With their neighbours.
    pub fn widened(self) -> Self {
        let rows = self.0.map(|row| row | row << 1 | row >> 1);
        Self(std::array::from_fn(|y| {
            rows[y.saturating_sub(1)] | rows[y] | rows[(y + 1).min(rows.len() - 1)]
        }))
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// The first cell of the rectangle round them, and the first past it.
    pub fn extent(self) -> (UVec2, UVec2) {
        let columns = self.0.into_iter().fold(0, u16::bitor);
        let top = self.0.iter().position(|row| *row != 0).unwrap_or(0);
        let bottom = self.0.iter().rposition(|row| *row != 0).map_or(0, |row| row + 1);
        let (left, right) = (columns.trailing_zeros(), u16::BITS - columns.leading_zeros());
        (UVec2::new(left.min(right), top as u32), UVec2::new(right, bottom as u32))
    }
}

impl BitAnd for Cells {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & other.0[row]))
    }
}

impl BitOr for Cells {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] | other.0[row]))
    }
}

impl Not for Cells {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(u16::not))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_holds_every_point_inside_it_and_little_else() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let corners = [(); 3].map(|()| Vec2::new(random.f32(), random.f32()) * 2.4 - 1.2);
            let cells = Cells::around(&corners, 0.0);
            for _ in 0..50 {
                let inside =
                    corners[0].lerp(corners[1], random.f32()).lerp(corners[2], random.f32());
                assert_eq!(Cells::within(inside, inside) & !cells, Cells::NONE);
            }
        }
        assert!(Cells::around(&[Vec2::NEG_ONE, Vec2::ONE], 0.0).count() <= 3 * Cells::SIDE);
        assert_eq!(Cells::around(&[], 0.1), Cells::NONE);
    }
}
