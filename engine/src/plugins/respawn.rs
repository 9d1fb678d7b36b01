//! Checkpoints, and coming back after a fall.

use super::bodies::give_sensor;
use super::{Character, Walker};
use crate::sdk::prelude::*;

/// How far above a place something is set down, so that its body is clear of the ground.
const CLEARANCE: f32 = 1.0;

/// The player comes back here once it has touched it. With no collider, it gets a sensor.
#[derive(Clone, Debug, Default, PartialEq, Component)]
pub struct Checkpoint {
    #[field(skip)]
    has_begun: bool,
}

/// What follows a fall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum AfterFall {
    /// It is put back at its last Checkpoint, or else where it started.
    #[default]
    Return,
    /// The scene plays from its beginning.
    Restart,
    /// It is removed.
    Destroy,
}

/// Catches the entity when it falls out of the level.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Respawn {
    /// The height below which it has fallen.
    #[field(unit = "m", step = 0.1)]
    pub below: f32,
    /// What follows.
    pub then: AfterFall,
}

impl Default for Respawn {
    fn default() -> Self {
        Self { below: -15.0, then: AfterFall::default() }
    }
}

/// Where in the world the entity comes back.
#[derive(Clone, Copy, Component)]
#[component(runtime)]
struct Home(Vec3);

pub(super) fn watch(game: &mut GameWorld<'_>) {
    let new = game.query::<(Entity, With<Respawn>, Without<Home>)>().map(|it| it.0);
    for entity in Vec::from_iter(new.chain(game.player().filter(|it| !game.has::<Home>(*it)))) {
        let home = Home(game.pose_of(entity).translation.into());
        game.insert(entity, home);
    }
    let new = game.query::<(Entity, &Checkpoint)>().filter(|it| !it.1.has_begun);
    for entity in Vec::from_iter(new.map(|it| it.0)) {
        game.insert(entity, Checkpoint { has_begun: true });
        give_sensor(game, entity);
    }
    let touches = game
        .touches()
        .iter()
        .filter(|it| it.contact == Contact::Began && game.player() == Some(it.other));
    let mut reached = touches
        .filter_map(|touch| game.lineage(touch.entity).find(|it| game.has::<Checkpoint>(*it)));
    if let Some((checkpoint, player)) = reached.next_back().zip(game.player()) {
        let home = Home(Vec3::from(game.pose_of(checkpoint).translation) + Vec3::Y * CLEARANCE);
        game.insert(player, home);
    }
    let all = game.query::<(Entity, &Respawn, &GlobalTransform)>();
    let mut fallen: Vec<_> =
        all.filter(|(_, it, at)| at.position().y < it.below).map(|it| (it.0, it.1.then)).collect();
    fallen.sort_unstable_by_key(|(entity, _)| *entity);
    for (entity, then) in fallen {
        match then {
            AfterFall::Return => send_back(game, entity),
            AfterFall::Restart => game.restart(),
            AfterFall::Destroy => game.despawn_subtree(entity),
        }
    }
}

pub(super) fn send_back(game: &mut GameWorld<'_>, entity: Entity) {
    if let Some(&Home(home)) = game.get(entity) {
        set_down(game, entity, home - Vec3::Y * CLEARANCE);
    }
}

/// Puts the entity just above `place`, at rest.
pub(super) fn set_down(game: &mut GameWorld<'_>, entity: Entity, place: Vec3) {
    game.put_at(entity, place + Vec3::Y * CLEARANCE);
    if let Some(body) = game.get_mut::<RigidBody>(entity) {
        body.velocity = Vec3::ZERO;
    }
    if let Some(character) = game.get_mut::<Character>(entity) {
        character.velocity = Vec3::ZERO;
    }
    if let Some(walker) = game.get_mut::<Walker>(entity) {
        walker.come_to_rest();
    }
}
