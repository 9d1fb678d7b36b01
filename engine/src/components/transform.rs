//! Where an entity is.

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

use crate::data::Component;

/// The entity's place, relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[component(domain = Spatial)]
pub struct Transform {
    /// Its position. Y is up.
    #[field(unit = "m", step = 0.02)]
    pub translation: Vec3,
    /// Its angles about X, Y and Z, composed Y, then X, then Z.
    #[field(unit = "°", step = 0.5)]
    pub rotation: Vec3,
    /// Its size along each of its own axes. A negative one mirrors.
    #[field(step = 0.01)]
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Transform {
    /// Unturned and of unit scale, at `translation`.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Vec3::ZERO, scale: Vec3::ONE }
    }

    /// The angles as one rotation.
    #[inline]
    pub fn orientation(&self) -> Quat {
        if self.rotation == Vec3::ZERO {
            return Quat::IDENTITY;
        }
        let Vec3 { x, y, z } = self.rotation * 1_f32.to_radians();
        Quat::from_euler(EulerRot::YXZ, y, x, z)
    }

    /// Turns to `orientation`, by the angles that lie nearest to the present ones.
    pub fn set_orientation(&mut self, orientation: Quat) {
        let old = self.rotation;
        let (y, x, z) = orientation.as_dquat().normalize().to_euler(EulerRot::YXZ);
        let plain = (glam::DVec3::new(x, y, z) * 1_f64.to_degrees()).as_vec3();
        let spellings = if 90.0 - plain.x.abs() < 0.05 {
            // Facing straight up or down, Y and Z turn about one axis: either may keep its value.
            let sign = plain.x.signum();
            let (x, turn) = (90.0 * sign, plain.y - sign * plain.z);
            [Vec3::new(x, turn + sign * old.z, old.z), Vec3::new(x, old.y, sign * (old.y - turn))]
        } else {
            [plain, Vec3::new(180.0 - plain.x, plain.y + 180.0, plain.z + 180.0)]
        };
        let [a, b] = spellings.map(|angles| angles + ((old - angles) / 360.0).round() * 360.0);
        let change = |angles: Vec3| (angles - old).abs().element_sum();
        let nearest = if change(b) < change(a) { b } else { a };
        self.rotation = if nearest.is_finite() { nearest } else { old };
    }

    /// From the entity to its parent.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.orientation(), self.translation)
    }

    /// The transform nearest to `pose`, spelt as much like this one as it can be: numbers that
    /// still fit keep their bits, and the others lose the noise of rounding. Shear is dropped.
    #[must_use]
    pub fn moved_to(&self, pose: &Affine3A) -> Self {
        let matrix = Mat3::from(pose.matrix3);
        let lengths =
            Vec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
        let mut scale = lengths.copysign(self.scale);
        if scale.element_product() * matrix.determinant() < 0.0 {
            // The axis that has turned furthest from where it pointed is the mirrored one.
            let before = Mat3::from_quat(self.orientation());
            let kept = |axis: usize| before.col(axis).dot(matrix.col(axis)) / scale[axis];
            let mirrored = (0..3).min_by(|a, b| kept(*a).total_cmp(&kept(*b))).unwrap_or(0);
            scale[mirrored] *= -1.0;
        }
        let mut moved = *self;
        let [x, y, _] = [0, 1, 2].map(|axis| matrix.col(axis) / scale[axis]);
        if let Some(z) = x.cross(y).try_normalize() {
            moved.set_orientation(Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)));
        }
        Self {
            translation: settle(pose.translation.into(), self.translation, 1e-5),
            rotation: settle(moved.rotation, self.rotation, 1e-3),
            scale: settle(scale, self.scale, 1e-6),
        }
    }
}

/// `old` where `new` is within rounding of it, else the shortest decimal that is.
fn settle(new: Vec3, old: Vec3, noise: f32) -> Vec3 {
    let settle = |axis: usize| {
        let (new, old) = (new[axis], old[axis]);
        let fits = |number: &f32| (number - new).abs() <= noise.max(new.abs() * 4e-7);
        let rounded = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5]
            .map(|unit: f64| ((f64::from(new) * unit).round() / unit) as f32 + 0.0);
        std::iter::once(old).chain(rounded).find(fits).unwrap_or(new)
    };
    Vec3::new(settle(0), settle(1), settle(2))
}

/// The entity's place in the world, which the engine derives from the transforms above it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component)]
#[component(domain = Spatial, runtime)]
#[non_exhaustive]
pub struct GlobalTransform {
    /// From the entity to the world.
    pub pose: Affine3A,
    /// Whether it or one of its ancestors is hidden, or it is concealed.
    pub hidden: bool,
    /// The same, leaving concealment aside.
    pub(super) hides_children: bool,
}

impl GlobalTransform {
    /// Where the entity's origin is.
    pub fn position(&self) -> Vec3 {
        self.pose.translation.into()
    }
}
