//! What a drag of one handle amounts to.

use std::f32::consts::{PI, TAU};

use egui::Pos2;
use glam::{Quat, Vec3};

use super::GizmoKind;
use super::handles::{Handle, Pivot, REACH};
use crate::actions::SnapSteps;
use crate::session::{Axis, round_to};
use crate::viewport::screen::Screen;

/// A scale of zero could never be dragged back.
const LEAST_SCALE: f32 = 1e-3;

/// The change since a drag began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::viewport) enum Change {
    /// The pivot goes to this point in the world.
    MoveTo(Vec3),
    /// Degrees about an axis through the pivot.
    Turn { axis: Vec3, degrees: f32 },
    /// Factors along the pivot's axes.
    Scale(Vec3),
}

/// A handle that is held.
pub(in crate::viewport) struct Drag {
    pub(in crate::viewport) kind: GizmoKind,
    pub(in crate::viewport) handle: Handle,
    /// Where the gizmo stood when it was grabbed.
    pub(in crate::viewport) pivot: Pivot,
    pub(in crate::viewport) grabbed_at: Pos2,
    /// Radians swept so far, which may be more than a full turn.
    swept: f32,
    /// A move goes by whole steps from where it began, and not to the grid.
    is_relative: bool,
}

impl Drag {
    pub(in crate::viewport) fn new(
        kind: GizmoKind,
        handle: Handle,
        pivot: Pivot,
        at: Pos2,
    ) -> Self {
        Self { kind, handle, pivot, grabbed_at: at, swept: 0.0, is_relative: false }
    }

    pub(in crate::viewport) fn relative(self, is_relative: bool) -> Self {
        Self { is_relative, ..self }
    }

    /// The change with the pointer at `pointer`, unless it has left the handle's plane.
    pub(in crate::viewport) fn follow(
        &mut self,
        screen: &Screen,
        pointer: Pos2,
        snap: Option<SnapSteps>,
    ) -> Option<Change> {
        match self.kind {
            GizmoKind::Move => self.moved(screen, pointer, snap.map(|steps| steps.metres)),
            GizmoKind::Rotate => self.turned(screen, pointer, snap.map(|steps| steps.degrees)),
            GizmoKind::Scale => self.scaled(screen, pointer, snap.map(|steps| steps.scale)),
        }
    }

    /// The way from the grab to the pointer, in the handle's plane and along the pivot's axes.
    fn travel(&self, screen: &Screen, pointer: Pos2) -> Option<Vec3> {
        let origin = self.pivot.origin;
        let normal = match self.handle {
            Handle::Axis(axis) => {
                screen.towards(origin).reject_from(self.pivot.direction(axis)).try_normalize()?
            }
            Handle::Plane(axis) => self.pivot.direction(axis),
            Handle::Free => screen.forward(),
        };
        let on_plane = |at| screen.on_plane(at, origin, normal);
        let travel = on_plane(pointer)? - on_plane(self.grabbed_at)?;
        Some(self.pivot.rotation.inverse() * travel * self.handle.mask())
    }

    fn moved(&self, screen: &Screen, pointer: Pos2, step: Option<f32>) -> Option<Change> {
        let Pivot { origin, rotation } = self.pivot;
        let travel = self.travel(screen, pointer)?;
        let step = step.unwrap_or_else(|| finest_visible_step(screen, origin));
        let snapped = |values: Vec3| values.map(|value| round_to(value, step));
        Some(Change::MoveTo(if rotation.is_near_identity() && !self.is_relative {
            // The place is rounded and not the distance, so an off-grid wall lands on the grid.
            Vec3::select(self.handle.mask().cmpgt(Vec3::ZERO), snapped(origin + travel), origin)
        } else {
            origin + rotation * snapped(travel)
        }))
    }

    fn turned(&mut self, screen: &Screen, pointer: Pos2, step: Option<f32>) -> Option<Change> {
        let origin = self.pivot.origin;
        let sight = screen.towards(origin);
        let axis = match self.handle {
            Handle::Axis(axis) | Handle::Plane(axis) => self.pivot.direction(axis),
            Handle::Free => -screen.forward(),
        };
        let centre = screen.project(origin)?;
        if axis.dot(sight).abs() < 0.2 {
            // An edge-on ring is a line, so it rolls as the pointer slides along it.
            let tangent = sight.cross(axis);
            let along = egui::vec2(tangent.dot(screen.right()), -tangent.dot(screen.up()));
            self.swept = (pointer - self.grabbed_at).dot(along.normalized()) / REACH;
        } else {
            let clockwise = (pointer - centre).angle() - (self.grabbed_at - centre).angle();
            let angle = clockwise * axis.dot(sight).signum();
            self.swept += (angle - self.swept + PI).rem_euclid(TAU) - PI;
        }
        Some(Change::Turn { axis, degrees: round_to(self.swept.to_degrees(), step.unwrap_or(0.1)) })
    }

    fn scaled(&self, screen: &Screen, pointer: Pos2, step: Option<f32>) -> Option<Change> {
        let moved = pointer - self.grabbed_at;
        let factor = if self.handle == Handle::Free {
            ((moved.x - moved.y) / REACH).exp2()
        } else {
            let arm = self.grabbed_at - screen.project(self.pivot.origin)?;
            1.0 + moved.dot(arm) / arm.length_sq().max(1.0)
        };
        let factor = round_to(factor, step.unwrap_or(0.01));
        let factor = if factor == 0.0 { step.unwrap_or(LEAST_SCALE) } else { factor };
        let along_handle = self.handle.mask().cmpgt(Vec3::ZERO);
        factor
            .is_finite()
            .then(|| Change::Scale(Vec3::select(along_handle, Vec3::splat(factor), Vec3::ONE)))
    }

    /// The figures shown beside the pointer.
    pub(in crate::viewport) fn describe(&self, change: Change) -> String {
        let per_axis = |values: Vec3, unit: &str| {
            let held =
                Axis::ALL.into_iter().filter(|axis| self.handle.mask().dot(axis.unit()) > 0.0);
            let parts: Vec<_> = held
                .map(|axis| format!("{} {:.2}{unit}", axis.letter(), values.dot(axis.unit())))
                .collect();
            parts.join("   ")
        };
        match change {
            Change::MoveTo(place) => {
                per_axis(self.pivot.rotation.inverse() * (place - self.pivot.origin), " m")
            }
            Change::Turn { degrees, .. } => format!("{degrees:.1}°"),
            Change::Scale(factors) if self.handle == Handle::Free => format!("{:.2}×", factors.x),
            Change::Scale(factors) => per_axis(factors, "×"),
        }
    }

    /// Where the gizmo stands after `change`.
    pub(in crate::viewport) fn pivot_after(&self, change: Change) -> Pivot {
        match change {
            Change::MoveTo(origin) => Pivot { origin, ..self.pivot },
            Change::Turn { .. } | Change::Scale(_) => self.pivot,
        }
    }
}

impl Change {
    /// The turn as a rotation in the world.
    pub(in crate::viewport) fn rotation(self) -> Quat {
        match self {
            Self::Turn { axis, degrees } => Quat::from_axis_angle(axis, degrees.to_radians()),
            Self::MoveTo(_) | Self::Scale(_) => Quat::IDENTITY,
        }
    }
}

/// The power of ten just under a point on screen: digits beyond it would be noise in the file.
pub(in crate::viewport) fn finest_visible_step(screen: &Screen, at: Vec3) -> f32 {
    10_f32.powi(screen.metres_per_point(at).max(1e-6).log10().floor() as i32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewport::camera::OrbitCamera;
    use crate::viewport::screen::tests::screen_of;

    /// Drags `handle` through points of the world, given relative to the pivot.
    fn dragged(
        kind: GizmoKind,
        handle: Handle,
        origin: Vec3,
        path: &[Vec3],
        snap: Option<SnapSteps>,
    ) -> Change {
        let screen = screen_of(&OrbitCamera::default());
        let on_screen = |offset: &Vec3| screen.project(origin + *offset).unwrap();
        let pivot = Pivot { origin, rotation: Quat::IDENTITY };
        let mut drag = Drag::new(kind, handle, pivot, on_screen(&path[0]));
        let changes: Vec<_> =
            path.iter().map(|at| drag.follow(&screen, on_screen(at), snap)).collect();
        changes.last().unwrap().unwrap()
    }

    #[test]
    fn an_axis_drag_follows_the_pointer_and_leaves_the_other_axes_alone() {
        let origin = Vec3::new(0.0, 0.123_456, 0.654_321);
        let change = dragged(
            GizmoKind::Move,
            Handle::Axis(Axis::X),
            origin,
            &[Vec3::X, Vec3::X * 2.5],
            None,
        );
        assert_eq!(change, Change::MoveTo(origin.with_x(1.5)));
    }

    #[test]
    fn an_off_grid_wall_snaps_to_exact_grid_coordinates() {
        let snap = SnapSteps { metres: 0.1, ..SnapSteps::default() };
        let path = [Vec3::ZERO, Vec3::new(0.56, 0.0, -1.0)];
        let change = dragged(
            GizmoKind::Move,
            Handle::Plane(Axis::Y),
            Vec3::new(0.137, 0.0, 0.31),
            &path,
            Some(snap),
        );
        assert_eq!(change, Change::MoveTo(Vec3::new(0.7, 0.0, -0.7)));
    }

    #[test]
    fn a_ring_turns_the_way_it_is_dragged_and_past_a_full_turn() {
        let path = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::X, Vec3::NEG_Z];
        let change = dragged(GizmoKind::Rotate, Handle::Axis(Axis::Y), Vec3::ZERO, &path, None);
        assert_eq!(change, Change::Turn { axis: Vec3::Y, degrees: 540.0 });
    }

    #[test]
    fn scaling_never_reaches_zero() {
        let change = dragged(
            GizmoKind::Scale,
            Handle::Axis(Axis::Y),
            Vec3::ZERO,
            &[Vec3::Y, Vec3::ZERO],
            None,
        );
        assert_eq!(change, Change::Scale(Vec3::new(1.0, LEAST_SCALE, 1.0)));
    }
}
