//! Clips, and the strategies that play them.

use std::sync::{Arc, Mutex};

use khora_engine::components::{ClipEnded, Drawn};
use khora_engine::sdk::EngineBuilder;
use khora_engine::sdk::prelude::*;
use serde_json::json;

use super::puppet::{self, Puppet};
use super::{assert_near, bounds, entity, settle, showing};
use crate::support::*;

const STRATEGIES: [&str; 4] = ["minimal", "low", "medium", "full"];

fn play(builder: EngineBuilder, strategy: &'static str, entities: &[(&str, &str)]) -> Engine {
    let mut engine = playing(builder, entities);
    pin(&mut engine, AgentId::ANIMATION, strategy);
    settle(&mut engine);
    engine
}

fn animator(engine: &mut Engine) -> &mut Animator {
    let puppet = entity(engine, "p");
    engine.played_world_mut().unwrap().get_mut::<Animator>(puppet).unwrap()
}

/// As seen through the scene's camera, since that decides what matters.
fn run(engine: &mut Engine, frames: usize) {
    for _ in 0..frames {
        engine.frame(Some(&engine.camera_view([640, 360].into())));
    }
}

fn camera(z: f32) -> String {
    format!(r#""Transform": (translation: (0, 1, {z})), "Camera": (far: 5000)"#)
}

#[test]
fn the_editor_shows_each_kind_of_clip_at_its_time() {
    let puppet = Puppet::new();
    for (fields, far_corner) in [
        (r#"time: 0.25"#, [1.0, 2.0, 1.0]),
        (r#"clip: "Step", time: 0.9"#, [1.0, 2.0, 0.0]),
        (r#"clip: "Ease", time: 0.25"#, [1.0, 2.0, 0.625]),
        (r#"clip: "grow", time: 0.5"#, [1.0, 3.5, 0.0]),
        (r#"clip: "Slide", time: 2.5"#, [1.0, 2.0, 2.0]),
        (r#"clip: "Slide", time: 2.5, looping: false"#, [1.0, 2.0, 4.0]),
        (r#"clip: "Slide", time: 0.5, blend_clip: "Reach", blend: 0.25"#, [1.0, 2.5, 1.5]),
        (r#"clip: "Dance""#, [1.0, 2.0, 0.0]),
    ] {
        let mut engine = showing(&scene_of(&[("p", &puppet.playing(fields))]));
        run(&mut engine, 3);
        assert_near(bounds(&engine).max, far_corner);
    }
}

#[test]
fn taking_the_animator_away_brings_back_the_rest_pose() {
    let puppet = Puppet::new();
    let mut engine = showing(&scene_of(&[("p", &puppet.playing("time: 0.5"))]));
    engine.document_mut().edit("", |edit| edit.remove_component(id("p"), "Animator")).unwrap();
    settle(&mut engine);
    assert_near(bounds(&engine).max, [1.0, 2.0, 0.0]);
    engine.document_mut().undo();
    settle(&mut engine);
    assert_near(bounds(&engine).max, [1.0, 2.0, 2.0]);
}

#[test]
fn a_ray_meets_the_pose_and_not_the_rest() {
    let puppet = Puppet::new();
    let meets = |fields| {
        let engine = showing(&scene_of(&[("p", &puppet.playing(fields))]));
        let drawn = Drawn::of(engine.world(), entity(&engine, "p")).unwrap();
        drawn.cast_ray(Vec3::new(0.05, 3.5, 5.0), Vec3::NEG_Z).is_some()
    };
    assert_eq!([r#"clip: "Grow""#, r#"clip: "Grow", time: 0.9"#].map(meets), [false, true]);
}

#[test]
fn play_goes_on_from_the_time_at_any_speed() {
    let puppet = Puppet::new();
    for (fields, z) in
        [("speed: 0.5", 3.0), ("speed: -0.5", 1.0), ("playing: false", 2.0), ("speed: 1.5", 1.0)]
    {
        let mut engine =
            play(builder(), "full", &[("p", &puppet.playing(&format!("time: 0.5, {fields}")))]);
        run(&mut engine, 30);
        assert_near(bounds(&engine).max, [1.0, 2.0, z]);
    }
}

#[test]
fn another_clip_fades_in_from_its_beginning() {
    let puppet = Puppet::new();
    let mut engine = play(
        builder(),
        "full",
        &[("p", &puppet.playing(r#"clip: "Reach", time: 0.7, fade: 0.5"#))],
    );
    run(&mut engine, 2);
    animator(&mut engine).clip = "Slide".into();
    run(&mut engine, 15);
    assert_near(bounds(&engine).max, [1.0, 3.0, 0.5]);
    run(&mut engine, 30);
    assert_near(bounds(&engine).max, [1.0, 2.0, 3.0]);
}

#[test]
fn no_strategy_and_no_distance_changes_time_events_or_root_motion() {
    let puppet = Puppet::new();
    let marching = puppet.playing(r#"clip: "March", root_motion: true"#)
        + r#""Transform": (rotation: (0, 90, 0))"#;
    let once = puppet.playing("looping: false");
    for (strategy, z) in STRATEGIES.into_iter().flat_map(|it| [6.0, 300.0, -300.0].map(|z| (it, z)))
    {
        let ends = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&ends);
        let listen = move |setup: &mut Setup| {
            let heard = Arc::clone(&heard);
            setup.system(move |game| {
                heard
                    .lock()
                    .unwrap()
                    .extend(game.events::<ClipEnded>().iter().map(|it| it.clip.to_string()));
            });
        };
        let mut engine = play(
            builder().plugin(listen),
            strategy,
            &[("p", &marching), ("once", &once), ("eye", &camera(z))],
        );
        run(&mut engine, 210);
        assert!((animator(&mut engine).time - 0.5).abs() < 1e-3, "{strategy} from {z}");
        assert_near(position(&engine, "p"), [7.0, 0.0, 0.0]);
        let mut ends = ends.lock().unwrap().clone();
        ends.sort();
        assert_eq!(ends, ["March", "March", "March", "Slide"], "{strategy} from {z}");
    }
}

#[test]
fn what_is_shown_between_updates_is_on_time() {
    let puppet = Puppet::new();
    for strategy in STRATEGIES {
        let mut engine = play(
            builder(),
            strategy,
            &[("p", &puppet.playing("speed: 0.25")), ("eye", &camera(30.0))],
        );
        for frame in 1..120 {
            run(&mut engine, 1);
            assert_near(bounds(&engine).max, [1.0, 2.0, frame as f32 / 60.0]);
        }
    }
}

#[test]
fn lower_strategies_stray_further_from_a_curve_and_drop_what_is_too_small_to_see() {
    let puppet = Puppet::new();
    let poses = |strategy, fields, z| {
        let mut engine =
            play(builder(), strategy, &[("p", &puppet.playing(fields)), ("eye", &camera(z))]);
        let step = |_| {
            run(&mut engine, 1);
            bounds(&engine).max
        };
        (0..50).map(step).collect::<Vec<_>>()
    };
    let errors = STRATEGIES.map(|strategy| {
        let [own, best] = [strategy, "full"].map(|it| poses(it, r#"clip: "Ease""#, 160.0));
        own.iter().zip(best).map(|(a, b)| a.distance(b)).sum::<f32>()
    });
    assert!(errors.is_sorted_by(|a, b| a > b), "{errors:?}");
    let heights = ["minimal", "full"].map(|it| poses(it, r#"clip: "Grow""#, 4000.0)[44].y);
    assert!(heights[0] == 2.0 && heights[1] > 4.0, "{heights:?}");
}

#[test]
fn what_was_unseen_is_right_in_the_frame_that_it_comes_into_view() {
    let puppet = Puppet::new();
    let mut engine =
        play(builder(), "full", &[("p", &puppet.playing("")), ("eye", &camera(-300.0))]);
    let step = |_| {
        run(&mut engine, 1);
        bounds(&engine).max.z.to_bits()
    };
    let mut poses: Vec<_> = (0..44).map(step).collect();
    poses.dedup();
    assert!(poses.len() <= 3, "{}", poses.len());
    let mut view = engine.camera_view([640, 360].into());
    view.position.z = 9.0;
    engine.frame(Some(&view));
    assert_near(bounds(&engine).max, [1.0, 2.0, 3.0]);
}

#[test]
fn a_second_file_lends_its_clips_to_bones_of_the_same_names() {
    let puppet = Puppet::changed(|file| file["animations"] = json!([]));
    let lent = puppet::write(&puppet.folder.path().join("Walking.gltf"), |file| {
        file["nodes"] = json!([{"name": "rig:base", "children": [1]}, {"name": "rig:tip"}]);
        file["skins"] = json!([]);
        file["animations"] = json!([file["animations"][0]]);
        file["animations"][0]["name"] = "mixamo.com".into();
    });
    let components = puppet.playing(r#"clip: "Walking", time: 0.5"#)
        + &format!(r#""ModelImport": (clips: [{lent:?}])"#);
    assert_near(bounds(&showing(&scene_of(&[("p", &components)]))).max, [1.0, 2.0, 2.0]);
}

#[test]
fn an_import_scale_scales_the_clips_too() {
    let puppet = Puppet::new();
    let components = puppet.playing("time: 0.5") + r#""ModelImport": (scale: 0.5)"#;
    assert_near(bounds(&showing(&scene_of(&[("p", &components)]))).max, [0.5, 1.0, 1.0]);
}

#[test]
fn absurd_values_leave_a_pose_finite() {
    let puppet = Puppet::new();
    let mut engine = play(
        builder(),
        "low",
        &[("p", &puppet.playing(r#"blend_clip: "March", root_motion: true"#))],
    );
    let (mut random, values) =
        (fastrand::Rng::with_seed(3), [f32::NAN, f32::INFINITY, -1e30, 0.0, 1e-30, 0.5]);
    for _ in 0..400 {
        let it = animator(&mut engine);
        *[&mut it.time, &mut it.speed, &mut it.fade, &mut it.blend][random.usize(..4)] =
            values[random.usize(..6)];
        it.clip = ["Slide", "March", "Grow", "None"][random.usize(..4)].into();
        it.looping = random.bool();
        run(&mut engine, 2);
        assert!(bounds(&engine).max.is_finite() && position(&engine, "p").is_finite());
    }
}
