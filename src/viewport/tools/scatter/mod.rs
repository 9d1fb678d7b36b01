//! Scattering models over surfaces with a brush.

mod planting;

use egui::{Key, Ui};
use glam::{IVec2, Vec3, Vec3Swizzles};
use khora_engine::assets::Bounds;
use khora_engine::components::{GlobalTransform, Terrain};
use khora_engine::data::Entity;
use khora_engine::scene::EntityId;
use rustc_hash::FxHashSet;

use super::{Claim, Tool, ToolContext, brush, options};
use crate::actions::AppAction;
use crate::session::{EditAction, MOST_IN_A_STROKE, Session, place_in_group, round_to, too_many};
use crate::viewport::landing::Surface;
use crate::widgets::{EditorContext, Icon, icon_toggle};

pub(crate) const NAME: &str = "Scatter";
/// The name of the group that holds what is scattered.
const GROUP: &str = "Scatter";

pub(super) struct ScatterTool {
    radius: f32,
    /// Things on 100 square metres, and the least metres between two. They follow the size of what
    /// is chosen, which `sized_for` is.
    density: f32,
    spacing: f32,
    sized_for: f32,
    /// In degrees.
    steepest: f32,
    turn: f32,
    /// How much larger or smaller one may be, in percent.
    variety: f32,
    leans: bool,
    erases: bool,
    stroke: Option<Stroke>,
}

struct Stroke {
    last: Vec3,
    ground: Ground,
    erases: bool,
    /// Each square of the density's grid has one chance in a stroke.
    tried: FxHashSet<IVec2>,
    placed: Vec<Vec3>,
    /// Chances that were lost to the slope.
    too_steep: usize,
}

/// What a stroke plants on, which is what it began on.
#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Terrain,
    Surfaces,
    /// Those, and the ground where there is none.
    Anywhere,
}

impl Default for ScatterTool {
    fn default() -> Self {
        Self {
            radius: 6.0,
            density: 30.0,
            spacing: 0.8,
            sized_for: 0.0,
            steepest: 60.0,
            turn: 360.0,
            variety: 20.0,
            leans: false,
            erases: false,
            stroke: None,
        }
    }
}

fn is_scattered(session: &Session) -> impl Fn(Entity) -> bool {
    let group = session.document().find_named(GROUP).and_then(|id| session.entity(id));
    move |entity| {
        group.is_some_and(|group| session.engine.world().lineage(entity).any(|it| it == group))
    }
}

fn ground_under(on: &ToolContext<'_>) -> Option<Surface> {
    let is_scattered = is_scattered(on.editor.session);
    on.surface(|entity| !is_scattered(entity))
}

/// The scattered things that stand within `reach`, each with where.
fn standing_near(session: &Session, middle: Vec3, reach: f32) -> Vec<(EntityId, Vec3)> {
    let (near, is_scattered) = (
        session.things_within(Bounds { min: middle - reach, max: middle + reach }),
        is_scattered(session),
    );
    let own = near.into_iter().filter(|id| session.entity(*id).is_some_and(&is_scattered));
    let placed = own.filter_map(|id| Some((id, session.live::<GlobalTransform>(id)?.position())));
    placed.filter(|(_, at)| at.xz().distance(middle.xz()) <= reach).collect()
}

impl ScatterTool {
    fn follow(&mut self, session: &Session) {
        let widths = session.pieces().iter().map(|it| Some(it.bounds()?.size().xz().max_element()));
        let widest =
            widths.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().reduce(f32::max));
        if let Some(width) = widest.filter(|it| *it != self.sized_for && self.stroke.is_none()) {
            self.spacing = round_to(0.7 * width, 0.05).max(0.05);
            let density = 50.0 / (self.spacing + 0.5).powi(2);
            self.density = round_to(density, 10_f32.powf(density.log10().floor() - 1.0));
            self.sized_for = width;
        }
    }

    fn dab(&mut self, editor: &EditorContext<'_>, middle: Vec3) {
        let Some(mut stroke) = self.stroke.take() else { return };
        if stroke.erases {
            let doomed: Vec<_> = standing_near(editor.session, middle, self.radius)
                .into_iter()
                .map(|it| it.0)
                .collect();
            editor.edit("Erase scattered", move |edit| edit.delete(&doomed));
            return self.stroke = Some(stroke);
        }
        let is_too_dense =
            (self.radius / self.square()).powi(2) * std::f32::consts::PI > MOST_IN_A_STROKE as f32;
        let placed =
            if is_too_dense { Vec::new() } else { self.plant(editor.session, &mut stroke, middle) };
        if is_too_dense || stroke.placed.len() > MOST_IN_A_STROKE {
            editor.push(EditAction::AbortGesture);
            return editor.warn(too_many());
        }
        if !placed.is_empty() {
            editor.edit("Scatter", move |edit| place_in_group(edit, GROUP, |_, _| Ok(()), &placed));
            if editor.session.document().find_named(GROUP).is_none() {
                editor.push(AppAction::FoldNew(GROUP.into()));
            }
        }
        self.stroke = Some(stroke);
    }
}

impl Tool for ScatterTool {
    fn name(&self) -> &'static str {
        NAME
    }

    fn icon(&self) -> Icon {
        Icon::Trees
    }

    fn keys(&self) -> &'static [&'static str] {
        &["S"]
    }

    fn hint(&self) -> Option<&str> {
        Some(
            "Drag scatters · Shift erases · [ and ] size the brush · Ctrl+click in Assets adds a model · Esc cancels",
        )
    }

    fn key(&mut self, key: Key, _: &EditorContext<'_>) -> Claim {
        brush::resize(&mut self.radius, key)
    }

    fn options(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        options::pieces(ui, editor, usize::MAX);
        self.erases ^= icon_toggle(ui, Icon::Eraser, "Erase (Shift)", self.erases).clicked();
        options::number(ui, ("Radius", "m"), &mut self.radius, brush::RADII);
        options::number(ui, ("Per 100 m²", ""), &mut self.density, (0.001, 100_000.0));
        options::number(ui, ("Spacing", "m"), &mut self.spacing, (0.0, 1000.0));
        options::number(ui, ("Slope to", "°"), &mut self.steepest, (0.0, 90.0));
        options::number(ui, ("Turn", "°"), &mut self.turn, (0.0, 360.0));
        options::number(ui, ("Scale ±", "%"), &mut self.variety, (0.0, 90.0));
        ui.checkbox(&mut self.leans, "Lean")
            .on_hover_text("Tilts each with the slope that it stands on.");
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        let (session, erases) = (on.editor.session, self.erases != on.modifiers.shift);
        self.follow(session);
        if session.pieces().is_empty() && !erases {
            on.editor.warn("Click a model or a prefab in Assets to scatter");
        } else if let Some(Surface { entity, point, .. }) = ground_under(on) {
            let ground = match entity {
                Some(entity) if session.engine.world().has::<Terrain>(entity) => Ground::Terrain,
                Some(_) => Ground::Surfaces,
                None => Ground::Anywhere,
            };
            self.stroke = Some(Stroke {
                last: point,
                ground,
                erases,
                tried: FxHashSet::default(),
                placed: Vec::new(),
                too_steep: 0,
            });
            self.dab(on.editor, point);
        }
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        let Some((stroke, ground)) = self.stroke.as_mut().zip(ground_under(on)) else { return };
        for middle in brush::dabs(&mut stroke.last, ground.point, self.radius / 3.0) {
            self.dab(on.editor, middle);
        }
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        if self.stroke.take().is_some_and(|it| !it.erases && it.placed.is_empty()) {
            on.editor.warn("Nothing was scattered: the ground there is full, too steep, or too small for that density");
        }
        Claim::Taken
    }

    fn cancel(&mut self) {
        self.stroke = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        let (session, theme) = (on.editor.session, on.editor.theme);
        self.follow(session);
        let Some(ground) = ground_under(on).filter(|_| on.is_hovered || self.stroke.is_some())
        else {
            return;
        };
        let erases = self.stroke.as_ref().map_or(self.erases != on.modifiers.shift, |it| it.erases);
        let color = if erases { theme.status.error } else { theme.viewport.highlight };
        brush::show_rim(on, (ground.point, self.radius), color, |at| on.draped(ground.entity, at));
        if let Some(stroke) = self.stroke.as_ref().filter(|it| !it.erases) {
            on.note(match (stroke.placed.len(), stroke.too_steep) {
                (placed, 0) => format!("{placed} placed"),
                (placed, lost) => format!("{placed} placed, {lost} too steep"),
            });
        }
    }
}
