//! A tape between two points of the scene.

use glam::Vec3;

use super::{Claim, Tool, ToolContext};
use crate::viewport::sketch::note;
use crate::viewport::vertices::vertex_near;
use crate::widgets::Icon;

pub(crate) const NAME: &str = "Ruler";
/// A vertex within this many points of the pointer is what is meant.
const PULL: f32 = 10.0;

#[derive(Default)]
pub(super) struct MeasureTool {
    /// It stays until the next is drawn.
    tape: Option<[Vec3; 2]>,
}

fn pointed(on: &ToolContext<'_>) -> Option<Vec3> {
    let is_near = |at: &Vec3| on.project(*at).is_some_and(|it| it.distance(on.pointer) < PULL);
    let vertex = || vertex_near(on.editor.session, on.screen, on.pointer, |_| true).filter(is_near);
    (!on.modifiers.command).then(vertex).flatten().or_else(|| Some(on.surface(|_| true)?.point))
}

impl Tool for MeasureTool {
    fn name(&self) -> &'static str {
        NAME
    }

    fn icon(&self) -> Icon {
        Icon::Ruler
    }

    fn keys(&self) -> &'static [&'static str] {
        &["M"]
    }

    fn hint(&self) -> Option<&str> {
        Some(
            "Drag measures, from corner to corner where one is near · Ctrl ignores corners · Esc cancels",
        )
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        self.tape = pointed(on).map(|at| [at; 2]);
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        if let Some(([_, end], at)) = self.tape.as_mut().zip(pointed(on)) {
            *end = at;
        }
    }

    fn cancel(&mut self) {
        self.tape = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        let (theme, color) = (on.editor.theme, on.editor.theme.viewport.highlight);
        if let Some(at) = on.is_hovered.then(|| pointed(on)).flatten() {
            on.dot(at, 3.0, color);
        }
        let Some([from, to]) = self.tape.filter(|[from, to]| from != to) else { return };
        let corners = [from, from.with_x(to.x), to.with_y(from.y), to];
        for (leg, axis) in corners.windows(2).zip([0, 2, 1]) {
            on.wire([[leg[0], leg[1]]], theme.axis(axis));
        }
        on.wire([[from, to]], color);
        on.dot(from, 4.0, color);
        on.dot(to, 4.0, color);
        let Vec3 { x, y, z } = (to - from).abs();
        let text = format!("{:.2} m   X {x:.2}  Y {y:.2}  Z {z:.2}", from.distance(to));
        let at = on.project(to).unwrap_or(on.pointer);
        on.painter
            .ctx()
            .accesskit_node_builder(egui::Id::unique("tape"), |node| node.set_label(text.clone()));
        note(on.painter, theme, at, text);
    }
}
