//! The `script` agent puts off only what has opted in and matters little.

use super::*;

const COUNTING: &str = "It.flexible = true
    function It:update(dt)
        game.count(self.entity.id)
        game.count(self.entity.id .. ' time', dt)
        game.set_counter(self.entity.id .. ' until', game.elapsed())
    end
    function It:signal() game.count(self.entity.id .. ' signals') end";

#[test]
fn what_is_far_and_flexible_is_updated_less_often_with_all_its_time_and_events() {
    let at = |z: i32, values: &str| {
        format!(
            r#""Transform": (translation: (0, 0, {z})), "Mesh": (), "Script": (path: "it.luau", values: {{{values}}})"#
        )
    };
    let (near, far, steady) = (at(-2, ""), at(-900, ""), at(-900, r#""flexible": false"#));
    let bell = r#""Trigger": (on: Timer(seconds: 0), actions: [Signal(name: "ring")])"#;
    let all = [
        ("eye", r#""Camera": ()"#),
        ("near", &near),
        ("far", &far),
        ("steady", &steady),
        ("bell", bell),
    ];
    let game = Game::with(COUNTING);
    for (strategy, far_updates) in
        [("full", 80.0), ("half", 40.0), ("quarter", 20.0), ("eighth", 10.0)]
    {
        let mut engine = game.play(&all);
        pin(&mut engine, AgentId::SCRIPT, strategy);
        let view = engine.camera_view(glam::UVec2::splat(64));
        let mut counts_after = |frames| {
            (0..frames).for_each(|_| engine.frame(Some(&view)));
            ["near", "steady", "far", "far signals"].map(|it| engine.counter(it))
        };
        let (before, after) = (counts_after(40), counts_after(80));
        assert_eq!(
            [0, 1, 2, 3].map(|at| after[at] - before[at]),
            [80.0, 80.0, far_updates, 80.0],
            "{strategy}"
        );
        assert!((engine.counter("far time") - engine.counter("far until")).abs() < 1e-4);
        let times = engine.script_costs().0;
        assert!(times[0].ms > 0.0 && (times[0].entities, times[0].flexible) == (3, 2));
    }
}

#[test]
fn two_runs_end_the_same() {
    let game = Game::with(
        "function It:update()
            if math.random() < 0.2 then
                local at = vector.create(math.random() * 4, 3, math.random())
                game.create({Transform = {translation = at}, Mesh = {}, RigidBody = {}})
            end
        end",
    );
    let ending = || {
        let mut engine = game.play(&[GROUND, HERO, IT]);
        pin(&mut engine, AgentId::PHYSICS, "standard");
        hold(&mut engine, Button::D, 120);
        let all = engine.world().query::<(Entity, &GlobalTransform)>();
        all.map(|(entity, at)| (entity, at.position())).collect::<Vec<_>>()
    };
    let first = ending();
    assert!(first.len() > 15 && first == ending());
}

#[test]
fn vector_arithmetic_makes_no_garbage() {
    let game = Game::with(
        "function It:update(dt)
            local own = self.entity.Transform
            own.rotation += vector.create(0, 90 * dt, 0)
            own.translation += vector.normalize(own.rotation) * dt
        end",
    );
    let mut engine = game.play(&[IT]);
    run(&mut engine, 10);
    let held = engine.script_costs().1;
    for _ in 0..200 {
        run(&mut engine, 1);
        assert_eq!(engine.script_costs().1, held);
    }
}
