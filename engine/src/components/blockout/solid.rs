//! Each shape as a closed solid.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec3};
use manifold_rust::linalg::{Mat3x4, Vec2, Vec3};
use manifold_rust::manifold::Manifold;

use super::{Blockout, BlockoutOperation, BlockoutShape};

/// Around a whole circle.
const SEGMENTS: u32 = 24;
const USUAL_STEP: f64 = 0.18;
const MOST_STEPS: u32 = 256;
/// Corners are rounded to so many places in a metre. Faces that are meant to lie in one plane then
/// do, and no cut leaves a skin.
const PLACES_A_METRE: f64 = 1e4;

impl Blockout {
    pub(super) fn solid(&self, pose: &DAffine3) -> Manifold {
        let size = self.size.as_dvec3();
        let (half, wall) = (size / 2.0, f64::from(self.thickness).max(0.01));
        let is_hole = self.operation == BlockoutOperation::Subtract;
        let hollowed =
            |inside: DVec3, hollow: &dyn Fn() -> Manifold| match inside.min_element() > 0.0 {
                true => block(size, 0.0).difference(&hollow()),
                false => block(size, 0.0),
            };
        let own = match self.shape {
            BlockoutShape::Room if !is_hole => {
                let inside = size - DVec3::new(2.0, 1.0, 2.0) * wall;
                hollowed(inside, &|| block(inside.with_y(size.y), wall))
            }
            BlockoutShape::Box | BlockoutShape::Room => block(size, 0.0),
            BlockoutShape::Wedge => {
                sideways(vec![[-half.z, 0.0], [half.z, 0.0], [half.z, size.y]], size.x)
            }
            BlockoutShape::Stairs => sideways(self.stair_profile(size), size.x),
            BlockoutShape::Arch if is_hole => opening(size, 0.0),
            BlockoutShape::Arch => {
                let inside = size + DVec3::new(-2.0 * wall, -wall, 2.0);
                hollowed(inside, &|| opening(inside, -1.0))
            }
            BlockoutShape::Cylinder => {
                let angles = (0..SEGMENTS).map(|at| f64::from(at) / f64::from(SEGMENTS) * TAU);
                let rim = angles.map(|angle| [half.x * angle.cos(), half.z * angle.sin()]);
                extruded(rim.collect(), size.y, [DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO])
            }
        };
        let columns = [pose.x_axis, pose.y_axis, pose.z_axis, pose.translation];
        own.transform(&matrix(columns)).warp(|corner| {
            for value in [&mut corner.x, &mut corner.y, &mut corner.z] {
                *value = (*value * PLACES_A_METRE).round() / PLACES_A_METRE;
            }
        })
    }

    fn stair_profile(&self, size: DVec3) -> Vec<[f64; 2]> {
        let wanted =
            if self.steps == 0 { (size.y / USUAL_STEP).round() as u32 } else { self.steps };
        let steps = wanted.clamp(1, MOST_STEPS);
        let share = |step: u32| f64::from(step) / f64::from(steps);
        let corner = |along, up| [size.z * (share(along) - 0.5), size.y * share(up)];
        let treads =
            (1..=steps).rev().flat_map(|step| [corner(step, step), corner(step - 1, step)]);
        [corner(0, 0), corner(steps, 0)].into_iter().chain(treads).collect()
    }
}

fn matrix(columns: [DVec3; 4]) -> Mat3x4 {
    let [x, y, z, w] = columns.map(|it| Vec3::new(it.x, it.y, it.z));
    Mat3x4::from_cols(x, y, z, w)
}

/// `frame` has the ways of the outline's two axes and of its depth, and then its origin.
fn extruded(outline: Vec<[f64; 2]>, depth: f64, frame: [DVec3; 4]) -> Manifold {
    let outline = vec![outline.into_iter().map(|[x, y]| Vec2::new(x, y)).collect()];
    Manifold::extrude(&outline, depth, 0, 0.0, Vec2::new(1.0, 1.0)).transform(&matrix(frame))
}

fn block(size: DVec3, bottom: f64) -> Manifold {
    let least = Vec3::new(-size.x / 2.0, bottom, -size.z / 2.0);
    Manifold::cube(Vec3::new(size.x, size.y, size.z), false).translate(least)
}

/// An outline as it is seen from +X.
fn sideways(outline: Vec<[f64; 2]>, width: f64) -> Manifold {
    extruded(outline, width, [DVec3::NEG_Z, DVec3::Y, DVec3::X, DVec3::X * -width / 2.0])
}

/// A round-topped one, from `bottom` up to the size's height.
fn opening(size: DVec3, bottom: f64) -> Manifold {
    let (half, rise) = (size.x / 2.0, size.x.min(size.y) / 2.0);
    let angles = (0..=SEGMENTS / 2).map(|at| f64::from(at) / f64::from(SEGMENTS / 2) * PI);
    let top = angles.map(|angle| [half * angle.cos(), size.y - rise + rise * angle.sin()]);
    let outline = [[-half, bottom], [half, bottom]].into_iter().chain(top).collect();
    extruded(outline, size.z, [DVec3::X, DVec3::Y, DVec3::Z, DVec3::Z * -size.z / 2.0])
}
