//! Rows and grids of copies, dragged out from the selection.

use egui::Ui;
use glam::{Affine3A, IVec3, Vec3};
use khora_engine::assets::Bounds;

use super::paint::tidy;
use super::{Claim, Tool, ToolContext, options};
use crate::session::{LevelAction, MOST_IN_A_STROKE, bounds_of, too_many};
use crate::viewport::sketch::box_edges;
use crate::widgets::{EditorContext, Icon};

/// Of the copies' boxes.
const MOST_SHOWN: usize = 400;

#[derive(Default)]
pub(super) struct ArrayTool {
    /// In metres, between two copies' boxes.
    gap: f32,
    pull: Option<Pull>,
}

struct Pull {
    bounds: Bounds,
    is_upward: bool,
    from: Vec3,
    /// Along each axis, with the sign of its way.
    copies: IVec3,
}

impl Pull {
    fn pointed(&self, on: &ToolContext<'_>) -> Option<Vec3> {
        let (middle, ahead) = (self.bounds.center(), on.screen.forward().with_y(0.0));
        match self.is_upward {
            true => {
                Some(Vec3::Y * on.screen.on_plane(on.pointer, middle, ahead.try_normalize()?)?.y)
            }
            false => on.on_level(middle.y),
        }
    }

    fn pitch(&self, gap: f32) -> Vec3 {
        let size = self.bounds.size().map(|side| if side > 0.01 { tidy(side, 0.03) } else { 1.0 });
        (size + gap).max(Vec3::splat(0.01))
    }

    /// From the selection to each copy.
    fn moves(&self, gap: f32) -> impl Iterator<Item = Affine3A> {
        let (count, step) = (self.copies.abs(), self.pitch(gap) * self.copies.signum().as_vec3());
        let places = (0..=count.y).flat_map(move |y| {
            (0..=count.z).flat_map(move |z| (0..=count.x).map(move |x| IVec3::new(x, y, z)))
        });
        places.skip(1).map(move |place| Affine3A::from_translation(place.as_vec3() * step))
    }
}

impl Tool for ArrayTool {
    fn name(&self) -> &'static str {
        "Array"
    }

    fn icon(&self) -> Icon {
        Icon::Grid3x3
    }

    fn keys(&self) -> &'static [&'static str] {
        &["A"]
    }

    fn hint(&self) -> Option<&str> {
        Some(
            "Click selects · drag lays out copies of the selection · Shift+drag stacks them · Esc cancels",
        )
    }

    fn options(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        ui.label(if editor.selection().is_empty() {
            "Click something, then drag."
        } else {
            "Drag to lay out copies."
        });
        options::number(ui, ("Gap", "m"), &mut self.gap, (-1000.0, 1000.0));
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        let bounds = bounds_of(on.editor.engine().world(), &on.selected.outlined);
        let pull =
            Pull { bounds, is_upward: on.modifiers.shift, from: Vec3::ZERO, copies: IVec3::ZERO };
        self.pull =
            pull.pointed(on).filter(|_| !bounds.is_empty()).map(|from| Pull { from, ..pull });
        if self.pull.is_some() { Claim::Taken } else { Claim::Passed }
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        if let Some(pull) = &mut self.pull
            && let Some(to) = pull.pointed(on)
        {
            let most = Vec3::splat(MOST_IN_A_STROKE as f32 + 1.0);
            pull.copies =
                ((to - pull.from) / pull.pitch(self.gap)).round().clamp(-most, most).as_ivec3();
        }
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        let Some(pull) = self.pull.take().filter(|it| it.copies != IVec3::ZERO) else {
            return Claim::Passed;
        };
        match Vec::from_iter(pull.moves(self.gap).take(MOST_IN_A_STROKE + 1)) {
            moves if moves.len() > MOST_IN_A_STROKE => on.editor.warn(too_many()),
            moves => on.editor.push(LevelAction::Array(moves)),
        }
        Claim::Taken
    }

    fn cancel(&mut self) {
        self.pull = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        let Some(pull) = self.pull.as_ref().filter(|it| it.copies != IVec3::ZERO) else { return };
        for by in pull.moves(self.gap).take(MOST_SHOWN) {
            on.wire(box_edges(pull.bounds, by), on.editor.theme.viewport.highlight);
        }
        let IVec3 { x, y, z } = pull.copies.abs() + 1;
        on.note(if pull.is_upward { format!("{y} high") } else { format!("{x} × {z}") });
    }
}
