//! A script that goes wrong stops, says where, and takes nothing with it.

use super::*;

/// What the script on the second line is stopped with. Its neighbour must go on.
#[track_caller]
fn failure_of(methods: &str) -> String {
    let game =
        Game::with(methods).and("good.luau", &class("function It:update() game.count('good') end"));
    let mut engine = game.play(&[IT, ("good", r#""Script": (path: "good.luau")"#)]);
    run(&mut engine, 5);
    assert_eq!((engine.counter("good"), engine.play_state()), (5.0, PlayState::Playing));
    let failure = engine.script_failure().unwrap_or_else(|| panic!("{methods} has not failed"));
    assert!(failure.to_string().contains("it.luau:2"), "{methods}: {failure}");
    failure.to_string()
}

#[test]
fn a_mistake_names_its_line_its_entity_and_its_cause() {
    for (mistake, told) in [
        ("local a = nil + 1", "arithmetic"),
        ("self.entity.Transfrom.scale = vector.one", "did you mean `Transform`"),
        ("self.entity.Transform.translatoin = vector.one", "translation"),
        ("self.entity.Transform.translation = 'far'", "translation"),
        ("self.entity.Transform.translation = vector.create(0/0, 0, 0)", "translation"),
        ("local t = self.entity.Transform self.entity:destroy() t.scale = vector.one", "entity"),
        ("game.spawn('none.ron')", "none.ron"),
        ("require('none')", "none.luau"),
        ("input.held('Spcae')", "Space"),
        ("error({})", "\"it\""),
        ("local function deep() return 1 + deep() end deep()", "stack overflow"),
        ("local t = {} t[1] = t store.set('round', t)", "deep"),
        ("local t = {} t[1] = t self.entity.Script.values = {a = t}", "holds itself"),
    ] {
        let failure = failure_of(&format!("function It:update() {mistake} end"));
        assert!(failure.contains(told), "{mistake}: {failure}");
    }
}

#[test]
fn a_call_that_never_ends_is_stopped() {
    for endless in [
        "function It:update() while true do end end",
        "function It:start() while true do pcall(function() while true do end end) end end",
        "function It:start() coroutine.wrap(function() repeat until false end)() end",
        "function It:start() string.find(string.rep('a', 300), string.rep('a*', 30) .. 'b') end",
        "while true do end",
    ] {
        assert!(failure_of(endless).contains("second"), "{endless}");
    }
}

#[test]
fn endless_growth_is_stopped() {
    let growth = "local all = {} for n = 1, 1e9 do all[n] = buffer.create(2e8) end";
    for methods in [&format!("function It:update() {growth} end"), growth] {
        // On a slow machine its time runs out first.
        let failure = failure_of(methods);
        assert!(failure.contains("512 MB") || failure.contains("second"), "{failure}");
    }
}

#[test]
fn uses_that_double_in_each_frame_are_stopped() {
    let game = Game::with(
        "function It:start() self.entity:use() end
        function It:use() self.entity:use() self.entity:use() end",
    );
    let mut engine = game.play(&[IT]);
    run(&mut engine, 17);
    let failure = engine.script_failure().unwrap();
    assert!(failure.message.contains("10,000 uses"), "{failure}");
}

#[test]
fn what_a_runaway_call_has_spawned_is_removed() {
    let prefab = scene_of(&[("crate", r#""Mesh": (), "Collider": ()"#)]);
    for (count, left) in [(5, 7), (1500, 2)] {
        let spawning = format!(
            "function It:start() game.create() end
            function It:update() for _ = 1, {count} do game.spawn('crate.ron') end error('no') end"
        );
        let game = Game::with(&spawning).and("crate.ron", &prefab);
        let mut engine = game.play(&[IT]);
        run(&mut engine, 2);
        assert_eq!(engine.world().len(), left);
    }
}

#[test]
fn reading_fields_is_under_the_same_limits() {
    let game = Game::with("while true do end");
    let problem = load_now::<ScriptFields>(&game.0.path().join("it.luau")).err().unwrap();
    assert!(problem.to_string().contains("it.luau:2"), "{problem}");
}

#[test]
fn nothing_reaches_files_processes_or_another_scripts_globals() {
    let body = "assert(io == nil and loadstring == nil and getfenv == nil and dofile == nil and package == nil)
        assert(os.execute == nil and os.getenv == nil and os.remove == nil)
        assert(not pcall(function() math.pi = 3 end) and not pcall(function() game.find = nil end))
        assert(not pcall(setmetatable, it, {}) and not pcall(rawset, it, 'Transform', 1))
        assert(require('other') == 1 and leaked == nil)";
    passes(Game::with("").and("other.luau", "leaked = 1 return leaked"), body, &[IT]);
}

#[test]
fn text_that_nests_without_end_is_an_error() {
    for (open, close) in [("(", ")"), ("{", "}"), ("-", ""), ("function() return ", " end")] {
        let game = Game::with(&format!(
            "It.a = {}1{}",
            format!("{open} ").repeat(50_000),
            close.repeat(50_000)
        ));
        let mut engine = game.play(&[IT]);
        run(&mut engine, 2);
        assert!(engine.script_failure().is_some(), "{open}");
    }
}
