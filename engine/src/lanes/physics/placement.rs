//! An entity's place in the world, split into what rapier can move and what it must build in.

use glam::{Affine3A, Mat3, Quat, Vec3};
use rapier3d::math::Pose;

use crate::components::{GlobalTransform, Transform};
use crate::data::{Entity, World};

/// Past this many metres, rapier's arithmetic overflows.
const FARTHEST: f32 = 1e7;
/// The share of a length below which a difference is taken for rounding.
const ROUNDING: f32 = 2e-4;

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub pose: Pose,
    pub stretch: Stretch,
}

impl Placement {
    /// As it was last drawn.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        Self::split(world, entity, &world.get::<GlobalTransform>(entity)?.pose)
    }

    /// With what systems have changed in this frame.
    pub fn latest(world: &World, entity: Entity) -> Option<Self> {
        Self::split(world, entity, &world.pose_of(entity))
    }

    fn split(world: &World, entity: Entity, whole: &Affine3A) -> Option<Self> {
        let (matrix, translation) = (Mat3::from(whole.matrix3), Vec3::from(whole.translation));
        let is_near = |it: Vec3| it.abs().cmplt(Vec3::splat(FARTHEST)).all();
        if !(is_near(translation) && columns(&matrix).into_iter().all(is_near)) {
            return None;
        }
        let own = world.get::<Transform>(entity).map_or(Vec3::ONE, |it| it.scale);
        let rotation = turn_of(matrix * Mat3::from_diagonal(Vec3::ONE.copysign(own)));
        let stretch = Stretch::new(Mat3::from_quat(rotation.inverse()) * matrix);
        Some(Self { pose: Pose::from_parts(translation, rotation), stretch })
    }
}

pub(super) fn columns(matrix: &Mat3) -> [Vec3; 3] {
    [matrix.x_axis, matrix.y_axis, matrix.z_axis]
}

fn turn_of(matrix: Mat3) -> Quat {
    let [x, y, z] = columns(&matrix).map(Vec3::normalize_or_zero);
    // What is scaled flat has lost an axis, which the other two give back.
    let or_across = |axis: Vec3, a: Vec3, b| if axis == Vec3::ZERO { a.cross(b) } else { axis };
    let mirror = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
    let (x, y) = (or_across(x, y, z).normalize_or_zero() * mirror, or_across(y, z, x));
    match x.cross(y).try_normalize() {
        Some(z) => Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize(),
        None => Quat::IDENTITY,
    }
}

/// A scale, and the shear of what is turned under a parent that is scaled unevenly.
#[derive(Clone, Copy)]
pub(super) struct Stretch(pub Mat3);

impl Stretch {
    fn new(matrix: Mat3) -> Self {
        let plain = Self(Mat3::from_diagonal(matrix.diagonal()));
        if plain.is_like(&Self(matrix)) { plain } else { Self(matrix) }
    }

    pub fn times(self, scale: Vec3) -> Self {
        Self(self.0 * Mat3::from_diagonal(scale))
    }

    pub fn scale(&self) -> Vec3 {
        Vec3::from(columns(&self.0).map(Vec3::length)).copysign(self.0.diagonal())
    }

    /// The scale that holds as much with no shear.
    pub fn unsheared(&self) -> Vec3 {
        let scale = self.scale();
        let kept = (self.0.determinant() / scale.element_product()).abs();
        if self.is_sheared() && kept.is_normal() { scale * kept.cbrt() } else { scale }
    }

    pub fn is_sheared(&self) -> bool {
        self.0 != Mat3::from_diagonal(self.0.diagonal())
    }

    pub fn is_even(&self) -> bool {
        let scale = self.scale().abs();
        !self.is_sheared() && scale.min_element() >= scale.max_element() * (1.0 - ROUNDING)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let mut pairs = columns(&self.0).into_iter().zip(columns(&other.0));
        pairs.all(|(a, b)| a.abs_diff_eq(b, ROUNDING * a.length()))
    }

    /// The same for two that agree to about four digits.
    pub fn rounded(&self) -> [u32; 9] {
        self.0.to_cols_array().map(|it| (it + 0.0).to_bits().wrapping_add(1 << 9) >> 10)
    }
}
