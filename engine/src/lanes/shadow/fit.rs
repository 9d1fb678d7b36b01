//! Where each light's maps look.

use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, UVec2, Vec3};

use super::ShadowSettings;
use crate::assets::Bounds;
use crate::components::LightKind;
use crate::lanes::drawing::{Lamp, ShadowAtlas, Tile};
use crate::view::{Frustum, RenderView, Viewer};

/// How far past the nearest thing the sun's shadows reach, in metres, in a scene of usual size.
const SUN_REACH: f32 = 80.0;
/// The texels at a tile's edge that filtering may read.
const BORDER: f32 = 3.0;

/// Lengths are rounded to powers of this, so that a map keeps its scale while the camera moves.
fn step_up(length: f32) -> f32 {
    1.25_f32.powf(length.max(1e-6).log(1.25).ceil())
}

fn facing(direction: Vec3) -> Quat {
    Quat::from_rotation_arc(Vec3::NEG_Z, direction).inverse()
}

pub(super) fn cascades(
    sun: &Lamp,
    view: &RenderView,
    scene: Bounds,
    settings: &ShadowSettings,
    atlas: &mut ShadowAtlas,
) {
    let (near, far) = view.depth_range();
    let (middle, half) = (
        (scene.center() - view.position).dot(view.forward()),
        view.forward().abs().dot(scene.size() / 2.0),
    );
    let nearest = near.max(middle - half);
    let start = if nearest > 0.0 { step_up(nearest) / 1.25 } else { nearest };
    let depth_seen = far.min(middle + half) - start;
    let length = step_up(depth_seen.min(SUN_REACH.max(3.0 * start.abs())));
    let (turn, scene_radius) = (facing(sun.direction), step_up(scene.size().length() / 2.0));
    let mut from = start;
    for index in 0..settings.cascades {
        let share = (index + 1) as f32 / settings.cascades as f32;
        let to = start
            + length
                * if view.is_perspective() { 0.25 * share + 0.75 * share.powi(3) } else { share };
        // The smallest sphere round the slice, which does not change as the camera turns.
        let [a, b] = [from, to].map(|depth| view.half_extent_at(depth).length_squared());
        let depth = (from.midpoint(to) + (b - a) / (2.0 * (to - from))).min(to);
        let slice =
            (view.position + view.forward() * depth, step_up((b + (to - depth).powi(2)).sqrt()));
        let (center, radius) =
            if scene_radius <= slice.1 { (scene.center(), scene_radius) } else { slice };

        let side = settings.cascade_side as f32;
        let texel = 2.0 * radius / (side - 2.0 * BORDER - 2.0);
        // Moving by whole texels keeps edges from crawling.
        let (at, half) = ((turn * center / texel).round() * texel, texel * side / 2.0);
        let along = (-(turn * scene.center()).z / scene_radius).round() * scene_radius;
        let (nearest, farthest) = (along - 1.5 * scene_radius, along + 1.5 * scene_radius);
        let projection = directx::orthographic(
            at.x - half,
            at.x + half,
            at.y - half,
            at.y + half,
            farthest,
            nearest,
        );
        let corner = UVec2::new(index * settings.cascade_side, 0);
        atlas.tiles.push(Tile {
            view_projection: projection * Mat4::from_quat(turn),
            corner,
            side: settings.cascade_side,
            texel,
            lamp_at: None,
        });
        if radius == scene_radius || share == 1.0 && length >= depth_seen {
            // Nothing lies past this map, so it needs no further ones and must not fade out.
            atlas.cascade_ends.push(f32::MAX);
            break;
        }
        atlas.cascade_ends.push(to);
        from = to;
    }
}

/// Gives tiles to the most significant lamps that reach into the view.
pub(super) fn lamps(
    lamps: &[Lamp],
    view: &RenderView,
    settings: &ShadowSettings,
    atlas: &mut ShadowAtlas,
) {
    let (frustum, viewer) = (Frustum::of(&view.view_projection()), Viewer::through(view));
    let is_seen = |lamp: &Lamp| frustum.touches(lamp.reach());
    let weight = |index: usize| viewer.significance(lamps[index].presence());
    let faces = |index: usize| if lamps[index].kind == LightKind::Point { 6 } else { 1 };
    let casting = lamps.iter().enumerate().filter(|(_, lamp)| lamp.casts_shadows && is_seen(lamp));
    atlas.lamps.extend(casting.map(|(index, _)| (index, 0)));
    atlas.lamps.sort_unstable_by(|a, b| {
        weight(b.0).total_cmp(&weight(a.0)).then_with(|| lamps[a.0].cmp_placement(&lamps[b.0]))
    });
    let (mut room, mut served) = (settings.lamp_tiles, 0);
    for rank in 0..atlas.lamps.len() {
        if let Some(left) = room.checked_sub(faces(atlas.lamps[rank].0)) {
            atlas.lamps.swap(served, rank);
            (room, served) = (left, served + 1);
        }
    }
    atlas.lamps.truncate(served);
    // In a fixed order, lamps keep their tiles and so their cached maps.
    atlas.lamps.sort_unstable();

    let (side, mut place) = (settings.lamp_side, 0);
    for (index, first_tile) in &mut atlas.lamps {
        *first_tile = atlas.tiles.len();
        let lamp = &lamps[*index];
        let cube = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        let (directions, slope) = match lamp.kind {
            LightKind::Point => (&cube[..], 1.0),
            _ => (std::slice::from_ref(&lamp.direction), lamp.cone.1.min(1.4).tan()),
        };
        let slope = slope * side as f32 / (side as f32 - 2.0 * BORDER);
        let projection = directx::perspective(
            2.0 * slope.atan(),
            1.0,
            lamp.range,
            (lamp.range * 0.004).min(0.05),
        );
        for direction in directions {
            let cell = UVec2::new(place % settings.lamps_a_row(), place / settings.lamps_a_row());
            atlas.tiles.push(Tile {
                view_projection: projection
                    * Mat4::from_quat(facing(*direction))
                    * Mat4::from_translation(-lamp.position),
                corner: cell * side + UVec2::Y * settings.cascade_side,
                side,
                texel: 2.0 * slope / side as f32,
                lamp_at: Some(lamp.position),
            });
            place += 1;
        }
    }
}
