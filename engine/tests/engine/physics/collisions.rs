//! What systems are told of things that meet and part.

use khora_engine::sdk::prelude::*;

use super::*;

const RESTING: (&str, &str) =
    ("cube", r#""Transform": (translation: (0, 0.5, 0)), "Mesh": (), "RigidBody": ()"#);

fn recorder(setup: &mut Setup) {
    setup.resource(Vec::<Collision>::new()).system(|game| {
        game.resource::<Vec<Collision>>().unwrap().extend(game.collisions());
    });
}

fn recorded(engine: &Engine) -> Vec<([Entity; 2], Contact)> {
    let all = engine.resources().get::<Vec<Collision>>().unwrap();
    all.iter().map(|it| (it.entities, it.contact)).collect()
}

#[test]
fn a_collision_is_told_once_under_a_custom_lane() {
    struct Still;
    impl Lane for Still {
        fn strategy_name(&self) -> &'static str {
            "still"
        }

        fn lane_kind(&self) -> LaneKind {
            LaneKind::Physics
        }

        fn estimate_cost(&self, _: &LaneContext<'_>) -> f32 {
            0.0
        }

        fn execute(&mut self, _: &LaneContext<'_>) -> Result<(), LaneError> {
            Ok(())
        }
    }
    let still = |setup: &mut Setup| _ = setup.lane(AgentId::PHYSICS, Still);
    let mut engine = playing(builder().plugin(recorder).plugin(still), &[FLOOR, RESTING]);
    pin(&mut engine, AgentId::PHYSICS, "standard");
    run(&mut engine, 1);
    pin(&mut engine, AgentId::PHYSICS, "still");
    run(&mut engine, 10);
    assert_eq!(recorded(&engine).len(), 1);
}

#[test]
fn what_is_removed_parts_from_all_that_it_touched() {
    let gate = ("floor", r#""Collider": (sensor: true, scale: (9, 99, 9))"#);
    let removals: [fn(&mut World, [Entity; 2]); 4] = [
        |world, [floor, _]| _ = world.remove::<Collider>(floor),
        |world, [_, cube]| _ = world.remove::<RigidBody>(cube),
        |world, [_, cube]| _ = world.despawn(cube),
        |world, both| world.despawn_batch(&both),
    ];
    for (strategy, floor) in STRATEGIES.into_iter().flat_map(|it| [(it, FLOOR), (it, gate)]) {
        for (case, remove) in removals.iter().enumerate() {
            let mut engine = playing(builder().plugin(recorder), &[floor, RESTING]);
            pin(&mut engine, AgentId::PHYSICS, strategy);
            run(&mut engine, 5);
            let pair = ["floor", "cube"].map(|it| entity(&engine, it));
            remove(engine.played_world_mut().unwrap(), pair);
            run(&mut engine, 5);
            let expected = [(pair, Contact::Began), (pair, Contact::Ended)];
            assert_eq!(recorded(&engine), expected, "{strategy}, removal {case}");
        }
    }
}
