//! What a tool is, and what it is given.

use std::any::Any;
use std::cell::RefCell;

use egui::{Color32, Key, Modifiers, Painter, Pos2, Ui};
use glam::{Affine3A, Vec3};
use khora_engine::components::{Drawn, Terrain};
use khora_engine::data::Entity;
use khora_engine::lanes::render::{OverlayLine, Ray};
use rustc_hash::FxHashSet;

use crate::actions::{SnapSteps, ViewOption};
use crate::viewport::landing::{Landing, Surface, landing, on_level};
use crate::viewport::markers::Marker;
use crate::viewport::selected::Selected;
use crate::viewport::sketch::{self, Sketch};
use crate::viewport::{OrbitCamera, Screen};
use crate::widgets::{EditorContext, Icon};

/// Whether a tool takes a gesture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// It does.
    Taken,
    /// It has no use for it, so the gesture selects.
    Passed,
}

/// A way of working in the viewport. It gets a button there, and a command.
///
/// A gesture is `begin`, any number of `update`s, and `commit` or `cancel`. Its edits
/// are one undo step, which Escape takes back. While the scene plays, gestures only select.
pub trait Tool: Any {
    /// Its command's label. The command's id is `tool.` and this, in lower case with `_` for spaces.
    fn name(&self) -> &'static str;

    /// What its button shows.
    fn icon(&self) -> Icon;

    /// The shortcuts that take it up, written as in the settings file.
    fn keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// How to use it, shown in the status bar while it is in hand.
    fn hint(&self) -> Option<&str> {
        None
    }

    /// Draws its settings over the view, while it is in hand.
    fn options(&mut self, _ui: &mut Ui, _editor: &EditorContext<'_>) {}

    /// A key has gone down, with no other held, while it is in hand. One that it takes is no shortcut.
    fn key(&mut self, _key: Key, _editor: &EditorContext<'_>) -> Claim {
        Claim::Passed
    }

    /// The left button has gone down.
    fn begin(&mut self, on: &ToolContext<'_>) -> Claim;

    /// The gesture goes on. It is called at least once, and whether or not the pointer has moved.
    fn update(&mut self, _on: &ToolContext<'_>) {}

    /// The button has come up. If it passes now, that was a click on whatever lies there.
    fn commit(&mut self, _on: &ToolContext<'_>) -> Claim {
        Claim::Taken
    }

    /// The gesture is given up.
    fn cancel(&mut self) {}

    /// Paints its handles or its preview, while it is in hand, in a gesture or not.
    fn show(&mut self, _on: &ToolContext<'_>) {}
}

/// A view, and the pointer over it.
#[derive(Clone, Copy)]
pub struct ToolContext<'a> {
    /// For reading the scene and asking for edits.
    pub editor: &'a EditorContext<'a>,
    /// Paints over the picture.
    pub painter: &'a Painter,
    /// Where the pointer is, or last was.
    pub pointer: Pos2,
    /// Whether it is over the view.
    pub is_hovered: bool,
    /// The keys that are held with it.
    pub modifiers: Modifiers,
    pub(in crate::viewport) screen: &'a Screen,
    pub(in crate::viewport) camera: &'a OrbitCamera,
    pub(in crate::viewport) options: &'a FxHashSet<ViewOption>,
    pub(in crate::viewport) selected: &'a Selected,
    pub(in crate::viewport) markers: &'a [Marker],
    pub(in crate::viewport) sketch: &'a RefCell<Sketch>,
}

impl ToolContext<'_> {
    /// The ray through the pointer.
    pub fn ray(&self) -> Ray {
        self.screen.ray(self.pointer)
    }

    /// Where a point of the world appears, unless it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        self.screen.project(point)
    }

    /// Where something new would go: on the nearest entity under the pointer that `counts`, or else
    /// on the ground. It is on the grid while snapping is on.
    pub fn landing(&self, counts: impl Fn(Entity) -> bool) -> Vec3 {
        self.landing_on(counts).point
    }

    pub(super) fn landing_on(&self, counts: impl Fn(Entity) -> bool) -> Landing {
        let session = self.editor.session;
        let step = self.is_on(ViewOption::Snap).then_some(session.preferences.state.snap.metres);
        landing(session, (self.screen, self.camera), self.pointer, step, counts)
    }

    /// What is under the pointer and `counts`, or else the ground.
    pub(super) fn surface(&self, counts: impl Fn(Entity) -> bool) -> Option<Surface> {
        Surface::under(self.editor.session, (self.screen, self.camera), self.pointer, counts)
    }

    /// The point at `height` that is under the pointer.
    pub(super) fn on_level(&self, height: f32) -> Option<Vec3> {
        on_level(self.screen, self.camera, self.pointer, height)
    }

    /// `at`, raised or lowered onto `ground` if that is a terrain.
    pub(super) fn draped(&self, ground: Option<Entity>, at: Vec3) -> Vec3 {
        let world = self.editor.engine().world();
        let terrain =
            ground.filter(|it| world.has::<Terrain>(*it)).and_then(|it| Drawn::of(world, it));
        let on_it = |terrain: Drawn<'_>| {
            let above = at.with_y(terrain.bounds().max.y + 1.0);
            Some(above - Vec3::Y * terrain.cast_ray(above, Vec3::NEG_Y)?.distance)
        };
        terrain.and_then(on_it).unwrap_or(at)
    }

    /// Lines that surfaces hide.
    pub(super) fn lines(&self, lines: impl Iterator<Item = [Vec3; 2]>, color: Color32) {
        let line =
            |[from, to]: [Vec3; 2]| OverlayLine::new(from, to, color.to_srgba_unmultiplied());
        self.sketch.borrow_mut().lines.extend(lines.map(line));
    }

    /// Lines over all else.
    pub(super) fn wire(&self, lines: impl IntoIterator<Item = [Vec3; 2]>, color: Color32) {
        for [from, to] in lines {
            if let Some(ends) = self.project(from).zip(self.project(to)) {
                self.painter.line_segment(ends.into(), (1.5, color));
            }
        }
    }

    pub(super) fn dot(&self, at: Vec3, radius: f32, color: Color32) {
        if let Some(at) = self.project(at) {
            sketch::dot(self.painter, self.editor.theme, at, radius, color);
        }
    }

    /// Beside the pointer.
    pub(super) fn note(&self, text: String) {
        sketch::note(self.painter, self.editor.theme, self.pointer, text);
    }

    /// Previews the chosen piece at each of these.
    pub(super) fn ghosts(&self, poses: Vec<Affine3A>) {
        self.sketch.borrow_mut().ghosts = poses;
    }

    pub(super) fn is_on(&self, option: ViewOption) -> bool {
        self.options.contains(&option)
    }

    /// Holding Ctrl turns snapping the other way.
    pub(super) fn snap(&self) -> Option<SnapSteps> {
        let snaps = self.is_on(ViewOption::Snap) != self.modifiers.command;
        snaps.then_some(self.editor.session.preferences.state.snap)
    }
}
