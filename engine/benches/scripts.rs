//! Khora's side of `scripts/bench scripts`: many entities turn and move, by a script or by a system.

use std::error::Error;
use std::time::Instant;

use khora_engine::sdk::prelude::*;

const ENTITIES: usize = 10_000;
const WARMING_FRAMES: usize = 60;
const FRAMES: usize = 300;

const SCRIPT: &str = "local Drifter = {}
Drifter.spin = 90
Drifter.speed = 1

function Drifter:update(dt)
    self.entity.Transform.rotation += vector.create(0, self.spin * dt, 0)
    self.entity.Transform.translation += vector.create(self.speed * dt, 0, 0)
end

return Drifter
";

#[derive(Clone, Default, Component)]
struct Drifter {
    spin: f32,
    speed: f32,
}

fn plugin(setup: &mut Setup) {
    setup.component::<Drifter>().system(|game| {
        let delta = game.delta();
        for (transform, own) in game.query_mut::<(&mut Transform, &Drifter)>() {
            transform.rotation.y += own.spin * delta;
            transform.translation.x += own.speed * delta;
        }
    });
}

/// Prints the median frame in milliseconds, how far the entities went, and the scripts' garbage in
/// bytes a frame.
fn main() -> Result<(), Box<dyn Error>> {
    let behaviour = match std::env::args().nth(1).as_deref() {
        Some("luau") => r#""Script": (path: "drifter.luau")"#,
        Some("rust") => r#""Drifter": (spin: 90, speed: 1)"#,
        _ => return Err("usage: scripts luau|rust".into()),
    };
    let entity = |n| format!(r#""e{n}": (components: {{"Transform": (), {behaviour}}}),"#);
    let entities: String = (0..ENTITIES).map(entity).collect();
    let folder = tempfile::tempdir()?;
    let scene = folder.path().join("scene.ron");
    std::fs::write(&scene, format!("Scene(version: 1, entities: {{{entities}}})"))?;
    std::fs::write(folder.path().join("drifter.luau"), SCRIPT)?;

    let mut engine = Engine::builder().plugin(plugin).pace(Pace::Stepped { fps: 60.0 }).build();
    engine.load(&scene)?;
    engine.play();
    for _ in 0..WARMING_FRAMES {
        engine.frame(None);
    }
    let (mut times, mut garbage) = (Vec::new(), 0);
    for _ in 0..FRAMES {
        let (held, start) = (engine.script_costs().1, Instant::now());
        engine.frame(None);
        times.push(start.elapsed());
        garbage += engine.script_costs().1.saturating_sub(held);
    }
    times.sort_unstable();
    let places = engine.world().query::<&GlobalTransform>().map(|at| at.position().x);
    let least = places.fold(f32::MAX, f32::min);
    println!("{} {least:.1} {}", times[FRAMES / 2].as_secs_f64() * 1e3, garbage / FRAMES);
    Ok(())
}
