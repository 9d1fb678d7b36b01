//! Shapes that join and cut.

use std::f32::consts::PI;

use khora_engine::assets::{ModelData, load_now};

use super::*;

fn volume(model: &ModelData) -> f32 {
    let triangles = model.parts.iter().flat_map(|part| part.mesh.triangles());
    triangles.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

fn block(at: [f32; 3], fields: &str) -> String {
    let [x, y, z] = at;
    format!(
        r#""Transform": (translation: ({x}, {y}, {z})), "Blockout": ({fields}), "Collider": ()"#
    )
}

#[test]
fn each_shape_fills_its_box_faces_outward_and_has_its_volume() {
    let arch = 24.0 - 4.0 * (1.5 * 2.0 + PI * 0.75 * 0.75 / 2.0);
    let volumes = [
        ("Box", 24.0),
        ("Room", 24.0 - 1.5 * 2.75 * 3.5),
        ("Wedge", 12.0),
        ("Stairs, steps: 4", 15.0),
        ("Arch", arch),
        ("Cylinder", 6.0 * PI),
    ];
    for (shape, expected) in volumes {
        let fields = format!("size: (2, 3, 4), shape: {shape}");
        let model = model(&showing(&[("it", &block([0.0; 3], &fields))]), "it");
        assert!((volume(&model) / expected - 1.0).abs() < 0.015, "{shape}: {}", volume(&model));
        assert_eq!(
            [model.bounds.min, model.bounds.max],
            [Vec3::new(-1.0, 0.0, -2.0), Vec3::new(1.0, 3.0, 2.0)]
        );
    }
}

#[test]
fn later_shapes_join_and_cut_earlier_ones_and_stay_editable() {
    let mut engine = showing(&[
        ("first", &block([0.0; 3], "")),
        ("second", &block([1.0, 0.0, 0.0], "")),
        ("hole", &block([0.0; 3], "operation: Subtract, size: (1, 1, 2)")),
        ("last", &block([0.0; 3], "size: (0.5, 0.5, 0.5)")),
    ]);
    let volumes = |engine: &mut Engine| {
        engine.sync();
        ["first", "second", "hole", "last"]
            .map(|it| (volume(&model(engine, it)) * 400.0).round() / 400.0)
    };
    assert_eq!(volumes(&mut engine), [3.0, 7.0, 0.0, 0.125]);
    set(engine.document_mut(), "hole", "Transform.translation.x", "1.0");
    assert_eq!(volumes(&mut engine), [3.9375, 5.9375, 0.0, 0.125]);
    let to_front = |edit: &mut khora_engine::scene::Edit<'_>| {
        edit.reparent(&[id("hole")], None, Some(id("first")))
    };
    engine.document_mut().edit("", to_front).unwrap();
    assert_eq!(volumes(&mut engine), [3.9375, 7.9375, 0.0, 0.125]);
    engine.document_mut().go_to(0);
    assert_eq!(volumes(&mut engine), [3.0, 7.0, 0.0, 0.125]);
    engine.document_mut().edit("", |edit| edit.delete(&[id("hole"), id("last")])).unwrap();
    engine.sync();
    assert_eq!(volume(&model(&engine, "first")).round(), 4.0);
}

#[test]
fn a_hole_under_a_shape_goes_where_that_does_even_if_it_is_a_body() {
    for body in ["", r#", "RigidBody": ()"#] {
        let mut engine = showing(&[
            ("floor", &block([9.0, -1.0, 0.0], "")),
            ("wall", &(block([0.0; 3], "") + body)),
            ("hole", &block([0.0; 3], "operation: Subtract, size: (1, 1, 2)")),
        ]);
        engine
            .document_mut()
            .edit("", |edit| edit.reparent(&[id("hole")], Some(id("wall")), None))
            .unwrap();
        set(engine.document_mut(), "wall", "Transform.translation.x", "9.0");
        engine.sync();
        let volumes = ["wall", "floor"].map(|it| volume(&model(&engine, it)).round());
        assert_eq!(volumes, [6.0, if body.is_empty() { 4.0 } else { 8.0 }]);
    }
}

#[test]
fn a_hole_as_deep_as_its_wall_leaves_no_skin_wherever_it_lies() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..40 {
        let (z, depth) = (random.i32(-900..900) as f32 / 10.0, random.i32(1..9) as f32 / 10.0);
        let inner = (f64::from(z) + 2.0 - f64::from(depth) / 2.0) as f32;
        let engine = showing(&[
            (
                "room",
                &block([0.0, 0.0, z], &format!("shape: Room, size: (4, 3, 4), thickness: {depth}")),
            ),
            (
                "door",
                &block([0.0, 1.0, inner], &format!("operation: Subtract, size: (1, 1, {depth})")),
            ),
        ]);
        let hit = drawn(&engine, "room").unwrap().cast_ray(Vec3::new(0.1, 1.4, z), Vec3::Z);
        assert_eq!(hit, None, "{z} {depth}");
    }
}

#[test]
fn an_edit_to_one_of_two_hundred_remakes_only_those_that_it_touches() {
    // Pairs of a wall and its window, each of a size of its own.
    let entities: Vec<_> = (0..200)
        .map(|at| {
            let place = [(at / 2 * 2) as f32, 0.0, 0.0];
            let fields = match at % 2 {
                0 => format!("size: (2, {}, 1)", 3.0 + at as f32 / 100.0),
                _ => "operation: Subtract, size: (1, 1, 1)".to_owned(),
            };
            (format!("e{at}"), block(place, &fields))
        })
        .collect();
    let mut engine =
        showing(&Vec::from_iter(entities.iter().map(|(id, text)| (id.as_str(), text.as_str()))));
    let before: Vec<_> = entities.iter().map(|(id, _)| model(&engine, id)).collect();
    set(engine.document_mut(), "e101", "Transform.translation.x", "101.0");
    engine.sync();
    let remade =
        entities.iter().zip(&before).filter(|((id, _), old)| model(&engine, id).id != old.id);
    assert_eq!(Vec::from_iter(remade.map(|((id, _), _)| id)), ["e100"]);
}

#[test]
fn a_shape_with_no_size_draws_and_cuts_nothing_and_is_reported() {
    let mut engine = showing(&[
        ("wall", &block([0.0; 3], "")),
        ("flat", &block([0.0; 3], "size: (1, 0, 1)")),
        ("huge", &block([0.0; 3], "operation: Subtract, size: (1e30, 1, 1)")),
        (
            "squashed",
            r#""Transform": (scale: (0, 1, 1)), "Blockout": (shape: Stairs, steps: 4000000)"#,
        ),
    ]);
    assert!(volume(&model(&engine, "wall")).round() == 8.0 && drawn(&engine, "flat").is_none());
    let warnings: Vec<_> = engine.review().iter().map(ToString::to_string).collect();
    assert!(
        warnings.len() == 2 && warnings[0].contains("1 cm") && warnings[1].contains("10 km"),
        "{warnings:?}"
    );
}

fn room() -> Engine {
    showing(&[
        ("ground", &block([0.0, -1.0, 0.0], "size: (40, 1, 40)")),
        ("room", &block([0.0, 0.0, -7.0], "shape: Room, size: (6, 5, 10)")),
        (
            "door",
            &block([0.0, 0.25, -2.125], "shape: Arch, operation: Subtract, size: (1.5, 2.5, 0.25)"),
        ),
        ("stairs", &block([0.0, 0.25, -7.0], "shape: Stairs, size: (2, 2, 4)")),
        ("landing", &block([0.0, 0.25, -10.5], "size: (2, 2, 3)")),
        ("walker", r#""Transform": (translation: (0, 1, 0)), "Walker": ()"#),
    ])
}

#[test]
fn a_walker_goes_through_a_doorway_and_up_stairs() {
    let end = walked(&mut room(), 300);
    assert!(end.abs_diff_eq(Vec3::new(0.0, 3.16, -11.43), 0.06), "{end}");
}

#[test]
fn a_walker_climbs_steps_as_high_as_its_own() {
    for (step, top) in [(0.4, 0.0), (0.6, 4.0)] {
        let mut engine = showing(&[
            ("ground", &block([0.0, -1.0, 0.0], "size: (40, 1, 40)")),
            ("stairs", &block([0.0, 0.0, -3.0], "shape: Stairs, steps: 8, size: (2, 4, 4)")),
            ("landing", &block([0.0, 0.0, -15.0], "size: (2, 4, 20)")),
            (
                "walker",
                &format!(
                    r#""Transform": (translation: (0, 1, 0)), "Walker": (), "StepHeight": (height: {step})"#
                ),
            ),
        ]);
        let end = walked(&mut engine, 150);
        assert!((end.y - 0.92 - top).abs() < 0.03, "{end}");
    }
}

#[test]
fn an_export_has_each_piece_with_its_grid() {
    let (engine, folder) = (room(), tempfile::tempdir().unwrap());
    let exported =
        khora_engine::export::glb(engine.document(), engine.world(), engine.projection());
    std::fs::write(folder.path().join("room.glb"), exported.unwrap().bytes).unwrap();
    let read = load_now::<ModelData>(folder.path().join("room.glb")).unwrap().data;
    let own: f32 =
        ["ground", "room", "stairs", "landing"].map(|it| volume(&model(&engine, it))).iter().sum();
    assert!((volume(&read) - own).abs() < 0.01 && read.parts.len() == 4);
    assert!(
        read.parts
            .iter()
            .all(|it| it.material.base_color_texture.is_some() && !it.mesh.uvs[0].is_empty())
    );
}
