//! Move, Rotate and Scale: the gizmo, applied to the selection.

use egui::{Pos2, Ui};
use glam::{Affine3A, Quat, Vec3};
use khora_engine::components::{GlobalTransform, Transform};
use khora_engine::scene::EntityId;

use super::{Claim, Tool, ToolContext};
use crate::actions::{AppAction, ViewOption};
use crate::session::EditAction;
use crate::viewport::gizmo::{
    Axis, Change, Drag, GizmoKind, Handle, Handles, Pivot, paint_drag, paint_handles,
};
use crate::viewport::pick;
use crate::viewport::selected::bounds_of;
use crate::widgets::{EditorContext, Icon, NumberField};

/// A handle that has moved fewer points than this has only been clicked.
const LEAST_DRAG: f32 = 2.0;

pub(super) struct TransformTool {
    kind: GizmoKind,
    /// As they were last shown.
    handles: Option<Handles>,
    held: Option<Held>,
}

struct Held {
    drag: Drag,
    /// `None` until the pointer has really moved, so that a click on a handle changes nothing.
    change: Option<Change>,
    starts: Vec<(EntityId, Affine3A)>,
    /// From the lowest point of the selection up to the pivot.
    clearance: f32,
}

impl TransformTool {
    pub fn new(kind: GizmoKind) -> Self {
        Self { kind, handles: None, held: None }
    }

    /// Where the handle for an axis can be held.
    pub fn grip(&self, axis: usize) -> Option<Pos2> {
        let wanted = Handle::Axis(*Axis::ALL.get(axis)?);
        self.handles.as_ref()?.grips().find(|(handle, _)| *handle == wanted).map(|(_, at)| at)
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

    fn options(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        let mut steps = editor.session.preferences.state.snap;
        let (value, unit, step) = match self.kind {
            GizmoKind::Move => (&mut steps.metres, "m", 0.01),
            GizmoKind::Rotate => (&mut steps.degrees, "°", 0.2),
            GizmoKind::Scale => (&mut steps.scale, "×", 0.002),
        };
        let field = NumberField {
            unit,
            step,
            range: (0.001, 1000.0),
            width: 58.0,
            ..NumberField::new("Snap step", Some(*value))
        };
        if let Some(new) = field.show(ui) {
            *value = new;
            editor.push(AppAction::SetSnap(steps));
        }
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        let Some(pivot) = self.pivot(on) else { return Claim::Passed };
        let Some(handle) = Handles::new(self.kind, pivot, on.screen).under(on.pointer) else {
            return Claim::Passed;
        };
        let world = on.editor.engine().world();
        let start =
            |(id, root): &(EntityId, _)| Some((*id, world.get::<GlobalTransform>(*root)?.pose));
        self.held = Some(Held {
            drag: Drag::new(self.kind, handle, pivot, on.pointer),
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
        let surface =
            || pick::surface(on.editor.session, on.ray(), |it| !on.selected.is_outlined(it));
        let change = match sticks.then(surface).flatten() {
            Some(point) => Some(Change::MoveTo(point + Vec3::Y * held.clearance)),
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
        self.handles = self.pivot(on).map(|pivot| Handles::new(self.kind, pivot, on.screen));
        if let Some(Held { drag, change: Some(change), .. }) = &self.held {
            let handles = Handles::new(self.kind, drag.pivot_after(*change), on.screen);
            paint_handles(painter, theme, self.kind, &handles, Some(drag.handle));
            paint_drag(painter, theme, on.screen, (drag, *change), on.pointer);
        } else if let Some(handles) = &self.handles {
            let hovered = handles.under(on.pointer).filter(|_| on.is_hovered);
            paint_handles(painter, theme, self.kind, handles, hovered);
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
