//! Heavy things on light ones.

use super::*;

fn weighing(mass: f32) -> String {
    format!(r#""Mesh": (), "RigidBody": (mass: {mass})"#)
}

#[test]
fn a_load_of_any_mass_rests_on_light_crates() {
    let mut misses = Misses::default();
    for (crates, mass, drop) in
        [(1, 30.0, 0.05), (1, 5000.0, 0.05), (1, 200.0, 1.0), (3, 500.0, 0.05)]
    {
        let mut stage = Stage::default();
        stage.floor();
        for at in 0..crates {
            stage.put(
                &format!("crate{at}"),
                [0.0, 0.25 + 0.5 * at as f32, 0.0],
                [0.5; 3],
                &weighing(0.0),
            );
        }
        let rest = 0.25 + 0.5 * crates as f32;
        stage.put("load", [0.02, rest + drop, 0.0], [0.45, 0.5, 0.45], &weighing(mass));
        for (strategy, engine) in stage.after(240) {
            misses.near((crates, mass, drop, strategy), position(&engine, "load").y, rest, 0.02);
        }
    }
    misses.assert_none();
}

#[test]
fn a_crate_is_light_again_once_its_load_is_gone() {
    let mut stage = Stage::default();
    stage.floor().put("crate", [0.0, 0.5, 0.0], [1.0; 3], &weighing(1.0));
    stage.put("load", [0.0, 1.5, 0.0], [1.0; 3], &weighing(1000.0));
    let mut misses = Misses::default();
    for (strategy, mut engine) in stage.after(120) {
        let gone = ["load", "floor"].map(|it| entity(&engine, it));
        engine.played_world_mut().unwrap().despawn_batch(&gone);
        run(&mut engine, 60);
        misses.near(strategy, position(&engine, "crate").y, 0.5 - 9.81 / 2.0, 0.5);
    }
    misses.assert_none();
}
