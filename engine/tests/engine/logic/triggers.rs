//! Each cause sets a trigger off, and each action does what it says.

use std::fs;

use super::*;

fn counting(name: &str, more: &str) -> String {
    format!(r#""Trigger": ({more}, actions: [Count(counter: "{name}")])"#)
}

#[test]
fn a_coin_is_counted_once_and_only_for_the_player() {
    let coin = r#""Transform": (translation: (3, 1, 0)), "Mesh": (shape: Sphere), "Bobber": (),
        "Trigger": (actions: [Count(counter: "coins"), Destroy])"#;
    let ball = r#""Transform": (translation: (3, 3, 0), scale: (0.2, 0.2, 0.2)), "Mesh": (), "RigidBody": ()"#;
    let mut engine = playing(builder(), &[GROUND, HERO, ("coin", coin), ("ball", ball)]);
    run(&mut engine, 90);
    assert_eq!(engine.counter("coins"), 0.0);
    hold(&mut engine, Button::D, 90);
    assert_eq!((engine.counter("coins"), entity(&engine, "coin")), (1.0, None));
}

#[test]
fn a_filter_chooses_whose_touch_counts() {
    let zone = |name: &str, more: &str| {
        let place = r#""Transform": (translation: (0, 3, 0), scale: (9, 1, 9)), "Mesh": ()"#;
        format!("{place}, {}", counting(name, more))
    };
    let body = |x: i32, more: &str| {
        format!(r#""Transform": (translation: ({x}, 6, 0)), "Mesh": (), "RigidBody": (), {more}"#)
    };
    let (a, b, c) = (body(-2, ""), body(0, ""), body(2, r#""CollisionLayer": (name: "Enemy")"#));
    let zones = [
        ("any", zone("any", "by: Anything")),
        ("one", zone("one", r#"by: Entity(entity: "b")"#)),
        ("layer", zone("layer", r#"by: Layer(name: "enemy")"#)),
        ("left", zone("left", "on: Leave, by: Anything")),
        ("once", zone("once", "once: true, by: Anything")),
    ];
    let mut entities = vec![GROUND, ("a", &a), ("b", &b), ("c", &c)];
    entities.extend(zones.iter().map(|(name, text)| (*name, text.as_str())));
    let mut engine = playing(builder(), &entities);
    run(&mut engine, 120);
    assert_eq!(zones.each_ref().map(|(name, _)| engine.counter(name)), [3.0, 1.0, 1.0, 3.0, 1.0]);
}

#[test]
fn a_solid_thing_knows_which_side_it_is_touched_from() {
    let slab = |y: f32, name: &str, side: &str| {
        let trigger = counting(name, &format!("on: Touch(from: {side})"));
        format!(r#""Transform": (translation: (0, {y}, 0)), "Mesh": (), "Collider": (), {trigger}"#)
    };
    for (side, landings, bumps) in [("Above", 2.0, 0.0), ("Below", 0.0, 1.0), ("Beside", 0.0, 0.0)]
    {
        let (floor, roof) = (slab(-0.5, "floor", side), slab(3.0, "roof", side));
        let mut engine = playing(builder(), &[HERO, ("floor", &floor), ("roof", &roof)]);
        run(&mut engine, 30);
        tap(&mut engine, Button::Space);
        run(&mut engine, 60);
        assert_eq!([engine.counter("floor"), engine.counter("roof")], [landings, bumps], "{side}");
    }
}

#[test]
fn starts_timers_signals_counters_and_inputs_set_triggers_off() {
    let ringer = r#""Trigger": (on: Start, actions: [Signal(name: "ring"), Wait(seconds: 1), Signal(name: "ring")])"#;
    let needy = r#"on: Timer(seconds: 0.5), needs: (counter: "rings", at_least: 2)"#;
    let mut engine = playing(
        builder(),
        &[
            ("ringer", ringer),
            ("a", &counting("ticks", "on: Timer(seconds: 0.5)")),
            ("b", &counting("rings", r#"on: Signal(name: "ring")"#)),
            ("c", &counting("reached", r#"on: Counter(name: "ticks", reaches: 3)"#)),
            ("d", &counting("jumps", r#"on: Input(action: "jump")"#)),
            ("e", &counting("late", needy)),
        ],
    );
    run(&mut engine, 50);
    assert_eq!(["ticks", "rings", "reached"].map(|it| engine.counter(it)), [1.0, 1.0, 0.0]);
    tap(&mut engine, Button::Space);
    tap(&mut engine, Button::PadA);
    run(&mut engine, 70);
    let counts = ["ticks", "rings", "reached", "jumps", "late"].map(|it| engine.counter(it));
    assert_eq!(counts, [4.0, 2.0, 1.0, 2.0, 2.0]);
}

#[test]
fn only_so_many_lists_wait_at_once() {
    let eager = r#""Trigger": (on: Timer(seconds: 0.001), actions: [Wait(seconds: 2), Count(counter: "done")])"#;
    let ids = Vec::from_iter((0..1000).map(|number| format!("eager{number}")));
    let mut engine = playing(builder(), &Vec::from_iter(ids.iter().map(|id| (&**id, eager))));
    // Those of the first 100 frames have ended by now, and those of the next 20 would have too.
    run(&mut engine, 235);
    assert_eq!(engine.counter("done"), 100_000.0);
}

#[test]
fn the_nearest_thing_within_reach_is_used() {
    let lever = |x: f32, name: &str| {
        format!(r#""Transform": (translation: ({x}, 1, 0)), {}"#, counting(name, "on: Use"))
    };
    let (near, far) = (lever(3.0, "near"), lever(4.0, "far"));
    let mut engine = playing(builder(), &[GROUND, HERO, ("near", &near), ("far", &far)]);
    run(&mut engine, 5);
    tap(&mut engine, Button::F);
    assert_eq!(engine.counter("near"), 0.0);
    hold(&mut engine, Button::D, 30);
    tap(&mut engine, Button::F);
    assert_eq!([engine.counter("near"), engine.counter("far")], [1.0, 0.0]);
}

#[test]
fn actions_show_hide_move_set_and_play() {
    let all = r#""Trigger": (on: Start, actions: [
        Show(target: "ghost"), Hide(target: "lamp"), Toggle(target: "door"),
        Move(target: "door", by: (0, 2, 0), seconds: 0.5),
        Set(target: "lamp", field: "Light.intensity", value: 7),
        Set(target: "lamp", field: "Light.colour", value: 7),
        Clip(target: "man", name: "Walk"), Teleport(target: "spot"), SetCounter(counter: "n", to: 4),
    ])"#;
    let mut engine = playing(
        builder(),
        &[
            GROUND,
            HERO,
            ("ghost", r#""Visibility": (hidden: true)"#),
            ("lamp", r#""Light": ()"#),
            ("door", ""),
            ("man", &unbundled(r#""Model": (path: "builtin:models/villager.glb")"#)),
            ("spot", r#""Transform": (translation: (7, 0, 7))"#),
            ("all", all),
        ],
    );
    run(&mut engine, 60);
    assert_eq!(["ghost", "lamp", "door"].map(|it| is_hidden(&engine, it)), [false, true, true]);
    assert_near(position(&engine, "door"), Vec3::Y * 2.0, 1e-4);
    assert_near(position(&engine, "hero"), Vec3::new(7.0, 0.0, 7.0), 0.05);
    let (lamp, man) = (entity(&engine, "lamp").unwrap(), entity(&engine, "man").unwrap());
    assert_eq!(engine.world().get::<Light>(lamp).unwrap().intensity, 7.0);
    assert_eq!(engine.world().get::<Animator>(man).unwrap().clip, "Walk");
    assert_eq!(engine.counter("n"), 4.0);
}

#[test]
fn a_game_spawns_restarts_loads_and_quits() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, entities: &[(&str, &str)]| {
        fs::write(folder.path().join(name), scene_of(entities)).unwrap();
    };
    let on = |key: &str, action: &str| {
        format!(r#""Trigger": (on: Input(action: "{key}"), actions: [{action}])"#)
    };
    write("egg.ron", &[("egg", &counting("eggs", "on: Start"))]);
    write("second.ron", &[("end", &on("K", "Quit"))]);
    let [spawn, restart, load] = [
        on("N", r#"Spawn(path: "egg.ron")"#),
        on("R", "Restart"),
        on("L", r#"Load(path: "second.ron")"#),
    ];
    write("first.ron", &[("a", &spawn), ("b", &restart), ("c", &load)]);
    let mut engine = builder().build();
    engine.load(folder.path().join("first.ron")).unwrap();
    engine.play();
    for (key, eggs) in [
        (Button::N, 1.0),
        (Button::N, 2.0),
        (Button::R, 0.0),
        (Button::N, 1.0),
        (Button::L, 1.0),
        (Button::N, 1.0),
    ] {
        tap(&mut engine, key);
        run(&mut engine, 2);
        assert_eq!(engine.counter("eggs"), eggs, "{key:?}");
    }
    tap(&mut engine, Button::K);
    assert_eq!(engine.play_state(), PlayState::Stopped);
}
