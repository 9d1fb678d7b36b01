//! One touch of a round brush on a height field.

use glam::{IVec2, Vec2, Vec4};

use super::field::{HeightField, Point};
use crate::core::within;

/// The widest brush, in cells from its middle to its rim.
const LONGEST_REACH: f32 = 128.0;

/// What a brush does at its middle. Toward its rim it does less. Shares go from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sculpt {
    /// Raises the ground by so many metres, or lowers it.
    Raise(f32),
    /// Evens it out by this share.
    Smooth(f32),
    /// Brings it toward a height.
    Flatten {
        /// In metres above the terrain's origin.
        height: f32,
        /// How much of the way it goes.
        share: f32,
    },
    /// Covers it with one of its materials.
    Paint {
        /// From 0 to 3.
        layer: u8,
        /// How much of the others it covers.
        share: f32,
    },
}

impl HeightField {
    /// `at` and `radius` are in the metres of a terrain whose side is `size`. The error is the cause.
    pub fn sculpted(&self, size: f32, at: Vec2, radius: f32, how: Sculpt) -> Result<Self, String> {
        let (middle, reach) = (self.place_of(at, size), radius / size * self.cells as f32);
        if reach > LONGEST_REACH {
            let metres = radius * LONGEST_REACH / reach;
            return Err(format!(
                "A brush's radius is past the limit of {LONGEST_REACH} cells, which is {metres:.1} m \
                 on this terrain"
            ));
        }
        if !(middle.is_finite() && reach > 0.0) {
            return Err("The terrain or the brush has no size".into());
        }
        // A narrower one could fall between the points.
        let reach = reach.max(1.0);
        let mut new = self.clone();
        let [first, last] = [middle - reach, middle + reach]
            .map(|it| it.clamp(Vec2::NEG_ONE, Vec2::splat(self.cells as f32 + 1.0)));
        new.change(first.ceil().as_ivec2(), last.floor().as_ivec2(), |at, point| {
            let inside = (1.0 - at.as_vec2().distance(middle) / reach).max(0.0);
            match inside * inside * (3.0 - 2.0 * inside) {
                0.0 => point,
                force => self.touched((at, point), how, force, reach),
            }
        });
        Ok(new)
    }

    fn touched(&self, (at, point): (IVec2, Point), how: Sculpt, force: f32, reach: f32) -> Point {
        let part = |share: f32| within(share, 0.0, 1.0) * force;
        let toward = |height: f32, share| point.height + (height - point.height) * part(share);
        let height = match how {
            Sculpt::Raise(metres) => point.height + metres * force,
            Sculpt::Flatten { height, share } => toward(height, share),
            Sculpt::Smooth(share) => toward(self.mean_around(at, reach), share),
            Sculpt::Paint { layer, share } => {
                return Point { shares: covered(point.shares, layer.min(3), part(share)), ..point };
            }
        };
        Point { height: if height.is_finite() { height } else { point.height }, ..point }
    }

    /// A wide brush looks further, or it would only ever take off the finest bumps.
    fn mean_around(&self, at: IVec2, reach: f32) -> f32 {
        let far = (reach / 8.0).ceil() as i32;
        let ways = [IVec2::X, IVec2::Y, IVec2::new(far, far), IVec2::new(far, -far)];
        let pairs = ways.map(|way| self.point(at + way).height + self.point(at - way).height);
        pairs.iter().sum::<f32>() / 8.0
    }
}

fn covered(shares: [u8; 4], layer: u8, share: f32) -> [u8; 4] {
    // Rounding down lets the lightest touch count.
    let mut left = (Vec4::from(shares.map(f32::from)) * (1.0 - share)).as_u8vec4().to_array();
    left[usize::from(layer)] = 0;
    left[usize::from(layer)] = left.into_iter().fold(255, u8::saturating_sub);
    left
}
