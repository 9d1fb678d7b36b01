//! Painting a kit's pieces onto a grid. They become ordinary entities, in a group for each floor.

mod grid;
mod occupants;
mod preview;

use std::path::PathBuf;

use egui::{Key, Ui};
use glam::{Affine3A, Vec2, Vec2Swizzles, Vec3Swizzles};
use khora_engine::assets::Bounds;
use khora_engine::components::{Collider, GlobalTransform};
use khora_engine::scene::EntityId;

pub(super) use grid::tidy;
use grid::{Figure, Grid, Lies, Slot, is_flat};

use super::{Claim, Tool, ToolContext, options};
use crate::actions::AppAction;
use crate::session::{
    LevelAction, MOST_IN_A_STROKE, SelectMode, Session, place_in_group, round_to, too_many,
};
use crate::widgets::{EditorContext, Icon, icon_button, icon_toggle};

pub(crate) const NAME: &str = "Paint";
const FIGURES: [(Figure, &str); 4] = [
    (Figure::Point, "Point"),
    (Figure::Line, "Line"),
    (Figure::Rectangle, "Rectangle"),
    (Figure::Outline, "Outline"),
];
const PLACES: [(Lies, &str); 3] =
    [(Lies::InCells, "Cells"), (Lies::OnEdges, "Edges"), (Lies::OnCorners, "Corners")];

pub(super) struct PaintTool {
    fit: Option<Fit>,
    /// That of the last floor or wall, to which stairs return after a barrel.
    kit_grid: Option<Grid>,
    figure: Figure,
    /// Quarter turns about Y.
    turns: u8,
    /// Of the floor that is painted on, and from one floor to the next if a wall has told.
    height: f32,
    storey: Option<f32>,
    erases: bool,
    /// A piece that has been picked, and where it stands. It is followed once it has loaded.
    picked: Option<(PathBuf, Affine3A)>,
    stroke: Option<Stroke>,
}

/// The chosen piece on its grid.
struct Fit {
    file: PathBuf,
    bounds: Bounds,
    grid: Grid,
}

/// Its places are in cells.
struct Stroke {
    from: Vec2,
    last: Vec2,
    /// One more than the limit at most.
    slots: Vec<Slot>,
    erases: bool,
}

impl Default for PaintTool {
    fn default() -> Self {
        Self {
            fit: None,
            kit_grid: None,
            figure: Figure::Rectangle,
            turns: 0,
            height: 0.0,
            storey: None,
            erases: false,
            picked: None,
            stroke: None,
        }
    }
}

impl PaintTool {
    fn follow(&mut self, session: &Session) {
        let Some((piece, bounds)) = session.pieces().last().and_then(|it| Some((it, it.bounds()?)))
        else {
            return self.fit = self.fit.take().filter(|_| !session.pieces().is_empty());
        };
        if self.fit.as_ref().is_none_or(|fit| (&fit.file, fit.bounds) != (&piece.file, bounds)) {
            let last = self.fit.as_ref();
            let of_kit = last.filter(|it| is_flat(it.bounds) || it.grid.lies == Lies::OnEdges);
            self.kit_grid = of_kit.map(|it| it.grid).or(self.kit_grid);
            let before = Vec::from_iter(last.map(|it| it.grid).into_iter().chain(self.kit_grid));
            let grid = Grid::fitted(bounds, &before);
            self.figure = match grid.lies {
                Lies::OnEdges => Figure::Outline,
                Lies::InCells if is_flat(bounds) => Figure::Rectangle,
                _ => Figure::Point,
            };
            if grid.lies == Lies::OnEdges {
                self.storey = self.storey.or(Some(tidy(bounds.size().y, 0.06)));
            }
            (self.fit, self.turns, self.stroke) =
                (Some(Fit { file: piece.file.clone(), bounds, grid }), 0, None);
        }
        if let Some((_, pose)) = self.picked.take_if(|(file, _)| *file == piece.file) {
            self.line_up_with(pose);
        }
    }

    /// Takes the floor, the turn and the grid of a piece that stands at `pose`.
    fn line_up_with(&mut self, pose: Affine3A) {
        let Some(Fit { grid, .. }) = &mut self.fit else { return };
        let slot = pose * grid.anchor.inverse();
        let turns =
            (slot.z_axis.x.atan2(slot.z_axis.z).to_degrees() / 90.0).round().rem_euclid(4.0) as u8;
        let within = match grid.lies {
            Lies::InCells => Vec2::splat(0.5),
            Lies::OnEdges => [Vec2::X, Vec2::Y][usize::from(turns % 2)] * 0.5,
            Lies::OnCorners => Vec2::ZERO,
        };
        grid.origin = (slot.translation.xz() - within * grid.cell)
            .map(|it| round_to(it, 0.001))
            .rem_euclid(grid.cell);
        self.turns = if grid.lies == Lies::OnEdges { 0 } else { turns };
        self.height = round_to(slot.translation.y, 0.001);
    }

    fn turn(&mut self) {
        let Some(Fit { grid, .. }) = &mut self.fit else { return };
        self.turns = (self.turns + if grid.lies == Lies::OnEdges { 2 } else { 1 }) % 4;
        if grid.lies != Lies::OnEdges && self.stroke.is_none() {
            grid.cell = grid.cell.yx();
        }
    }

    /// Blocks stack by their own height, and all else goes by the walls'.
    fn change_floor(&mut self, floors: f32) {
        let own = self.fit.as_ref().map(|fit| match is_flat(fit.bounds) {
            true => fit.grid.cell.max_element(),
            false => tidy(fit.bounds.size().y, 0.06),
        });
        self.height = round_to(self.height + floors * self.storey.or(own).unwrap_or(1.0), 0.001);
    }

    /// One who points at a wall with another in hand means that wall, not the floor behind it.
    fn pointed_place(&self, on: &ToolContext<'_>) -> Option<Vec2> {
        let Fit { grid, bounds, .. } = self.fit.as_ref()?;
        let storey = self.height..=self.height + bounds.size().y * 1.05;
        let seen =
            (grid.lies == Lies::OnEdges).then(|| on.editor.session.first_hit(on.ray(), |_| true));
        let wall = seen.flatten().map(|hit| hit.point).filter(|at| storey.contains(&at.y));
        Some(grid.place_of(wall.or_else(|| on.on_level(self.height))?))
    }

    fn poses(&self, slots: &[Slot]) -> Vec<Affine3A> {
        let pose = |slot: &Slot| Some(self.fit.as_ref()?.grid.pose(*slot, self.height, self.turns));
        slots.iter().filter_map(pose).collect()
    }

    /// What erasing takes: with a click whatever piece is under the pointer, and with a drag those
    /// that lie where the chosen one would.
    fn doomed(&self, on: &ToolContext<'_>, slots: &[Slot]) -> Vec<EntityId> {
        let session = on.editor.session;
        match (&self.fit, slots.len()) {
            (Some(fit), 2..) => self
                .poses(slots)
                .iter()
                .flat_map(|pose| occupants::of(session, fit.bounds, pose))
                .collect(),
            _ => piece_under(on).into_iter().collect(),
        }
    }

    fn pick(&mut self, on: &ToolContext<'_>) {
        let session = on.editor.session;
        let Some(id) = piece_under(on) else { return };
        if let Some((file, at)) = session.file_of(id).zip(session.live::<GlobalTransform>(id)) {
            self.picked = Some((file.to_owned(), at.pose));
            on.editor.push(LevelAction::Choose(file.to_owned(), SelectMode::Replace));
        }
    }

    fn group_name(&self) -> String {
        format!("Floor at {} m", self.height)
    }

    /// Floors above would hide the one that is painted on.
    fn isolate_button(&self, ui: &mut Ui, editor: &EditorContext<'_>) {
        let (session, name) = (editor.session, "Show this floor alone");
        let (is_on, group) =
            (session.is_isolating(), session.document().find_named(&self.group_name()));
        let button = ui.add_enabled_ui(is_on || group.is_some(), |ui| {
            icon_toggle(ui, Icon::ScanEye, name, is_on)
        });
        if button.inner.clicked() {
            editor.push(LevelAction::IsolateThese(Vec::from_iter(group)));
        }
    }

    fn paint(&self, editor: &EditorContext<'_>, fit: &Fit, slots: &[Slot]) {
        let (session, mut placed, mut replaced) = (editor.session, Vec::new(), Vec::new());
        for pose in self.poses(slots) {
            let there = occupants::of(session, fit.bounds, &pose);
            if !there.iter().any(|id| occupants::is_same(session, *id, &fit.file, &pose)) {
                placed.push((fit.file.clone(), pose));
                replaced.extend(there);
            }
        }
        let group = self.group_name();
        let new_group = session.document().find_named(&group).is_none().then(|| group.clone());
        editor.edit(
            &format!("Paint {} × {}", placed.len(), crate::session::short_name(&fit.file)),
            move |edit| {
                edit.delete(&replaced)?;
                place_in_group(
                    edit,
                    &group,
                    |edit, id| edit.insert(id, &Collider::default()),
                    &placed,
                )
            },
        );
        if let Some(name) = new_group {
            editor.push(AppAction::FoldNew(name));
        }
    }
}

fn piece_under(on: &ToolContext<'_>) -> Option<EntityId> {
    let session = on.editor.session;
    let id = session.thing_of(session.first_hit(on.ray(), |_| true)?.entity)?;
    session.file_of(id).map(|_| id)
}

impl Tool for PaintTool {
    fn name(&self) -> &'static str {
        NAME
    }

    fn icon(&self) -> Icon {
        Icon::BrickWall
    }

    fn keys(&self) -> &'static [&'static str] {
        &["P"]
    }

    fn hint(&self) -> Option<&str> {
        Some(
            "Drag paints · Shift erases · Ctrl+click picks · R turns · X next figure · Page Up, Page Down change floor · Esc cancels",
        )
    }

    fn key(&mut self, key: Key, _: &EditorContext<'_>) -> Claim {
        match key {
            Key::R => self.turn(),
            Key::X => self.figure = options::next(self.figure, &FIGURES),
            Key::PageUp => self.change_floor(1.0),
            Key::PageDown => self.change_floor(-1.0),
            _ => return Claim::Passed,
        }
        Claim::Taken
    }

    fn options(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        if !options::pieces(ui, editor, 1) {
            return;
        }
        options::choice(ui, &mut self.figure, &FIGURES);
        self.erases ^= icon_toggle(ui, Icon::Eraser, "Erase (Shift)", self.erases).clicked();
        if icon_button(ui, Icon::RotateCw, "Turn (R)").clicked() {
            self.turn();
        }
        self.isolate_button(ui, editor);
        ui.end_row();
        options::number(ui, ("Floor", "m"), &mut self.height, (-1e4, 1e4));
        for (icon, name, floors) in [
            (Icon::ArrowUp, "Floor above (Page Up)", 1.0),
            (Icon::ArrowDown, "Floor below (Page Down)", -1.0),
        ] {
            if icon_button(ui, icon, name).clicked() {
                self.change_floor(floors);
            }
        }
        if let Some(Fit { grid, .. }) = &mut self.fit {
            let mut side = grid.cell.x;
            if options::number(ui, ("Grid", "m"), &mut side, (0.01, 1000.0)) {
                grid.cell = Vec2::splat(side);
            }
            options::choice(ui, &mut grid.lies, &PLACES);
        }
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        self.follow(on.editor.session);
        let erases = self.erases != on.modifiers.shift;
        match self.pointed_place(on) {
            _ if on.modifiers.command => self.pick(on),
            Some(from) => {
                self.stroke = Some(Stroke { from, last: from, slots: Vec::new(), erases })
            }
            None if on.editor.session.pieces().is_empty() => {
                on.editor.warn("Click a model or a prefab in Assets to paint with")
            }
            None => on.editor.warn(format!("The floor at {} m is not in view there", self.height)),
        }
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        let place = self.pointed_place(on);
        let (Some(Fit { grid, .. }), Some(stroke), Some(place)) =
            (&self.fit, &mut self.stroke, place)
        else {
            return;
        };
        let way = place - stroke.last;
        if self.figure != Figure::Point {
            stroke.slots =
                grid.covered(self.figure, stroke.from, place).take(MOST_IN_A_STROKE + 1).collect();
            stroke.last = place;
        } else if stroke.slots.is_empty() {
            stroke.slots.push(grid.nearest(stroke.from, None));
        } else if way.length() > 0.3 {
            let steps = (way.length() * 4.0).ceil().min(MOST_IN_A_STROKE as f32);
            for step in 1..=steps as u32 {
                let slot = grid.nearest(stroke.last + way * step as f32 / steps, Some(way));
                if stroke.slots.len() <= MOST_IN_A_STROKE && !stroke.slots.contains(&slot) {
                    stroke.slots.push(slot);
                }
            }
            stroke.last = place;
        }
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        match (self.stroke.take(), &self.fit) {
            (Some(stroke), _) if stroke.slots.len() > MOST_IN_A_STROKE => {
                on.editor.warn(too_many())
            }
            (Some(Stroke { slots, erases: true, .. }), _) => {
                let doomed = self.doomed(on, &slots);
                on.editor.edit("Erase", move |edit| edit.delete(&doomed));
            }
            (Some(stroke), Some(fit)) => self.paint(on.editor, fit, &stroke.slots),
            _ => {}
        }
        Claim::Taken
    }

    fn cancel(&mut self) {
        self.stroke = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        self.follow(on.editor.session);
        self.preview(on);
    }
}
