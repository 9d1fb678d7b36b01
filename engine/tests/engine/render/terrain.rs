//! A terrain's paint and its levels of detail.

use khora_engine::assets::Sculpt;

use super::*;

const LAYERS: &str = r#""Material": (unlit: true), "Terrain": (size: 8, cells: 128,
    first: (color: (1, 0, 0)), second: (color: (0, 1, 0)), third: (color: (0, 0, 1)), fourth: (color: (1, 1, 0)))"#;

#[test]
fn each_of_four_materials_shows_in_the_very_frame_that_paints_it() {
    let mut engine = engine();
    picture(&mut engine, &[ABOVE, ("hill", LAYERS)]);
    let view = engine.camera_view(UVec2::splat(SIDE));
    for (layer, channels) in [
        (1, [false, true, false]),
        (2, [false, false, true]),
        (3, [true, true, false]),
        (0, [true, false, false]),
    ] {
        let paint = Sculpt::Paint { layer, share: 1.0 };
        engine
            .document_mut()
            .edit("", |edit| edit.sculpt(id("hill"), Vec3::ZERO, 3.0, paint))
            .unwrap();
        let (picture, _) = step(&mut engine, &view);
        let lit = |x, y| [0, 1, 2].map(|channel| picture.get_pixel(x, y)[channel] > 128);
        assert_eq!([lit(SIDE / 2, SIDE / 2), lit(2, 2)], [channels, [true, false, false]]);
    }
}

#[test]
fn coarser_levels_leave_no_crack() {
    let mut engine = engine();
    let eye = r#""Transform": (translation: (0, 5, 0), rotation: (-90, 0, 0)), "Camera": ()"#;
    picture(&mut engine, &[("eye", eye), DARK, ("hill", LAYERS)]);
    for at in [-1.0, 0.3] {
        let raise = |edit: &mut khora_engine::scene::Edit<'_>| {
            edit.sculpt(id("hill"), Vec3::splat(at), 1.0, Sculpt::Raise(0.6))
        };
        engine.document_mut().edit("", raise).unwrap();
    }
    for strategy in ["minimal", "ultra"] {
        pin(&mut engine, AgentId::RENDER, strategy);
        assert!(shoot(&mut engine).pixels().all(|it| it[0] > 128), "{strategy}");
    }
}
