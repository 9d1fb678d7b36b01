//! What a walker stands on, climbs and rides.

use super::*;

const WALKER: &str = r#""Walker": ()"#;

fn walker_at(stage: &mut Stage, at: [f32; 3]) -> &mut Stage {
    stage.put("walker", at, [1.0; 3], WALKER)
}

/// Where the walker is after each frame with these keys held.
fn path(stage: &Stage, keys: &[Button], frames: usize) -> Vec<Vec3> {
    let (_, mut engine) = stage.after(10).next().unwrap();
    keys.iter().for_each(|key| engine.input_mut().press(*key));
    let step = |_| {
        run(&mut engine, 1);
        position(&engine, "walker")
    };
    (0..frames).map(step).collect()
}

#[test]
fn it_walks_evenly_over_tiles_and_stops_at_a_wall() {
    for collider in ["Fitted", "Triangles"] {
        let (mut stage, solid) =
            (Stage::default(), format!(r#""Mesh": (), "Collider": (shape: {collider})"#));
        for at in -1..12 {
            stage.put(
                &format!("tile{at}"),
                [0.0, -0.5, -0.5 * at as f32],
                [40.0, 1.0, 0.5],
                &solid,
            );
        }
        stage.put("wall", [0.0, 0.0, -5.0], [9.0, 9.0, 1.0], &solid);
        let path = path(walker_at(&mut stage, [0.0, 1.0, 0.0]), &[Button::W], 150);
        assert!((path[59].z + 4.0).abs() < 0.02, "{collider}: {}", path[59]);
        assert!(
            path[149].abs_diff_eq(Vec3::new(0.0, 0.9, -4.2), 0.03),
            "{collider}: {}",
            path[149]
        );
        assert!(
            path[5..].iter().all(|it| (it.y - path[149].y).abs() < 0.005),
            "{collider}: {path:?}"
        );
    }
}

#[test]
fn it_climbs_and_stands_on_gentle_slopes_alone() {
    let mut misses = Misses::default();
    for collider in ["Fitted", "Triangles"] {
        for degrees in [10.0_f32, 30.0, 45.0, 50.0, 65.0, 80.0] {
            let ramp = format!(r#""Mesh": (shape: Plane), "Collider": (shape: {collider})"#);
            let ramped = |at| {
                let mut stage = Stage::default();
                stage.floor().add("ramp", None, [[0.0; 3], [degrees, 0.0, 0.0], [40.0; 3]], &ramp);
                walker_at(&mut stage, at);
                stage
            };
            let (is_gentle, case) = (degrees <= 45.0, (collider, degrees));
            let (foot, slope) = (ramped([0.0, 0.92, 1.0]), degrees.to_radians());
            let walked = path(&foot, &[Button::W], 180)[179].y - 0.92;
            misses.near((case, "walks"), walked.min(1.0), f32::from(is_gentle), 0.05);
            let jumps = path(&foot, &[Button::W, Button::Space], 300);
            let highest = jumps.iter().map(|it| it.y - 0.92).fold(0.0, f32::max);
            misses.near((case, "jumps"), highest.min(2.0), 1.0 + f32::from(is_gentle), 0.15);

            let start = [0.0, 3.6 + 0.33 / slope.cos(), -3.0 / slope.tan()];
            let stood = path(&ramped(start), &[], 180)[179].y;
            misses.near((case, "stands"), stood, if is_gentle { start[1] } else { 0.92 }, 0.05);
        }
    }
    misses.assert_none();
}

#[test]
fn it_takes_stairs_up_and_down_but_not_a_high_ledge() {
    let mut misses = Misses::default();
    for collider in ["Fitted", "Triangles"] {
        for (rise, tread) in [(0.05, 0.3), (0.18, 0.25), (0.25, 0.2), (0.38, 0.5), (0.5, 0.5)] {
            let (mut stage, solid) =
                (Stage::default(), format!(r#""Mesh": (), "Collider": (shape: {collider})"#));
            for step in (1..=6).map(|it| it as f32) {
                let at = [0.0, rise * step / 2.0, -21.0 - tread * step];
                stage.put(&format!("step{step}"), at, [4.0, rise * step, 40.0], &solid);
            }
            let (top, case) = (if rise < 0.4 { 6.0 * rise } else { 0.0 }, (collider, rise));
            let (_, mut engine) =
                walker_at(stage.floor(), [0.0, 0.92, 0.0]).after(0).next().unwrap();
            engine.input_mut().press(Button::W);
            run(&mut engine, 120);
            misses.near(case, position(&engine, "walker").y, 0.92 + top, 0.02);
            engine.input_mut().release(Button::W);
            engine.input_mut().press(Button::S);
            run(&mut engine, 150);
            misses.near(case, position(&engine, "walker").y, 0.92, 0.02);
        }
    }
    misses.assert_none();
}

#[test]
fn it_rides_what_turns_and_turns_with_it() {
    let mut misses = Misses::default();
    for (body, parent) in
        [(r#""RigidBody": (kind: Kinematic)"#, None), ("", None), ("", Some("table"))]
    {
        let mut stage = Stage::default();
        stage.put(
            "table",
            [0.0; 3],
            [1.0; 3],
            &format!(r#""Spinner": (speed: (0, 90, 0)), {body}"#),
        );
        stage.add("top", Some("table"), [[0.0, -0.1, 0.0], [0.0; 3], [10.0, 0.2, 10.0]], SOLID);
        stage.add("walker", parent, [[3.0, 0.92, 0.0], [0.0; 3], [1.0; 3]], WALKER);
        for (strategy, engine) in stage.after(300) {
            let at = engine.world().get::<GlobalTransform>(entity(&engine, "walker")).unwrap().pose;
            let case = (body, parent, strategy);
            misses.near(
                case,
                Vec3::new(0.0, 0.92, -3.0).distance(at.translation.into()),
                0.0,
                0.12,
            );
            misses.near(case, at.transform_vector3(Vec3::X).z, -1.0, 0.01);
        }
    }
    misses.assert_none();
}

#[test]
fn it_rides_a_platform_any_way_and_lands_on_it_after_a_jump() {
    let drive = |setup: &mut Setup| {
        setup.resource(Vec3::ZERO).system(|game| {
            let by = *game.resource::<Vec3>().unwrap() * game.delta();
            let platform = game.resolve(&EntityRef::new("platform")).unwrap();
            game.get_mut::<Transform>(platform).unwrap().translation += by;
        });
    };
    let (mut stage, mut misses) = (Stage::default(), Misses::default());
    stage.put(
        "platform",
        [0.0, -0.1, 0.0],
        [2.0, 0.2, 2.0],
        r#""Mesh": (), "RigidBody": (kind: Kinematic)"#,
    );
    walker_at(&mut stage, [0.0, 0.92, 0.0]);
    for velocity in [Vec3::X * 8.0, Vec3::Y * 4.0, Vec3::Y * -6.0, Vec3::new(2.0, 1.0, -3.0)] {
        for (strategy, mut engine) in stage.plays_with(drive) {
            run(&mut engine, 5);
            *engine.resources_mut().get_mut::<Vec3>().unwrap() = velocity;
            run(&mut engine, 60);
            engine.input_mut().press(Button::Space);
            run(&mut engine, 1);
            engine.input_mut().release(Button::Space);
            run(&mut engine, 150);
            // The walker's system runs before this one, and so is a frame behind.
            let offset =
                position(&engine, "walker") - position(&engine, "platform") + velocity / 60.0;
            misses.near((velocity, strategy), offset.distance(Vec3::Y * 1.02), 0.0, 0.2);
        }
    }
    misses.assert_none();
}
