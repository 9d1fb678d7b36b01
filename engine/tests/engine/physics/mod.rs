//! Bodies, rays, characters and the built-in behaviours.

mod cases;
mod collisions;
mod fits;
mod impacts;
mod loads;
mod seams;
mod spawners;
mod walking;

use khora_engine::sdk::prelude::*;

use crate::support::*;

const FLOOR: (&str, &str) = (
    "floor",
    r#""Transform": (translation: (0, -0.5, 0), scale: (40, 1, 40)), "Mesh": (), "Collider": ()"#,
);
const CUBE: (&str, &str) =
    ("cube", r#""Transform": (translation: (0, 5, 0)), "Mesh": (), "RigidBody": ()"#);

const STRATEGIES: [&str; 3] = ["coarse", "standard", "precise"];

/// A scene in the making, whose entities are one line each.
#[derive(Default)]
struct Stage(String);

impl Stage {
    fn add(
        &mut self,
        id: &str,
        parent: Option<&str>,
        pose: [[f32; 3]; 3],
        rest: &str,
    ) -> &mut Self {
        let parent = parent.map(|it| format!("parent: {it:?}, ")).unwrap_or_default();
        let [at, turn, size] = pose.map(|[x, y, z]| format!("({x}, {y}, {z})"));
        let transform =
            format!(r#""Transform": (translation: {at}, rotation: {turn}, scale: {size})"#);
        self.0 += &format!("{id:?}: ({parent}components: {{{transform}, {rest}}}),\n");
        self
    }

    fn put(&mut self, id: &str, at: [f32; 3], size: [f32; 3], rest: &str) -> &mut Self {
        self.add(id, None, [at, [0.0; 3], size], rest)
    }

    /// Its top is at 0.
    fn floor(&mut self) -> &mut Self {
        self.put("floor", [0.0, -0.5, 0.0], [200.0, 1.0, 200.0], SOLID)
    }

    /// The scene, playing under each strategy in turn.
    fn plays_with(&self, plugin: fn(&mut Setup)) -> impl Iterator<Item = (&'static str, Engine)> {
        STRATEGIES.into_iter().map(move |strategy| {
            let mut engine = builder().plugin(plugin).build();
            engine.load_text(&format!("Scene(entities: {{{}}})", self.0)).unwrap();
            assert_eq!(engine.document().warnings(), []);
            pin(&mut engine, AgentId::PHYSICS, strategy);
            engine.play();
            (strategy, engine)
        })
    }

    fn after(&self, frames: usize) -> impl Iterator<Item = (&'static str, Engine)> {
        self.plays_with(|_| {}).map(move |(strategy, mut engine)| {
            run(&mut engine, frames);
            (strategy, engine)
        })
    }
}

const SOLID: &str = r#""Mesh": (), "Collider": ()"#;

/// Gathers every miss, so that one failure tells of them all.
#[derive(Default)]
struct Misses(Vec<String>);

impl Misses {
    fn near(&mut self, what: impl std::fmt::Debug, found: f32, expected: f32, within: f32) {
        if !(expected - within..=expected + within).contains(&found) {
            self.0.push(format!("{what:?}: {found}, not {expected}"));
        }
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.0.is_empty(), "{}", self.0.join("\n"));
    }
}

fn entity(engine: &Engine, spelling: &str) -> Entity {
    engine.projection().entity(id(spelling)).unwrap()
}

#[test]
fn a_dropped_cube_falls_and_rests_alike_under_every_strategy_and_rate() {
    for (strategy, fps) in STRATEGIES.into_iter().flat_map(|it| [(it, 10), (it, 60), (it, 144)]) {
        let mut engine = playing(builder().pace(Pace::Stepped { fps: fps as f32 }), &[FLOOR, CUBE]);
        pin(&mut engine, AgentId::PHYSICS, strategy);
        run(&mut engine, fps / 2);
        assert!(
            (position(&engine, "cube").y - 3.77).abs() < 0.2,
            "{strategy} at {fps}: {}",
            position(&engine, "cube")
        );
        run(&mut engine, 3 * fps);
        assert!(
            (position(&engine, "cube").y - 0.5).abs() < 0.03,
            "{strategy} at {fps}: {}",
            position(&engine, "cube")
        );
    }
}

#[test]
fn each_collider_is_fitted_to_its_meshs_scale() {
    for (mesh, collider) in [
        ("Sphere", "Fitted"),
        ("Cylinder", "Fitted"),
        ("Cube", "Convex"),
        ("Cube", "Sphere"),
        ("Sphere", "Box"),
        ("Sphere", "Capsule"),
    ] {
        let body = format!(
            r#""Transform": (translation: (0, 2, 0), scale: (2, 2, 2)), "Mesh": (shape: {mesh}), "Collider": (shape: {collider}), "RigidBody": ()"#
        );
        let mut engine = playing(
            builder(),
            &[
                (
                    "floor",
                    &FLOOR.1.replace(r#""Collider": ()"#, r#""Collider": (shape: Triangles)"#),
                ),
                ("body", &body),
            ],
        );
        run(&mut engine, 120);
        assert!((position(&engine, "body").y - 1.0).abs() < 0.03, "{mesh} as {collider}");
    }
}

#[test]
fn stopping_restores_the_scene_and_kept_poses_are_one_step() {
    let mut engine = playing(builder(), &[FLOOR, CUBE]);
    run(&mut engine, 30);
    engine.stop();
    assert!(position(&engine, "cube").y == 5.0 && !engine.document().is_dirty());
    engine.play();
    run(&mut engine, 120);
    engine.keep_simulated_poses().unwrap();
    engine.sync();
    assert!(position(&engine, "cube").y < 0.6 && engine.document().history().len() == 1);
}

#[test]
fn systems_see_sensors_and_rays() {
    let gate = ("gate", r#""Transform": (translation: (0, 2, 0)), "Collider": (sensor: true)"#);
    let plugin = |setup: &mut Setup| {
        setup.resource(Vec::<(Contact, f32)>::new()).system(|game| {
            let below = game.cast_ray(Vec3::new(3.0, 7.0, 0.0), Vec3::NEG_Y, 100.0, None).unwrap();
            assert_eq!(Some(below.entity), game.named("floor"));
            let passes = game
                .collisions()
                .iter()
                .filter(|it| it.is_sensor)
                .map(|it| (it.contact, below.distance.round()));
            game.resource::<Vec<(Contact, f32)>>().unwrap().extend(passes);
        });
    };
    let mut engine = playing(builder().plugin(plugin), &[FLOOR, CUBE, gate]);
    run(&mut engine, 120);
    assert_eq!(
        *engine.resources().get::<Vec<(Contact, f32)>>().unwrap(),
        [(Contact::Began, 7.0), (Contact::Ended, 7.0)]
    );
}

#[test]
fn spawned_bodies_come_and_go_and_two_pinned_runs_agree() {
    let text = scene_of(&[
        FLOOR,
        (
            "from",
            r#""Transform": (translation: (0, 3, 0)), "Spawner": (rate: 60, limit: 90, spread: (1, 1, 1))"#,
        ),
    ]);
    let text = text.replace(
        "\"floor\":",
        r#""ball": (parent: "from", components: {"Mesh": (), "RigidBody": ()}), "floor":"#,
    );
    let [a, b] = ["light", "thorough"].map(|upkeep| {
        let mut engine = builder().build();
        engine.load_text(&text).unwrap();
        pin(&mut engine, AgentId::PHYSICS, "standard");
        pin(&mut engine, AgentId::ECS, upkeep);
        engine.play();
        run(&mut engine, 150);
        let mut bodies: Vec<_> = engine
            .world()
            .query::<(Entity, &Transform, With<RigidBody>)>()
            .map(|it| (it.0, *it.1))
            .collect();
        bodies.sort_by_key(|it| it.0);
        bodies
    });
    assert_eq!((a.len(), &a), (90, &b));
}

#[test]
fn a_group_is_as_solid_as_what_it_holds() {
    let mut engine = builder().build();
    let text = r#"Scene(entities: {
        "room": (components: {"Collider": ()}),
        "floor": (parent: "room", components: {"Transform": (translation: (5, -0.5, 0), scale: (4, 1, 4)), "Mesh": ()}),
        "thing": (components: {"Transform": (translation: (5, 3, 0)), "RigidBody": ()}),
        "part": (parent: "thing", components: {"Transform": (translation: (0, -1, 0)), "Mesh": ()}),
    })"#;
    engine.load_text(text).unwrap();
    engine.play();
    run(&mut engine, 120);
    assert!(position(&engine, "thing").abs_diff_eq(Vec3::new(5.0, 1.5, 0.0), 0.03));
}

#[test]
fn a_failed_system_is_told_of_and_the_state_it_ended_in_can_be_saved() {
    let script =
        |setup: &mut Setup| _ = setup.system(|game| assert!(game.elapsed() < 0.5, "too late"));
    let mut engine = playing(builder().plugin(script), &[("ball", r#""RigidBody": ()"#)]);
    run(&mut engine, 40);
    assert!(engine.check_game().unwrap_err().message.contains("too late"));
    let folder = tempfile::tempdir().unwrap();
    engine.save_state(&folder.path().join("end.ron")).unwrap();
    let ball: Transform = open(&folder.path().join("end.ron")).read(id("ball")).unwrap();
    assert!(ball.translation.y < -1.0);
}
