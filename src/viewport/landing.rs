//! Where something new goes.

use egui::Pos2;
use glam::Vec3;
use khora_engine::data::Entity;

use super::camera::OrbitCamera;
use super::gizmo::round_to;
use super::pick;
use super::screen::Screen;
use crate::session::Session;

/// In metres. Unsnapped places are rounded to it.
const FINE_STEP: f32 = 0.01;
/// A floor tile's thickness is no reason to leave the grid's level.
const TILE_THICKNESS: f32 = 0.11;

/// On what is seen at `at` and `counts`, or else on the ground, and on a grid of `step` if there is
/// one.
pub(super) fn landing(
    session: &Session,
    (screen, camera): (&Screen, &OrbitCamera),
    at: Pos2,
    step: Option<f32>,
    counts: impl Fn(Entity) -> bool,
) -> Vec3 {
    // Near the horizon the ground is too far away to be meant.
    let is_near = |point: &Vec3| screen.depth(*point) < 20.0 * camera.distance() + 200.0;
    let point = pick::surface(session, screen.ray(at), counts)
        .or_else(|| screen.on_plane(at, Vec3::ZERO, Vec3::Y).filter(is_near))
        .or_else(|| screen.on_plane(at, camera.pivot(), screen.forward()))
        .unwrap_or_default();
    let fine = point.map(|value| round_to(value, FINE_STEP));
    let Some(step) = step else { return fine };
    let snapped = point.map(|value| round_to(value, step));
    if (snapped.y - fine.y).abs() < TILE_THICKNESS { snapped } else { snapped.with_y(fine.y) }
}
