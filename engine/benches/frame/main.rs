//! Khora's side of `scripts/bench render`. Bevy's is `scripts/peers/bevy-frame`.

mod workload;

use std::error::Error;
use std::time::{Duration, Instant};

use khora_engine::control::Record;
use khora_engine::core::StrategyId;
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::{RenderLane, RenderSettings};
use khora_engine::sdk::prelude::*;
use workload::{Kind, Workload};

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::headless()?;
    if std::env::args().any(|word| word == "adapter") {
        println!("{gpu:?}{}", if gpu.is_software() { ", software" } else { "" });
        return Ok(());
    }
    let work = Workload::from_arguments();
    let is_moving = work.kind == Kind::Moving;
    let plugin = move |setup: &mut Setup| {
        // As Bevy's camera is: four samples, and neither bloom nor occlusion.
        let mut matched = RenderSettings::ULTRA;
        (matched.bloom, matched.occlusion_samples) = (false, 0);
        setup.lane(AgentId::RENDER, RenderLane::new("matched", matched, 35.0));
        setup.system(|game| {
            game.query_mut::<(&mut Transform, With<Camera>)>()
                .for_each(|(it, ())| it.rotation.y += workload::TURN_DEGREES)
        });
        if is_moving {
            setup.system(|game| {
                game.query_mut::<(&mut Transform, With<Mesh>)>()
                    .par_for_each(|(it, ())| it.translation.y += workload::RISE)
            });
        }
    };
    let mut engine =
        Engine::builder().gpu(gpu.clone()).pace(Pace::Stepped { fps: 60.0 }).plugin(plugin).build();
    engine.governor_mut().pin(AgentId::RENDER, Some(StrategyId::new("matched")))?;
    engine.governor_mut().pin(AgentId::SHADOW, Some(StrategyId::new("low")))?;
    engine.play();
    let camera = build(engine.played_world_mut().ok_or("it does not play")?, &work);
    engine.sync();
    work.measure(|| {
        let (start, mut cpu) = (Instant::now(), Duration::ZERO);
        engine.frame(engine.view_through(camera, work.size.into()).as_ref());
        let whole = start.elapsed();
        engine.governor_mut().drain_records(|record| {
            if let Record::Frame(frame) = record {
                cpu = Duration::from_secs_f32(frame.cpu_ms / 1000.0);
            }
        });
        (whole, cpu)
    });
    if let Some(path) = work.picture {
        engine.picture().read(&gpu)?.save(path)?;
    }
    Ok(())
}

fn build(world: &mut World, work: &Workload) -> Entity {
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
            shadows: false,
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
    ))
}
