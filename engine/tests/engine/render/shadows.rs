//! Shadow maps are redrawn only where that shows, and fit a scene of any size.

use glam::{Quat, UVec2};
use khora_engine::lanes::render::RenderView;
use khora_engine::sdk::prelude::*;

use super::{DARK, block, differing, engine, loaded, step};
use crate::support::*;

const SUN: &str = r#""Transform": (rotation: (-50, 30, 0)), "Light": (kind: Directional)"#;
const CUBE: &str = r#""Mesh": ()"#;
const EYE: Vec3 = Vec3::new(0.0, 2.0, 0.0);

/// Its first entities are cubes, and the first of those stands before the camera.
fn field() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(2);
    let mut place =
        |height| Vec3::new(random.f32() * 60.0 - 30.0, height, random.f32() * 60.0 - 30.0);
    let mut scene = vec![block(Vec3::new(0.0, 1.0, -6.0), Vec3::ONE, CUBE)];
    scene.extend((0..150).map(|_| block(place(1.0), Vec3::ONE, CUBE)));
    scene.extend(
        (0..12).map(|_| block(place(3.0), Vec3::ONE, r#""Light": (range: 9, intensity: 3)"#)),
    );
    let ground = block(Vec3::ZERO, Vec3::new(300.0, 1.0, 300.0), r#""Mesh": (shape: Plane)"#);
    scene.extend([ground, SUN.into(), DARK.1.into()]);
    scene
}

fn eye() -> RenderView {
    let mut view = RenderView::new(UVec2::new(120, 80));
    (view.position, view.rotation) = (EYE, Quat::from_rotation_x(-0.2));
    view
}

fn place(engine: &mut Engine, entity: usize, at: Vec3) {
    let at = format!("({}, {}, {})", at.x, at.y, at.z);
    set(engine.document_mut(), &entity.to_string(), "Transform.translation", &at);
    engine.sync();
}

#[test]
fn kept_maps_give_the_picture_that_new_ones_do_as_the_camera_and_things_move() {
    let (mut engine, mut view, mut random) = (engine(), eye(), fastrand::Rng::with_seed(4));
    pin(&mut engine, AgentId::SHADOW, "high");
    loaded(&mut engine, &field());
    for frame in 0..60 {
        view.rotation =
            Quat::from_rotation_y(if frame % 20 == 19 { 2.0 } else { 0.06 }) * view.rotation;
        view.position += view.forward().with_y(0.0) * 0.3;
        let near = view.position.with_y(1.0)
            + Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 25.0;
        place(&mut engine, frame % 7, near);
        let fresh = engine.add_view(view.clone());
        let (kept, _) = step(&mut engine, &view);
        let new = engine.picture_of(fresh).read(engine.gpu().unwrap()).unwrap();
        engine.remove_view(fresh);
        assert!(differing(&kept, &new, 8) <= 2, "frame {frame}: {}", differing(&kept, &new, 8));
    }
}

#[test]
fn where_walls_hide_most_movers_every_shadow_that_is_seen_is_still_right() {
    let (mut engine, mut view, mut random) = (engine(), eye(), fastrand::Rng::with_seed(6));
    pin(&mut engine, AgentId::SHADOW, "high");
    let mut anywhere =
        |reach: f32| Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 2.0 * reach + Vec3::Y;
    let ball = r#""Mesh": (shape: Sphere)"#;
    let mut scene = Vec::from_iter((0..600).map(|_| block(anywhere(40.0), Vec3::ONE, ball)));
    for side in [Vec3::NEG_Z, Vec3::X, Vec3::Z, Vec3::NEG_X] {
        let size = Vec3::new(10.0, 6.0, 10.0) - side.abs() * 9.5;
        scene.push(block(side * 5.0 + Vec3::Y * 3.0, size, CUBE));
    }
    for at in (0..100).map(|at| Vec3::new((at % 10) as f32 - 4.5, 0.0, (at / 10) as f32 - 4.5)) {
        let look = r#""Mesh": (shape: Plane), "Material": (opacity: 0.9)"#;
        scene.push(block(at * 8.0, Vec3::splat(8.0), look));
    }
    scene.push(block(Vec3::new(1.0, 4.0, -2.0), Vec3::ONE, r#""Light": (range: 9)"#));
    scene.extend([SUN.into(), DARK.1.into()]);
    loaded(&mut engine, &scene);

    let mut frames_with_sight = 0;
    for frame in 0..30 {
        view.rotation = Quat::from_rotation_y(0.05) * view.rotation;
        for mover in 0..40 {
            place(&mut engine, mover, anywhere(if mover < 3 { 4.0 } else { 40.0 }));
        }
        if frame == 24 {
            for wall in 600..604 {
                place(&mut engine, wall, Vec3::new(0.0, 3.0, 38.0));
            }
        }
        let fresh = engine.add_view(view.clone());
        let (kept, _) = step(&mut engine, &view);
        let has_looked = engine.governor().passes(AgentId::SHADOW).any(|pass| pass.name == "sight");
        frames_with_sight += u32::from(has_looked);
        let new = engine.picture_of(fresh).read(engine.gpu().unwrap()).unwrap();
        engine.remove_view(fresh);
        assert!(differing(&kept, &new, 8) <= 2, "frame {frame}: {}", differing(&kept, &new, 8));
    }
    assert!(frames_with_sight >= 15, "{frames_with_sight}");
}

#[test]
fn far_movers_in_the_open_are_not_taken_for_hidden_ones() {
    let (mut engine, view) = (engine(), eye());
    pin(&mut engine, AgentId::RENDER, "minimal");
    pin(&mut engine, AgentId::SHADOW, "low");
    let spot = |at: usize| Vec3::new((at % 20) as f32 - 10.0, 0.0, (at / 20) as f32 - 50.0);
    let ball = |at| block(spot(at), Vec3::splat(0.5), r#""Mesh": (shape: Sphere)"#);
    let mut scene = Vec::from_iter((0..400).map(ball));
    scene.push(SUN.into());
    loaded(&mut engine, &scene);

    for frame in 1..20 {
        for mover in (0..400).step_by(3) {
            place(&mut engine, mover, spot(mover) + Vec3::Y * 0.01 * frame as f32);
        }
        step(&mut engine, &view);
    }
    let passes = Vec::from_iter(engine.governor().passes(AgentId::SHADOW).map(|pass| pass.name));
    assert_eq!(passes, ["sun"]);
}

#[test]
fn only_a_change_that_the_view_can_show_redraws_a_map() {
    let (mut engine, mut view) = (engine(), eye());
    let mut scene = field();
    scene.retain(|entity| !entity.contains("range"));
    scene.push(block(Vec3::new(0.0, 3.0, 25.0), Vec3::ONE, r#""Light": (range: 9)"#));
    loaded(&mut engine, &scene);
    let redraws = |engine: &mut Engine, view: &RenderView| {
        step(engine, view).1.agents.get(AgentId::SHADOW).unwrap().draw_calls > 0
    };
    place(&mut engine, 1, Vec3::new(0.0, 1.0, 24.0));
    assert!(redraws(&mut engine, &view) && !redraws(&mut engine, &view));

    place(&mut engine, 1, Vec3::new(1.0, 1.0, 26.0));
    assert!(!redraws(&mut engine, &view), "a caster behind the camera, by a lamp");
    place(&mut engine, scene.len() - 1, Vec3::new(2.0, 3.0, 25.0));
    assert!(!redraws(&mut engine, &view), "that lamp");
    place(&mut engine, 0, Vec3::new(0.5, 1.0, -6.0));
    assert!(redraws(&mut engine, &view));

    let mut redrawn = 0;
    for _ in 0..40 {
        view.rotation = Quat::from_rotation_y(0.01) * view.rotation;
        redrawn += u32::from(redraws(&mut engine, &view));
    }
    assert!(redrawn <= 10, "{redrawn} frames of a slow turn");
}

#[test]
fn a_scene_has_the_same_shadows_at_any_scale() {
    let mut engine = engine();
    pin(&mut engine, AgentId::SHADOW, "ultra");
    let mut yard = |scale: f32, sun: &str| {
        let eye = format!(
            r#""Transform": (translation: (0, {}, {}), rotation: (-25, 0, 0)), "Camera": (near: {}, far: 1e5)"#,
            3.0 * scale,
            6.0 * scale,
            0.05 * scale.min(1.0)
        );
        let cubes = [(0.0, 0.5, 0.0), (2.0, 0.5, -4.0), (-2.0, 0.5, 1.0)]
            .map(|at| block(Vec3::from(at) * scale, Vec3::splat(scale), CUBE));
        let ground = block(Vec3::ZERO, Vec3::splat(14.0 * scale), r#""Mesh": (shape: Plane)"#);
        loaded(&mut engine, &[&[eye, ground, sun.into()][..], &cubes].concat())
    };
    let usual = yard(1.0, SUN);
    let shadowed = differing(
        &usual,
        &yard(1.0, &SUN.replace("Directional", "Directional, shadows: false")),
        40,
    );
    assert!(shadowed > 40, "{shadowed}");
    for scale in [0.02, 5.0, 7.0, 20.0, 500.0] {
        assert!(differing(&usual, &yard(scale, SUN), 40) < shadowed / 10, "at {scale}");
    }
}
