//! Movers, bobbers, joints and layers.

use super::*;

#[test]
fn a_mover_passes_its_points_and_ends_as_it_is_told() {
    for (end, after_three) in [("Return", Vec3::X * 2.0), ("Stop", Vec3::new(2.0, 2.0, 0.0))] {
        let mover =
            format!(r#""Mover": (points: [(2, 0, 0), (2, 2, 0)], speed: 2, rest: 0, end: {end})"#);
        let mut engine = playing(builder(), &[("it", &mover)]);
        for wanted in [Vec3::X * 2.0, Vec3::new(2.0, 2.0, 0.0), after_three] {
            run(&mut engine, 60);
            assert_near(position(&engine, "it"), wanted, 0.01);
        }
    }
}

#[test]
fn a_bobber_goes_as_far_up_as_down() {
    let mut engine =
        playing(builder(), &[("it", r#""Bobber": (height: 0.5, period: 1, variety: 0)"#)]);
    for height in [0.5, 0.0, -0.5, 0.0] {
        run(&mut engine, 15);
        assert_near(position(&engine, "it"), Vec3::Y * height, 0.01);
    }
}

fn jointed(at: &str, joint: &str) -> String {
    format!(r#""Transform": (translation: {at}), "Mesh": (), "RigidBody": (), "Joint": ({joint})"#)
}

#[test]
fn each_joint_leaves_only_its_own_freedom() {
    let hinge = jointed("(2, 0, 0)", "anchor: (-2, 0, 0), axis: (0, 0, 1), limits: (-30, 30)");
    let slider = jointed("(0, 0, 5)", "kind: Slider, axis: (1, -1, 0), limits: (-2, 2)");
    let driven = jointed("(0, 0, 10)", "kind: Slider, axis: (1, 0, 0), motor: 1");
    let fixed = jointed("(0, 0, 12)", r#"kind: Fixed, to: "driven""#);
    let all = [("hinge", &*hinge), ("slider", &slider), ("driven", &driven), ("fixed", &fixed)];
    let mut engine = playing(builder(), &all);
    run(&mut engine, 180);
    assert_near(position(&engine, "hinge"), Vec3::new(3f32.sqrt(), -1.0, 0.0), 0.05);
    assert_near(position(&engine, "slider"), Vec3::new(2f32.sqrt(), -(2f32.sqrt()), 5.0), 0.05);
    assert_near(position(&engine, "driven"), Vec3::new(3.0, 0.0, 10.0), 0.2);
    assert_near(position(&engine, "fixed") - position(&engine, "driven"), Vec3::Z * 2.0, 0.05);
}

#[test]
fn a_body_falls_once_what_it_is_tied_to_is_gone() {
    let post =
        r#""Mesh": (), "Collider": (), "Trigger": (on: Timer(seconds: 1), actions: [Destroy])"#;
    let sign = jointed("(2, 0, 0)", r#"kind: Fixed, to: "post""#);
    let mut engine = playing(builder(), &[("post", post), ("sign", &sign)]);
    run(&mut engine, 55);
    assert_near(position(&engine, "sign"), Vec3::X * 2.0, 0.02);
    run(&mut engine, 65);
    assert!(position(&engine, "sign").y < -3.0);
}

#[test]
fn a_layer_that_is_ignored_stops_neither_a_body_nor_a_character() {
    let net = r#""Transform": (translation: (0, 2, 0), scale: (20, 0.2, 20)), "Mesh": (), "Collider": (),
        "CollisionLayer": (name: "net", ignores: ["small"])"#;
    let above = |x: i32, what: &str| format!(r#""Transform": (translation: ({x}, 4, 0)), {what}"#);
    let body = r#""Mesh": (), "RigidBody": ()"#;
    let small = r#""CollisionLayer": (name: "small")"#;
    let things = [
        ("big", above(-3, body)),
        ("small", above(0, &format!("{body}, {small}"))),
        ("hero", above(3, &format!(r#""Character": (), {small}"#))),
    ];
    let mut entities = vec![GROUND, ("net", net)];
    entities.extend(things.iter().map(|(name, text)| (*name, text.as_str())));
    let mut engine = playing(builder(), &entities);
    run(&mut engine, 150);
    let heights = things.each_ref().map(|(name, _)| position(&engine, name).y);
    assert_near(heights.into(), Vec3::new(2.6, 0.5, 0.0), 0.06);
}
