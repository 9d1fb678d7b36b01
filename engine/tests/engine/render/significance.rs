//! One measure of what matters, and the lamps and voices that follow it.

use super::*;
use crate::audio::{listen, peaks, wav};

#[test]
fn it_follows_size_distance_sight_and_importance() {
    let cube =
        |at: &str, more: &str| format!(r#""Transform": (translation: {at}), "Mesh": (), {more}"#);
    let cubes = [
        ("near", cube("(0, 0, -20)", "")),
        ("far", cube("(0, 0, -40)", "")),
        ("behind", cube("(0, 0, 20)", "")),
        ("dear", cube("(0, 0, -40)", r#""Importance": (factor: 3)"#)),
    ];
    let mut entities: Vec<_> = cubes.iter().map(|(id, text)| (*id, text.as_str())).collect();
    entities.push(("eye", r#""Camera": (fov: 90)"#));
    let mut engine = playing(builder(), &entities);
    let of =
        |engine: &Engine, name| engine.significance(engine.projection().entity(id(name)).unwrap());
    engine.frame(Some(&engine.camera_view(UVec2::splat(SIDE))));
    // A unit cube's diagonal, in a picture that is 40 m high there.
    let near = 3_f32.sqrt() / 40.0;
    for (name, share) in [("near", 1.0), ("far", 0.5), ("behind", 0.25), ("dear", 1.5)] {
        assert!((of(&engine, name) / near - share).abs() < 0.01, "{name}: {}", of(&engine, name));
    }
    engine.frame(None);
    assert_eq!([of(&engine, "far"), of(&engine, "dear")], [1.0, 3.0]);
}

#[test]
fn the_more_significant_lamp_gets_the_only_shadow() {
    let lamp = |x: f32, factor: f32| {
        format!(
            r#""Transform": (translation: ({x}, 2, 0)), "Light": (shadows: true, range: 2.9), "Importance": (factor: {factor})"#
        )
    };
    let lid = |x: f32| {
        format!(r#""Transform": (translation: ({x}, 1, 0), scale: (0.8, 0.1, 0.8)), "Mesh": ()"#)
    };
    let mut engine = engine();
    for factors in [[2.0, 1.0], [1.0, 2.0]] {
        let [left, right] = [lamp(-2.0, factors[0]), lamp(2.0, factors[1])];
        let entities =
            [ABOVE, DARK, FLOOR, ("l", &left), ("r", &right), ("a", &lid(-2.0)), ("b", &lid(2.0))];
        let picture = picture(&mut engine, &entities);
        // Just beside each lid, where its shadow falls.
        let is_dark = [SIDE / 4, 3 * SIDE / 4].map(|x| picture.get_pixel(x, SIDE / 2 + 7)[1] < 20);
        assert_eq!(is_dark, factors.map(|factor| factor == 2.0));
    }
}

#[test]
fn an_important_sound_takes_a_voice_from_louder_ones() {
    let folder = tempfile::tempdir().unwrap();
    let source = |name: &str, level: f32, z: f32| {
        let file = folder.path().join(name);
        std::fs::write(&file, wav(48_000, std::iter::repeat_n(level, 48_000))).unwrap();
        format!(r#""Transform": (translation: (0, 0, {z})), "AudioSource": (path: {file:?})"#)
    };
    let (silence, hum) = (source("silence.wav", 0.0, -5.0), source("hum.wav", 0.5, -20.0));
    for (factor, is_heard) in [(1, false), (10, true)] {
        let hum = format!(r#"{hum}, "Importance": (factor: {factor})"#);
        let mut entities =
            ["a", "b", "c", "d", "e", "f", "g", "h"].map(|id| (id, silence.as_str())).to_vec();
        entities.push(("hum", &hum));
        let mut engine = playing(builder(), &entities);
        pin(&mut engine, AgentId::AUDIO, "sparse");
        assert_eq!(peaks(&listen(&mut engine, 10))[0] > 0.01, is_heard);
    }
}
