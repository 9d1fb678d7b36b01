//! What a Play, a scene and the engine each keep.

use khora_engine::sdk::PlayState;
use khora_engine::sdk::prelude::*;

use crate::support::*;

#[derive(Default)]
struct Score(u32);
#[derive(Default)]
struct FramesInScene(u32);
struct FramesEver(u32);

fn counts(engine: &Engine) -> [u32; 3] {
    let all = engine.resources();
    [
        all.get::<FramesInScene>().unwrap().0,
        all.get::<Score>().unwrap().0,
        all.get::<FramesEver>().unwrap().0,
    ]
}

#[test]
fn a_play_keeps_its_state_through_scenes_and_past_its_end_and_the_next_starts_anew() {
    let folder = tempfile::tempdir().unwrap();
    let next = folder.path().join("next.ron");
    std::fs::write(&next, scene_of(&[("last", "")])).unwrap();
    let plugin = move |setup: &mut Setup| {
        setup.resource(FramesEver(0));
        setup.resource_for(Lifetime::Play, Score::default);
        setup.resource_for(Lifetime::Scene, FramesInScene::default);
        let next = next.clone();
        setup.system(move |game| {
            game.resource::<FramesEver>().unwrap().0 += 1;
            game.resource::<Score>().unwrap().0 += 1;
            let mut frames = game.resource::<FramesInScene>().unwrap();
            frames.0 += 1;
            match (frames.0, game.named("last")) {
                (3, None) => game.load_scene(&next),
                (2, Some(_)) => game.quit(),
                _ => {}
            }
        });
    };
    let mut engine = playing(builder().plugin(plugin), &[("first", "")]);
    run(&mut engine, 4);
    assert_eq!(counts(&engine), [1, 4, 4]);
    run(&mut engine, 3);
    assert_eq!((engine.play_state(), counts(&engine)), (PlayState::Stopped, [0, 5, 5]));

    engine.play();
    assert_eq!(counts(&engine), [0, 0, 5]);
    run(&mut engine, 1);
    engine.pause();
    engine.play();
    run(&mut engine, 1);
    engine.stop();
    assert_eq!(counts(&engine), [0, 2, 7]);
}

#[test]
fn the_edited_scene_gets_its_own_state_back_and_the_played_ones_is_dropped() {
    let alive = std::rc::Rc::new(());
    let held = alive.clone();
    let plugin = move |setup: &mut Setup| {
        let held = held.clone();
        setup.resource_for(Lifetime::Scene, move || (0_u32, held.clone()));
    };
    type State = (u32, std::rc::Rc<()>);
    let mut engine = builder().plugin(plugin).build();
    engine.resources_mut().get_mut::<State>().unwrap().0 = 7;
    let before = std::rc::Rc::strong_count(&alive);
    engine.play();
    assert_eq!(engine.resources().get::<State>().unwrap().0, 0);
    engine.stop();
    assert_eq!(engine.resources().get::<State>().unwrap().0, 7);
    assert_eq!(std::rc::Rc::strong_count(&alive), before);
}
