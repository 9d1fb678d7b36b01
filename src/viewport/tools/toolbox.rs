//! Holds the tools, and turns the pointer's events into their gestures.

use std::any::Any;

use egui::{Event, InputState, Key, Modifiers, PointerButton, Pos2, Response};

use super::place::PlaceTool;
use super::select::SelectTool;
use super::transform::TransformTool;
use super::{Claim, Tool, ToolContext};
use crate::session::EditAction;
use crate::viewport::gizmo::GizmoKind;
use crate::widgets::{DraggedAsset, EditorContext};

/// One of the toolbox's tools.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Which {
    Select,
    Place,
    Listed(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Gesture {
    None,
    Of(Which),
    /// It has been given up, and the button is still down.
    Cancelled,
}

pub(crate) struct Toolbox {
    select: SelectTool,
    place: PlaceTool,
    listed: Vec<Box<dyn Tool>>,
    in_hand: Which,
    gesture: Gesture,
}

impl Toolbox {
    pub(super) fn new(listed: Vec<Box<dyn Tool>>) -> Self {
        let (select, place) = Default::default();
        Self { select, place, listed, in_hand: Which::Listed(0), gesture: Gesture::None }
    }

    /// Adds a tool, in place of any other of its name.
    pub fn add(&mut self, tool: Box<dyn Tool>) {
        match self.listed.iter_mut().find(|held| held.name() == tool.name()) {
            Some(held) => *held = tool,
            None => self.listed.push(tool),
        }
    }

    /// Those that can be chosen.
    pub fn tools(&self) -> impl Iterator<Item = &dyn Tool> {
        let is_replaced = self.listed.iter().any(|tool| tool.name() == self.select.name());
        let select = (!is_replaced).then_some(&self.select as &dyn Tool);
        select.into_iter().chain(self.listed.iter().map(Box::as_ref))
    }

    /// Select and the gizmos, which the toolbar has.
    pub fn handlers(&self) -> impl Iterator<Item = &dyn Tool> {
        self.tools().filter(|tool| self.is_handler(*tool))
    }

    /// All the others, which have a strip of their own.
    pub fn builders(&self) -> impl Iterator<Item = &dyn Tool> {
        self.tools().filter(|tool| !self.is_handler(*tool))
    }

    fn is_handler(&self, tool: &dyn Tool) -> bool {
        let gizmos = [GizmoKind::Move, GizmoKind::Rotate, GizmoKind::Scale].map(GizmoKind::verb);
        tool.name() == self.select.name() || gizmos.contains(&tool.name())
    }

    pub fn put_down(&mut self) {
        self.in_hand = Which::Listed(0);
    }

    /// Escape puts a tool of the strip down, unless it has a gesture to cancel.
    pub fn key(&mut self, key: Key, editor: &EditorContext<'_>) -> Claim {
        let name = self.in_hand().name();
        if key == Key::Escape
            && self.gesture == Gesture::None
            && self.builders().any(|it| it.name() == name)
        {
            self.in_hand().cancel();
            self.put_down();
            return Claim::Taken;
        }
        self.in_hand().key(key, editor)
    }

    pub fn choose(&mut self, name: &str) {
        let place = self.listed.iter().position(|tool| tool.name() == name);
        self.in_hand = place.map_or(Which::Select, Which::Listed);
    }

    pub fn in_hand(&mut self) -> &mut dyn Tool {
        self.tool(self.in_hand)
    }

    pub fn is_in_gesture(&self) -> bool {
        !matches!(self.gesture, Gesture::None | Gesture::Of(Which::Place))
    }

    /// Where the gizmo's handle for an axis can be held.
    pub fn grip(&self, axis: usize) -> Option<Pos2> {
        let Which::Listed(place) = self.in_hand else { return None };
        (&*self.listed[place] as &dyn Any).downcast_ref::<TransformTool>()?.grip(axis)
    }

    /// One pass of the view. `is_navigating` while the pointer steers the camera.
    pub fn run(&mut self, response: &Response, on: &ToolContext<'_>, is_navigating: bool) {
        let is_playing = on.editor.session.is_playing();
        let (pressed_at, is_down, is_escaped) = response.ctx.input(|input| {
            (left_press(input), input.pointer.primary_down(), input.key_pressed(Key::Escape))
        });
        let dragged = response.dnd_hover_payload::<DraggedAsset>().filter(|_| !is_playing);
        let is_here = response.is_pointer_button_down_on() || response.hovered();
        let in_hand = if is_playing { Which::Select } else { self.in_hand };

        if let Some((pointer, modifiers)) = pressed_at.filter(|_| is_here && !is_navigating) {
            self.drop_gesture();
            self.begin(in_hand, &ToolContext { pointer, modifiers, ..*on });
        } else if let Some(asset) = dragged.as_ref().filter(|_| self.gesture == Gesture::None) {
            self.place.file.clone_from(&asset.0);
            self.begin(Which::Place, on);
        }
        if let Gesture::Of(which) = self.gesture {
            let is_lost = match which {
                Which::Select => is_navigating,
                Which::Place => dragged.is_none(),
                Which::Listed(_) => is_playing,
            };
            if is_escaped || is_lost {
                self.give_up(on);
                // A file may be dragged back in.
                self.gesture =
                    if which == Which::Place { Gesture::None } else { Gesture::Cancelled };
            } else {
                self.tool(which).update(on);
            }
        }
        let is_released = match self.gesture {
            Gesture::Of(Which::Place) => response.ctx.input(|input| input.pointer.any_released()),
            _ => !is_down,
        };
        if is_released {
            self.finish(on);
        }
        if response.secondary_clicked() && !is_navigating && !on.modifiers.alt {
            SelectTool::aim_menu(on);
        }

        self.select.show(on);
        if in_hand != Which::Select {
            self.tool(in_hand).show(on);
        }
    }

    /// Forgets a gesture whose view has gone. Its edits stay, as they do when the button comes up.
    pub fn drop_gesture(&mut self) {
        if let Gesture::Of(which) = std::mem::replace(&mut self.gesture, Gesture::None) {
            self.tool(which).cancel();
        }
    }

    fn begin(&mut self, which: Which, on: &ToolContext<'_>) {
        for which in [which, Which::Select] {
            if self.tool(which).begin(on) == Claim::Taken {
                self.gesture = Gesture::Of(which);
                return;
            }
        }
    }

    fn finish(&mut self, on: &ToolContext<'_>) {
        if let Gesture::Of(which) = std::mem::replace(&mut self.gesture, Gesture::None)
            && self.tool(which).commit(on) == Claim::Passed
        {
            self.select.begin(on);
            self.select.commit(on);
        }
    }

    fn give_up(&mut self, on: &ToolContext<'_>) {
        if matches!(self.gesture, Gesture::Of(Which::Place | Which::Listed(_)))
            && !on.editor.session.is_playing()
        {
            on.editor.push(EditAction::AbortGesture);
        }
        self.drop_gesture();
    }

    fn tool(&mut self, which: Which) -> &mut dyn Tool {
        match which {
            Which::Select => &mut self.select,
            Which::Place => &mut self.place,
            Which::Listed(place) => &mut *self.listed[place],
        }
    }
}

/// Where the left button went down in this pass, and with which keys, unless that was to orbit.
fn left_press(input: &InputState) -> Option<(Pos2, Modifiers)> {
    input.events.iter().find_map(|event| match *event {
        Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed: true,
            modifiers,
            ..
        } if !modifiers.alt => Some((pos, modifiers)),
        _ => None,
    })
}
