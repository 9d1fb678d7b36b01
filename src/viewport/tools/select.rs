//! Selecting, by click or by box. It also gets every gesture that another tool passes on.

use egui::{Pos2, Rect, StrokeKind};
use khora_engine::components::{Drawn, Geometry, GlobalTransform};
use khora_engine::data::{Entity, With};
use khora_engine::scene::EntityId;
use rustc_hash::FxHashSet;

use super::{Claim, Tool, ToolContext};
use crate::actions::{Action, CameraMove};
use crate::session::{SelectMode, Session};
use crate::viewport::Screen;
use crate::viewport::markers::{MARKER_RADIUS, Marker};

use crate::widgets::Icon;

/// A click within this many points of the last one goes on to what lies behind.
const SAME_PLACE: f32 = 4.0;
/// A press that strays this many points draws a box.
const LEAST_BOX: f32 = 6.0;

#[derive(Default)]
pub(super) struct SelectTool {
    last_click: Option<Pos2>,
    pressed_at: Option<Pos2>,
    area: Option<Rect>,
}

impl SelectTool {
    /// Before a context menu opens, selects what it is opened on, unless that is selected already.
    pub fn aim_menu(on: &ToolContext<'_>) {
        let session = on.editor.session;
        let candidates = under(session, on.screen, on.pointer, on.markers);
        if let Some((nearest, _)) = candidates.first()
            && !candidates.iter().any(|(id, _)| session.selection.contains(*id))
        {
            on.editor.push(Action::Select(vec![*nearest], mode(on)));
        }
    }

    fn clicked(&mut self, on: &ToolContext<'_>) -> Option<EntityId> {
        let session = on.editor.session;
        let candidates = under(session, on.screen, on.pointer, on.markers);
        let is_repeat = self.last_click.is_some_and(|last| last.distance(on.pointer) < SAME_PLACE)
            && mode(on) == SelectMode::Replace;
        self.last_click = Some(on.pointer);
        let current =
            candidates.iter().position(|(id, _)| is_repeat && session.selection.ids()[..] == [*id]);
        let (id, model) = *candidates.get(current.map_or(0, |at| (at + 1) % candidates.len()))?;
        if let Some(model) = model {
            on.editor.push(Action::OpenModel(model));
        }
        Some(id)
    }
}

impl Tool for SelectTool {
    fn name(&self) -> &'static str {
        "Select"
    }

    fn icon(&self) -> Icon {
        Icon::MousePointer2
    }

    fn keys(&self) -> &'static [&'static str] {
        &["Q"]
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        self.pressed_at = Some(on.pointer);
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        if let Some(from) = self.pressed_at
            && (self.area.is_some() || from.distance(on.pointer) > LEAST_BOX)
        {
            self.area = Some(Rect::from_two_pos(from, on.pointer));
        }
    }

    fn commit(&mut self, on: &ToolContext<'_>) -> Claim {
        if self.area.is_none()
            && let Some(place) = surveyed_place(on)
        {
            on.editor.push(place);
            self.cancel();
            return Claim::Taken;
        }
        let ids = match self.area {
            Some(area) => inside(on.editor.session, on.screen, area, on.markers),
            None => self.clicked(on).into_iter().collect(),
        };
        on.editor.push(Action::Select(ids, mode(on)));
        self.cancel();
        Claim::Taken
    }

    fn cancel(&mut self) {
        (self.pressed_at, self.area) = (None, None);
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        if let Some(area) = self.area {
            let color = on.editor.theme.accent;
            on.painter.rect(area, 0, color.gamma_multiply(0.15), (1.0, color), StrokeKind::Inside);
        }
    }
}

/// The worst way to face from the painted floor under the pointer.
fn surveyed_place(on: &ToolContext<'_>) -> Option<CameraMove> {
    let is_on_marker = on.markers.iter().any(|it| it.at.distance(on.pointer) <= MARKER_RADIUS);
    if on.screen.view.patches.is_empty() || is_on_marker || on.modifiers.any() {
        return None;
    }
    let survey = &on.editor.room.surveyor.survey.as_ref()?.found;
    let point = on.editor.session.first_hit(on.ray(), |_| true)?.point;
    let place = *survey.worst_at_spots().get(survey.floor.as_ref()?.spot_at(point)?)?;
    Some(CameraMove::to(&survey.places[place].place.view))
}

fn mode(on: &ToolContext<'_>) -> SelectMode {
    if on.modifiers.command {
        SelectMode::Toggle
    } else if on.modifiers.shift {
        SelectMode::Add
    } else {
        SelectMode::Replace
    }
}

fn selectable(session: &Session, entity: Entity) -> Option<EntityId> {
    session.engine.world().get::<EntityId>(entity).copied().filter(|_| !session.is_locked(entity))
}

/// An instance comes before its members, and a model before its parts, so that a first click takes
/// all of it. Each comes with the model that must be opened for it to exist, if one must.
fn under(
    session: &Session,
    screen: &Screen,
    at: Pos2,
    markers: &[Marker],
) -> Vec<(EntityId, Option<EntityId>)> {
    let marked = markers.iter().filter(|marker| marker.at.distance(at) <= MARKER_RADIUS);
    let hit = session.hits(screen.ray(at)).into_iter().map(|hit| (hit.entity, Some(hit.part)));
    let (document, mut candidates, mut seen) =
        (session.document(), Vec::new(), FxHashSet::default());
    for (entity, part) in marked.map(|marker| (marker.entity, None)).chain(hit) {
        let Some(id) = selectable(session, entity) else { continue };
        let outer =
            [document.instance_of(id), document.model_of(id), Some(id)].into_iter().flatten();
        let unopened = part.and_then(|part| unopened_part(session, id, part));
        for candidate in outer.map(|id| (id, None)).chain(unopened.map(|part| (part, Some(id)))) {
            if seen.insert(candidate.0) {
                candidates.push(candidate);
            }
        }
    }
    candidates
}

fn unopened_part(session: &Session, id: EntityId, part: usize) -> Option<EntityId> {
    let can_open = session.can_open_model(id) && !session.is_playing();
    let model = session.model_of(id).filter(|model| can_open && model.parts.len() > 1)?;
    Some(EntityId::new(&format!(
        "{}/{}",
        session.document().spelling(id)?,
        model.node_id_of(part)?
    )))
}

/// The entities whose middles lie in `area`.
fn inside(session: &Session, screen: &Screen, area: Rect, markers: &[Marker]) -> Vec<EntityId> {
    let world = session.engine.world();
    let drawn =
        world.query::<(Entity, With<Geometry>, &GlobalTransform)>().filter(|it| !it.2.hidden);
    let middles = drawn.filter_map(|(entity, ..)| {
        Some((entity, screen.project(Drawn::of(world, entity)?.bounds().center())?))
    });
    let found = middles
        .chain(markers.iter().map(|marker| (marker.entity, marker.at)))
        .filter(|(_, at)| area.contains(*at));
    let whole = |id| session.document().instance_of(id).unwrap_or(id);
    let mut ids: Vec<_> =
        found.filter_map(|(entity, _)| selectable(session, entity)).map(whole).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
