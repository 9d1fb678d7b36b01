//! The sample game can be won with a gamepad alone.

use khora_engine::sdk::Stick;

use super::*;

/// Leans the stick toward a place until the character stands there. The camera looks along -Z.
fn go_to(engine: &mut Engine, x: f32, z: f32) {
    for _ in 0..600 {
        let at = position(engine, "character");
        let way = Vec2::new(x - at.x, at.z - z);
        if way.length() < 0.3 || engine.frees_cursor() {
            engine.input_mut().lean(Stick::Left, Vec2::ZERO);
            return run(engine, 30);
        }
        engine.input_mut().lean(Stick::Left, way.normalize() * way.length().clamp(0.5, 1.0));
        run(engine, 1);
    }
    panic!("on its way to {x}, {z} it is at {}", position(engine, "character"));
}

/// Runs toward a place, and jumps once it has come `run_up` metres.
fn leap_to(engine: &mut Engine, x: f32, z: f32, run_up: f32) {
    let start = position(engine, "character");
    engine.input_mut().lean(Stick::Left, Vec2::new(x - start.x, start.z - z).normalize());
    wait_until(engine, |engine| position(engine, "character").distance(start) >= run_up);
    hold(engine, Button::PadA, 1);
    go_to(engine, x, z);
}

#[track_caller]
fn wait_until(engine: &mut Engine, holds: impl Fn(&Engine) -> bool) {
    for _ in 0..900 {
        if holds(engine) {
            return;
        }
        run(engine, 1);
    }
    panic!("it waits in vain at {}", position(engine, "character"));
}

#[test]
fn it_is_played_from_its_title_to_its_end() {
    let mut engine = builder().build();
    engine.load_text(&unbundled(include_str!("../../../../scenes/sky-garden.ron"))).unwrap();
    assert_eq!(engine.review(), []);
    engine.play();
    engine.boot(None);
    let game = &mut engine;
    hold(game, Button::D, 30);
    assert!(game.frees_cursor() && position(game, "character").x == 0.0);
    tap(game, Button::PadA);
    assert!(!game.frees_cursor());

    go_to(game, -2.5, -2.0);
    go_to(game, 0.0, -1.5);
    leap_to(game, 0.0, -9.0, 3.0);
    leap_to(game, 4.0, -13.5, 1.8);
    let raft = |game: &Engine| position(game, "moving-platform").z;
    wait_until(game, |game| raft(game) < -22.0);
    wait_until(game, |game| raft(game) > -17.3);
    leap_to(game, 4.0, -17.2, 0.8);
    wait_until(game, |game| raft(game) < -22.4);
    leap_to(game, 4.0, -29.0, 0.6);
    leap_to(game, -5.5, -28.6, 4.5);
    assert_eq!(game.counter("coins"), 7.0);
    leap_to(game, -5.5, -30.0, 0.0);
    wait_until(game, |game| game.counter("coins") == 8.0);
    go_to(game, -5.5, -28.4);
    run(game, 60);
    leap_to(game, 4.0, -29.0, 1.5);
    go_to(game, 4.0, -43.2);
    wait_until(game, Engine::frees_cursor);

    assert!(!is_hidden(game, "ending") && game.script_failure().is_none());
    assert!(game.counter("time") > 20.0 && game.counter("best") == game.counter("time"));
}
