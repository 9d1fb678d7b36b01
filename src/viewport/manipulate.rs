//! The gizmo, applied to the selection.

use egui::{Key, Painter, Pos2, Response, Ui};
use glam::{Affine3A, Quat, Vec3};
use khora_engine::components::{GlobalTransform, Parent, Transform, Visibility};
use khora_engine::data::{Checkpoint, Entity};
use khora_engine::scene::EntityId;
use rustc_hash::FxHashSet;

use super::commands::bounds_of;
use super::gizmo::{Axis, Change, Drag, Handle, Handles, Pivot, paint_drag, paint_handles};
use super::{Screen, pick};
use crate::actions::{SnapSteps, Tool, ViewOption};
use crate::session::{EditAction, Session};
use crate::widgets::PanelContext;

#[derive(Clone, Copy)]
pub(super) struct Options {
    tool: Tool,
    is_local: bool,
    is_about_centre: bool,
    snap: Option<SnapSteps>,
    sticks_to_surfaces: bool,
}

impl Options {
    /// Holding Ctrl turns snapping the other way.
    pub fn new(tool: Tool, on: &FxHashSet<ViewOption>, steps: SnapSteps, ui: &Ui) -> Self {
        Self {
            tool,
            // Scaling a turned thing along the world's axes would shear it.
            is_local: on.contains(&ViewOption::LocalAxes) || tool == Tool::Scale,
            is_about_centre: on.contains(&ViewOption::AboutCentre),
            snap: (on.contains(&ViewOption::Snap) != ui.input(|input| input.modifiers.command))
                .then_some(steps),
            sticks_to_surfaces: on.contains(&ViewOption::SnapToSurface),
        }
    }
}

struct Held {
    drag: Drag,
    /// `None` until the pointer has really moved, so that a click on a handle changes nothing.
    change: Option<Change>,
    starts: Vec<(EntityId, Affine3A)>,
    /// From the lowest point of the selection up to the pivot.
    clearance: f32,
}

#[derive(Default)]
enum Grip {
    #[default]
    Free,
    Held(Box<Held>),
    /// Escape was pressed, and the button is still down.
    Cancelled,
}

#[derive(Default)]
pub(super) struct Manipulator {
    /// The selection's revision and the world's moment that the lists below are for.
    listed: (u64, Checkpoint),
    /// The selected entities that lie under no other and are not locked, the primary one last.
    roots: Vec<(EntityId, Entity)>,
    /// The selected entities and all below them, sorted.
    outlined: Vec<Entity>,
    handles: Option<Handles>,
    grip: Grip,
}

impl Manipulator {
    pub fn is_dragging(&self) -> bool {
        !matches!(self.grip, Grip::Free)
    }

    pub fn grip(&self, axis: usize) -> Option<Pos2> {
        let wanted = Handle::Axis(*Axis::ALL.get(axis)?);
        self.handles.as_ref()?.grips().find(|(handle, _)| *handle == wanted).map(|(_, at)| at)
    }

    pub fn outlined(&mut self, session: &Session) -> &[Entity] {
        self.list(session);
        &self.outlined
    }

    pub fn roots(&mut self, session: &Session) -> &[(EntityId, Entity)] {
        self.list(session);
        &self.roots
    }

    pub fn is_outlined(&self, entity: Entity) -> bool {
        self.outlined.binary_search(&entity).is_ok()
    }

    fn list(&mut self, session: &Session) {
        let (world, selection) = (session.engine.world(), &session.selection);
        let (revision, since) =
            std::mem::replace(&mut self.listed, (selection.revision(), world.checkpoint()));
        let is_reshaped = world.has_changed::<Parent>(since)
            || world.has_changed::<EntityId>(since)
            || world.has_changed::<Visibility>(since);
        if revision == selection.revision() && !is_reshaped {
            return;
        }
        let is_selected =
            |entity| world.get::<EntityId>(entity).is_some_and(|id| selection.contains(*id));
        let entities = selection.ids().iter().filter_map(|id| Some((*id, session.entity(*id)?)));
        self.roots = entities
            .filter(|(_, entity)| !world.lineage(*entity).skip(1).any(is_selected))
            .collect();
        self.outlined = self.roots.iter().flat_map(|(_, root)| world.subtree(*root)).collect();
        self.outlined.sort_unstable();
        self.roots.retain(|(_, root)| !session.is_locked(*root));
    }

    fn pivot(&self, session: &Session, options: Options) -> Option<Pivot> {
        let (world, (_, primary)) = (session.engine.world(), *self.roots.last()?);
        let pose = world.get::<GlobalTransform>(primary)?.pose;
        let signs = Vec3::ONE.copysign(world.get::<Transform>(primary)?.scale);
        let own =
            (pose * Affine3A::from_scale(signs)).to_scale_rotation_translation().1.normalize();
        let origin = if options.is_about_centre {
            bounds_of(world, &self.outlined).center()
        } else {
            pose.translation.into()
        };
        Some(Pivot {
            origin,
            rotation: if options.is_local && own.is_finite() { own } else { Quat::IDENTITY },
        })
    }

    /// Says whether the pointer is the gizmo's.
    pub fn show(
        &mut self,
        painter: &Painter,
        response: &Response,
        cx: &PanelContext<'_>,
        screen: &Screen,
        options: Options,
    ) -> bool {
        let session = cx.session;
        let pivot = self.pivot(session, options).filter(|_| !session.is_playing());
        self.handles = pivot.map(|pivot| Handles::new(options.tool, pivot, screen));
        let (pointer, pressed_at, is_down, is_cancelled) = response.ctx.input(|input| {
            let press = |event: &egui::Event| match event {
                egui::Event::PointerButton {
                    pos,
                    button: egui::PointerButton::Primary,
                    pressed: true,
                    modifiers,
                    ..
                } if !modifiers.alt => Some(*pos),
                _ => None,
            };
            (
                input.pointer.latest_pos(),
                input.events.iter().find_map(press),
                input.pointer.primary_down(),
                input.key_pressed(Key::Escape),
            )
        });
        let under = |at| self.handles.as_ref()?.under(at);
        let hovered = response.hover_pos().and_then(under);
        if let Some((at, pivot)) = pressed_at
            .zip(pivot)
            .filter(|_| response.is_pointer_button_down_on() || response.hovered())
            && let Some(handle) = under(at)
        {
            let world = session.engine.world();
            let starts = self
                .roots
                .iter()
                .filter_map(|(id, root)| Some((*id, world.get::<GlobalTransform>(*root)?.pose)))
                .collect();
            let clearance = pivot.origin.y - bounds_of(world, &self.outlined).min.y;
            self.grip = Grip::Held(Box::new(Held {
                drag: Drag::new(options.tool, handle, pivot, at),
                change: None,
                starts,
                clearance,
            }));
        }
        if is_cancelled && matches!(self.grip, Grip::Held(_)) {
            self.grip = Grip::Cancelled;
            cx.push(EditAction::AbortGesture);
        }

        let mut is_taken = matches!(self.grip, Grip::Cancelled);
        if let (Grip::Held(held), Some(pointer)) = (&mut self.grip, pointer) {
            let is_outlined = |entity| self.outlined.binary_search(&entity).is_ok();
            let sticks = options.sticks_to_surfaces
                && held.drag.tool == Tool::Move
                && held.drag.handle == Handle::Free;
            let surface = sticks
                .then(|| pick::surface(session, screen.ray(pointer), |it| !is_outlined(it)))
                .flatten();
            let change = surface
                .map(|point| Change::MoveTo(point + Vec3::Y * held.clearance))
                .or_else(|| held.drag.follow(screen, pointer, options.snap));
            let has_moved = held.change.is_some() || pointer.distance(held.drag.grabbed_at) > 2.0;
            if let Some(change) = change.filter(|change| has_moved && held.change != Some(*change))
            {
                held.change = Some(change);
                cx.push(held.edit(change));
            }
            if let Some(change) = held.change {
                let handles = Handles::new(held.drag.tool, held.drag.pivot_after(change), screen);
                paint_handles(painter, cx.theme, held.drag.tool, &handles, Some(held.drag.handle));
                paint_drag(painter, cx.theme, screen, (&held.drag, change), pointer);
            }
            // A mere click on a handle still goes on to what lies behind it.
            is_taken = held.change.is_some() || is_down;
        }
        if let Some(handles) = self
            .handles
            .as_ref()
            .filter(|_| !matches!(&self.grip, Grip::Held(held) if held.change.is_some()))
        {
            paint_handles(painter, cx.theme, options.tool, handles, hovered);
        }
        if !is_down {
            self.grip = Grip::Free;
        }
        is_taken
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
        let verb = ["Move", "Rotate", "Scale"][self.drag.tool as usize];
        EditAction::Pose(verb, self.starts.iter().map(|(id, start)| (*id, moved(*start))).collect())
    }
}
