//! Editing while the scene plays.

use egui::vec2;
use khora::testing;
use khora_engine::sdk::prelude::*;

use crate::driver::*;

#[derive(Clone, Default, Reflect)]
struct Lap {
    length: f32,
    #[field(skip)]
    best: u32,
}

#[derive(Clone, Default, Component)]
struct Race {
    speed: f32,
    laps: Vec<Lap>,
    #[field(skip)]
    score: u32,
}

#[test]
fn an_edit_during_play_keeps_what_the_scene_does_not_store() {
    let home = Home::with(
        r#"Scene(entities: {"race": (components: {
            "Race": (laps: [(length: 1), (length: 2), (length: 3)]),
        })})"#,
    );
    let plugin = |setup: &mut Setup| {
        setup.component::<Race>().on_start(|game| {
            for race in game.query_mut::<&mut Race>() {
                race.score = 7;
                for (lap, best) in race.laps.iter_mut().zip(10..) {
                    lap.best = best;
                }
            }
        });
    };
    let mut editor = home.editor_with(testing::engine().plugin(plugin), vec2(1100.0, 1100.0), 1.0);
    editor.select(&["race"]);
    editor.state_mut().engine().play();
    editor.run_steps(3);
    editor.enter("Race.speed", "5");
    editor.enter("Race.laps[2].length", "4");
    editor.click(&["Remove item 2"]);
    let race = editor.state_mut().engine().world().query::<&Race>().next().unwrap();
    let laps: Vec<_> = race.laps.iter().map(|lap| (lap.length, lap.best)).collect();
    assert_eq!((race.speed, race.score, laps), (5.0, 7, vec![(1.0, 10), (4.0, 12)]));
}
