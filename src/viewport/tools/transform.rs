//! Move, Rotate and Scale: the gizmo, applied to the selection.

use egui::Pos2;
use glam::{Affine3A, Quat, Vec3};
use khora_engine::components::{GlobalTransform, Transform};
use khora_engine::scene::EntityId;

use super::{Claim, Tool, ToolContext};
use crate::actions::ViewOption;
use crate::session::{Axis, EditAction, bounds_of};
use crate::viewport::gizmo::{
    Change, Drag, GizmoKind, Handle, Handles, Pivot, paint_drag, paint_handles,
};
use crate::viewport::vertices::vertex_near;
use crate::widgets::Icon;

/// A handle that has moved fewer points than this has only been clicked.
const LEAST_DRAG: f32 = 2.0;

pub(super) struct TransformTool {
    kind: GizmoKind,
    /// As they were last shown.
    handles: Option<Handles>,
    held: Option<Held>,
    snaps_to_vertices: bool,
}

struct Held {
    drag: Drag,
    /// `None` until the pointer has really moved, so that a click on a handle changes nothing.
    change: Option<Change>,
    starts: Vec<(EntityId, Affine3A)>,
    /// From the lowest point of the selection up to the pivot.
    clearance: f32,
    /// The corner that it is held by, which goes to others' corners.
    vertex: Option<Vec3>,
}

impl TransformTool {
    pub fn new(kind: GizmoKind) -> Self {
        Self { kind, handles: None, held: None, snaps_to_vertices: false }
    }

    /// Where the handle for an axis can be held.
    pub fn grip(&self, axis: usize) -> Option<Pos2> {
        let wanted = Handle::Axis(*Axis::ALL.get(axis)?);
        self.handles.as_ref()?.grips().find(|(handle, _)| *handle == wanted).map(|(_, at)| at)
    }

    /// While moves snap to vertices, the selection's that is at the pointer.
    fn vertex(&self, on: &ToolContext<'_>) -> Option<Vec3> {
        self.snaps_to_vertices.then(|| {
            vertex_near(on.editor.session, on.screen, on.pointer, |it| on.selected.is_outlined(it))
        })?
    }

    fn pivot(&self, on: &ToolContext<'_>) -> Option<Pivot> {
        let (world, (_, primary)) = (on.editor.engine().world(), *on.selected.roots.last()?);
        let pose = world.get::<GlobalTransform>(primary)?.pose;
        let signs = Vec3::ONE.copysign(world.get::<Transform>(primary)?.scale);
        let own =
            (pose * Affine3A::from_scale(signs)).to_scale_rotation_translation().1.normalize();
        let origin = match on.is_on(ViewOption::AboutCentre) {
            true => bounds_of(world, &on.selected.outlined).center(),
            false => pose.translation.into(),
        };
        // Scaling a turned thing along the world's axes would shear it.
        let is_local = on.is_on(ViewOption::LocalAxes) || self.kind == GizmoKind::Scale;
        Some(Pivot {
            origin,
            rotation: if is_local && own.is_finite() { own } else { Quat::IDENTITY },
        })
    }
}

impl Tool for TransformTool {
    fn name(&self) -> &'static str {
        self.kind.verb()
    }

    fn icon(&self) -> Icon {
        match self.kind {
            GizmoKind::Move => Icon::Move,
            GizmoKind::Rotate => Icon::RotateCw,
            GizmoKind::Scale => Icon::Scaling,
        }
    }

    fn keys(&self) -> &'static [&'static str] {
        match self.kind {
            GizmoKind::Move => &["W"],
            GizmoKind::Rotate => &["E"],
            GizmoKind::Scale => &["R"],
        }
    }

    fn hint(&self) -> Option<&str> {
        self.snaps_to_vertices.then_some(
            "Drag a corner of the selection onto another's · V stops snapping to vertices",
        )
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        let Some(pivot) = self.pivot(on) else { return Claim::Passed };
        let handle = Handles::new(self.kind, pivot, on.screen).under(on.pointer);
        let vertex = self.vertex(on).filter(|_| handle.is_none_or(|it| it == Handle::Free));
        let Some(handle) = handle.or(vertex.map(|_| Handle::Free)) else { return Claim::Passed };
        let world = on.editor.engine().world();
        let start =
            |(id, root): &(EntityId, _)| Some((*id, world.get::<GlobalTransform>(*root)?.pose));
        self.held = Some(Held {
            drag: Drag::new(self.kind, handle, pivot, on.pointer)
                .relative(on.is_on(ViewOption::SnapRelative)),
            vertex,
            change: None,
            starts: on.selected.roots.iter().filter_map(start).collect(),
            clearance: pivot.origin.y - bounds_of(world, &on.selected.outlined).min.y,
        });
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        let Some(held) = &mut self.held else { return };
        let sticks = on.is_on(ViewOption::SnapToSurface)
            && self.kind == GizmoKind::Move
            && held.drag.handle == Handle::Free;
        let (session, is_other) = (on.editor.session, |it| !on.selected.is_outlined(it));
        let on_surface =
            || Some(session.first_hit(on.ray(), is_other)?.point + Vec3::Y * held.clearance);
        let on_vertex = |own| {
            Some(
                held.drag.pivot.origin + vertex_near(session, on.screen, on.pointer, is_other)?
                    - own,
            )
        };
        let change = match held.vertex.and_then(on_vertex).or_else(|| sticks.then(on_surface)?) {
            Some(place) => Some(Change::MoveTo(place)),
            None => held.drag.follow(on.screen, on.pointer, on.snap()),
        };
        let has_moved =
            held.change.is_some() || on.pointer.distance(held.drag.grabbed_at) > LEAST_DRAG;
        if let Some(change) = change.filter(|change| has_moved && held.change != Some(*change)) {
            held.change = Some(change);
            on.editor.push(held.edit(change));
        }
    }

    /// A mere click on a handle still goes on to what lies behind it.
    fn commit(&mut self, _: &ToolContext<'_>) -> Claim {
        match self.held.take() {
            Some(Held { change: Some(_), .. }) => Claim::Taken,
            _ => Claim::Passed,
        }
    }

    fn cancel(&mut self) {
        self.held = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        let (painter, theme) = (on.painter, on.editor.theme);
        self.snaps_to_vertices = self.kind == GizmoKind::Move && on.is_on(ViewOption::SnapToVertex);
        self.handles = self.pivot(on).map(|pivot| Handles::new(self.kind, pivot, on.screen));
        if let Some(Held { drag, change: Some(change), vertex, .. }) = &self.held {
            let handles = Handles::new(self.kind, drag.pivot_after(*change), on.screen);
            paint_handles(painter, theme, self.kind, &handles, Some(drag.handle));
            paint_drag(painter, theme, on.screen, (drag, *change), on.pointer);
            if let Some(vertex) = vertex {
                on.dot(
                    *vertex + drag.pivot_after(*change).origin - drag.pivot.origin,
                    4.5,
                    theme.viewport.highlight,
                );
            }
        } else if let Some(handles) = &self.handles {
            let hovered = handles.under(on.pointer).filter(|_| on.is_hovered);
            paint_handles(painter, theme, self.kind, handles, hovered);
            if let Some(vertex) =
                (on.is_hovered && hovered.is_none()).then(|| self.vertex(on)).flatten()
            {
                on.dot(vertex, 4.5, theme.viewport.highlight);
            }
        }
    }
}

impl Held {
    fn edit(&self, change: Change) -> EditAction {
        let Pivot { origin, rotation } = self.drag.pivot;
        let moved = |start: Affine3A| {
            let arm = Vec3::from(start.translation) - origin;
            let (shape, place) = match change {
                Change::MoveTo(place) => (start, place + arm),
                Change::Turn { .. } => (
                    Affine3A::from_quat(change.rotation()) * start,
                    origin + change.rotation() * arm,
                ),
                Change::Scale(factors) => {
                    // Each entity is stretched along its own axis that lies nearest each of the gizmo's.
                    let own = Vec3::AXES.map(|axis| {
                        factors[(rotation.inverse() * start.transform_vector3(axis))
                            .abs()
                            .max_position()]
                    });
                    (
                        start * Affine3A::from_scale(own.into()),
                        origin + rotation * (rotation.inverse() * arm * factors),
                    )
                }
            };
            Affine3A { translation: place.into(), ..shape }
        };
        let verb = self.drag.kind.verb();
        EditAction::Pose(verb, self.starts.iter().map(|(id, start)| (*id, moved(*start))).collect())
    }
}
