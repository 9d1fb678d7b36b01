//! What is hidden is left out, and nothing else is.

use glam::UVec2;
use khora_engine::lanes::render::{Lens, RenderLane, RenderSettings, RenderView};
use khora_engine::sdk::prelude::*;

use super::{block, differing, engine, engine_with, loaded, numbered, step};
use crate::assets::shapes::Shape;
use crate::support::*;

/// Walls with slits of under a pixel between them, flat signs, and small things everywhere.
fn maze(random: &mut fastrand::Rng, origin: Vec3) -> Vec<String> {
    let mut things = Vec::new();
    for at in 0..400 {
        let color = format!("({}, {}, {})", random.f32(), random.f32(), random.f32());
        let look = |shape| {
            format!(r#""Mesh": (shape: {shape}), "Material": (color: {color}, unlit: true)"#)
        };
        let place = origin
            + (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5)
                * Vec3::new(40.0, 6.0, 40.0);
        match at % 20 {
            0 => things.extend(
                [-2.01, 2.01]
                    .map(|x| block(place + Vec3::X * x, Vec3::new(4.0, 9.0, 0.1), &look("Cube"))),
            ),
            1 => things.push(block(place, Vec3::new(0.0, 9.0, 7.0), &look("Cube"))),
            2..10 => things.push(block(place, Vec3::splat(0.1 + random.f32()), &look("Sphere"))),
            _ => things.push(block(place, Vec3::splat(0.1 + random.f32()), &look("Cube"))),
        }
    }
    things
}

#[test]
fn no_cut_turn_or_step_drops_a_pixel_under_any_kind_of_strategy() {
    let mut random = fastrand::Rng::with_seed(5);
    let strategies = [RenderSettings::MINIMAL, RenderSettings::HIGH, RenderSettings::ULTRA];
    for (settings, origin) in
        strategies.into_iter().zip([Vec3::ZERO, Vec3::splat(3000.0), Vec3::ZERO])
    {
        let scene = maze(&mut random, origin);
        let mut engines = [true, false].map(|culling| {
            let mut settings = settings;
            settings.culling = culling;
            let mut engine = engine_with(move |setup: &mut Setup| {
                setup.lane(AgentId::RENDER, RenderLane::new("tried", settings, 1.0));
            });
            pin(&mut engine, AgentId::RENDER, "tried");
            pin(&mut engine, AgentId::SHADOW, "low");
            // A budgeted frame uploads by the clock, so the two could get their meshes frames apart.
            loaded(&mut engine, &scene);
            engine
        });
        let mut view = RenderView::new(UVec2::new(203, 130));
        for frame in 0..24 {
            let mut anywhere =
                || origin + Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 40.0;
            if frame % 3 == 0 {
                view.position = anywhere();
                view.look_at(anywhere());
            }
            view.position += view.rotation * Vec3::X * 0.4;
            view.lens = if frame < 18 {
                Lens::Perspective { fov: 60.0 }
            } else {
                Lens::Orthographic { height: 12.0 }
            };
            let [culled, whole] = engines.each_mut().map(|engine| {
                set(
                    engine.document_mut(),
                    "0",
                    "Transform.translation.y",
                    &(frame % 2 * 50).to_string(),
                );
                engine.sync();
                step(engine, &view).0
            });
            assert_eq!(differing(&culled, &whole, 0), 0, "frame {frame} of {settings:?}");
        }
    }
}

/// The bid counts the triangles that the GPU has drawn.
#[test]
fn what_stands_behind_a_wall_is_not_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let model = format!(r#""Model": (path: {:?})"#, Shape::hills(30).write(folder.path(), |_| ()));
    let [open, walled] = [0.0, 30.0].map(|wall| {
        let mut scene = Vec::from_iter(
            (0..60).map(|at| block(Vec3::new(0.0, -1.0, -9.0 - at as f32), Vec3::ONE, &model)),
        );
        scene.push(block(Vec3::NEG_Z * 5.0, Vec3::new(wall, wall, 0.1), r#""Mesh": ()"#));
        let mut engine = engine();
        loaded(&mut engine, &scene);
        let frames = (0..20).map(|_| step(&mut engine, &RenderView::new(UVec2::splat(64))).1);
        frames.last().unwrap().agents.get(AgentId::RENDER).unwrap().estimate.gpu_ms
    });
    assert!(walled < 0.5 * open, "{walled} {open}");
}

#[test]
fn a_crowd_that_moves_on_several_threads_is_drawn_where_it_is() {
    let crowd = |engine: &mut Engine, gaps: bool| {
        engine.load_text(&numbered(&[super::ABOVE.1.into()])).unwrap();
        engine.play();
        let place = |at: u32| Vec3::new((at % 150) as f32, 0.0, (at / 150) as f32) * 0.05 - 3.75;
        let cube = |at| Transform { scale: Vec3::splat(0.03), ..Transform::at(place(at)) };
        let all = engine.played_world_mut().unwrap().spawn_batch((0..22_500).map(|at| (cube(at),)));
        // Those that get their meshes later get slots far from their neighbours'.
        for share in [1, 0] {
            for entity in all.iter().skip(share).step_by(2) {
                engine.played_world_mut().unwrap().insert(*entity, Mesh::default());
            }
            if gaps {
                super::shoot(engine);
            }
        }
        let moved = engine.played_world_mut().unwrap().query_mut::<(&mut Transform, With<Mesh>)>();
        moved.for_each(|(it, ())| it.translation *= Vec3::new(0.5, 1.0, 0.9));
        super::shoot(engine)
    };
    let mut engine = engine();
    pin(&mut engine, AgentId::SHADOW, "low");
    let (followed, fresh) = (crowd(&mut engine, true), crowd(&mut engine, false));
    assert!(differing(&fresh, &super::picture(&mut engine, &[super::ABOVE]), 30) > 1000);
    assert!(differing(&followed, &fresh, 60) < 20);
}
