//! What has begun to touch what, as a game thinks of it: whole things, and characters too.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Contact;
use crate::components::{Collider, RigidBody};
use crate::data::{Entity, World};

/// One thing has met another or left it. Each of the two has a `Touch` of its own, however many
/// colliders they are made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The one with the `Collider`, or the `RigidBody` that implies one.
    pub entity: Entity,
    /// The other's body, or else the one with its `Collider`.
    pub other: Entity,
    /// Which has happened.
    pub contact: Contact,
    /// The way from `entity` to `other` where they met, of length 1. It is zero when they part.
    pub toward: Vec3,
    /// Whether the other is a sensor.
    pub is_other_a_sensor: bool,
}

/// What has happened between the entities of two of rapier's colliders.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub entities: [Entity; 2],
    pub contact: Contact,
    /// From the first to the second.
    pub toward: Vec3,
}

#[derive(Clone, Copy)]
struct Party {
    source: Entity,
    body: Entity,
    is_sensor: bool,
}

impl Party {
    fn of(world: &World, entity: Entity) -> Self {
        let is_body = |it: &Entity| world.has::<RigidBody>(*it);
        let source = world.lineage(entity).find(|it| world.has::<Collider>(*it) || is_body(it));
        let source = source.unwrap_or(entity);
        let is_sensor = world.get::<Collider>(source).is_some_and(|it| it.sensor);
        Self { source, body: world.lineage(source).find(is_body).unwrap_or(source), is_sensor }
    }
}

#[derive(Default)]
pub(crate) struct Touches {
    /// Since the latest frame began.
    pub(super) meetings: Vec<Meeting>,
    /// Kept from when they met, since either may be gone when they part. Rapier and a character's
    /// sweep may both tell of one pair, so they are counted.
    open: FxHashMap<[Entity; 2], ([Party; 2], u32)>,
    /// How many pairs of colliders join each entity and other.
    counts: FxHashMap<[Entity; 2], u32>,
    /// Those of the frame before this one.
    pub latest: Vec<Touch>,
}

impl Touches {
    /// Turns the meetings so far into the latest touches.
    pub fn begin_frame(&mut self, world: &World) {
        self.latest.clear();
        let mut meetings = std::mem::take(&mut self.meetings);
        for Meeting { entities: [a, b], contact, toward } in meetings.drain(..) {
            let (pair, toward) = if a <= b { ([a, b], toward) } else { ([b, a], -toward) };
            let parties = || (pair.map(|entity| Party::of(world, entity)), 0);
            let ([a, b], count) = *self.open.entry(pair).or_insert_with(parties);
            match (contact, count) {
                (Contact::Began, _) => self.open.insert(pair, ([a, b], count + 1)),
                (Contact::Ended, 0 | 1) => self.open.remove(&pair),
                (Contact::Ended, _) => self.open.insert(pair, ([a, b], count - 1)),
            };
            if contact == Contact::Began || count > 0 {
                self.count(a, b, contact, toward);
                self.count(b, a, contact, -toward);
            }
        }
        self.meetings = meetings;
    }

    fn count(&mut self, own: Party, other: Party, contact: Contact, toward: Vec3) {
        let key = [own.source, other.body];
        let before = self.counts.remove(&key).unwrap_or(0);
        let now = if contact == Contact::Began { before + 1 } else { before.saturating_sub(1) };
        if now > 0 {
            self.counts.insert(key, now);
        }
        if (before == 0) != (now == 0) && own.body != other.body {
            let ([entity, body], is_other_a_sensor) = (key, other.is_sensor);
            self.latest.push(Touch { entity, other: body, contact, toward, is_other_a_sensor });
        }
    }
}
