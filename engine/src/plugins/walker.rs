//! Walking in the first person.

use crate::sdk::prelude::*;

const GRAVITY: f32 = 9.81;
const FASTEST_DRIFT: f32 = 50.0;
const DEGREES_A_PIXEL: f32 = 0.12;
const TURN_DEGREES_A_SECOND: f32 = 110.0;

/// Walks with WASD, looks with the mouse or turns with Q and E, jumps with Space and runs with
/// Shift. The entity's origin is the middle of its body; give it a Camera as a child for eyes.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Walker {
    /// How fast it walks.
    #[field(min = 0.0, unit = "m/s", step = 0.1)]
    pub speed: f32,
    /// How high it jumps.
    #[field(min = 0.0, unit = "m", step = 0.05)]
    pub jump: f32,
    /// How fast it is rising.
    #[field(skip)]
    rising: f32,
    /// How fast what it last stood on was going, which it keeps in the air.
    #[field(skip)]
    drift: Vec3,
    #[field(skip)]
    is_grounded: bool,
}

impl Default for Walker {
    fn default() -> Self {
        Self { speed: 4.0, jump: 1.0, rising: 0.0, drift: Vec3::ZERO, is_grounded: false }
    }
}

pub(super) fn give_bodies(game: &mut GameWorld<'_>) {
    let walkers: Vec<_> = game.query::<(Entity, With<Walker>)>().map(|it| it.0).collect();
    if let Some(first) = walkers.iter().min() {
        game.set_player(*first);
    }
    for walker in walkers {
        game.insert(walker, RigidBody { kind: BodyKind::Kinematic, ..RigidBody::default() });
        if !game.has::<Collider>(walker) {
            let scale =
                if game.has::<Geometry>(walker) { Vec3::ONE } else { Vec3::new(0.6, 1.8, 0.6) };
            game.insert(
                walker,
                Collider { shape: ColliderShape::Capsule, scale, ..Collider::default() },
            );
        }
    }
}

pub(super) fn walk(game: &mut GameWorld<'_>) {
    let (input, delta) = (game.input(), game.delta());
    let Some(entity) = game.query::<(Entity, With<Walker>)>().map(|it| it.0).min() else { return };
    let turning =
        Vec2::new(game.axis("look_right", "look_left"), game.axis("look_down", "look_up"));
    let turn = turning * TURN_DEGREES_A_SECOND * delta - input.look() * DEGREES_A_PIXEL;
    let (way, runs, jumps) = (game.movement(), game.action("run").held, game.action("jump").held);
    let (Some(mut walker), Some(transform)) =
        (game.get::<Walker>(entity).cloned(), game.get_mut::<Transform>(entity))
    else {
        return;
    };
    transform.rotation.y += turn.x;
    let speed = walker.speed * if runs { 2.0 } else { 1.0 };
    let along = Quat::from_rotation_y(transform.rotation.y.to_radians())
        * Vec3::new(way.x, 0.0, -way.y)
        * speed;

    let falling = GRAVITY * delta;
    let drift = if walker.is_grounded { Vec3::ZERO } else { walker.drift };
    let velocity = along + drift + Vec3::Y * (walker.rising - falling / 2.0);
    let outcome = game.move_character(entity, velocity * delta);
    if walker.is_grounded && delta > 0.0 {
        walker.drift = (outcome.carried.with_y(0.0) / delta).clamp_length_max(FASTEST_DRIFT);
    }
    walker.is_grounded = outcome.is_grounded;
    if let Some(transform) = game.get_mut::<Transform>(entity) {
        transform.rotation.y += outcome.turned;
    }
    walker.rising = match outcome.is_grounded && walker.rising <= falling {
        true if jumps => (2.0 * GRAVITY * walker.jump.max(0.0)).sqrt(),
        true => 0.0,
        false => walker.rising - falling,
    };
    game.insert(entity, walker);

    let children = game.get::<Children>(entity).into_iter().flat_map(Children::iter);
    let eyes = children.chain([entity]).find(|it| game.has::<Camera>(*it));
    if let Some(eyes) =
        eyes.filter(|_| turn.y != 0.0).and_then(|eyes| game.get_mut::<Transform>(eyes))
    {
        eyes.rotation.x = (eyes.rotation.x + turn.y).clamp(-89.0, 89.0);
    }
}

impl Walker {
    pub(super) fn come_to_rest(&mut self) {
        (self.rising, self.drift) = (0.0, Vec3::ZERO);
    }

    /// The camera that a walker carries, if one does.
    pub fn eyes(world: &World) -> Option<Entity> {
        let cameras = world.query::<(Entity, &Camera)>().map(|(camera, _)| camera);
        cameras.filter(|camera| world.lineage(*camera).any(|it| world.has::<Self>(it))).min()
    }
}
