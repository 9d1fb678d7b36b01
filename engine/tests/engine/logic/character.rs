//! A third-person character, its camera, and coming back after a fall.

use khora_engine::sdk::Stick;

use super::*;

fn highest_within(engine: &mut Engine, frames: usize) -> f32 {
    let mut highest = f32::MIN;
    for _ in 0..frames {
        run(engine, 1);
        highest = highest.max(position(engine, "hero").y);
    }
    highest
}

#[test]
fn it_runs_as_the_camera_sees_it_by_keys_or_a_stick() {
    let eye = ("eye", r#""Transform": (rotation: (-20, 90, 0)), "FollowCamera": ()"#);
    let mut engine = playing(builder(), &[GROUND, HERO, eye]);
    run(&mut engine, 5);
    hold(&mut engine, Button::W, 60);
    run(&mut engine, 60);
    assert_near(position(&engine, "hero"), Vec3::NEG_X * 5.0, 0.1);
    engine.input_mut().lean(Stick::Left, Vec2::X);
    run(&mut engine, 60);
    engine.input_mut().lean(Stick::Left, Vec2::ZERO);
    run(&mut engine, 90);
    assert_near(position(&engine, "hero"), Vec3::new(-5.0, 0.0, -5.0), 0.1);
    let aim = position(&engine, "hero") + Vec3::Y;
    assert!((position(&engine, "eye").distance(aim) - 7.0).abs() < 0.05);
}

#[test]
fn it_jumps_as_high_and_as_often_as_it_may() {
    for (air_jumps, wanted) in [(0, 1.0), (1, 2.0)] {
        let hero = format!(r#""Character": (jump: 1, air_jumps: {air_jumps})"#);
        let mut engine = playing(builder(), &[GROUND, ("hero", &hero)]);
        run(&mut engine, 10);
        let mut highest = 0f32;
        for frames in [16, 60] {
            hold(&mut engine, Button::Space, 1);
            highest = highest.max(highest_within(&mut engine, frames));
        }
        assert!((highest - wanted).abs() < 0.06, "{highest}");
    }
}

#[test]
fn its_model_plays_the_clip_for_what_it_does() {
    let hero = unbundled(r#""Character": (), "Model": (path: "builtin:models/villager.glb")"#);
    let mut engine = playing(builder(), &[GROUND, ("hero", &hero)]);
    engine.boot(None);
    let clip = |engine: &Engine| {
        engine.world().get::<Animator>(entity(engine, "hero").unwrap()).unwrap().clip.clone()
    };
    run(&mut engine, 20);
    assert_eq!(clip(&engine), "Idle");
    hold(&mut engine, Button::D, 20);
    assert_eq!(clip(&engine), "Walk");
    tap(&mut engine, Button::Space);
    assert_eq!(clip(&engine), "Jump");
}

#[test]
fn it_rides_a_moving_platform() {
    let raft = r#""Transform": (translation: (0, -0.5, 0), scale: (2, 1, 2)), "Mesh": (), "Collider": (),
        "Mover": (points: [(6, 2, 0)], end: Stop)"#;
    let mut engine = playing(builder(), &[HERO, ("raft", raft)]);
    run(&mut engine, 240);
    assert_near(position(&engine, "hero"), Vec3::new(6.0, 2.0, 0.0), 0.15);
}

#[test]
fn the_camera_keeps_out_of_a_wall_and_within_its_limits() {
    let wall =
        r#""Transform": (translation: (0, 5, 3.5), scale: (4, 10, 1)), "Mesh": (), "Collider": ()"#;
    let eye = ("eye", r#""FollowCamera": (tilt: (0, 30), zoom: (4, 8))"#);
    let mut engine = playing(builder(), &[GROUND, HERO, eye, ("wall", wall)]);
    run(&mut engine, 60);
    assert!((2.5..3.0).contains(&position(&engine, "eye").z), "{}", position(&engine, "eye"));
    engine.input_mut().add_look(Vec2::new(1200.0, 5000.0));
    engine.input_mut().add_scroll(-100.0);
    run(&mut engine, 180);
    assert_near(position(&engine, "eye"), Vec3::new(0.0, 5.0, -48f32.sqrt()), 0.1);
}

#[test]
fn after_a_fall_it_comes_back_at_its_last_checkpoint() {
    let ledge =
        r#""Transform": (translation: (2, -0.5, 0), scale: (8, 1, 2)), "Mesh": (), "Collider": ()"#;
    let hero = ("hero", r#""Character": (), "Respawn": (below: -3)"#);
    let flag = ("flag", r#""Transform": (translation: (4, 0.5, 0)), "Mesh": (), "Checkpoint": ()"#);
    let mut engine = playing(builder(), &[("ledge", ledge), hero, flag]);
    for (button, frames, home) in [(Button::A, 40, 0.0), (Button::D, 90, 4.0)] {
        hold(&mut engine, button, frames);
        run(&mut engine, 120);
        assert_near(position(&engine, "hero"), Vec3::X * home, 0.05);
    }
}
