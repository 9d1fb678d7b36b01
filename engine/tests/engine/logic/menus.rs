//! Buttons, pausing, and the player's settings.

use khora_engine::sdk::Host;

use super::*;

fn with_pause_menu(builder: khora_engine::sdk::EngineBuilder) -> Engine {
    let more = r#"entities: {
        "mill": (components: {"Mover": (points: [(100, 0, 0)], smooth: false)}),
        "clock": (components: {"Trigger": (on: Timer(seconds: 0), actions: [Count(counter: "played")])}),
        "always": (components: {"Trigger": (on: Timer(seconds: 0.1), while_paused: true, actions: [Count(counter: "all")])}),"#;
    let scene =
        include_str!("../../../../assets/pieces/pause-menu.ron").replace("entities: {", more);
    let mut engine = builder.build();
    engine.load_text(&scene).unwrap();
    engine.play();
    run(&mut engine, 5);
    engine
}

#[test]
fn a_menu_stops_the_game_frees_the_cursor_and_lets_its_own_logic_run() {
    let mut engine = with_pause_menu(builder());
    assert!(!engine.frees_cursor());
    tap(&mut engine, Button::Escape);
    let state = |engine: &Engine| (position(engine, "mill"), engine.counter("played"));
    let (paused, ticks) = (state(&engine), engine.counter("all"));
    run(&mut engine, 60);
    assert!(engine.frees_cursor());
    assert_eq!((state(&engine), engine.counter("all")), (paused, ticks + 10.0));
    tap(&mut engine, Button::PadStart);
    assert!(!engine.frees_cursor() && state(&engine).0.x > paused.0.x);
}

#[test]
fn its_buttons_answer_to_a_gamepad_and_to_the_mouse() {
    let mut engine = with_pause_menu(builder());
    run(&mut engine, 100);
    for button in [Button::PadStart, Button::PadDown, Button::PadA] {
        tap(&mut engine, button);
    }
    assert!(engine.counter("played") < 10.0, "the second button restarts");
    tap(&mut engine, Button::Escape);
    let [corner, opposite] = engine.place_on_screen(entity(&engine, "quit").unwrap()).unwrap();
    for (at, state) in
        [(corner - 0.01, PlayState::Playing), (corner.midpoint(opposite), PlayState::Stopped)]
    {
        engine.input_mut().point_at(Some(at));
        tap(&mut engine, Button::MouseLeft);
        assert_eq!(engine.play_state(), state);
    }
}

#[test]
fn a_players_quality_and_keys_are_followed_and_kept() {
    use Button::*;
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let (mut engine, mut host) = (builder().build(), Host::default());
        host.data_folder = Some(folder.path().into());
        engine.host(host);
        engine.load_text(&scene_of(&[GROUND, HERO])).unwrap();
        engine.play();
        run(&mut engine, 5);
        engine
    };
    let pinned =
        |engine: &Engine| engine.governor().controls().rule(AgentId::PARTICLES).pin.is_some();
    let mut engine = start();
    assert!(!pinned(&engine));
    let to_low_quality = [F1, PadDown, PadDown, PadDown, PadRight];
    let first_action_to_i = [PadDown, PadA, PadDown, PadA, I, PadB, PadB];
    for button in to_low_quality.into_iter().chain(first_action_to_i) {
        tap(&mut engine, button);
    }
    let check = |mut engine: Engine| {
        assert!(pinned(&engine) && !engine.frees_cursor());
        let before = position(&engine, "hero");
        hold(&mut engine, W, 20);
        assert_near(position(&engine, "hero"), before, 0.01);
        hold(&mut engine, I, 20);
        assert!(position(&engine, "hero").distance(before) > 0.5);
    };
    check(engine);
    check(start());
}

#[test]
fn pause_opens_the_settings_unless_the_game_listens_for_it() {
    let listener = r#""Trigger": (on: Input(action: "pause"))"#;
    let title = r#""ScreenMenu": (), "Visibility": (hidden: true)"#;
    for (components, opens) in [(title, true), (listener, false)] {
        let (mut engine, mut host) = (playing(builder(), &[("it", components)]), Host::default());
        host.pauses_to_settings = true;
        engine.host(host);
        run(&mut engine, 2);
        tap(&mut engine, Button::Escape);
        assert_eq!(engine.frees_cursor(), opens);
    }
}
