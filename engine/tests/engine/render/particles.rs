//! Particles, seen from above against black.

use super::*;

const STILL: &str = "velocity: (0, 0, 0), variety: 0, glow: 1, opacities: [1]";

fn lit(picture: &RgbaImage, channel: usize) -> usize {
    picture.pixels().filter(|pixel| pixel[channel] > 130).count()
}

/// The picture after each of these numbers of frames.
fn played<const N: usize>(
    strategy: &'static str,
    emitter: &str,
    frames: [usize; N],
) -> [RgbaImage; N] {
    let floor = (
        "floor",
        r#""Transform": (translation: (0, -3, 0), scale: (30, 1, 30)), "Mesh": (shape: Plane), "Material": (color: (0, 0, 0))"#,
    );
    let mut engine = engine();
    pin(&mut engine, AgentId::PARTICLES, strategy);
    engine.load_text(&scene_of(&[ABOVE, DARK, floor, ("it", &unbundled(emitter))])).unwrap();
    assert_eq!(engine.wait_for_assets(), []);
    engine.play();
    let view = engine.camera_view(UVec2::splat(SIDE));
    engine.boot(Some(&view));
    frames.map(|frames| {
        (1..frames).for_each(|_| engine.frame(Some(&view)));
        step(&mut engine, &view).0
    })
}

#[test]
fn a_burst_changes_its_colour_and_size_over_its_life_and_ends() {
    let emitter = format!(
        r#""Particles": (rate: 0, burst: 1, lifetime: 0.5, sizes: [1, 4], colors: [(1, 0, 0), (0, 0, 1)], {STILL})"#
    );
    let [young, old, over] = played("full", &emitter, [2, 26, 6]);
    assert!(lit(&young, 0) > 20 && lit(&young, 2) == 0);
    assert!(lit(&old, 2) > 5 * lit(&young, 0) && lit(&old, 0) == 0);
    assert_eq!(lit(&over, 2), 0);
}

#[test]
fn a_trail_stays_where_it_was_left() {
    let emitter = format!(
        r#""Transform": (translation: (-3, 0, 0)), "Mover": (points: [(6, 0, 0)], speed: 20, end: Stop),
        "Particles": (rate: 0, trail: 8, lifetime: 5, sizes: [0.6], {STILL})"#
    );
    let [picture] = played("full", &emitter, [25]);
    let is_lit = |x| picture.get_pixel(x, SIDE / 2)[0] > 60;
    assert!((16..80).all(is_lit) && !is_lit(3) && !is_lit(93));
}

#[test]
fn each_cheaper_strategy_draws_fewer() {
    let emitter = format!(
        r#""Particles": (rate: 0, burst: 400, area: (7, 0, 7), sizes: [0.2], model: "builtin:models/crate.glb", {STILL})"#
    );
    let covered =
        ["minimal", "low", "medium", "full"].map(|it| lit(&played(it, &emitter, [3])[0], 0));
    assert!(covered[0] > 0 && covered.is_sorted_by(|a, b| a < b), "{covered:?}");
}

#[test]
fn emitters_that_share_a_draw_keep_their_own_looks() {
    let at = |x: i32, color: &str| {
        format!(
            r#""Transform": (translation: ({x}, 0, 0)), "Particles": (sizes: [1], colors: [{color}], {STILL})"#
        )
    };
    let all = [at(-2, "(1, 0, 0)"), at(0, "(0, 1, 0)"), at(2, "(0, 0, 1)")];
    let picture =
        picture(&mut engine(), &[ABOVE, DARK, ("a", &all[0]), ("b", &all[1]), ("c", &all[2])]);
    for (channel, x) in [24, 48, 72].into_iter().enumerate() {
        let is_lit = [0, 1, 2].map(|it| picture.get_pixel(x, SIDE / 2)[it] > 150);
        assert_eq!(is_lit, [0, 1, 2].map(|it| it == channel));
    }
}

#[test]
fn they_are_previewed_while_editing() {
    let emitter = format!(r#""Particles": (sizes: [2], colors: [(1, 0, 0)], {STILL})"#);
    let with = picture(&mut engine(), &[ABOVE, DARK, ("it", &emitter)]);
    assert!(differing(&with, &picture(&mut engine(), &[ABOVE, DARK]), 30) > 100);
}
