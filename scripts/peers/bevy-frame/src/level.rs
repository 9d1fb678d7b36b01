//! A level, from Khora's export of it, with the textures and shadows that a shipped game would have.

use bevy::camera::Exposure;
use bevy::camera::primitives::MeshAabb;
use bevy::image::{ImageSampler, ImageSamplerDescriptor};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use block_compression::CompressionVariant;

use crate::{all, workload};

/// How far Khora's sun casts shadows, and the share of that at which its first cascade ends.
const SUN_REACH: f32 = 80.0;
const FIRST_CASCADE: f32 = 0.074;
/// The luminance that Khora shows as white.
const WHITE: f32 = 683.0;

#[derive(Component)]
pub struct Spinner;

pub fn spin(spinners: Query<&mut Transform, With<Spinner>>) {
    for mut transform in spinners {
        transform.rotate_y(workload::SPIN_DEGREES.to_radians());
    }
}

/// Returns its root, which is hidden: under GPU culling, a mesh joins only the views that there are
/// when it is shown.
pub fn load(app: &mut App, file: &str) -> Entity {
    let scene = app.world().resource::<AssetServer>().load(GltfAssetLabel::Scene(0).from_asset(file.to_owned()));
    let root = app.world_mut().spawn((WorldAssetRoot(scene.clone()), Visibility::Hidden)).id();
    while all::<Camera3d>(app.world_mut()).is_empty() {
        assert!(!app.world().resource::<AssetServer>().load_state(&scene).is_failed(), "{file} does not load");
        app.update();
    }
    app.update();
    let world = app.world_mut();
    for entity in all::<Name>(world) {
        if world.get::<Name>(entity).is_some_and(|name| ["rig", "moving"].contains(&name.as_str())) {
            world.entity_mut(entity).insert(Spinner);
        }
    }
    compress_all(world);
    light(world);
    root
}

pub fn compress_all(world: &mut World) {
    let materials = world.resource::<Assets<StandardMaterial>>().iter();
    let textures: Vec<_> = materials.filter_map(|(_, material)| material.base_color_texture.clone()).collect();
    for texture in textures {
        let mut images = world.resource_mut::<Assets<Image>>();
        compress(&mut images.get_mut(&texture).expect("a level's textures have loaded"));
    }
    // Marking them changed rebinds their textures.
    world.resource_mut::<Assets<StandardMaterial>>().iter_mut().for_each(drop);
}

/// Bevy makes no mip levels of a PNG. This gives it those, in BC1, which is half the size of Khora's BC7.
fn compress(image: &mut Image) {
    if image.is_compressed() {
        return;
    }
    let texels = image.data.take().expect("the image is in memory");
    let mut level = image::RgbaImage::from_raw(image.width(), image.height(), texels).expect("it has four bytes a texel");
    let (mut blocks, mut levels) = (Vec::new(), 0);
    while level.width().min(level.height()) >= 4 {
        let (start, (width, height)) = (blocks.len(), level.dimensions());
        blocks.resize(start + CompressionVariant::BC1.blocks_byte_size(width, height), 0);
        block_compression::encode::compress_rgba8(CompressionVariant::BC1, &level, &mut blocks[start..], width, height, 4 * width);
        (level, levels) = (image::imageops::thumbnail(&level, width / 2, height / 2), levels + 1);
    }
    (image.data, image.texture_descriptor.mip_level_count) = (Some(blocks), levels);
    image.texture_descriptor.format = TextureFormat::Bc1RgbaUnormSrgb;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_anisotropic_filter(8).set_address_mode(bevy::image::ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
}

pub fn light(world: &mut World) {
    world.insert_resource(DirectionalLightShadowMap { size: workload::CASCADE_SIDE as usize });
    world.insert_resource(PointLightShadowMap { size: workload::LAMP_SIDE as usize });
    world.insert_resource(GlobalAmbientLight { brightness: 0.4 * WHITE, ..default() });
    let camera = all::<Camera3d>(world)[0];
    world.entity_mut(camera).insert(Exposure { ev100: (WHITE / 1.2).log2() });

    // Like Khora's, its cascades end where the level does, and a small level has fewer.
    let mut meshes = world.query::<(&Mesh3d, &GlobalTransform)>();
    let farthest = |(mesh, at): (&Mesh3d, &GlobalTransform)| {
        let bounds = world.resource::<Assets<Mesh>>().get(mesh).and_then(Mesh::compute_aabb).expect("a level's meshes have loaded");
        at.transform_point(bounds.center.into()).length() + (at.scale() * Vec3::from(bounds.half_extents)).length()
    };
    let maximum_distance = meshes.iter(world).map(farthest).fold(0.0, f32::max).min(SUN_REACH);
    let num_cascades = if maximum_distance < 15.0 { 2 } else { 4 };
    let first_cascade_far_bound = FIRST_CASCADE * maximum_distance;
    let cascades = CascadeShadowConfigBuilder { num_cascades, maximum_distance, first_cascade_far_bound, ..default() };
    for (mut sun, mut config) in world.query::<(&mut DirectionalLight, &mut bevy::light::CascadeShadowConfig)>().iter_mut(world) {
        (sun.shadow_maps_enabled, *config) = (true, cascades.build());
    }
    let mut lamps: Vec<_> = world.query::<(&mut PointLight, &GlobalTransform)>().iter_mut(world).collect();
    lamps.sort_by(|a, b| a.1.translation().length().total_cmp(&b.1.translation().length()));
    for (rank, (mut lamp, _)) in (0..).zip(lamps) {
        // The loader gives a lamp the radius of its range.
        (lamp.shadow_maps_enabled, lamp.radius) = (rank < workload::SHADOWED_LAMPS, 0.0);
    }
}
