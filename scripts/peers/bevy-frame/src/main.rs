//! Bevy's side of `scripts/bench render`. Khora's is `engine/benches/frame`.

#[path = "../../../../engine/benches/frame/workload.rs"]
mod workload;

use std::time::Instant;

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin};
use bevy::window::ExitCondition;
use workload::{Kind, Workload};

fn main() {
    let work = Workload::from_arguments();
    let mut app = App::new();
    let window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    // A frame is timed until the GPU is done, so the next may not overlap it.
    app.add_plugins(DefaultPlugins.set(window).set(render).disable::<PipelinedRenderingPlugin>());
    app.add_systems(Update, |mut camera: Single<&mut Transform, With<Camera>>| camera.rotate_y(workload::TURN_DEGREES.to_radians()));
    if work.kind == Kind::Moving {
        app.add_systems(Update, |mut cubes: Query<&mut Transform, With<Mesh3d>>| {
            cubes.par_iter_mut().for_each(|mut cube| cube.translation.y += workload::RISE);
        });
    }
    app.finish();
    app.cleanup();
    let target = build(app.world_mut(), &work);
    let device = app.world().resource::<RenderDevice>().clone();
    let mut frame = |app: &mut App| {
        let start = Instant::now();
        app.update();
        let cpu = start.elapsed();
        device.poll(PollType::wait_indefinitely()).expect("the GPU finishes");
        (start.elapsed(), cpu)
    };
    work.measure(|| frame(&mut app));
    if let Some(path) = work.picture {
        app.world_mut().spawn(Screenshot::image(target)).observe(save_to_disk(path));
        (0..10).for_each(|_| _ = frame(&mut app));
    }
}

fn build(world: &mut World, work: &Workload) -> Handle<Image> {
    let [width, height] = work.size;
    let target = world.add_asset(Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None));
    let (mesh, material): (Handle<Mesh>, Handle<StandardMaterial>) = (world.add_asset(Cuboid::default()), world.add_asset(Color::WHITE));
    let cube = move |(at, scale): ([f32; 3], [f32; 3])| {
        (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), Transform::from_translation(at.into()).with_scale(scale.into()), NotShadowCaster)
    };
    world.spawn_batch(work.cubes().map(cube).collect::<Vec<_>>());
    for (at, [r, g, b]) in work.lamps() {
        let lamp = PointLight { color: Color::srgb(r, g, b), range: workload::LAMP_RANGE, intensity: 160_000.0, ..default() };
        world.spawn((lamp, Transform::from_translation(at.into())));
    }
    if work.kind != Kind::Lights {
        world.spawn((DirectionalLight { illuminance: 3000.0, ..default() }, Transform::from_rotation(Quat::from_rotation_x(-0.5))));
    }
    let (eye, pitch) = work.camera();
    world.spawn((
        Camera3d::default(),
        RenderTarget::Image(target.clone().into()),
        Projection::from(PerspectiveProjection { fov: workload::FOV_DEGREES.to_radians(), far: 2000.0, ..default() }),
        Transform::from_translation(eye.into()).with_rotation(Quat::from_rotation_x(pitch.to_radians())),
        Tonemapping::Reinhard,
        Msaa::Sample4,
    ));
    target
}
