//! Colliders lie where their meshes are drawn, at any size and under any parent.

use super::*;

#[test]
fn small_things_rest_on_the_surface() {
    let mut misses = Misses::default();
    let grounds = [("Cube", "Fitted", -0.5), ("Plane", "Fitted", 0.0), ("Plane", "Triangles", 0.0)];
    let things = [
        ("Cylinder", [0.024, 0.002, 0.024], 0.0),
        ("Cube", [0.06, 0.001, 0.09], 0.0),
        ("Cube", [0.016; 3], 30.0),
        ("Cube", [0.005; 3], 30.0),
        ("Sphere", [0.004; 3], 0.0),
    ];
    for (ground, thing) in grounds.into_iter().flat_map(|ground| things.map(|it| (ground, it))) {
        let (mut stage, (shape, size, tilt)) = (Stage::default(), thing);
        let floor = format!(r#""Mesh": (shape: {}), "Collider": (shape: {})"#, ground.0, ground.1);
        stage.put("floor", [0.0, ground.2, 0.0], [4.0, 1.0, 4.0], &floor);
        let body = format!(r#""Mesh": (shape: {shape}), "RigidBody": ()"#);
        stage.add("thing", None, [[0.3, 0.4, 0.1], [tilt, 20.0, tilt / 2.0], size], &body);
        for (strategy, engine) in stage.after(240) {
            misses.near(
                (ground, thing, strategy),
                position(&engine, "thing").y,
                size[1] / 2.0,
                0.0004,
            );
        }
    }
    misses.assert_none();
}

/// The height at which a ray from above meets a collider.
fn top_at(stage: &Stage, x: f32) -> f32 {
    let probe = |setup: &mut Setup| {
        setup.resource((0.0_f32, f32::NAN)).system(|game| {
            let mut ray = game.resource::<(f32, f32)>().unwrap();
            let hit = game.cast_ray(Vec3::new(ray.0, 9.0, 0.0), Vec3::NEG_Y, 20.0, None);
            ray.1 = hit.map_or(f32::NAN, |it| it.point.y);
        });
    };
    let (_, mut engine) = stage.plays_with(probe).next().unwrap();
    engine.resources_mut().get_mut::<(f32, f32)>().unwrap().0 = x;
    run(&mut engine, 2);
    engine.resources().get::<(f32, f32)>().unwrap().1
}

#[test]
fn a_collider_leans_with_its_mesh_under_an_uneven_parent() {
    let mut misses = Misses::default();
    let cube = 0.5_f32.sqrt() - 0.25;
    for (shape, collider, top) in [
        ("Cube", "Fitted", cube),
        ("Cube", "Box", cube),
        ("Cube", "Convex", cube),
        ("Cube", "Triangles", cube),
        ("Plane", "Fitted", 0.25),
        ("Sphere", "Fitted", 0.1875_f32.sqrt()),
    ] {
        for mirror in [1.0, -1.0] {
            let mut stage = Stage::default();
            stage.put("parent", [0.0; 3], [4.0 * mirror, 1.0, 1.0], "");
            let solid = format!(r#""Mesh": (shape: {shape}), "Collider": (shape: {collider})"#);
            stage.add("solid", Some("parent"), [[0.0; 3], [0.0, 0.0, 45.0], [1.0; 3]], &solid);
            misses.near((shape, collider, mirror), top_at(&stage, mirror), top, 0.006);
        }
    }
    misses.assert_none();
}

#[test]
fn a_collider_that_is_scaled_flat_keeps_its_turn() {
    let mut stage = Stage::default();
    stage.add("ramp", None, [[0.0; 3], [0.0, 0.0, 45.0], [5.0, 0.0, 5.0]], SOLID);
    assert!((top_at(&stage, 1.0) - 1.0).abs() < 0.002);
}

#[test]
fn a_body_under_an_uneven_parent_comes_to_rest_as_it_is_drawn() {
    let mut misses = Misses::default();
    for tilt in [0.0, 25.0, 60.0] {
        let mut stage = Stage::default();
        stage.floor().put("parent", [0.0; 3], [3.0, 1.0, 1.0], "");
        let pose = [[0.0, 2.0, 0.0], [tilt / 3.0, 0.0, tilt], [0.5; 3]];
        stage.add("body", Some("parent"), pose, r#""Mesh": (), "RigidBody": ()"#);
        for (strategy, engine) in stage.after(300) {
            let drawn =
                engine.world().get::<GlobalTransform>(entity(&engine, "body")).unwrap().pose;
            let height = drawn.matrix3.row(1).abs().element_sum();
            misses.near((tilt, strategy), drawn.translation.y - height / 2.0, 0.0, 0.01);
            misses.near((tilt, strategy, "volume"), drawn.matrix3.determinant(), 0.375, 0.2);
        }
    }
    misses.assert_none();
}
