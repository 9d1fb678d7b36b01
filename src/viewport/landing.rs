//! Where something new goes.

use egui::Pos2;
use glam::{Affine3A, Vec3};
use khora_engine::components::GlobalTransform;
use khora_engine::data::Entity;

use super::camera::OrbitCamera;
use super::screen::Screen;
use crate::session::{Session, round_to};

/// In metres. Unsnapped places are rounded to it.
pub(super) const FINE_STEP: f32 = 0.01;
/// A floor tile's thickness is no reason to leave the grid's level.
const TILE_THICKNESS: f32 = 0.11;
/// A face whose normal rises less than this is a wall.
const WALL_RISE: f32 = 0.35;
/// In degrees.
const CARVING: f32 = 20.0;

/// A point of the scene, or of the ground.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub entity: Option<Entity>,
    pub point: Vec3,
    pub normal: Vec3,
}

impl Surface {
    /// What is seen at `at` and `counts`, or else the ground.
    pub fn under(
        session: &Session,
        (screen, camera): (&Screen, &OrbitCamera),
        at: Pos2,
        counts: impl Fn(Entity) -> bool,
    ) -> Option<Self> {
        if let Some(hit) = session.first_hit(screen.ray(at), counts) {
            return Some(Self { entity: Some(hit.entity), point: hit.point, normal: hit.normal });
        }
        let point = on_level(screen, camera, at, 0.0)?;
        Some(Self { entity: None, point, normal: Vec3::Y })
    }

    /// If it is a wall, the degrees about Y that turn +Z out of it. A carved wall's faces lean
    /// every way, so one that is near a side of its entity counts as that side.
    pub fn wall_turn(&self, session: &Session) -> Option<f32> {
        let heading = |way: Vec3| way.x.atan2(way.z).to_degrees();
        let pose = session.engine.world().get::<GlobalTransform>(self.entity?)?.pose;
        let (own, degrees) = (heading(pose.z_axis.into()), heading(self.normal));
        let side = own + round_to(degrees - own, 90.0);
        let turn = if (degrees - side).abs() < CARVING { side } else { degrees };
        (self.normal.y.abs() < WALL_RISE).then(|| round_to(turn, 0.001))
    }
}

/// The point at `height` that is seen at `at`. Near the horizon it is too far away to be meant.
pub(super) fn on_level(
    screen: &Screen,
    camera: &OrbitCamera,
    at: Pos2,
    height: f32,
) -> Option<Vec3> {
    let point = screen.on_plane(at, Vec3::Y * height, Vec3::Y)?;
    (screen.depth(point) < 20.0 * camera.distance() + 200.0).then_some(point.with_y(height))
}

/// On what is seen at `at` and `counts`, or else on the ground, and on a grid of `step` if there is
/// one. On a wall it faces out.
pub(super) fn landing(
    session: &Session,
    (screen, camera): (&Screen, &OrbitCamera),
    at: Pos2,
    step: Option<f32>,
    counts: impl Fn(Entity) -> bool,
) -> Landing {
    let surface = Surface::under(session, (screen, camera), at, counts);
    let point = surface
        .map(|it| it.point)
        .or_else(|| screen.on_plane(at, camera.pivot(), screen.forward()));
    let rounded = |step| point.unwrap_or_default().map(|value| round_to(value, step));
    let (fine, snapped) = (rounded(FINE_STEP), rounded(step.unwrap_or(FINE_STEP)));
    let Some(degrees) = surface.and_then(|it| it.wall_turn(session)) else {
        let is_level = (snapped.y - fine.y).abs() < TILE_THICKNESS;
        return Landing {
            point: if is_level { snapped } else { snapped.with_y(fine.y) },
            out: None,
        };
    };
    let (x, z) = degrees.to_radians().sin_cos();
    let out = Vec3::new(x, 0.0, z);
    Landing { point: snapped + (fine - snapped).project_onto_normalized(out), out: Some(out) }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Landing {
    pub point: Vec3,
    /// If it is on a wall, the way out of that.
    out: Option<Vec3>,
}

impl Landing {
    /// The pose of a thing whose back is so far behind its origin. A model's front is its +Z.
    pub fn pose(&self, depth_behind: f32) -> Affine3A {
        let Some(out) = self.out else { return Affine3A::from_translation(self.point) };
        let turn = glam::Quat::from_rotation_y(out.x.atan2(out.z));
        Affine3A::from_rotation_translation(
            turn,
            self.point + out * round_to(depth_behind, FINE_STEP),
        )
    }
}
