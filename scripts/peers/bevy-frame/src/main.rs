//! Bevy's side of `scripts/bench render`, `levels` and `animation`. Khora's is `engine/benches/frame`.
//!
//! Its options: `NAME.png` keeps the last picture, and `gpu-culling` and `occlusion` turn on what
//! is quicker for some scenes and slower for others.

mod crowd;
mod level;
#[path = "../../../../engine/benches/frame/workload.rs"]
mod workload;

use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::camera::visibility::NoCpuCulling;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::gltf::{GltfPlugin, GltfSkinnedMeshBoundsPolicy};
use bevy::light::{NotShadowCaster, ShadowFilteringMethod};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::settings::{InstanceFlags, WgpuSettings};
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::transform::systems::StaticTransformOptimizations;
use bevy::window::ExitCondition;
use workload::{Kind, Workload};

/// Things move only while this is there, so that both engines draw the same frames.
#[derive(Resource)]
struct Playing;

fn main() {
    let work = Workload::from_arguments();
    let mut app = App::new();
    if work.has("gpu-culling") {
        // An entity that gets it after its first frame is no longer drawn.
        app.register_required_components::<Mesh3d, NoCpuCulling>().register_required_components::<Camera3d, NoCpuCulling>();
    }
    let window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    // With no flags, wgpu does not validate its indirect draws.
    let render_creation = WgpuSettings { instance_flags: InstanceFlags::empty(), ..default() }.into();
    let render = RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() };
    let assets = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    // It is quicker than the bounds that follow a pose, which Khora keeps.
    let gltf = GltfPlugin { skinned_mesh_bounds_policy: GltfSkinnedMeshBoundsPolicy::BindPose, ..default() };
    app.add_plugins(DefaultPlugins.set(window).set(render).set(assets).set(gltf));
    add_motion(&mut app, work.kind);
    app.finish();
    app.cleanup();
    let level = (work.kind == Kind::Level).then(|| level::load(&mut app, &work.what));
    if level.is_none() {
        build(app.world_mut(), &work);
    }
    let target = choose_settings(app.world_mut(), &work);
    (0..3).for_each(|_| app.update());
    if work.kind == Kind::Crowd {
        crowd::gather(&mut app, &work);
    }
    if let Some(root) = level {
        app.world_mut().entity_mut(root).insert(Visibility::Visible);
    }
    (0..3).for_each(|_| app.update());

    let (device, queue) = (app.world().resource::<RenderDevice>().clone(), app.world().resource::<RenderQueue>().clone());
    app.insert_resource(Playing);
    let frame = |finished| {
        app.update();
        queue.on_submitted_work_done(finished);
    };
    work.sustain(frame, || drop(device.poll(PollType::Poll).expect("the GPU is there")));
    app.world_mut().remove_resource::<Playing>();
    if let Some(path) = work.file(".png") {
        let shot = app.world_mut().spawn(Screenshot::image(target)).observe(save_to_disk(path.to_owned())).id();
        while app.world().get_entity(shot).is_ok() {
            app.update();
        }
    }
}

fn add_motion(app: &mut App, kind: Kind) {
    let is_playing = resource_exists::<Playing>;
    if kind == Kind::Level {
        app.add_systems(Update, level::spin.run_if(is_playing));
        return;
    }
    if kind == Kind::Crowd {
        app.insert_resource(StaticTransformOptimizations::Disabled);
        return;
    }
    let turn = |mut camera: Single<&mut Transform, With<Camera>>| camera.rotate_y(workload::TURN_DEGREES.to_radians());
    app.add_systems(Update, turn.run_if(is_playing));
    if kind == Kind::Moving {
        let rise = |mut cubes: Query<&mut Transform, With<Mesh3d>>| cubes.par_iter_mut().for_each(|mut cube| cube.translation.y += workload::RISE);
        app.add_systems(Update, rise.run_if(is_playing)).insert_resource(StaticTransformOptimizations::Disabled);
    }
}

fn all<T: Component>(world: &mut World) -> Vec<Entity> {
    world.query_filtered::<Entity, With<T>>().iter(world).collect()
}

/// Returns the picture. It has no high range, so that tone mapping takes no pass of its own.
fn choose_settings(world: &mut World, work: &Workload) -> Handle<Image> {
    let [width, height] = work.size;
    let target = world.add_asset(Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None));
    let camera = all::<Camera3d>(world)[0];
    let look = (Tonemapping::Reinhard, DebandDither::Disabled, Msaa::Sample4, ShadowFilteringMethod::Hardware2x2);
    world.entity_mut(camera).insert((RenderTarget::Image(target.clone().into()), look));
    if work.has("occlusion") {
        world.entity_mut(camera).insert((DepthPrepass, OcclusionCulling));
    }
    target
}

fn build(world: &mut World, work: &Workload) {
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
        Projection::from(PerspectiveProjection { fov: workload::FOV_DEGREES.to_radians(), far: 2000.0, ..default() }),
        Transform::from_translation(eye.into()).with_rotation(Quat::from_rotation_x(pitch.to_radians())),
    ));
}
