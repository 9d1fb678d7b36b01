//! What lies under the pointer, and selecting by click or box.

use egui::{Key, Painter, PointerButton, Pos2, Rect, Response, StrokeKind};
use glam::Vec3;
use khora_engine::components::{Geometry, GlobalTransform};
use khora_engine::data::Entity;
use khora_engine::lanes::render::Ray;
use khora_engine::scene::EntityId;
use rustc_hash::FxHashSet;

use super::Screen;
use super::markers::{MARKER_RADIUS, Marker};
use crate::actions::Action;
use crate::session::{SelectMode, Session};
use crate::widgets::PanelContext;

/// A click within this many points of the last one goes on to what lies behind.
const SAME_PLACE: f32 = 4.0;

/// Every entity whose triangles the ray meets, the nearest first.
fn hits(session: &Session, ray: Ray) -> Vec<(f32, Entity)> {
    let mut hits = Vec::new();
    session.engine.world().query::<(Entity, &Geometry, &GlobalTransform)>().for_each(
        |(entity, geometry, at)| {
            let hit = geometry
                .model()
                .filter(|_| !at.hidden)
                .and_then(|model| model.cast_ray(&at.pose, ray.origin, ray.direction));
            hits.extend(hit.map(|hit| (hit.distance, entity)));
        },
    );
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits
}

pub(super) fn surface(
    session: &Session,
    ray: Ray,
    counts: impl Fn(Entity) -> bool,
) -> Option<Vec3> {
    hits(session, ray)
        .into_iter()
        .find(|(_, entity)| counts(*entity))
        .map(|(distance, _)| ray.origin + ray.direction * distance)
}

fn selectable(session: &Session, entity: Entity) -> Option<EntityId> {
    session.engine.world().get::<EntityId>(entity).copied().filter(|_| !session.is_locked(entity))
}

#[derive(Default)]
pub(super) struct Picker {
    last_click: Option<Pos2>,
    box_from: Option<Pos2>,
}

impl Picker {
    pub fn show(
        &mut self,
        painter: &Painter,
        response: &Response,
        cx: &PanelContext<'_>,
        screen: &Screen,
        markers: &[Marker],
    ) {
        let (session, read) = (cx.session, |it: &egui::InputState| {
            (it.modifiers, it.pointer.press_origin(), it.key_pressed(Key::Escape))
        });
        let (held, pressed_at, is_cancelled) = response.ctx.input(read);
        let mode = if held.command {
            SelectMode::Toggle
        } else if held.shift {
            SelectMode::Add
        } else {
            SelectMode::Replace
        };
        let Some(at) = response.interact_pointer_pos().filter(|_| !is_cancelled && !held.alt)
        else {
            return self.box_from = None;
        };
        if response.clicked() || response.secondary_clicked() {
            let candidates = under(session, screen, at, markers);
            let is_repeat =
                self.last_click.replace(at).is_some_and(|last| last.distance(at) < SAME_PLACE)
                    && mode == SelectMode::Replace;
            let current = candidates
                .iter()
                .position(|id| session.selection.ids()[..] == [*id])
                .filter(|_| is_repeat);
            let picked = candidates.get(current.map_or(0, |at| (at + 1) % candidates.len()));
            if response.clicked()
                || picked.is_some() && !candidates.iter().any(|id| session.selection.contains(*id))
            {
                cx.push(Action::Select(picked.copied().into_iter().collect(), mode));
            }
        }
        if response.drag_started_by(PointerButton::Primary) {
            self.box_from = pressed_at;
        }
        let Some(area) = self.box_from.map(|from| Rect::from_two_pos(from, at)) else { return };
        painter.rect(
            area,
            0,
            cx.theme.accent.gamma_multiply(0.15),
            (1.0, cx.theme.accent),
            StrokeKind::Inside,
        );
        if response.drag_stopped() {
            self.box_from = None;
            cx.push(Action::Select(inside(session, screen, area, markers), mode));
        }
    }
}

/// An instance comes before its members, so that a first click takes all of it.
fn under(session: &Session, screen: &Screen, at: Pos2, markers: &[Marker]) -> Vec<EntityId> {
    let marked = markers
        .iter()
        .filter(|marker| marker.at.distance(at) <= MARKER_RADIUS)
        .map(|marker| marker.entity);
    let entities =
        marked.chain(hits(session, screen.ray(at)).into_iter().map(|(_, entity)| entity));
    let (mut candidates, mut seen) = (Vec::new(), FxHashSet::default());
    for id in entities.filter_map(|entity| selectable(session, entity)) {
        for id in session.document().instance_of(id).into_iter().chain([id]) {
            if seen.insert(id) {
                candidates.push(id);
            }
        }
    }
    candidates
}

/// The entities whose middles lie in `area`.
fn inside(session: &Session, screen: &Screen, area: Rect, markers: &[Marker]) -> Vec<EntityId> {
    let drawn = session
        .engine
        .world()
        .query::<(Entity, &Geometry, &GlobalTransform)>()
        .filter(|it| !it.2.hidden);
    let middles = drawn.filter_map(|(entity, geometry, at)| {
        Some((entity, screen.project(at.pose.transform_point3(geometry.model()?.bounds.center()))?))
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
