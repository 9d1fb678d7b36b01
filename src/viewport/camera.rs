//! The editor's own camera, which is not part of the scene.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, EulerRot, Quat, UVec2, Vec2, Vec3};
use khora_engine::lanes::render::{Lens, RenderView};

use crate::actions::Side;
use crate::session::CameraSpot;

const FIELD_OF_VIEW: f32 = 50.0 * PI / 180.0;
const NEAREST: f32 = 0.02;
const FARTHEST: f32 = 50_000.0;
/// An orthographic eye stands this many distances back, so that zooming in cuts nothing away.
const ORTHOGRAPHIC_SETBACK: f32 = 4.0;
const LEAST_SETBACK: f32 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Projection {
    Perspective,
    Orthographic,
    /// Orthographic because a side was chosen: orbiting away brings perspective back.
    Side(Side),
}

/// Looks at a pivot from a distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OrbitCamera {
    pivot: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
    projection: Projection,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        let projection = Projection::Perspective;
        Self { pivot: Vec3::ZERO, yaw: 0.6, pitch: -0.45, distance: 9.0, projection }
    }
}

impl OrbitCamera {
    /// Stands at `pose`, turning about what lies `distance` ahead.
    pub(super) fn at(pose: Affine3A, distance: f32) -> Self {
        let forward = pose.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let distance = distance.clamp(NEAREST, FARTHEST);
        let camera = Self {
            pivot: Vec3::from(pose.translation) + forward * distance,
            yaw: (-forward.x).atan2(-forward.z),
            pitch: forward.y.clamp(-1.0, 1.0).asin(),
            distance,
            projection: Projection::Perspective,
        };
        if camera.pivot.is_finite() { camera } else { Self::default() }
    }

    pub(super) fn spot(&self) -> CameraSpot {
        let Self { pivot, yaw, pitch, distance, projection } = *self;
        CameraSpot {
            pivot,
            yaw,
            pitch,
            distance,
            is_orthographic: projection != Projection::Perspective,
        }
    }

    /// None if the spot, which comes from a file, is no place.
    pub(super) fn from_spot(spot: CameraSpot) -> Option<Self> {
        let CameraSpot { pivot, yaw, pitch, distance, is_orthographic } = spot;
        let projection =
            if is_orthographic { Projection::Orthographic } else { Projection::Perspective };
        let is_sound = pivot.is_finite()
            && yaw.is_finite()
            && pitch.abs() <= FRAC_PI_2
            && (NEAREST..=FARTHEST).contains(&distance);
        is_sound.then_some(Self { pivot, yaw, pitch, distance, projection })
    }

    pub(super) fn pivot(&self) -> Vec3 {
        self.pivot
    }

    pub(super) fn distance(&self) -> f32 {
        self.distance
    }

    pub(super) fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn eye_offset(&self) -> f32 {
        match self.projection {
            Projection::Perspective => self.distance,
            _ => (self.distance * ORTHOGRAPHIC_SETBACK).max(LEAST_SETBACK),
        }
    }

    pub(super) fn pose(&self) -> Affine3A {
        let rotation = self.rotation();
        Affine3A::from_rotation_translation(
            rotation,
            self.pivot + rotation * Vec3::Z * self.eye_offset(),
        )
    }

    fn lens(&self) -> Lens {
        match self.projection {
            Projection::Perspective => Lens::Perspective { fov: FIELD_OF_VIEW.to_degrees() },
            _ => Lens::Orthographic { height: 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan() },
        }
    }

    pub(super) fn view(&self, size: UVec2) -> RenderView {
        let mut view = RenderView::new(size);
        view.position = self.pose().translation.into();
        view.rotation = self.rotation();
        view.lens = self.lens();
        view.near = (self.distance / 200.0).clamp(0.005, 1.0);
        view.far = self.eye_offset() + (self.distance * 50.0).max(1000.0);
        view
    }

    /// The axis across which a grid is useful from here.
    pub(super) fn grid_normal(&self) -> Vec3 {
        match self.projection {
            Projection::Side(_) => self.rotation() * Vec3::Z,
            _ => Vec3::Y,
        }
    }

    pub(super) fn label(&self) -> &'static str {
        match self.projection {
            Projection::Perspective => "Perspective",
            Projection::Orthographic => "Orthographic",
            Projection::Side(side) => side.label(),
        }
    }

    /// Turns about the pivot by `angles` radians: x to the right, y downwards.
    pub(super) fn orbit(&mut self, angles: Vec2) {
        if let Projection::Side(_) = self.projection {
            self.projection = Projection::Perspective;
        }
        self.yaw -= angles.x;
        self.pitch = (self.pitch - angles.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Turns about the eye instead.
    pub(super) fn look(&mut self, angles: Vec2) {
        self.projection = Projection::Perspective;
        let eye = Vec3::from(self.pose().translation);
        self.orbit(angles);
        self.pivot = eye - self.rotation() * Vec3::Z * self.distance;
    }

    /// Moves by `offset` metres along the camera's own axes.
    pub(super) fn shift(&mut self, offset: Vec3) {
        self.pivot += self.rotation() * offset;
    }

    /// Scales the distance by `factor`, while `anchor` holds its place on screen.
    pub(super) fn zoom(&mut self, factor: f32, anchor: Vec3) {
        let distance = (self.distance * factor).clamp(NEAREST, FARTHEST);
        self.pivot = anchor + (self.pivot - anchor) * (distance / self.distance);
        self.distance = distance;
    }

    /// Moves the pivot along the line of sight to `depth` from the eye, which stays where it is.
    pub(super) fn focus_at(&mut self, depth: f32) {
        if self.projection == Projection::Perspective {
            *self = Self { yaw: self.yaw, ..Self::at(self.pose(), depth) };
        }
    }

    /// Brings a sphere wholly into a view of the given width over height.
    pub(super) fn frame(&mut self, centre: Vec3, radius: f32, aspect: f32) {
        let half_angle = ((FIELD_OF_VIEW / 2.0).tan() * aspect.clamp(0.1, 1.0)).atan();
        if centre.is_finite() && radius.is_finite() {
            self.pivot = centre;
            self.distance = (1.1 * radius / half_angle.sin()).clamp(NEAREST, FARTHEST);
        }
    }

    pub(super) fn view_from(&mut self, side: Side) {
        (self.yaw, self.pitch) = match side {
            Side::Top => (0.0, -FRAC_PI_2),
            Side::Bottom => (0.0, FRAC_PI_2),
            Side::Front => (0.0, 0.0),
            Side::Back => (PI, 0.0),
            Side::Right => (FRAC_PI_2, 0.0),
            Side::Left => (-FRAC_PI_2, 0.0),
        };
        self.projection = Projection::Side(side);
    }

    pub(super) fn toggle_orthographic(&mut self) {
        self.projection = match self.projection {
            Projection::Perspective => Projection::Orthographic,
            _ => Projection::Perspective,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewport::screen::tests::screen_of;

    #[test]
    fn zooming_keeps_the_point_under_the_cursor_in_place() {
        let mut camera = OrbitCamera::default();
        let anchor = Vec3::new(2.0, 0.0, 1.0);
        for _ in 0..2 {
            let before = screen_of(&camera).project(anchor).unwrap();
            camera.zoom(0.6, anchor);
            assert!(screen_of(&camera).project(anchor).unwrap().distance(before) < 0.05);
            camera.toggle_orthographic();
        }
    }

    #[test]
    fn looking_round_and_refocusing_leave_the_eye_where_it_is() {
        let mut camera = OrbitCamera::default();
        let eye = camera.pose().translation;
        camera.look(Vec2::new(0.7, -0.2));
        camera.focus_at(3.0);
        assert!(camera.pose().translation.distance(eye) < 1e-4);
    }

    #[test]
    fn orbiting_away_from_a_side_brings_perspective_back() {
        let mut camera = OrbitCamera::default();
        camera.view_from(Side::Top);
        assert!(screen_of(&camera).forward().abs_diff_eq(Vec3::NEG_Y, 1e-6));
        assert!(matches!(camera.lens(), Lens::Orthographic { .. }));
        camera.orbit(Vec2::new(0.1, -0.1));
        assert!(matches!(camera.lens(), Lens::Perspective { .. }));
    }
}
