//! Lines for what refers to what: triggers' targets and signals, movers' ways, joints, and zones.

use glam::{Affine3A, Vec3};
use khora_engine::assets::Bounds;
use khora_engine::components::{Collider, Geometry, GlobalTransform, Joint, OnScreen, Script};
use khora_engine::data::{Entity, World};
use khora_engine::lanes::render::OverlayLine;
use khora_engine::plugins::{FollowCamera, Mover, MoverEnd, Trigger, TriggerAction, TriggerCause};
use khora_engine::reflect::{Reflected, Value};
use khora_engine::scene::EntityId;

use super::markers::MOST_MARKERS;
use super::sketch::{box_edges, circle};
use crate::session::Session;
use crate::widgets::EditorContext;

/// Of a line whose ends are not selected.
const FAINT: u8 = 110;
const ARROW_LENGTH: f32 = 0.3;

struct Lines<'a> {
    session: &'a Session,
    color: [u8; 4],
    out: &'a mut Vec<OverlayLine>,
}

pub(super) fn add(cx: &EditorContext<'_>, out: &mut Vec<OverlayLine>) {
    let (session, world) = (cx.session, cx.engine().world());
    let mut lines = Lines { session, color: cx.theme.viewport.highlight.to_array(), out };
    lines.references::<Trigger>();
    lines.references::<Script>();
    lines.references::<Joint>();
    lines.references::<FollowCamera>();
    let triggers: Vec<_> = world.query::<(Entity, &Trigger)>().take(MOST_MARKERS).collect();
    for &(hearer, trigger) in &triggers {
        lines.zone(hearer);
        let TriggerCause::Signal { name } = &trigger.on else { continue };
        let is_it = |action: &TriggerAction| matches!(action, TriggerAction::Signal { name: sent } if sent == name);
        for (sender, _) in triggers.iter().filter(|(_, it)| it.actions.iter().any(is_it)) {
            lines.arrow(*sender, hearer);
        }
    }
    for (entity, mover) in
        world.query::<(Entity, &Mover)>().take(MOST_MARKERS).filter(|_| !session.is_playing())
    {
        lines.way(entity, mover);
    }
    for (entity, joint, at) in
        world.query::<(Entity, &Joint, &GlobalTransform)>().take(MOST_MARKERS)
    {
        let anchor = at.pose.transform_point3(joint.anchor);
        let axis = at.pose.transform_vector3(joint.axis).normalize_or(Vec3::Y);
        let (across, along) = axis.any_orthonormal_pair();
        let ring = circle(anchor, across * 0.12, along * 0.12);
        lines.draw(&[entity], ring.chain([[anchor - axis * 0.6, anchor + axis * 0.6]]));
    }
}

impl<'a> Lines<'a> {
    fn world(&self) -> &'a World {
        self.session.engine.world()
    }

    fn draw(&mut self, ends: &[Entity], lines: impl IntoIterator<Item = [Vec3; 2]>) {
        let is_selected = |it: &Entity| {
            self.world().get::<EntityId>(*it).is_some_and(|id| self.session.selection.contains(*id))
        };
        let mut color = self.color;
        if !ends.iter().any(is_selected) {
            color[3] = FAINT;
        }
        self.out.extend(lines.into_iter().map(|[from, to]| OverlayLine::new(from, to, color)));
    }

    /// What is on the screen has no place in the world.
    fn place_of(&self, entity: Entity) -> Option<Vec3> {
        let at = self
            .world()
            .get::<GlobalTransform>(entity)
            .filter(|_| !self.world().has::<OnScreen>(entity))?;
        let model = self
            .world()
            .get::<Geometry>(entity)
            .and_then(Geometry::whole)
            .filter(|it| !it.bounds.is_empty());
        Some(at.pose.transform_point3(model.map_or(Vec3::ZERO, |model| model.bounds.center())))
    }

    fn arrow(&mut self, from: Entity, to: Entity) {
        let Some((start, end)) = self.place_of(from).zip(self.place_of(to)) else { return };
        let Some(way) = (end - start).try_normalize() else { return };
        // The head is at the middle, since the ends lie inside things.
        let (tip, (across, up)) = (start.midpoint(end), way.any_orthonormal_pair());
        let barbs =
            [across, -across, up, -up].map(|side| [tip, tip + (side * 0.4 - way) * ARROW_LENGTH]);
        self.draw(&[from, to], barbs.into_iter().chain([[start, end]]));
    }

    fn references<T: Reflected>(&mut self) {
        for (entity, component) in self.world().query::<(Entity, &T)>().take(MOST_MARKERS) {
            component.to_value().visit_mut(&mut |leaf| {
                if let Value::Entity(to) = leaf
                    && let Some(to) = self.session.entity(EntityId::new(to.as_str()))
                {
                    self.arrow(entity, to);
                }
            });
        }
    }

    /// The box of a collider that nothing shows.
    fn zone(&mut self, entity: Entity) {
        let world = self.world();
        if let (Some(collider), Some(at), None) = (
            world.get::<Collider>(entity),
            world.get::<GlobalTransform>(entity),
            world.get::<Geometry>(entity),
        ) {
            self.draw(
                &[entity],
                box_edges(
                    Bounds { min: -collider.scale / 2.0, max: collider.scale / 2.0 },
                    at.pose,
                ),
            );
        }
    }

    fn way(&mut self, entity: Entity, mover: &Mover) {
        let world = self.world();
        let (pose, above) = (world.pose_of(entity), world.pose_of(world.parent(entity)));
        let offsets =
            || mover.points.iter().take(MOST_MARKERS).map(|point| above.transform_vector3(*point));
        let home = (mover.end == MoverEnd::Loop).then_some(Vec3::ZERO);
        let stops = || offsets().chain(home).map(|offset| offset + Vec3::from(pose.translation));
        self.draw(
            &[entity],
            std::iter::once(pose.translation.into()).chain(stops()).zip(stops()).map(Into::into),
        );
        let small = Bounds { min: Vec3::splat(-0.1), max: Vec3::splat(0.1) };
        let bounds = world
            .get::<Geometry>(entity)
            .and_then(Geometry::whole)
            .map_or(small, |model| model.bounds);
        self.draw(
            &[entity],
            offsets()
                .flat_map(|offset| box_edges(bounds, Affine3A::from_translation(offset) * pose)),
        );
    }
}
