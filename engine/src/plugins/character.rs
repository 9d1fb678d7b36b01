//! Running and jumping in the third person.

use super::FollowCamera;
use crate::sdk::prelude::*;

/// A jump still counts for this long after an edge, and this long before a landing, in seconds.
const GRACE: f32 = 0.1;
const TURNING: f32 = 14.0;
const FASTEST_FALL: f32 = 60.0;
/// After so many seconds with no ground, there is likely none.
const LONGEST_FIRST_FALL: f32 = 3.0;
/// Slower than this share of its speed, it is shown standing.
const STANDING: f32 = 0.08;

/// Runs with WASD or the left stick as the camera sees it, and jumps with Space or A. It faces +Z, as models do.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Character {
    /// How fast it runs.
    #[field(min = 0.0, unit = "m/s", step = 0.1)]
    pub speed: f32,
    /// How quickly it gathers speed and stops.
    #[field(min = 0.0, step = 0.2)]
    pub grip: f32,
    /// How high it jumps.
    #[field(min = 0.0, unit = "m", step = 0.05)]
    pub jump: f32,
    /// How many more times it can jump before it lands.
    pub air_jumps: u8,
    /// How hard it is pulled down.
    #[field(min = 0.0, unit = "m/s²", step = 0.2)]
    pub gravity: f32,
    /// Of its body, which is a capsule that stands where its model does. At 0 it is the model's.
    #[field(min = 0.0, unit = "m", step = 0.02)]
    pub height: f32,
    /// Of that capsule.
    #[field(min = 0.01, unit = "m", step = 0.01)]
    pub radius: f32,
    /// The clip for standing, of its own Model or the first below it.
    pub idle_clip: String,
    /// The clip for running.
    pub walk_clip: String,
    /// The clip for being in the air.
    pub jump_clip: String,
    /// Off, it takes no input and goes by `steering`.
    pub controlled: bool,
    /// The way that it runs, as a share of its speed.
    pub steering: Vec3,
    /// While playing, this is the live value. Set its y to throw it upward.
    #[field(unit = "m/s", step = 0.1)]
    pub velocity: Vec3,
    /// While playing, whether it stands on something.
    pub grounded: bool,
    /// While playing, how many times it has jumped.
    pub jumps: u32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            speed: 5.0,
            grip: 10.0,
            jump: 1.3,
            air_jumps: 0,
            gravity: 25.0,
            height: 0.0,
            radius: 0.3,
            idle_clip: "idle".into(),
            walk_clip: "walk".into(),
            jump_clip: "jump".into(),
            controlled: true,
            steering: Vec3::ZERO,
            velocity: Vec3::ZERO,
            grounded: false,
            jumps: 0,
        }
    }
}

#[derive(Clone, Copy, Component)]
#[component(runtime)]
struct CharacterState {
    /// The entity that shows it.
    figure: Entity,
    /// For how much longer a jump that was asked for is wanted, and one from the ground is allowed.
    wanted: f32,
    allowed: f32,
    air_jumps_used: u8,
    /// How long it has fallen since it began. There is none once it has stood, or that has been told.
    first_fall: Option<f32>,
}

/// The system that moves every character, in an order that does not depend on the world's layout.
pub(super) fn run() -> impl FnMut(&mut GameWorld<'_>) {
    let mut all = Vec::new();
    move |game| {
        all.extend(game.query::<(Entity, With<Character>)>().map(|it| it.0));
        all.sort_unstable();
        for entity in all.drain(..) {
            match game.get::<CharacterState>(entity).copied() {
                Some(state) if !game.is_paused() => step(game, entity, state),
                Some(_) => {}
                None => begin(game, entity),
            }
        }
    }
}

fn begin(game: &mut GameWorld<'_>, entity: Entity) {
    let Some(&Character { height, radius, controlled, .. }) = game.get(entity) else { return };
    // What has just been spawned has no shape until its next frame.
    let Some(origin) = game.get::<GlobalTransform>(entity).map(GlobalTransform::position) else {
        return;
    };
    let below = game.subtree(entity);
    let drawn =
        below.iter().filter_map(|it| Drawn::of(game, *it)).map(|drawn| drawn.exact_bounds());
    let (feet, top) = drawn
        .reduce(|a, b| a.union(b))
        .filter(|it| !it.is_empty())
        .map_or((0.0, 1.8), |it| (it.min.y - origin.y, it.max.y - origin.y));
    game.make_upright(entity, feet, if height > 0.0 { height } else { top - feet }, radius);
    let figure = below.into_iter().find(|it| game.has::<Model>(*it)).unwrap_or(entity);
    game.insert(
        entity,
        CharacterState {
            figure,
            wanted: 0.0,
            allowed: 0.0,
            air_jumps_used: 0,
            first_fall: Some(0.0),
        },
    );
    if controlled && game.player().is_none() {
        game.set_player(entity);
    }
}

/// The way that the player asks for, as the camera sees it.
fn asked_way(game: &GameWorld<'_>) -> Vec3 {
    let first = || game.query::<(Entity, With<Camera>)>().map(|it| it.0).min();
    let camera = FollowCamera::first(game).or_else(first);
    let right = camera.map_or(Vec3::X, |it| {
        Vec3::from(game.pose_of(it).x_axis).with_y(0.0).normalize_or(Vec3::X)
    });
    right * game.movement().x + Vec3::Y.cross(right) * game.movement().y
}

fn step(game: &mut GameWorld<'_>, entity: Entity, mut state: CharacterState) {
    let (delta, asked, asks_to_jump) = (game.delta(), asked_way(game), game.action("jump").pressed);
    let Some(own) = game.get_mut::<Character>(entity) else { return };
    if own.controlled {
        own.steering = asked;
        state.wanted = if asks_to_jump { GRACE } else { state.wanted - delta };
    }
    let (steering, gravity) =
        (own.steering.with_y(0.0).clamp_length_max(1.0), own.gravity.max(0.0));
    let along = own
        .velocity
        .with_y(0.0)
        .lerp(steering * own.speed, 1.0 - (-own.grip.max(0.0) * delta).exp());
    let mut rising = own.velocity.y;
    if own.controlled
        && state.wanted > 0.0
        && (state.allowed > 0.0 || state.air_jumps_used < own.air_jumps)
    {
        state.air_jumps_used += u8::from(state.allowed <= 0.0);
        (state.wanted, state.allowed, own.jumps) = (0.0, 0.0, own.jumps.wrapping_add(1));
        rising = (2.0 * gravity * own.jump.max(0.0)).sqrt();
    }
    let wanted = along.with_y(rising - gravity * delta / 2.0) * delta;
    let outcome = game.move_character(entity, wanted);
    let went = outcome.moved - outcome.carried;
    let has_hit_a_ceiling = wanted.y > 0.0 && went.y < wanted.y / 2.0;
    let is_grounded = outcome.is_grounded && wanted.y <= 0.0;
    rising = if is_grounded || has_hit_a_ceiling {
        0.0
    } else {
        (rising - gravity * delta).max(-FASTEST_FALL)
    };
    state.allowed -= delta;
    if is_grounded {
        (state.allowed, state.air_jumps_used) = (GRACE, 0);
    }
    state.first_fall =
        state.first_fall.filter(|_| !is_grounded && gravity > 0.0).map(|it| it + delta);
    if state.first_fall.take_if(|seconds| *seconds > LONGEST_FIRST_FALL).is_some() {
        game.warn(entity, "it has found nothing to stand on; the ground needs a Collider");
    }
    game.insert(entity, state);
    if let Some(own) = game.get_mut::<Character>(entity) {
        (own.velocity, own.grounded) = (along.with_y(rising), is_grounded);
    }
    let facing = game.pose_of(game.parent(entity)).inverse().transform_vector3(steering);
    if let Some(transform) = game.get_mut::<Transform>(entity) {
        let angle = &mut transform.rotation.y;
        *angle += outcome.turned;
        if facing.is_finite() && facing.length() > 0.0 {
            let to_go =
                (facing.x.atan2(facing.z).to_degrees() - *angle + 180.0).rem_euclid(360.0) - 180.0;
            *angle += to_go * (1.0 - (-TURNING * delta).exp());
        }
    }
    animate(game, entity, state, went.with_y(0.0).length() / delta);
}

fn animate(
    game: &mut GameWorld<'_>,
    entity: Entity,
    CharacterState { figure, allowed, .. }: CharacterState,
    speed: f32,
) {
    let model = game.get::<Geometry>(figure).and_then(Geometry::whole);
    let Some((own, model)) = game.get::<Character>(entity).zip(model) else { return };
    let pace = speed / own.speed.max(1e-3);
    let (name, pace, looping) = match pace {
        _ if allowed <= 0.0 => (&own.jump_clip, 1.0, false),
        STANDING.. => (&own.walk_clip, pace.clamp(0.4, 1.5), true),
        _ => (&own.idle_clip, 1.0, true),
    };
    let mut clips = model.clips.iter().map(|clip| &clip.name);
    let Some(clip) = clips.find(|clip| clip.eq_ignore_ascii_case(name)) else { return };
    let changed =
        game.get::<Animator>(figure).is_none_or(|it| *it.clip != **clip).then(|| clip.to_string());
    if !game.has::<Animator>(figure) {
        game.insert(figure, Animator { fade: 0.1, ..Animator::default() });
    }
    let Some(animator) = game.get_mut::<Animator>(figure) else { return };
    (animator.speed, animator.looping, animator.playing) = (pace, looping, true);
    if let Some(clip) = changed {
        animator.clip = clip;
    }
}
