//! Floors and walls of many pieces.

use super::*;

fn slider(shape: &str, friction: f32, velocity: [f32; 3]) -> String {
    let [x, y, z] = velocity;
    format!(
        r#""Mesh": (shape: {shape}), "Collider": (friction: {friction}), "RigidBody": (velocity: ({x}, {y}, {z}))"#
    )
}

/// A row of pieces along x, with their tops at 0, from just behind the origin.
fn paved(shape: &str, collider: &str, width: f32, length: f32, friction: f32) -> Stage {
    let mut stage = Stage::default();
    let piece = format!(
        r#""Mesh": (shape: {shape}), "Collider": (shape: {collider}, friction: {friction})"#
    );
    let y = if shape == "Plane" { 0.0 } else { -0.1 };
    for at in -2..(length / width) as i32 + 3 {
        stage.put(&format!("piece{at}"), [at as f32 * width, y, 0.0], [width, 0.2, 3.0], &piece);
    }
    stage
}

#[test]
fn things_slide_over_pieces_and_triangles_as_over_one_piece() {
    let mut misses = Misses::default();
    let floors = [
        ("Cube", "Fitted", 1.0),
        ("Cube", "Convex", 0.3),
        ("Cube", "Triangles", 2.0),
        ("Plane", "Fitted", 1.0),
        ("Plane", "Triangles", 0.5),
    ];
    let things =
        [("Cube", 0.5), ("Cube", 0.08), ("Sphere", 0.5), ("Sphere", 0.1), ("Cylinder", 0.4)];
    for (floor, thing) in floors.into_iter().flat_map(|floor| things.map(|it| (floor, it))) {
        for speed in [0.7, 6.0, 20.0] {
            let (shape, size) = thing;
            let mut stage = paved(floor.0, floor.1, floor.2, speed * 1.5, 0.0);
            let body = slider(shape, 0.0, [speed, 0.0, 0.0]);
            stage.put("thing", [0.0, size / 2.0 + 0.001, 0.1], [size; 3], &body);
            for (strategy, engine) in stage.after(90) {
                let (at, case) = (position(&engine, "thing"), (floor, thing, speed, strategy));
                misses.near(case, at.x, speed * 1.5, speed * 0.03);
                misses.near(case, at.y, size / 2.0, 0.004);
            }
        }
    }
    misses.assert_none();
}

#[test]
fn a_ball_rolls_over_pieces_as_far_as_over_one_and_never_hops() {
    let mut misses = Misses::default();
    for (collider, width) in [("Fitted", 100.0), ("Fitted", 0.7), ("Triangles", 0.7)] {
        let mut stage = paved("Cube", collider, width, 15.0, 0.5);
        stage.put("ball", [0.0, 0.25, 0.1], [0.5; 3], &slider("Sphere", 0.5, [6.0, 0.0, 0.0]));
        for (strategy, mut engine) in stage.after(0) {
            let mut highest = 0.0_f32;
            for _ in 0..180 {
                run(&mut engine, 1);
                highest = highest.max(position(&engine, "ball").y);
            }
            // It skids until it has five sevenths of its speed.
            misses.near((collider, width, strategy), position(&engine, "ball").x, 13.0, 0.4);
            misses.near((collider, width, strategy), highest, 0.25, 0.002);
        }
    }
    misses.assert_none();
}

#[test]
fn a_box_slides_along_a_wall_of_pieces() {
    let mut stage = paved("Cube", "Fitted", 1.0, 12.0, 0.0);
    for at in -1..15 {
        let piece = r#""Mesh": (), "Collider": (friction: 0)"#;
        stage.put(&format!("wall{at}"), [at as f32 + 0.3, 0.5, 1.0], [1.0; 3], piece);
    }
    stage.put("box", [0.0, 0.25, 0.2], [0.5; 3], &slider("Cube", 0.0, [5.0, 0.0, 0.5]));
    let mut misses = Misses::default();
    for (strategy, engine) in stage.after(120) {
        misses.near(strategy, position(&engine, "box").x, 10.0, 0.3);
    }
    misses.assert_none();
}

#[test]
fn a_real_kerb_or_wall_still_stops_things() {
    let mut misses = Misses::default();
    for (shape, height, speed) in
        [("Cube", 0.02, 0.5), ("Cone", 1.0, 1.0), ("Sphere", 1.0, 8.0), ("Cube", 3.0, 25.0)]
    {
        for collider in ["Fitted", "Triangles"] {
            let mut stage = paved("Cube", collider, 0.5, 4.0, 0.0);
            let kerb = format!(r#""Mesh": (), "Collider": (shape: {collider}, friction: 0)"#);
            stage.put("kerb", [1.1, height / 2.0, 0.0], [0.2, height, 3.0], &kerb);
            stage.put("thing", [0.0, 0.25, 0.0], [0.5; 3], &slider(shape, 0.0, [speed, 0.0, 0.0]));
            for (strategy, engine) in stage.after(150) {
                let x = position(&engine, "thing").x.max(0.75);
                misses.near((shape, height, collider, strategy), x, 0.75, 0.02);
            }
        }
    }
    misses.assert_none();
}
