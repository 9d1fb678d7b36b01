//! A camera that circles somebody.

use crate::glam::{Affine3A, EulerRot};
use crate::sdk::prelude::*;

const DEGREES_A_PIXEL: f32 = 0.15;
const DEGREES_A_SECOND: f32 = 130.0;
/// The share by which a notch of the wheel changes the distance, and a second of a button.
const ZOOM_A_NOTCH: f32 = 0.1;
const ZOOM_A_SECOND: f32 = 1.0;
/// How far the camera stays from a wall, in metres, and how quickly it goes back out after one.
const MARGIN: f32 = 0.25;
const RECOVERY: f32 = 4.0;

/// Follows the player and is what the game shows. The mouse, the right stick, Q and E circle it, and the wheel zooms.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct FollowCamera {
    /// Whom it follows. With none, it is the player.
    pub target: EntityRef,
    /// How far away it is. It starts out facing as its Transform does.
    #[field(min = 0.0, unit = "m", step = 0.1)]
    pub distance: f32,
    /// How far above the target's origin it aims.
    #[field(unit = "m", step = 0.02)]
    pub height: f32,
    /// The least and the most distance that the player can choose.
    #[field(min = 0.0, unit = "m", step = 0.1)]
    pub zoom: Vec2,
    /// The least and the most that it looks down.
    #[field(min = -89.0, max = 89.0, unit = "°")]
    pub tilt: Vec2,
    /// About how long it takes to catch up.
    #[field(min = 0.0, unit = "s", step = 0.01)]
    pub lag: f32,
    /// It comes nearer when a wall is in the way.
    pub avoids_walls: bool,
    /// There is none until it has begun.
    #[field(skip)]
    orbit: Option<Orbit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Orbit {
    pivot: Vec3,
    /// How far it is turned to the left, and how far it looks down, in degrees.
    angles: Vec2,
    /// What walls have left of its distance.
    reach: f32,
}

impl Default for FollowCamera {
    fn default() -> Self {
        Self {
            target: EntityRef::default(),
            distance: 7.0,
            height: 1.0,
            zoom: Vec2::new(3.0, 14.0),
            tilt: Vec2::new(-5.0, 75.0),
            lag: 0.15,
            avoids_walls: true,
            orbit: None,
        }
    }
}

impl FollowCamera {
    /// The oldest that is not hidden.
    pub(crate) fn first(world: &World) -> Option<Entity> {
        world
            .query::<(Entity, With<Self>, &GlobalTransform)>()
            .filter(|it| !it.2.hidden)
            .map(|it| it.0)
            .min()
    }
}

fn between(value: f32, ends: Vec2) -> f32 {
    value.max(ends.min_element()).min(ends.max_element())
}

pub(super) fn follow(game: &mut GameWorld<'_>) {
    let Some((entity, mut own)) =
        FollowCamera::first(game).and_then(|it| Some((it, game.get::<FollowCamera>(it)?.clone())))
    else {
        return;
    };
    if !game.has::<Camera>(entity) {
        game.insert(entity, Camera::default());
    }
    let target = if own.target.is_empty() { game.player() } else { game.resolve(&own.target) };
    let Some(target) = target.filter(|_| own.orbit.is_none() || !game.is_paused()) else { return };
    let aim = Vec3::from(game.pose_of(target).translation) + Vec3::Y * own.height;
    let mut orbit = own.orbit.unwrap_or_else(|| {
        let facing = game.pose_of(entity).transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let angles =
            Vec2::new((-facing.x).atan2(-facing.z), (-facing.y).asin()).map(f32::to_degrees);
        Orbit { pivot: aim, angles, reach: own.distance }
    });

    let (input, delta) = (game.input(), game.delta());
    let turning =
        Vec2::new(game.axis("look_right", "look_left"), game.axis("look_up", "look_down"));
    orbit.angles +=
        turning * DEGREES_A_SECOND * delta + input.look() * Vec2::new(-1.0, 1.0) * DEGREES_A_PIXEL;
    orbit.angles =
        Vec2::new(orbit.angles.x % 360.0, between(orbit.angles.y, own.tilt).clamp(-89.0, 89.0));
    let zoom =
        game.axis("zoom_in", "zoom_out") * ZOOM_A_SECOND * delta - input.scroll() * ZOOM_A_NOTCH;
    if zoom != 0.0 {
        own.distance = between(own.distance * zoom.exp(), own.zoom);
    }
    orbit.pivot = orbit.pivot.lerp(aim, 1.0 - (-delta / own.lag.max(1e-6)).exp());

    let [yaw, pitch] = orbit.angles.to_array().map(f32::to_radians);
    let rotation = Quat::from_euler(EulerRot::YXZ, yaw, -pitch, 0.0);
    let back = rotation * Vec3::Z;
    orbit.reach += (own.distance - orbit.reach) * (1.0 - (-RECOVERY * delta).exp());
    let mut pivot = orbit.pivot;
    if own.avoids_walls {
        // The point that it circles lags behind, and may have cut a corner.
        pivot = aim.lerp(pivot, game.room_for_ball(aim, pivot - aim, MARGIN, Some(target)));
        orbit.reach *= game.room_for_ball(pivot, back * orbit.reach, MARGIN, Some(target));
    }
    let pose = Affine3A::from_rotation_translation(rotation, pivot + back * orbit.reach);
    let local = game.pose_of(game.parent(entity)).inverse() * pose;
    if let Some(transform) = game.get_mut::<Transform>(entity).filter(|_| local.is_finite()) {
        *transform = transform.moved_to(&local);
        game.insert(entity, FollowCamera { orbit: Some(orbit), ..own });
    }
}
