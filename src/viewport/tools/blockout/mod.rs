//! Drawing blockouts on any surface, and pushing their faces.

mod drawing;
mod faces;

use egui::{Key, Pos2, Ui};
use glam::{Affine3A, Vec3};
use khora_engine::components::{Blockout, BlockoutOperation, BlockoutShape};

use drawing::Drawing;
use faces::Face;

use super::{Claim, Tool, ToolContext, options};
use crate::session::{Addition, EditAction};
use crate::viewport::landing::FINE_STEP;
use crate::viewport::sketch::box_edges;
use crate::widgets::{EditorContext, Icon};

const SHAPES: [(BlockoutShape, &str); 6] = [
    (BlockoutShape::Box, "Box"),
    (BlockoutShape::Room, "Room"),
    (BlockoutShape::Wedge, "Wedge"),
    (BlockoutShape::Stairs, "Stairs"),
    (BlockoutShape::Arch, "Arch"),
    (BlockoutShape::Cylinder, "Cylinder"),
];
const OPERATIONS: [(BlockoutOperation, &str); 2] =
    [(BlockoutOperation::Add, "Solid"), (BlockoutOperation::Subtract, "Hole")];
/// A press that strays fewer points than this is a click, which selects.
const LEAST_DRAG: f32 = 5.0;

pub(super) struct BlockoutTool {
    shape: BlockoutShape,
    operation: BlockoutOperation,
    /// In metres, for each of the shapes.
    heights: [f32; SHAPES.len()],
    held: Option<Held>,
}

struct Held {
    pressed_at: Pos2,
    grip: Grip,
    /// What the drag has come to, once it is one.
    made: Option<(Blockout, Affine3A)>,
}

enum Grip {
    Face(Face),
    New(Drawing, Blockout),
}

impl Default for BlockoutTool {
    fn default() -> Self {
        let (shape, operation) = Default::default();
        Self { shape, operation, heights: [2.0, 3.0, 1.5, 2.0, 3.0, 3.0], held: None }
    }
}

/// Blockouts keep to the grid whether or not snapping is on, unless Ctrl is held.
fn step(on: &ToolContext<'_>) -> f32 {
    if on.modifiers.command {
        FINE_STEP
    } else {
        on.editor.session.preferences.state.snap.metres.max(FINE_STEP)
    }
}

fn drawing_at(on: &ToolContext<'_>) -> Option<Drawing> {
    Some(Drawing::on(on.editor.session, on.surface(|_| true)?, step(on)))
}

impl BlockoutTool {
    fn height(&mut self) -> &mut f32 {
        &mut self.heights[SHAPES.iter().position(|it| it.0 == self.shape).unwrap_or(0)]
    }

    fn is_cutting(&self, on: &ToolContext<'_>) -> bool {
        (self.operation == BlockoutOperation::Subtract) != on.modifiers.shift
    }

    fn new_shape(&self, on: &ToolContext<'_>) -> Option<Grip> {
        let (drawing, mut blockout) = (drawing_at(on)?, Blockout::default());
        blockout.shape = self.shape;
        if self.is_cutting(on) {
            blockout.operation = BlockoutOperation::Subtract;
            if blockout.shape == BlockoutShape::Room {
                blockout.shape = BlockoutShape::Box;
            }
        }
        Some(Grip::New(drawing, blockout))
    }

    fn show_faces(&self, on: &ToolContext<'_>) {
        let theme = on.editor.theme;
        let lit = Face::under(on).filter(|_| on.is_hovered).map(|face| face.middle());
        for face in Face::all(on) {
            let color = if lit == Some(face.middle()) {
                theme.viewport.highlight
            } else {
                theme.axis(face.axis)
            };
            on.dot(face.middle(), if face.is_seen(on) { 6.0 } else { 4.0 }, color);
        }
    }
}

impl Tool for BlockoutTool {
    fn name(&self) -> &'static str {
        "Blockout"
    }

    fn icon(&self) -> Icon {
        Icon::Cuboid
    }

    fn keys(&self) -> &'static [&'static str] {
        &["B"]
    }

    fn hint(&self) -> Option<&str> {
        Some(
            "Drag on a surface draws · Shift+drag cuts a hole · drag a dot to push its face · X next shape · Ctrl leaves the grid · Esc cancels",
        )
    }

    fn key(&mut self, key: Key, _: &EditorContext<'_>) -> Claim {
        if key != Key::X {
            return Claim::Passed;
        }
        self.shape = options::next(self.shape, &SHAPES);
        Claim::Taken
    }

    fn options(&mut self, ui: &mut Ui, _: &EditorContext<'_>) {
        options::choice(ui, &mut self.shape, &SHAPES);
        ui.add_space(10.0);
        options::choice(ui, &mut self.operation, &OPERATIONS);
        options::number(ui, ("Height", "m"), self.height(), (0.01, 1000.0));
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        let face = Face::under(on).filter(|_| !on.modifiers.shift).map(Grip::Face);
        self.held = face.or_else(|| self.new_shape(on)).map(|grip| Held {
            pressed_at: on.pointer,
            grip,
            made: None,
        });
        if self.held.is_some() { Claim::Taken } else { Claim::Passed }
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        let height = *self.height();
        let is_drag =
            |it: &&mut Held| it.made.is_some() || it.pressed_at.distance(on.pointer) >= LEAST_DRAG;
        let Some(held) = self.held.as_mut().filter(is_drag) else { return };
        let made = match &held.grip {
            Grip::Face(face) => face.pushed(on, held.pressed_at, step(on)),
            Grip::New(drawing, blockout) => drawing.shape(on, *blockout, height, step(on)),
        };
        let Some((blockout, pose)) = made.filter(|_| made != held.made) else { return };
        held.made = made;
        match &held.grip {
            Grip::Face(Face { id, .. }) => {
                let id = *id;
                on.editor.edit("Push face", move |edit| {
                    // Its origin moves, and its holes must not.
                    let children =
                        Vec::from_iter(edit.children(Some(id)).map(|it| (it, edit.world_pose(it))));
                    edit.insert(id, &blockout)?;
                    edit.set_world_pose(id, pose)?;
                    children
                        .into_iter()
                        .try_for_each(|(child, pose)| edit.set_world_pose(child, pose))
                });
            }
            Grip::New(..) if blockout.flaw().is_some() => on.editor.push(EditAction::AbortGesture),
            Grip::New(drawing, _) => on.editor.push(EditAction::Preview(
                Addition::Blockout(blockout),
                pose,
                drawing.parent(on.editor.session, blockout.operation),
            )),
        }
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        let Some(Held { grip, made: Some((blockout, _)), .. }) = self.held.take() else {
            return Claim::Passed;
        };
        let is_hole = blockout.operation == BlockoutOperation::Subtract;
        match (grip, blockout.flaw()) {
            (_, Some(flaw)) => on
                .editor
                .warn(format!("Nothing was drawn, as {flaw}; drag across the surface both ways")),
            (Grip::New(drawing, _), None) if is_hole && !drawing.is_on_blockout() => {
                on.editor.push(EditAction::AbortGesture);
                on.editor.warn("A hole cuts only blockouts, so begin the drag on one");
            }
            _ => {}
        }
        Claim::Taken
    }

    fn cancel(&mut self) {
        self.held = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        let theme = on.editor.theme;
        let color = |is_hole| if is_hole { theme.status.error } else { theme.viewport.highlight };
        if let Some(Held { made: Some((blockout, pose)), .. }) = &self.held {
            on.wire(
                box_edges(blockout.bounds(), *pose),
                color(blockout.operation == BlockoutOperation::Subtract),
            );
            let Vec3 { x, y, z } = blockout.size;
            return on.note(format!("{x} wide, {y} high, {z} deep"));
        }
        self.show_faces(on);
        if on.is_hovered
            && Face::under(on).is_none()
            && let Some(drawing) = drawing_at(on)
        {
            on.dot(drawing.start(), 3.5, color(self.is_cutting(on)));
        }
    }
}
