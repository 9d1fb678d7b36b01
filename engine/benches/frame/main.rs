//! Khora's side of `scripts/bench render`, `levels` and `animation`. Bevy's is
//! `scripts/peers/bevy-frame`.
//!
//! Its options: `NAME.png` keeps the last picture, `NAME.glb` only exports the level, and
//! `strategies` times each of those, or with `matched` the settings that Bevy is given. For a crowd,
//! `NAME.glb` is the character. `animation` times that agent's strategies, and compares their pictures.

mod animation;
#[path = "../../tests/engine/assets/draco.rs"]
mod draco;
mod import;
mod strategies;
mod workload;

use std::error::Error;

use khora_engine::core::StrategyId;
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::{RenderLane, RenderSettings};
use khora_engine::lanes::shadow::{ShadowLane, ShadowSettings};
use khora_engine::plugins::Spinner;
use khora_engine::sdk::prelude::*;
use workload::{Kind, Workload};

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().any(|word| word == "adapter") {
        let gpu = Gpu::headless()?;
        println!("{gpu:?}{}", if gpu.is_software() { ", software" } else { "" });
        return Ok(());
    }
    if std::env::args().any(|word| word == "import") {
        return import::measure();
    }
    let work = Workload::from_arguments();
    let kind = work.kind;
    let builder = Engine::builder().plugin(move |setup: &mut Setup| set_up(setup, kind));
    if let Some(path) = work.file(".glb").filter(|_| kind == Kind::Level) {
        let engine = open(builder.build(), &work)?;
        let exported =
            khora_engine::export::glb(engine.document(), engine.world(), engine.projection())?;
        return Ok(std::fs::write(path, exported.bytes)?);
    }

    // A stepped engine waits for the GPU in each frame, and one in real time goes on.
    let is_stepped = work.has("strategies") || work.has("animation");
    let pace = if is_stepped { Pace::Stepped { fps: 60.0 } } else { Pace::RealTime };
    let gpu = Gpu::headless()?;
    let mut engine = open(builder.gpu(gpu.clone()).pace(pace).build(), &work)?;
    for (agent, strategy) in [
        (AgentId::RENDER, "matched"),
        (AgentId::SHADOW, "matched"),
        (AgentId::ASSET, "eager"),
        (AgentId::ANIMATION, "full"),
    ] {
        engine.governor_mut().pin(agent, Some(StrategyId::new(strategy)))?;
    }
    start(&mut engine, &work)?;
    if work.has("strategies") {
        strategies::measure(&mut engine, &work)?;
    } else if work.has("animation") {
        animation::measure(&mut engine, &work, start)?;
    } else {
        let frame = |finished| {
            engine.frame(Some(&engine.camera_view(work.size.into())));
            engine.governor_mut().drain_records(|_| ());
            gpu.queue().on_submitted_work_done(finished);
        };
        work.sustain(frame, || gpu.poll().expect("the GPU is there"));
    }
    if gpu.error_count() > 0 || engine.governor().statuses().any(|it| !it.message.is_empty()) {
        return Err("a frame has failed".into());
    }
    if let Some(path) = work.file(".png") {
        engine.picture().read(&gpu)?.save(path)?;
    }
    Ok(())
}

fn open(mut engine: Engine, work: &Workload) -> Result<Engine, Box<dyn Error>> {
    if work.kind == Kind::Level {
        engine.load(&work.what)?;
    }
    engine.wait_for_assets().into_iter().next().map_or(Ok(engine), |problem| Err(problem.into()))
}

/// Plays from the beginning.
fn start(engine: &mut Engine, work: &Workload) -> Result<(), Box<dyn Error>> {
    engine.stop();
    engine.play();
    let world = engine.played_world_mut().ok_or("it does not play")?;
    if work.kind != Kind::Level {
        build(world, work);
    }
    if work.kind == Kind::Crowd {
        animation::gather(world, work)?;
    }
    engine.sync();
    engine.wait_for_assets().into_iter().next().map_or(Ok(()), Err)?;
    engine.boot(Some(&engine.camera_view(work.size.into())));
    Ok(())
}

fn set_up(setup: &mut Setup, kind: Kind) {
    // As Bevy's camera is: four samples, neither bloom nor ambient occlusion, and one shadow tap.
    let (mut render, mut shadow) = (RenderSettings::ULTRA, ShadowSettings::LOW);
    (render.bloom, render.occlusion_samples) = (false, 0);
    if matches!(kind, Kind::Level | Kind::Crowd) {
        (shadow.cascades, shadow.cascade_side) = (4, workload::CASCADE_SIDE);
        (shadow.lamp_tiles, shadow.lamp_side) = (6 * workload::SHADOWED_LAMPS, workload::LAMP_SIDE);
    }
    setup.lane(AgentId::RENDER, RenderLane::new("matched", render, 35.0));
    setup.lane(AgentId::SHADOW, ShadowLane::new("matched", shadow, 15.0));

    // Things move by the frame, so that both engines draw the same ones however fast they are.
    setup.component::<Spinner>().system(move |game| match kind {
        Kind::Level => game
            .query_mut::<(&mut Transform, With<Spinner>)>()
            .for_each(|(it, ())| it.rotation.y += workload::SPIN_DEGREES),
        Kind::Crowd => {}
        _ => game
            .query_mut::<(&mut Transform, With<Camera>)>()
            .for_each(|(it, ())| it.rotation.y += workload::TURN_DEGREES),
    });
    if kind == Kind::Moving {
        setup.system(|game| {
            game.query_mut::<(&mut Transform, With<Mesh>)>()
                .par_for_each(|(it, ())| it.translation.y += workload::RISE)
        });
    }
}

fn build(world: &mut World, work: &Workload) {
    world.spawn_batch(work.cubes().map(|(at, scale)| {
        (Transform { scale: scale.into(), ..Transform::at(at.into()) }, Mesh::default())
    }));
    let lamp = |color: [f32; 3]| Light {
        color: color.into(),
        range: workload::LAMP_RANGE,
        shadows: false,
        ..Light::default()
    };
    world.spawn_batch(work.lamps().map(|(at, color)| (Transform::at(at.into()), lamp(color))));
    if work.kind != Kind::Lights {
        let sun = Light {
            kind: LightKind::Directional,
            color: Color::WHITE,
            shadows: work.kind == Kind::Crowd,
            ..Light::default()
        };
        world.spawn((
            Transform { rotation: Vec3::X * -0.5_f32.to_degrees(), ..Transform::default() },
            sun,
        ));
    }
    world.spawn((Transform::default(), Environment { intensity: 0.15, ..Environment::default() }));
    let (eye, pitch) = work.camera();
    world.spawn((
        Transform { rotation: Vec3::X * pitch, ..Transform::at(eye.into()) },
        Camera { fov: workload::FOV_DEGREES, ..Camera::default() },
    ));
}
