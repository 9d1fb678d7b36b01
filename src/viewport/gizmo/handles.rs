//! The gizmo's handles as shapes on screen, which both painting and hit-testing use.

use std::f32::consts::TAU;

use egui::{Pos2, Vec2};
use glam::{Quat, Vec3};

use super::GizmoKind;
use crate::session::Axis;
use crate::viewport::screen::Screen;

/// The length of an axis handle on screen, in points.
pub(super) const REACH: f32 = 84.0;
const GRAB_DISTANCE: f32 = 8.0;
const RING_SEGMENTS: usize = 48;

/// The part of the gizmo that is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::viewport) enum Handle {
    Axis(Axis),
    /// The plane across an axis.
    Plane(Axis),
    /// Moves and turns in the plane of the screen, and scales all axes alike.
    Free,
}

impl Handle {
    /// One on each axis that the handle acts along, and zero on the others.
    pub(super) fn mask(self) -> Vec3 {
        match self {
            Self::Axis(axis) => axis.unit(),
            Self::Plane(axis) => Vec3::ONE - axis.unit(),
            Self::Free => Vec3::ONE,
        }
    }
}

/// Where the gizmo stands and how it is turned.
#[derive(Clone, Copy, Debug)]
pub(in crate::viewport) struct Pivot {
    pub(in crate::viewport) origin: Vec3,
    pub(in crate::viewport) rotation: Quat,
}

impl Pivot {
    pub(super) fn direction(self, axis: Axis) -> Vec3 {
        self.rotation * axis.unit()
    }
}

pub(super) enum Figure {
    /// From near the centre to the tip.
    Shaft([Pos2; 2]),
    Square([Pos2; 4]),
    Arc(Vec<Pos2>),
    Disc(Pos2, f32),
}

impl Figure {
    fn distance(&self, to: Pos2) -> f32 {
        match self {
            Self::Shaft(ends) => distance_to_path(ends, to),
            Self::Arc(points) => distance_to_path(points, to),
            Self::Disc(centre, radius) => (centre.distance(to) - radius).max(0.0),
            Self::Square([a, b, c, d]) => {
                let side = |from: Pos2, end: Pos2| cross(end - from, to - from) > 0.0;
                let sides = [side(*a, *b), side(*b, *c), side(*c, *d), side(*d, *a)];
                if sides == [sides[0]; 4] { 0.0 } else { f32::INFINITY }
            }
        }
    }
}

fn cross(a: Vec2, b: Vec2) -> f32 {
    a.x * b.y - a.y * b.x
}

fn distance_to_path(points: &[Pos2], to: Pos2) -> f32 {
    let to_segment = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        let share = ((to - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0);
        to.distance(ends[0] + along * share)
    };
    points.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)
}

/// The handles that can be seen from here. Those seen end-on are left out: dragging them is wild.
pub(in crate::viewport) struct Handles(pub(super) Vec<(Handle, Figure)>);

impl Handles {
    pub(in crate::viewport) fn new(kind: GizmoKind, pivot: Pivot, screen: &Screen) -> Self {
        let Some(centre) = screen.project(pivot.origin) else { return Self(Vec::new()) };
        let reach = REACH * screen.metres_per_point(pivot.origin);
        let layout = Layout { pivot, screen, reach, sight: screen.towards(pivot.origin) };
        let mut handles = Vec::new();
        if kind == GizmoKind::Rotate {
            let outer = |step| centre + Vec2::angled(ring_angle(step)) * REACH * 1.18;
            handles.push((Handle::Free, Figure::Arc((0..=RING_SEGMENTS).map(outer).collect())));
            handles.extend(Axis::ALL.map(|axis| (Handle::Axis(axis), layout.ring(axis))));
        } else {
            handles.push((Handle::Free, Figure::Disc(centre, 7.0)));
            for axis in Axis::ALL {
                handles.extend(layout.square(axis).map(|figure| (Handle::Plane(axis), figure)));
            }
            for axis in Axis::ALL {
                handles.extend(layout.shaft(axis).map(|figure| (Handle::Axis(axis), figure)));
            }
        }
        Self(handles)
    }

    pub(in crate::viewport) fn under(&self, pointer: Pos2) -> Option<Handle> {
        self.0
            .iter()
            .map(|(handle, figure)| (*handle, figure.distance(pointer)))
            .filter(|(_, distance)| *distance <= GRAB_DISTANCE)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(handle, _)| handle)
    }

    /// A point at which each handle can be grabbed.
    pub(in crate::viewport) fn grips(&self) -> impl Iterator<Item = (Handle, Pos2)> {
        self.0.iter().filter_map(|(handle, figure)| {
            let grip = match figure {
                Figure::Shaft([_, tip]) => *tip,
                Figure::Square([near, _, far, _]) => near.lerp(*far, 0.5),
                Figure::Arc(points) => *points.get(points.len() / 3)?,
                Figure::Disc(centre, _) => *centre,
            };
            Some((*handle, grip))
        })
    }
}

fn ring_angle(step: usize) -> f32 {
    TAU * step as f32 / RING_SEGMENTS as f32
}

struct Layout<'a> {
    pivot: Pivot,
    screen: &'a Screen,
    /// [`REACH`] in metres at the pivot.
    reach: f32,
    sight: Vec3,
}

impl Layout<'_> {
    fn point(&self, offset: Vec3) -> Option<Pos2> {
        self.screen.project(self.pivot.origin + offset * self.reach)
    }

    fn shaft(&self, axis: Axis) -> Option<Figure> {
        let direction = self.pivot.direction(axis);
        let ends = [self.point(direction * 0.16)?, self.point(direction)?];
        (direction.dot(self.sight).abs() < 0.985).then_some(Figure::Shaft(ends))
    }

    fn square(&self, axis: Axis) -> Option<Figure> {
        let [u, v] = axis.others().map(|other| self.pivot.direction(other));
        let corner = |along_u: f32, along_v: f32| self.point(u * along_u + v * along_v);
        let (near, far) = (0.28, 0.52);
        let corners =
            [corner(near, near)?, corner(far, near)?, corner(far, far)?, corner(near, far)?];
        (self.pivot.direction(axis).dot(self.sight).abs() > 0.2).then_some(Figure::Square(corners))
    }

    /// The half of the ring that faces the eye, or all of it when seen from along its axis.
    fn ring(&self, axis: Axis) -> Figure {
        let normal = self.pivot.direction(axis);
        let face_on = normal.dot(self.sight).abs() > 0.95;
        let back =
            self.sight.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        let side = normal.cross(back);
        let steps = if face_on { RING_SEGMENTS } else { RING_SEGMENTS / 2 };
        let on_ring = |angle: f32| self.point(side * angle.cos() - back * angle.sin());
        Figure::Arc((0..=steps).map(ring_angle).filter_map(on_ring).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewport::camera::OrbitCamera;
    use crate::viewport::screen::tests::screen_of;

    const AT_ORIGIN: Pivot = Pivot { origin: Vec3::ZERO, rotation: Quat::IDENTITY };

    #[test]
    fn every_handle_is_grabbed_at_its_grip() {
        let screen = screen_of(&OrbitCamera::default());
        for kind in [GizmoKind::Move, GizmoKind::Rotate, GizmoKind::Scale] {
            let handles = Handles::new(kind, AT_ORIGIN, &screen);
            assert_eq!(handles.grips().count(), if kind == GizmoKind::Rotate { 4 } else { 7 });
            for (handle, grip) in handles.grips() {
                assert_eq!(handles.under(grip), Some(handle));
            }
        }
    }

    #[test]
    fn the_gizmo_keeps_its_size_on_screen() {
        let mut camera = OrbitCamera::default();
        let grips = |camera: &OrbitCamera| -> Vec<_> {
            Handles::new(GizmoKind::Move, AT_ORIGIN, &screen_of(camera)).grips().collect()
        };
        let near = grips(&camera);
        camera.zoom(40.0, Vec3::ZERO);
        for ((_, near), (_, far)) in near.into_iter().zip(grips(&camera)) {
            assert!(near.distance(far) < 0.1);
        }
    }
}
