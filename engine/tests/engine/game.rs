//! What a game's systems are given: events, references and paths.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;

use khora_engine::assets::ModelData;
use khora_engine::sdk::prelude::*;

use crate::assets::shapes::Shape;
use crate::audio::{listen, peaks, wav};
use crate::support::*;

#[test]
fn every_system_sees_an_event_once_in_the_next_frame_and_none_outlives_the_play() {
    struct Ring(u32);
    struct Knock;

    let heard = Rc::new(RefCell::new(Vec::new()));
    let log = Rc::clone(&heard);
    let plugin = move |setup: &mut Setup| {
        let listener = || {
            let log = Rc::clone(&log);
            move |game: &mut GameWorld<'_>| {
                assert!(game.events::<Knock>().is_empty());
                log.borrow_mut().push(Vec::from_iter(game.events::<Ring>().iter().map(|it| it.0)));
            }
        };
        let mut rings = [&[1, 2][..], &[], &[3]].into_iter();
        let ringer = move |game: &mut GameWorld<'_>| {
            for number in rings.next().unwrap_or_default() {
                game.send(Ring(*number));
            }
        };
        setup.system(listener()).system(ringer).system(listener());
    };
    let mut engine = playing(builder().plugin(plugin), &[]);
    run(&mut engine, 3);
    engine.stop();
    engine.play();
    run(&mut engine, 1);
    let each_frame: [&[u32]; 4] = [&[], &[1, 2], &[], &[]];
    assert_eq!(*heard.borrow(), each_frame.map(|rings| [rings; 2]).concat());
}

#[derive(Clone, Default, Component)]
struct Switch {
    door: EntityRef,
    #[field(skip)]
    found: Option<Entity>,
}

#[test]
fn a_reference_leads_to_its_entity_within_each_instance_while_that_lives() {
    let folder = tempfile::tempdir().unwrap();
    let room = scene_of(&[("door", ""), ("switch", r#""Switch": (door: "door")"#)]);
    fs::write(folder.path().join("room.ron"), room).unwrap();
    let instance = format!(r#""Prefab": (path: {:?})"#, folder.path().join("room.ron"));
    let plugin = |setup: &mut Setup| {
        setup.component::<Switch>().system(|game| {
            let switches = game.query::<(Entity, &Switch)>();
            let found: Vec<_> = switches.map(|(it, own)| (it, game.resolve(&own.door))).collect();
            for (switch, door) in found {
                game.get_mut::<Switch>(switch).unwrap().found = door;
            }
        });
    };
    let entities = [("a", instance.as_str()), ("b", &instance), ("idle", r#""Switch": ()"#)];
    let mut engine = playing(builder().plugin(plugin), &entities);
    let [a, b] = ["a/door", "b/door"].map(|it| engine.projection().entity(id(it)).unwrap());
    let found = |engine: &mut Engine| {
        run(engine, 1);
        let switches =
            ["a/switch", "b/switch", "idle"].map(|it| engine.projection().entity(id(it)));
        switches.map(|it| engine.world().get::<Switch>(it.unwrap()).unwrap().found)
    };
    assert_eq!(found(&mut engine), [Some(a), Some(b), None]);
    engine.played_world_mut().unwrap().despawn(a);
    assert_eq!(found(&mut engine), [None, Some(b), None]);
}

/// The tests' working folder is the engine's own, which has `tests/frozen/part.ron`.
#[test]
fn a_games_paths_are_tried_beside_its_scene_and_then_in_the_working_folder() {
    const IN_BOTH: &str = "tests/frozen/part.ron";
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = (folder.path().join("first.ron"), folder.path().join(IN_BOTH));
    let beside = second.parent().unwrap();
    fs::create_dir_all(beside).unwrap();
    fs::write(&first, scene_of(&[("Exit", "")])).unwrap();
    fs::write(&second, scene_of(&[("Bell", "")])).unwrap();
    fs::write(beside.join("bell.wav"), wav(8000, [0.25; 8000].into_iter())).unwrap();
    Shape::hills(2).write(beside, |_| ());
    let plugin = |setup: &mut Setup| {
        setup.on_start(|game| {
            if game.named("Bell").is_some() {
                game.play_sound("bell.wav", None, 1.0);
                game.assets().load::<ModelData>("shape.gltf");
                game.spawn((Transform::default(), Model { path: "shape.gltf".into() }));
                game.assets().wait();
            }
        });
        setup.system(|game| {
            if game.named("Exit").is_some() || game.input().held(Button::N) {
                game.load_scene(IN_BOTH);
            }
        });
    };
    let mut engine = builder().plugin(plugin).build();
    engine.load(&first).unwrap();
    engine.play();
    run(&mut engine, 2);
    assert!(peaks(&listen(&mut engine, 3))[0] > 0.2);
    let models = engine.world().query::<&Geometry>().filter_map(Geometry::model);
    assert_eq!(Vec::from_iter(models.map(|model| model.triangle_count())), [8]);

    engine.input_mut().press(Button::N);
    run(&mut engine, 1);
    assert_eq!(engine.played_scene().path(), Some(&*std::path::absolute(IN_BOTH).unwrap()));
}
