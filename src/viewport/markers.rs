//! Icons for what has no shape, and the reach of those that are selected.

use egui::{Align2, FontId, Painter, Pos2};
use glam::{Affine3A, Vec3};
use khora_engine::components::{
    AudioSource, Blockout, BlockoutOperation, Camera, CameraProjection, Geometry, GlobalTransform,
    Light, LightKind, OnScreen, Particles,
};
use khora_engine::data::{Component, Entity, With, Without, World};
use khora_engine::lanes::render::OverlayLine;
use khora_engine::plugins::{Trigger, Walker};
use khora_engine::scene::EntityId;

use super::Screen;
use super::sketch::{box_edges, circle};
use crate::widgets::{EditorContext, entity_icon};

pub(super) const MARKER_RADIUS: f32 = 10.0;
/// More icons than this would hide the scene.
pub(super) const MOST_MARKERS: usize = 300;

pub(super) struct Marker {
    pub entity: Entity,
    pub at: Pos2,
}

fn shapeless<T: Component>(world: &World) -> impl Iterator<Item = (Entity, &GlobalTransform)> {
    world
        .query::<(Entity, &GlobalTransform, With<T>, Without<Geometry>)>()
        .map(|(entity, at, ..)| (entity, at))
}

fn holes(world: &World) -> impl Iterator<Item = (Entity, &GlobalTransform)> {
    let all = world.query::<(Entity, &GlobalTransform, &Blockout)>();
    all.filter(|it| it.2.operation == BlockoutOperation::Subtract).map(|it| (it.0, it.1))
}

pub(super) fn show(painter: &Painter, cx: &EditorContext<'_>, screen: &mut Screen) -> Vec<Marker> {
    let (world, colors) = (cx.session.engine.world(), &cx.theme.viewport);
    let all = shapeless::<Camera>(world)
        .chain(shapeless::<Light>(world))
        .chain(shapeless::<AudioSource>(world))
        .chain(shapeless::<Walker>(world))
        .chain(shapeless::<Particles>(world).filter(|it| !world.has::<Trigger>(it.0)))
        .chain(shapeless::<Trigger>(world).filter(|it| !world.has::<OnScreen>(it.0)))
        .chain(holes(world));
    let (mut markers, mut selected) = (Vec::new(), 0);
    for (entity, placed) in all.filter(|(_, at)| !at.hidden) {
        // A camera that the view stands in would fill it.
        if placed.position().distance(screen.view.position) < 0.2 {
            continue;
        }
        let is_selected =
            world.get::<EntityId>(entity).is_some_and(|id| cx.session.selection.contains(*id));
        // A walker's eyes would cover the walker's own icon.
        let is_eyes = world.has::<Camera>(entity)
            && world.lineage(entity).skip(1).any(|above| world.has::<Walker>(above));
        if is_eyes && !is_selected {
            continue;
        }
        // Selected ones have their own limit, since they draw their reach even when out of view.
        selected += usize::from(is_selected);
        let is_over =
            if is_selected { selected > MOST_MARKERS } else { markers.len() >= MOST_MARKERS };
        if is_over {
            continue;
        }
        if is_selected {
            let (aspect, color) = (screen.rect.aspect_ratio(), colors.outline.to_array());
            screen.view.lines.extend(
                reach(world, entity, &placed.pose, aspect)
                    .into_iter()
                    .map(|[from, to]| OverlayLine::new(from, to, color)),
            );
        }
        let middle =
            world.get::<Blockout>(entity).map_or(Vec3::ZERO, |hole| hole.bounds().center());
        let Some(at) = screen
            .project(placed.pose.transform_point3(middle))
            .filter(|at| screen.rect.contains(*at))
        else {
            continue;
        };
        let color = if is_selected { colors.outline } else { colors.gizmo };
        painter.circle_filled(at, MARKER_RADIUS, colors.overlay.gamma_multiply(0.65));
        painter.text(
            at,
            Align2::CENTER_CENTER,
            entity_icon(world, entity).unicode(),
            FontId::proportional(12.0),
            color,
        );
        markers.push(Marker { entity, at });
    }
    markers
}

/// A light's or a sound's range, a camera's frustum, a hole's box, or a walker's body and way.
fn reach(world: &World, entity: Entity, pose: &Affine3A, aspect: f32) -> Vec<[Vec3; 2]> {
    let (origin, [x, y, ahead]) = (
        Vec3::from(pose.translation),
        [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| pose.transform_vector3(axis).normalize_or(axis)),
    );
    let sphere = |radius: f32| {
        [(x, y), (y, ahead), (ahead, x)]
            .into_iter()
            .flat_map(|(a, b)| circle(origin, a * radius, b * radius))
            .collect()
    };
    let around = [x, y, -x, -y];
    if let Some(hole) = world.get::<Blockout>(entity) {
        return box_edges(hole.bounds(), *pose).collect();
    }
    if world.has::<Walker>(entity) {
        let [foot, tip] = [origin - y * 0.9, origin - y * 0.9 + ahead];
        let arrow =
            [foot, tip - (ahead + x) * 0.2, tip - (ahead - x) * 0.2].map(|from| [from, tip]);
        let sides =
            [x, ahead, -x, -ahead].map(|side| [0.0, 1.8].map(|up| foot + side * 0.3 + y * up));
        let rings = [0.0, 1.8].map(|up| circle(foot + y * up, x * 0.3, ahead * 0.3));
        return rings.into_iter().flatten().chain(sides).chain(arrow).collect();
    }
    if let Some(camera) = world.get::<Camera>(entity) {
        let half = |depth: f32| match camera.projection {
            CameraProjection::Orthographic => camera.height / 2.0,
            _ => depth * (camera.fov.to_radians() / 2.0).tan(),
        };
        let corner = |depth: f32, at: usize| {
            origin
                + ahead * depth
                + (around[at % 4] + around[(at + 1) % 4]).project_onto(x) * aspect * half(depth)
                + (around[at % 4] + around[(at + 1) % 4]).project_onto(y) * half(depth)
        };
        return (0..4)
            .flat_map(|at| {
                [
                    [corner(0.0, at), corner(2.0, at)],
                    [corner(2.0, at), corner(2.0, at + 1)],
                    [corner(0.0, at), corner(0.0, at + 1)],
                ]
            })
            .collect();
    }
    match world.get::<Light>(entity) {
        Some(light) if light.kind == LightKind::Point => sphere(light.range),
        Some(light) if light.kind == LightKind::Spot => {
            let (sin, cos) = light.cone().1.sin_cos();
            let (end, radius) = (origin + ahead * light.range * cos, light.range * sin);
            circle(end, x * radius, y * radius)
                .chain(around.map(|side| [origin, end + side * radius]))
                .collect()
        }
        Some(_) => circle(origin, x * 0.4, y * 0.4)
            .chain(around.map(|side| [origin + side * 0.4, origin + side * 0.4 + ahead * 2.5]))
            .collect(),
        None => {
            world.get::<AudioSource>(entity).map(|source| sphere(source.range)).unwrap_or_default()
        }
    }
}
