//! What spawners make.

use khora_engine::sdk::prelude::*;

use crate::support::*;

#[test]
fn copies_have_no_id_and_saving_leaves_their_template_as_it_was() {
    let text = r#"Scene(version: 1, entities: {
        "from": (components: {"Spawner": (rate: 20)}),
        "ball": (parent: "from", components: {"Transform": (translation: (0, 5, 0)), "RigidBody": ()}),
        "arm": (parent: "ball", components: {"Transform": (translation: (3, 0, 0))}),
        "hand": (parent: "arm", components: {"RigidBody": (velocity: (1, 0, 0))}),
    })"#;
    let mut engine = builder().build();
    engine.load_text(text).unwrap();
    engine.play();
    run(&mut engine, 20);
    let world = engine.world();
    assert_eq!(world.query::<&EntityId>().collect::<Vec<_>>(), [&id("from")]);
    let depths = world.query::<(Entity, &RigidBody)>().map(|it| world.lineage(it.0).count());
    assert_eq!(depths.filter(|depth| *depth == 3).count(), 7);

    let folder = tempfile::tempdir().unwrap();
    engine.save_state(&folder.path().join("state.ron")).unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join("state.ron")).unwrap(), text);
}

#[test]
fn bodies_in_one_spot_wait_their_turn_and_all_get_out() {
    let mut stage = super::Stage::default();
    for at in 0..200 {
        stage.put(&format!("body{at}"), [0.0; 3], [1.0; 3], r#""RigidBody": ()"#);
    }
    let (_, mut engine) = stage.after(6).last().unwrap();
    let still = |engine: &Engine| {
        let bodies = engine.world().query::<(&Transform, &RigidBody)>();
        bodies.filter(|(at, _)| at.translation == Vec3::ZERO).count()
    };
    assert!((150..200).contains(&still(&engine)), "{}", still(&engine));
    run(&mut engine, 400);
    assert_eq!(still(&engine), 0);
}
