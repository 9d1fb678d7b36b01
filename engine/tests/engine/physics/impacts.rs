//! Fast bodies that meet, and that nearly do.

use super::*;

fn flying(shape: &str, speed: f32) -> String {
    format!(
        r#""Mesh": (shape: {shape}), "RigidBody": (velocity: ({speed}, 0, 0), gravity_scale: 0, mass: 1)"#
    )
}

#[test]
fn equal_bodies_share_their_speed_however_fast_they_meet() {
    let mut misses = Misses::default();
    let pairs = [
        ("Sphere", "Sphere", [0.2; 3]),
        ("Sphere", "Cube", [0.02, 1.0, 1.0]),
        ("Cube", "Cube", [0.2; 3]),
    ];
    for (a, b, size) in pairs {
        for speeds in [[5.0, -5.0], [20.0, -20.0], [150.0, -150.0], [50.0, 0.0], [90.0, 30.0]] {
            let mut stage = Stage::default();
            stage.put("a", [-5.07, 0.0, 0.0], [0.2; 3], &flying(a, speeds[0]));
            stage.put("b", [1.03, 0.0, 0.0], size, &flying(b, speeds[1]));
            for (strategy, engine) in stage.after(60) {
                let case = (a, b, speeds, strategy);
                misses.near(
                    case,
                    (position(&engine, "a").x - position(&engine, "b").x).max(0.0),
                    0.0,
                    0.0,
                );
                let speed =
                    engine.world().get::<RigidBody>(entity(&engine, "a")).unwrap().velocity.x;
                misses.near(case, speed, (speeds[0] + speeds[1]) / 2.0, 0.05 * speeds[0]);
            }
        }
    }
    misses.assert_none();
}

#[test]
fn a_near_miss_changes_nothing() {
    let mut stage = Stage::default();
    stage.put("a", [-5.07, 0.0, 0.0], [0.2; 3], &flying("Sphere", 20.0));
    stage.put("b", [5.07, 0.17, 0.17], [0.2; 3], &flying("Sphere", -20.0));
    for (strategy, engine) in stage.after(60) {
        assert!(position(&engine, "a").abs_diff_eq(Vec3::X * 14.93, 0.01), "{strategy}");
    }
}

#[test]
fn a_moving_board_stops_a_shot_and_takes_along_what_it_strikes() {
    let swing = |setup: &mut Setup| {
        setup.system(|game| {
            let (board, by) =
                (game.resolve(&EntityRef::new("board")).unwrap(), game.delta() * 20.0);
            game.get_mut::<Transform>(board).unwrap().translation.x -= by;
        });
    };
    for speed in [0.0, 60.0] {
        let mut stage = Stage::default();
        stage.put("shot", [-5.07, 0.0, 0.0], [0.1; 3], &flying("Sphere", speed));
        stage.put(
            "board",
            [0.0; 3],
            [0.05, 2.0, 2.0],
            r#""Mesh": (), "RigidBody": (kind: Kinematic)"#,
        );
        for (strategy, mut engine) in stage.plays_with(swing) {
            run(&mut engine, 60);
            let lead = position(&engine, "board").x - position(&engine, "shot").x;
            assert!(lead > -0.7, "{strategy} at {speed}: {lead}");
        }
    }
}
