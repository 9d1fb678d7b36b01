//! Transparency, cut-outs, and levels of detail.

use image::RgbaImage;
use khora_engine::lanes::render::{RenderLane, RenderSettings};
use khora_engine::sdk::prelude::*;
use serde_json::json;

use super::{
    ABOVE, DARK, FLOOR, SIDE, block, card, engine, engine_with, light_at, loaded, picture, shoot,
};
use crate::assets::shapes::Shape;
use crate::support::*;

/// A square of 2 m that gives off `light` and reflects none.
fn pane(x: f32, height: f32, light: f32, opacity: f32) -> String {
    format!(
        r#""Transform": (translation: ({x}, {height}, 0), scale: (2, 1, 2)), "Mesh": (shape: Plane),
        "Material": (color: (0, 0, 0), emissive: (1, 1, 1), emissive_strength: {light}, opacity: {opacity})"#
    )
}

#[test]
fn panes_blend_in_linear_light_from_far_to_near_and_not_through_what_is_solid() {
    let mut engine = engine();
    let (base, far, near) =
        (pane(0.0, 0.0, 0.2, 1.0), pane(0.5, 1.0, 0.7, 0.5), pane(1.0, 2.0, 0.1, 0.25));
    let lid = pane(2.5, 3.0, 0.6, 1.0);
    for [a, b] in [[&far, &near], [&near, &far]] {
        let entities = [ABOVE, DARK, ("a", a), ("b", b), ("base", &base), ("lid", &lid)];
        let picture = picture(&mut engine, &entities);
        for (x, expected) in
            [(-0.75, 0.2), (-0.25, 0.45), (0.5, 0.3625), (1.25, 0.2875), (1.75, 0.6)]
        {
            let light = light_at(&picture, x, 0.0);
            assert!((light - expected).abs() < 0.01, "{light} at {x}");
        }
    }
}

#[test]
fn a_textures_alpha_is_ignored_cuts_holes_or_blends_as_its_material_says() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let square = Shape::terrain(1, |_, _| 0.0).mapped(|at| Vec2::new(at.x, at.z));
    let sun = r#""Transform": (rotation: (-90, 0, 0)), "Light": (kind: Directional, color: (1, 1, 1), intensity: 0.6)"#;
    // The card is black. What shows of the floor beneath is lit only if the card lets the sun by.
    for (mode, expected) in [("OPAQUE", [0.0, 0.0]), ("MASK", [0.6, 0.0]), ("BLEND", [0.48, 0.24])]
    {
        let folder = folder.path().join(mode);
        std::fs::create_dir(&folder).unwrap();
        let model = square.write(&folder, |file| {
            file["materials"][1] = json!({
                "alphaMode": mode,
                "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
            });
        });
        let texel = |x, _| [0, 0, 0, if x < 4 { 51 } else { 153 }].into();
        image::RgbaImage::from_fn(8, 8, texel).save(folder.join("flat.png")).unwrap();
        let card = format!(
            r#""Transform": (translation: (-2, 1, -2), scale: (4, 1, 4)), "Model": (path: {model:?})"#
        );
        picture(&mut engine, &[ABOVE, DARK, FLOOR, ("sun", sun), ("card", &card)]);
        engine.wait_for_assets();
        let picture = shoot(&mut engine);
        let lights = [-1.0, 1.0].map(|x| light_at(&picture, x, 0.0));
        assert!(Vec2::from(lights).abs_diff_eq(expected.into(), 0.05), "{mode}: {lights:?}");
    }
}

#[test]
fn a_coarser_level_is_drawn_only_where_its_error_is_within_the_strategys_pixels() {
    let mut engine = engine_with(|setup: &mut Setup| {
        let mut coarse = RenderSettings::LOW;
        (coarse.scale, coarse.mesh_error) = (1.0, 0.5);
        setup.lane(AgentId::RENDER, RenderLane::new("coarse", coarse, 18.0));
    });
    let folder = tempfile::tempdir().unwrap();
    let model = Shape::hills(24).write(folder.path(), |_| ());
    let sun =
        r#""Transform": (rotation: (-50, 30, 0)), "Light": (kind: Directional, shadows: false)"#;
    let [near, far] = [200, 4].map(|side| {
        let hills = format!(
            r#""Transform": (translation: (-2, 0, -2), scale: ({side}, {side}, {side})), "Model": (path: {model:?})"#
        );
        picture(&mut engine, &[ABOVE, DARK, ("sun", sun), ("hills", &hills)]);
        engine.wait_for_assets();
        let [full, coarse] = ["plain", "coarse"].map(|strategy| {
            pin(&mut engine, AgentId::RENDER, strategy);
            shoot(&mut engine)
        });
        assert!(light_at(&coarse, 0.0, 0.0) > 0.2);
        let differences = full.iter().zip(coarse.iter()).map(|(a, b)| a.abs_diff(*b));
        differences.max().unwrap()
    });
    assert!(near == 0 && (1..40).contains(&far), "{near} {far}");
}

#[test]
fn a_cut_out_keeps_its_cover_at_any_distance() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    let is_leaf =
        |x: u32, y: u32| fastrand::Rng::with_seed((x / 4 * 999 + y / 4).into()).f32() < 0.25;
    let patterns: [&dyn Fn(u32, u32) -> bool; 3] =
        [&is_leaf, &|x, _| x % 8 < 2, &|x, y| !is_leaf(x, y)];
    for (is_solid, cover) in patterns.into_iter().zip([0.25, 0.25, 0.75]) {
        let image = RgbaImage::from_fn(1000, 1024, |x, y| {
            [255, 255, 255, 255 * u8::from(is_solid(x, y))].into()
        });
        for cutoff in [0.3, 0.6] {
            let model =
                card(folder.path(), &image, json!({"alphaMode": "MASK", "alphaCutoff": cutoff}));
            for side in [8.0, 3.0, 1.5] {
                let cut_out = block(Vec3::new(-4.0, 0.0, -4.0), Vec3::splat(side), &model);
                let picture = loaded(&mut engine, &[ABOVE.1.into(), DARK.1.into(), cut_out]);
                let solid = picture.pixels().filter(|pixel| pixel[1] > 200).count() as f32;
                let share = solid / (side / 8.0 * SIDE as f32).powi(2);
                // Filtering spreads what is solid under a low cutoff, even close up.
                let close_up = cover + (0.5 - cutoff) / 4.0;
                assert!(
                    (share - close_up).abs() < 0.1,
                    "{share} for {cover}, cut at {cutoff}, {side} m wide"
                );
            }
        }
    }
}

#[test]
fn things_are_in_front_of_a_lake_or_behind_it_by_the_side_that_they_are_on() {
    let mut engine = engine();
    let look = |color, shape| {
        format!(
            r#""Mesh": (shape: {shape}), "Material": (color: {color}, opacity: 0.9, unlit: true, double_sided: true)"#
        )
    };
    for (eye, tilt) in [(3.0_f32, 0), (-3.0, 0), (3.0, 5)] {
        let camera = format!(
            r#""Transform": (translation: (0, {eye}, 9), rotation: ({}, 0, 0)), "Camera": (fov: 70)"#,
            -7.0 * eye
        );
        let lake = format!(
            r#""Transform": (rotation: (0, 0, {tilt}), scale: (40, 1, 40)), {}"#,
            look("(0, 0, 1)", "Plane")
        );
        let places = [(-2.0, 1.0, 3.0), (-2.0, -1.0, 4.0), (2.0, 1.0, -4.0), (2.0, -1.0, -4.0)]
            .map(Vec3::from);
        let cubes = places.map(|at| block(at, Vec3::ONE, &look("(1, 0, 0)", "Cube")));
        let picture = loaded(&mut engine, &[&[camera, lake, DARK.1.into()][..], &cubes].concat());
        let view = engine.camera_view(glam::UVec2::splat(SIDE));
        for at in places {
            let [red, _, blue, _] = picture[view.project(at).unwrap().as_uvec2().into()].0;
            assert_eq!(red > blue, at.y * eye > 0.0, "{at} from {eye}");
        }
    }
}

#[test]
fn an_opaque_part_of_a_blended_mesh_hides_a_farther_one() {
    let (mut engine, folder) = (engine(), tempfile::tempdir().unwrap());
    for heights in [[1.0, 0.0], [0.0, 1.0]] {
        let [first, second] = heights.map(|height| Shape::terrain(1, |_, _| height).loosened());
        let positions = [first.positions, second.positions].concat();
        let both = Shape { positions, indices: (0..12).collect(), ..Shape::default() };
        let folder = tempfile::tempdir_in(&folder).unwrap().keep();
        let model = both.mapped(|at| Vec2::new(0.25 + 0.5 * at.y, 0.5)).write(&folder, |file| {
            let map = json!({"baseColorTexture": {"index": 0}});
            let unlit = json!({"KHR_materials_unlit": {}});
            file["materials"][1] =
                json!({"alphaMode": "BLEND", "pbrMetallicRoughness": map, "extensions": unlit});
        });
        let green_on_top =
            RgbaImage::from_fn(8, 8, |x, _| [0, if x < 4 { 0 } else { 200 }, 0, 255].into());
        green_on_top.save(folder.join("flat.png")).unwrap();
        let picture =
            loaded(&mut engine, &[ABOVE.1.into(), format!(r#""Model": (path: {model:?})"#)]);
        assert!(light_at(&picture, 0.5, 0.5) > 0.4, "{heights:?}");
    }
}
