//! Luau scripts, played.

mod agent;
mod reach;
mod safety;

use std::fs;

use khora_engine::assets::load_now;
use khora_engine::script::ScriptFields;
use khora_engine::sdk::EngineBuilder;
use khora_engine::sdk::PlayState;
use khora_engine::sdk::prelude::*;
use tempfile::TempDir;

use crate::logic::{GROUND, HERO, assert_near, entity, hold, tap};
use crate::support::*;

const IT: (&str, &str) = ("it", r#""Script": (path: "it.luau")"#);

/// A game's folder.
struct Game(TempDir);

impl Game {
    /// `methods` are those of `It`, in `it.luau`, from its second line on.
    fn with(methods: &str) -> Self {
        Self(tempfile::tempdir().unwrap()).and("it.luau", &class(methods))
    }

    fn and(self, name: &str, text: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn play(&self, entities: &[(&str, &str)]) -> Engine {
        self.play_with(builder(), entities)
    }

    fn play_with(&self, builder: EngineBuilder, entities: &[(&str, &str)]) -> Engine {
        let (mut engine, path) = (builder.build(), self.0.path().join("scene.ron"));
        fs::write(&path, scene_of(entities)).unwrap();
        engine.load(path).unwrap();
        engine.wait_for_assets();
        engine.play();
        engine
    }
}

fn class(methods: &str) -> String {
    format!("local It = {{}}\n{methods}\nreturn It\n")
}

/// Runs `body` as a start, and holds that it has come to its end.
#[track_caller]
fn passes(game: Game, body: &str, entities: &[(&str, &str)]) -> Engine {
    let start =
        format!("function It:start() local it = self.entity\n{body}\ngame.count('done') end");
    let game = game.and("it.luau", &class(&start));
    let mut engine = game.play(entities);
    run(&mut engine, 40);
    assert_eq!((engine.script_failure(), engine.counter("done")), (None, 1.0));
    engine
}

#[test]
fn each_entity_has_its_own_instance_with_its_own_values() {
    let game = Game::with(
        "It.speed = 1
        It.seen = {0}
        function It:update(dt)
            self.seen[1] += 1
            game.set_counter(self.entity.id, self.seen[1])
            if input.held('D') then
                self.entity.Transform.translation += vector.create(self.speed * dt, 0, 0)
            end
        end",
    );
    let mut engine =
        game.play(&[IT, ("fast", r#""Script": (path: "it.luau", values: {"speed": 3})"#)]);
    run(&mut engine, 30);
    hold(&mut engine, Button::D, 60);
    assert_near(position(&engine, "it"), Vec3::X, 1e-3);
    assert_near(position(&engine, "fast"), Vec3::X * 3.0, 1e-3);
    assert_eq!([engine.counter("it"), engine.counter("fast")], [90.0; 2]);
}

#[test]
fn a_wait_suspends_only_its_own_call_for_simulated_seconds() {
    let game = Game::with(
        "function It:update() game.count('frames') end
        function It:touch(other)
            game.set_counter('touched', game.counter('frames'))
            game.wait(0.5)
            game.set_counter('woke', game.counter('frames'))
            game.find('flag'):destroy()
        end",
    );
    let sensor = r#""Transform": (translation: (2, 1, 0)), "Collider": (shape: Box, sensor: true), "Script": (path: "it.luau")"#;
    let mut engine = game.play(&[GROUND, HERO, ("it", sensor), ("flag", "")]);
    hold(&mut engine, Button::D, 90);
    assert!(engine.counter("touched") > 10.0);
    assert_eq!(
        (engine.counter("woke") - engine.counter("touched"), entity(&engine, "flag")),
        (30.0, None)
    );
}

#[test]
fn a_script_that_moves_its_own_collider_into_a_sensor_is_told() {
    let game = Game::with(
        "function It:update(dt) self.entity.Transform.translation += vector.create(4 * dt, 0, 0) end
        function It:touch(other) game.count(other.id) end
        function It:leave(other) game.count('left') end",
    );
    let zone = r#""Transform": (translation: (3, 0, 0)), "Collider": (shape: Box, sensor: true)"#;
    let mut engine =
        game.play(&[("it", &format!(r#"{}, "Mesh": (), "Collider": ()"#, IT.1)), ("zone", zone)]);
    run(&mut engine, 90);
    assert_eq!([engine.counter("zone"), engine.counter("left")], [1.0; 2]);
}

#[test]
fn a_saved_script_is_reloaded_with_its_state_and_a_stopped_one_goes_on() {
    let adding = |step: &str| {
        format!(
            "function It:start() self.n = 0 game.count('starts') end
            function It:update() self.n += {step} game.set_counter('n', self.n) end"
        )
    };
    let mut game = Game::with(&adding("require('step')")).and("step.luau", "return 1");
    let mut engine = game.play(&[IT]);
    run(&mut engine, 10);
    for (file, text, step) in [
        ("step.luau", "return 100".to_owned(), 100.0),
        ("it.luau", class(&adding("nil")), 0.0),
        ("it.luau", class(&adding("7")), 7.0),
    ] {
        let before = engine.counter("n");
        game = game.and(file, &text);
        engine.assets_mut().reload_file(&game.0.path().join(file));
        engine.wait_for_assets();
        run(&mut engine, 2);
        let after = engine.counter("n");
        run(&mut engine, 1);
        assert!(after >= before && engine.counter("n") == after + step, "{text}");
    }
    assert_eq!(engine.counter("starts"), 1.0);
}

#[test]
fn only_a_script_that_asks_runs_while_the_game_is_paused() {
    let game = Game::with(
        "It.while_paused = false
        function It:update()
            game.count(self.entity.id)
            if input.pressed('pause') and self.while_paused then game.pause(not game.paused()) end
        end",
    );
    let mut engine = game
        .play(&[IT, ("menu", r#""Script": (path: "it.luau", values: {"while_paused": true})"#)]);
    tap(&mut engine, Button::Escape);
    run(&mut engine, 20);
    assert_eq!([engine.counter("it"), engine.counter("menu")], [1.0, 24.0]);
    tap(&mut engine, Button::Escape);
    assert_eq!(engine.counter("it"), 4.0);
}

#[test]
fn a_games_file_adds_actions_and_bounds_what_can_be_required() {
    let game = Game::with("")
        .and("game.ron", r#"Game(version: 1, actions: {"dash": ["Shift", "PadB"]})"#)
        .and("lib/twice.luau", "return function(n) return n * 2 end");
    let body = "assert(require('lib/twice')(2) == 4 and require('./lib/twice.luau') == require('lib/twice'))
        local outside = select(2, pcall(require, '../' .. OUTSIDE))
        assert(string.find(tostring(outside), 'outside the game'), tostring(outside))
        assert(not input.held('dash') and not pcall(input.held, 'dsah'))";
    let other = Game::with("");
    let name =
        format!("{:?}", other.0.path().file_name().unwrap().to_str().unwrap().to_owned() + "/it");
    passes(game, &body.replace("OUTSIDE", &name), &[IT]);
}

#[test]
fn fields_are_read_in_the_files_order_and_no_logic_runs() {
    let game = Game::with(
        "-- How fast.
        It.speed = 2
        It.door = field.entity()
        It.label = 'a'
        It._own = 1
        function It:start() error('it ran') end",
    );
    let loaded = load_now::<ScriptFields>(&game.0.path().join("it.luau")).unwrap();
    let found: Vec<_> = loaded.data.fields.iter().map(|it| (it.name, it.doc)).collect();
    assert_eq!(found, [("speed", "How fast."), ("door", ""), ("label", "")]);
}
